//! Bit-level functions too long for a table row, each beside its twin in C.

use crate::f16;

/// `base` to the power `exponent`, modulo 2^64. A negative power is truncated towards zero.
#[inline]
pub fn power(base: i128, exponent: i128) -> u64 {
    if exponent < 0 && base.abs() != 1 {
        return 0;
    }
    let (mut result, mut square, mut bits) = (1u64, base as u64, exponent as u64);
    while bits != 0 {
        if bits & 1 == 1 {
            result = result.wrapping_mul(square);
        }
        square = square.wrapping_mul(square);
        bits >>= 1;
    }
    result
}

pub const POWER: &str = "
    if (b < 0 && a != 1 && a != (T)-1) return 0;
    U result = 1, square = a;
    for (U bits = b; bits != 0; bits >>= 1) {
        if (bits & 1) result *= square;
        square *= square;
    }
    return result;";

/// The float16 next to `from` in the direction of `to`.
#[inline]
pub fn next_half(from: f16, to: f16) -> f16 {
    if from.is_nan() || to.is_nan() {
        f16::NAN
    } else if from == to {
        from
    } else if from == f16::ZERO {
        f16::from_bits(to.to_bits() & 0x8000 | 1)
    } else if (from < to) == (from > f16::ZERO) {
        f16::from_bits(from.to_bits() + 1)
    } else {
        f16::from_bits(from.to_bits() - 1)
    }
}

pub const NEXT_HALF: &str = "
    float from = HALF_TO_FLOAT(a), to = HALF_TO_FLOAT(b);
    if (from != from || to != to) return 0x7e00;
    if (from == to) return a;
    if (from == 0) return b & 0x8000 | 1;
    return (from < to) == (from > 0) ? a + 1 : a - 1;";

/// The first two words of Philox4x32-10 (Salmon et al., 2011), the counter's upper half being 0.
#[inline(always)]
pub fn philox(counter: u64, key: u64) -> u64 {
    let mut c = [counter as u32, (counter >> 32) as u32, 0, 0];
    let (mut k0, mut k1) = (key as u32, (key >> 32) as u32);
    for _ in 0..10 {
        let (p0, p1) = (0xD251_1F53 * u64::from(c[0]), 0xCD9E_8D57 * u64::from(c[2]));
        c = [(p1 >> 32) as u32 ^ c[1] ^ k0, p1 as u32, (p0 >> 32) as u32 ^ c[3] ^ k1, p0 as u32];
        (k0, k1) = (k0.wrapping_add(0x9E37_79B9), k1.wrapping_add(0xBB67_AE85));
    }
    u64::from(c[1]) << 32 | u64::from(c[0])
}

pub const PHILOX: &str = "
    uint32 c0 = a, c1 = a >> 32, c2 = 0, c3 = 0, k0 = b, k1 = b >> 32;
    UNROLL for (int round = 0; round < 10; round++) {
        uint64 p0 = (uint64)0xD2511F53u * c0, p1 = (uint64)0xCD9E8D57u * c2;
        c0 = (uint32)(p1 >> 32) ^ c1 ^ k0;
        c1 = p1;
        c2 = (uint32)(p0 >> 32) ^ c3 ^ k1;
        c3 = p0;
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    return (uint64)c1 << 32 | c0;";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_gives_the_published_answer_for_zeros() {
        assert_eq!(philox(0, 0), 0xe169_c58d_6627_e8d5);
    }

    #[test]
    fn negative_powers_truncate() {
        let powers = [(2, -1), (1, -5), (-1, -3), (-1, -2), (-3, 3)];
        assert_eq!(powers.map(|(a, b)| power(a, b) as i64), [0, 1, -1, 1, -27]);
    }
}
