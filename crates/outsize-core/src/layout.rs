//! Where each index of a loop falls in a flat buffer.

use std::ops::RangeInclusive;

/// `position = offset + strides · index`, in elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The position of index zero.
    pub offset: isize,
    /// The step along each axis; zero and negative steps are allowed.
    pub strides: Vec<isize>,
}

impl Layout {
    /// Row-major order with no gaps.
    pub fn dense(shape: &[usize]) -> Self {
        let mut strides = vec![1; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis] * shape[axis] as isize;
        }
        Self { offset: 0, strides }
    }

    /// How many positions it visits, if no two axes lead to the same one.
    pub fn reach(&self, extents: &[usize]) -> f64 {
        let moving = extents.iter().zip(&self.strides).filter(|(_, stride)| **stride != 0);
        moving.map(|(&extent, _)| extent as f64).product()
    }

    /// The lowest and highest positions reached over `extents`, none of which is zero.
    pub fn span(&self, extents: &[usize]) -> RangeInclusive<isize> {
        let (mut low, mut high) = (self.offset, self.offset);
        for (&stride, &extent) in self.strides.iter().zip(extents) {
            let end = if stride < 0 { &mut low } else { &mut high };
            *end = end.saturating_add(stride.saturating_mul(extent as isize - 1));
        }
        low..=high
    }

    /// The position of the `flat`th index of `extents`, counting in row-major order.
    pub fn position(&self, extents: &[usize], mut flat: usize) -> isize {
        let mut position = self.offset;
        for (&stride, &extent) in self.strides.iter().zip(extents).rev() {
            position += stride * (flat % extent) as isize;
            flat /= extent;
        }
        position
    }

    /// Whether the axes nest, so that no two indices of `extents` share a position.
    pub fn is_one_to_one(&self, extents: &[usize]) -> bool {
        let mut axes: Vec<_> = (self.strides.iter().zip(extents))
            .filter(|(_, extent)| **extent > 1)
            .map(|(stride, extent)| (stride.unsigned_abs(), *extent))
            .collect();
        axes.sort_unstable();
        let mut reach = 0usize;
        axes.into_iter().all(|(stride, extent)| {
            let clears_finer_axes = stride > reach;
            reach = reach.saturating_add(stride.saturating_mul(extent - 1));
            clears_finer_axes
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn span_follows_the_sign_of_each_stride() {
        let flipped_rows = Layout { offset: 8, strides: vec![-4, 1] };
        assert_eq!(flipped_rows.span(&[3, 4]), 0..=11);
        assert_eq!(flipped_rows.position(&[3, 4], 5), 5);
    }

    #[test]
    fn broadcasts_and_overlaps_are_not_one_to_one() {
        let layout = |strides: [isize; 2]| Layout { offset: 0, strides: strides.to_vec() };
        assert!(layout([1, -3]).is_one_to_one(&[3, 4]));
        assert!(!layout([1, 2]).is_one_to_one(&[3, 4]));
        assert!(!layout([0, 1]).is_one_to_one(&[3, 4]));
    }
}
