//! Reads of a stored table at computed positions.

use outsize_core::stage::{Builder, Value};
use outsize_core::{DType, Layout, Literal, Op};

/// A source of a stage that is read whole.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub source: usize,
    pub shape: &'a [usize],
    pub dtype: DType,
}

impl Table<'_> {
    /// The element at `position` along an axis. The other axes lead to `start`.
    pub fn gather(
        self,
        builder: &mut Builder,
        axis: usize,
        mut position: Value,
        start: Layout,
    ) -> Value {
        if self.shape.iter().enumerate().any(|(other, &extent)| other != axis && extent > 1) {
            let stride = Layout::dense(self.shape).strides[axis] as i64;
            let (wide, stride) =
                (builder.cast(position, DType::Int64), builder.scalar(Literal::new(stride)));
            let (skipped, start) =
                (builder.map(Op::Multiply, &[wide, stride]), builder.index(start));
            position = builder.map(Op::Add, &[start, skipped]);
        }
        builder.gather(self.source, self.dtype, position)
    }

    /// How many elements sort before `value`, or also tie with it if it goes to their `right`. The
    /// bisection has no branch, so the CPU waits for a whole block's cache misses at once.
    pub fn search(self, builder: &mut Builder, value: Value, right: bool) -> Value {
        let mut left = self.shape[0];
        let index = if left < 1 << 31 { DType::Int32 } else { DType::Int64 };
        let number = |n: i64| Literal::new(n).astype(index);
        let mut last_before = builder.constant(number(-1));
        while left > 0 {
            let step = (left / 2).max(1);
            left -= step;
            let step = builder.scalar(number(step as i64));
            let probe = builder.map(Op::Add, &[last_before, step]);
            let element = builder.gather(self.source, self.dtype, probe);
            let is_before = self.is_before(builder, element, value, right);
            last_before = builder.select(is_before, probe, last_before);
        }
        let one = builder.constant(number(1));
        let count = builder.map(Op::Add, &[last_before, one]);
        builder.cast(count, DType::Int64)
    }

    fn is_before(self, builder: &mut Builder, element: Value, value: Value, right: bool) -> Value {
        let plainly = builder.map(if right { Op::LessEqual } else { Op::Less }, &[element, value]);
        if !self.dtype.is_inexact() {
            return plainly;
        }
        let mut for_nan = builder.map(Op::NotEqual, &[value, value]);
        if !right {
            let is_number = builder.map(Op::Equal, &[element, element]);
            for_nan = builder.map(Op::LogicalAnd, &[for_nan, is_number]);
        }
        builder.map(Op::LogicalOr, &[plainly, for_nan])
    }
}
