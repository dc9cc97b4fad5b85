//! One loop on its own, for arrays too small to repay a stage.

use outsize_core::{DType, Op};

use super::{Kernel, conversion, operation};
use crate::simd::Level;

/// The loop that a stage would use for one instruction, and so with the same results.
pub struct Loop(Kernel, Level);

impl Loop {
    /// An op on operands of `dtype`, unless it is composed of others.
    pub fn operation(op: Op, dtype: DType) -> Option<Self> {
        let level = Level::chosen().ok()?;
        Some(Self(operation(op, dtype, level)?, level))
    }

    /// A cast.
    pub fn conversion(from: DType, to: DType) -> Option<Self> {
        Some(Self(conversion(from, to), Level::chosen().ok()?))
    }

    /// Fills `out` from operands with as many elements.
    pub fn run(&self, [a, b]: [&[u8]; 2], out: &mut [u8]) {
        self.0(self.1, [a, b, &[]], out);
    }
}
