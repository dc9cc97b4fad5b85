//! The order of a sort.

use crate::{DType, Kind};

/// An unsigned number as wide as the element with these `bits`, which rises in the order of a sort.
/// The two zeros are equal. So are all NaNs, which come last in either direction.
#[inline(always)]
pub fn sort_key(bits: u64, dtype: DType, descending: bool) -> u64 {
    let sign = 1 << (8 * dtype.itemsize() - 1);
    let (all, magnitude) = (sign | (sign - 1), bits & (sign - 1));
    let infinity = match dtype {
        DType::Float16 => 0x7c00,
        DType::Float32 => f32::INFINITY.to_bits().into(),
        _ => f64::INFINITY.to_bits(),
    };
    let rising = match dtype.kind() {
        Kind::Float if magnitude > infinity => return all,
        Kind::Float if bits & sign != 0 => sign - magnitude,
        Kind::Float | Kind::Signed => bits ^ sign,
        _ => bits,
    };
    if descending { rising ^ all } else { rising }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_tie_and_nans_come_last_both_ways() {
        let values = [f32::NEG_INFINITY, -1.0, -1e-45, -0.0, 1e-45, 2.0, f32::INFINITY];
        for descending in [false, true] {
            let key = |x: f32| sort_key(x.to_bits().into(), DType::Float32, descending);
            assert!(values.map(key).is_sorted_by(|a, b| if descending { a > b } else { a < b }));
            assert_eq!((key(0.0), key(f32::NAN)), (key(-0.0), key(-f32::NAN)));
            assert!(values.iter().all(|&x| key(x) < key(f32::NAN)));
        }
    }
}
