//! Turns a function of one thread's operands into a function of a warp's.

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

/// [`active_lanes`], for a type that may be a pair.
pub fn active_elements(of: Type, scalar: impl Scalar) -> Compute {
    if of.is_pair { active_lanes(both_halves(scalar)) } else { active_lanes(scalar) }
}
