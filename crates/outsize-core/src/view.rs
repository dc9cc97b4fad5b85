//! Views as affine maps between indices.

use smallvec::SmallVec;

use crate::Layout;

/// `source index = start + A · index`, where each axis of the view walks at most one axis of the
/// source. That covers slices, transposes, broadcasts, and reshapes that split an axis.
///
/// An axis of extent 1 walks nothing, so equal views compare equal. A view of one part of a
/// concatenation starts outside that part, maybe very far; the arithmetic wraps, and so is still
/// right for the elements that are inside.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// The source index of the view's first element.
    start: SmallVec<[isize; 4]>,
    /// For each axis of the view, the source axis that it walks and by what step.
    walks: SmallVec<[Option<(usize, isize)>; 4]>,
}

impl View {
    /// A view that starts at `start`. Each of `axes` is an extent with the source axis and step
    /// that it walks, or `None` where the same element repeats.
    pub fn new(
        start: Vec<isize>,
        axes: impl IntoIterator<Item = (usize, Option<(usize, isize)>)>,
    ) -> Self {
        let walks = axes.into_iter().map(|(extent, walk)| walk.filter(|_| extent > 1)).collect();
        Self { start: SmallVec::from_slice(&start), walks }
    }

    /// The whole of a source of this shape.
    pub fn identity(shape: &[usize]) -> Self {
        Self::permute(shape, &(0..shape.len()).collect::<Vec<_>>())
    }

    /// The source's axes in the given order.
    pub fn permute(shape: &[usize], order: &[usize]) -> Self {
        Self::new(vec![0; shape.len()], order.iter().map(|&axis| (shape[axis], Some((axis, 1)))))
    }

    /// A source of shape `from` stretched to `to`, which it must broadcast to.
    pub fn broadcast(from: &[usize], to: &[usize]) -> Self {
        let walk = |axis: usize| {
            let source = (axis + from.len()).checked_sub(to.len())?;
            (from[source] != 1).then_some((source, 1))
        };
        Self::new(vec![0; from.len()], to.iter().enumerate().map(|(axis, &n)| (n, walk(axis))))
    }

    /// The reshape from `from` to `to`, if it only splits axes and adds or drops those of
    /// extent 1. The two must have the same size, which is not zero.
    pub fn split(from: &[usize], to: &[usize]) -> Option<Self> {
        let mut sources = from.iter().copied().enumerate().filter(|(_, extent)| *extent != 1);
        let (mut source, mut left) = (0, 1);
        let mut axes = Vec::with_capacity(to.len());
        for &extent in to {
            if left == 1 && extent != 1 {
                (source, left) = sources.next()?;
            }
            if left % extent != 0 {
                return None;
            }
            left /= extent;
            axes.push((extent, Some((source, left as isize))));
        }
        Some(Self::new(vec![0; from.len()], axes))
    }

    /// The source index of the view's first element.
    pub fn start(&self) -> &[isize] {
        &self.start
    }

    /// For each axis of the view, the source axis that it walks and by what step.
    pub fn walks(&self) -> &[Option<(usize, isize)>] {
        &self.walks
    }

    /// This view of something that is itself the view `inner` of a source, as one view.
    pub fn through(&self, inner: &Self) -> Self {
        let mut start = inner.start.clone();
        for (first, walk) in self.start.iter().zip(&inner.walks) {
            if let Some((axis, step)) = *walk {
                start[axis] = start[axis].wrapping_add(first.wrapping_mul(step));
            }
        }
        let follow = |walk: &Option<(usize, isize)>| {
            let (axis, step) = (*walk)?;
            inner.walks[axis].map(|(source, inner_step)| (source, step.wrapping_mul(inner_step)))
        };
        Self { start, walks: self.walks.iter().map(follow).collect() }
    }

    /// The same view, starting `by` further along one axis of the source.
    pub fn shifted(&self, axis: usize, by: isize) -> Self {
        let mut view = self.clone();
        view.start[axis] = view.start[axis].wrapping_add(by);
        view
    }

    /// Where the view's elements lie, given where the source's do.
    pub fn locate(&self, source: &Layout) -> Layout {
        let skipped = self.start.iter().zip(&source.strides).map(|(&i, &s)| i.wrapping_mul(s));
        let stride = |(axis, step): (usize, isize)| step.wrapping_mul(source.strides[axis]);
        Layout {
            offset: skipped.fold(source.offset, isize::wrapping_add),
            strides: self.walks.iter().map(|walk| walk.map_or(0, stride)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composing_views_equals_applying_them_in_turn() {
        let source = Layout::dense(&[6, 4]);
        let split = View::split(&[6, 4], &[2, 3, 1, 4]).unwrap();
        let stepped =
            View::new(vec![1, 2, 0, 3], [(2, Some((3, -2))), (5, None), (3, Some((1, -1)))]);
        let composed = stepped.through(&split).locate(&source);
        assert_eq!(composed, stepped.locate(&split.locate(&source)));
        assert_eq!(composed, Layout { offset: 23, strides: vec![-2, 0, -4] });
    }

    #[test]
    fn a_reshape_that_merges_axes_is_no_split() {
        assert_eq!(View::split(&[2, 3], &[6]), None);
        assert_eq!(View::split(&[2, 3], &[3, 2]), None);
        assert!(View::split(&[], &[1, 1]).is_some());
    }
}
