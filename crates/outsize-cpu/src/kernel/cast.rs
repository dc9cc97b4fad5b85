//! Loops that convert between dtypes.

use outsize_core::{DType, Element, cast, with_element};

use super::{Kernel, map};
use crate::simd::vectorized;

pub fn conversion(from: DType, to: DType) -> Kernel {
    with_element!(from, A => with_element!(to, B => each::<A, B>()))
}

fn each<A: Element, B: Element>() -> Kernel {
    Box::new(|level, [a, ..], out| vectorized!(level, map(a, out, cast::<A, B>)))
}
