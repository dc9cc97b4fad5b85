//! Slices and shapes that differ from an array's along one axis.

use outsize_core::Result;

use crate::{Array, Index};

impl Array {
    /// What `index` selects along one axis, and all of the others.
    pub(super) fn slice_along(&self, axis: usize, index: impl Into<Index>) -> Result<Self> {
        let mut indices = vec![Index::from(..); axis];
        indices.push(index.into());
        self.slice(&indices)
    }

    /// This array's shape, with another `extent` along one axis.
    pub(super) fn shape_with(&self, axis: usize, extent: usize) -> Vec<usize> {
        let mut shape = self.shape().to_vec();
        shape[axis] = extent;
        shape
    }
}
