//! Division by a number that is fixed for a launch, as a multiplication and a shift
//! (Granlund and Montgomery, 1994). GPUs have no integer divider.

/// `n / d == (high half of n * magic, + n) >> shift`, for every `n` below 2^(bits - 1).
pub(crate) struct Divisor {
    pub magic: u64,
    pub shift: u32,
}

impl Divisor {
    pub fn new(divisor: usize, bits: u32) -> Self {
        let (shift, divisor) = (divisor.next_power_of_two().ilog2(), divisor as u128);
        Self { magic: ((((1 << shift) - divisor) << bits) / divisor + 1) as u64, shift }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_divides_exactly_at_the_edges() {
        for bits in [32, 64] {
            let top = (1_u128 << (bits - 1)) - 1;
            for divisor in [1, 2, 3, 7, 60, 641, 65_535, 65_537, top / 2, top / 2 + 2, top] {
                let Divisor { magic, shift } = Divisor::new(divisor as usize, bits);
                let multiple = top / divisor * divisor;
                for n in [0, 1, divisor - 1, divisor, multiple - 1, multiple, top] {
                    assert_eq!((((n * u128::from(magic)) >> bits) + n) >> shift, n / divisor);
                }
            }
        }
    }
}
