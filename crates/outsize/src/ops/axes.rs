//! The argument that names axes.

use std::ops::RangeFull;

use outsize_core::{Result, shape};

use crate::Array;

/// The axes that an operation works along: `..` for all, one axis, or a list. Negative axes count
/// from the end.
///
/// ```
/// use outsize::{Array, Axes, DType};
///
/// let x = Array::ones(&[2, 3, 4], DType::Float32)?;
/// assert_eq!(x.sum(..)?.item::<f32>()?, 24.0);
/// assert_eq!(x.sum([0, -1])?.shape(), [3]);
/// assert_eq!(x.sum(Axes::from(1).keepdims(true))?.shape(), [2, 1, 4]);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Axes {
    listed: Option<Vec<isize>>,
    pub(crate) keepdims: bool,
}

impl Axes {
    /// Whether a reduction keeps these axes, with extent 1.
    #[must_use]
    pub fn keepdims(self, keepdims: bool) -> Self {
        Self { keepdims, ..self }
    }

    pub(crate) fn is_all(&self) -> bool {
        self.listed.is_none()
    }

    /// These of `rank` axes, as they were given.
    pub(crate) fn listed(&self, rank: usize) -> Vec<isize> {
        self.listed.clone().unwrap_or_else(|| (0..rank as isize).collect())
    }

    /// For each of `rank` axes, whether it is one of these.
    pub(crate) fn mask(&self, rank: usize) -> Result<Vec<bool>> {
        let Some(listed) = &self.listed else { return Ok(vec![true; rank]) };
        let axes = shape::axes(listed, rank)?;
        Ok((0..rank).map(|axis| axes.contains(&axis)).collect())
    }

    /// How many elements of `array` go into each result.
    pub(super) fn count(&self, array: &Array) -> Result<usize> {
        let extents = array.shape().iter().zip(self.mask(array.ndim())?);
        Ok(extents.filter(|(_, reduced)| *reduced).map(|(extent, _)| extent).product())
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self { listed: None, keepdims: false }
    }
}

impl From<&[isize]> for Axes {
    fn from(axes: &[isize]) -> Self {
        Self { listed: Some(axes.to_vec()), keepdims: false }
    }
}

impl<const N: usize> From<[isize; N]> for Axes {
    fn from(axes: [isize; N]) -> Self {
        axes.as_slice().into()
    }
}

impl From<isize> for Axes {
    fn from(axis: isize) -> Self {
        [axis].into()
    }
}
