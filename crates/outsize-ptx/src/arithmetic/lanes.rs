//! Turns a function of one thread's operands into a function of a warp's.

use super::format::Format;
use super::{Compute, Row, Type};

/// A function of one thread's four operands.
pub trait Scalar: Fn([u64; 4]) -> u64 + Copy + Send + Sync + 'static {}
impl<F: Fn([u64; 4]) -> u64 + Copy + Send + Sync + 'static> Scalar for F {}

/// For cheap functions: a loop with no branches, which vectorises.
pub fn every_lane(scalar: impl Scalar) -> Compute {
    // Baseline x86 has no fused multiply-add, no 64-bit comparison and no shift by lane.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        use fearless_simd::Simd;
        return Box::new(move |result, operands, _| {
            avx2.vectorize(
                #[inline(always)]
                || fill(result, operands, scalar),
            );
        });
    }
    Box::new(move |result, operands, _| fill(result, operands, scalar))
}

#[inline(always)]
fn fill(result: &mut Row, [a, b, c, d]: [&Row; 4], scalar: impl Scalar) {
    for lane in 0..result.len() {
        result[lane] = scalar([a[lane], b[lane], c[lane], d[lane]]);
    }
}

/// For costly functions.
pub fn active_lanes(scalar: impl Scalar) -> Compute {
    Box::new(move |result, [a, b, c, d], mut active| {
        while active != 0 {
            let lane = active.trailing_zeros() as usize;
            result[lane] = scalar([a[lane], b[lane], c[lane], d[lane]]);
            active &= active - 1;
        }
    })
}

/// Applies `scalar` to the low 16 bits of the operands, and to the 16 above them.
pub fn both_halves(scalar: impl Scalar) -> impl Scalar {
    move |operands: [u64; 4]| {
        scalar(operands) & 0xffff | (scalar(operands.map(|bits| bits >> 16)) & 0xffff) << 16
    }
}

/// [`every_lane`], for a type that may be a pair.
pub fn every_element(of: Type, scalar: impl Scalar) -> Compute {
    if of.is_pair { active_lanes(both_halves(scalar)) } else { every_lane(scalar) }
}

/// A function of one thread's floats. It is compiled anew for the common formats, whose masks are
/// then constants, provided that it is `#[inline(always)]`.
pub trait FloatScalar: Fn(Format, [u64; 4]) -> u64 + Copy + Send + Sync + 'static {}
impl<F: Fn(Format, [u64; 4]) -> u64 + Copy + Send + Sync + 'static> FloatScalar for F {}

/// [`every_lane`], for floats or pairs of them.
pub fn every_float(of: Type, scalar: impl FloatScalar) -> Compute {
    match of.format {
        Format::F32 => every_lane(
            #[inline(always)]
            move |operands| scalar(Format::F32, operands),
        ),
        Format::F64 => every_lane(
            #[inline(always)]
            move |operands| scalar(Format::F64, operands),
        ),
        format => active_elements(of, move |operands| scalar(format, operands)),
    }
}

/// [`active_lanes`], for floats or pairs of them.
pub fn active_floats(of: Type, scalar: impl FloatScalar) -> Compute {
    match of.format {
        Format::F32 => active_lanes(move |operands| scalar(Format::F32, operands)),
        Format::F16 => active_elements(of, move |operands| scalar(Format::F16, operands)),
        format => active_elements(of, move |operands| scalar(format, operands)),
    }
}

fn active_elements(of: Type, scalar: impl Scalar) -> Compute {
    if of.is_pair { active_lanes(both_halves(scalar)) } else { active_lanes(scalar) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_keep_their_places() {
        let numbers: Row = std::array::from_fn(|lane| lane as u64);
        let rows = [&numbers, &[100; 32], &[2000; 32], &[30000; 32]];
        let total = |operands: [u64; 4]| operands.iter().sum();
        let mut result = [7; 32];
        active_lanes(total)(&mut result, rows, 1 << 31 | 2);
        assert_eq!([result[0], result[1], result[30], result[31]], [7, 32101, 7, 32131]);
        every_lane(total)(&mut result, rows, u32::MAX);
        assert_eq!(result, numbers.map(|lane| 32100 + lane));
    }
}
