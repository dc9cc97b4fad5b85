//! Loops around the functions of the op table.

use outsize_core::op::Visitor;
use outsize_core::{DType, Element, Op};

use super::{Kernel, map, zip};
use crate::simd::vectorized;

pub fn from_table(op: Op, dtype: DType) -> Option<Kernel> {
    op.visit(dtype, Looper)
}

struct Looper;

impl Visitor for Looper {
    type Output = Kernel;

    fn unary<T: Element, R: Element>(
        self,
        f: impl Fn(T) -> R + Copy + Send + Sync + 'static,
    ) -> Kernel {
        Box::new(move |level, [a, ..], out| vectorized!(level, map(a, out, f)))
    }

    fn binary<T: Element, R: Element>(
        self,
        f: impl Fn(T, T) -> R + Copy + Send + Sync + 'static,
    ) -> Kernel {
        Box::new(move |level, [a, b, _], out| vectorized!(level, zip(a, b, out, f)))
    }
}
