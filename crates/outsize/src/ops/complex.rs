//! Complex numbers as pairs of real ones.

use outsize_core::{Kind, Op, Result};

use super::elementwise::apply;
use crate::Array;

impl Array {
    /// What `function` makes of real values, or of each part of complex ones.
    pub(super) fn by_parts(&self, function: impl Fn(Self) -> Result<Self>) -> Result<Self> {
        match self.dtype().kind() {
            Kind::Complex => apply(
                Op::Complex,
                &[function(self.real()?)?.into(), function(self.imag()?)?.into()],
            ),
            _ => function(self.clone()),
        }
    }
}
