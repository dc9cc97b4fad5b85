//! Loops that convert between dtypes.
#![allow(unsafe_code)]

use half::slice::HalfFloatSliceExt;
use outsize_core::{DType, Element, cast, f16, with_element};

use super::{Kernel, Operands, map};
use crate::item::items;
use crate::simd::{Level, vectorized};

pub fn conversion(from: DType, to: DType) -> Kernel {
    with_element!(from, A => with_element!(to, B => Box::new(convert::<A, B>)))
}

fn convert<A: Element, B: Element>(level: Level, [a, ..]: Operands<'_>, out: &mut [u8]) {
    use DType::{Float16, Float32, Float64};
    let a = &a[..out.len() / size_of::<B>() * size_of::<A>()];
    if const { matches!(A::DTYPE, Float32 | Float64) && B::DTYPE.is_integer() } {
        vectorized!(level, truncate::<A, B>(a, out))
    } else if const { matches!(A::DTYPE, Float16) || matches!(B::DTYPE, Float16) } {
        convert_halves::<A, B>(a, out)
    } else {
        vectorized!(level, map(a, out, cast::<A, B>))
    }
}

/// Saturation does not vectorise, so a block that needs none goes without.
#[inline(always)]
fn truncate<A: Element, B: Element>(a: &[u8], out: &mut [u8]) {
    let fits = |x: A| cast::<A, f32>(x).abs() < -(i32::MIN as f32);
    if items(a).iter().fold(true, |all, x| all & fits(x.get())) {
        // SAFETY: every element is finite and within the range of int32.
        map(a, out, |x: A| cast::<i32, B>(unsafe { cast::<A, f64>(x).to_int_unchecked() }))
    } else {
        map(a, out, cast::<A, B>)
    }
}

/// The library uses vectors between float16 and float32, for slices that are aligned.
fn convert_halves<A: Element, B: Element>(a: &[u8], out: &mut [u8]) {
    use bytemuck::{try_cast_slice as typed, try_cast_slice_mut as typed_mut};
    if (A::DTYPE, B::DTYPE) == (DType::Float16, DType::Float32)
        && let (Ok(a), Ok(out)) = (typed::<_, f16>(a), typed_mut(out))
    {
        a.convert_to_f32_slice(out)
    } else if (A::DTYPE, B::DTYPE) == (DType::Float32, DType::Float16)
        && let (Ok(a), Ok(out)) = (typed(a), typed_mut::<_, f16>(out))
    {
        out.convert_from_f32_slice(a)
    } else {
        map(a, out, cast::<A, B>)
    }
}
