//! Elements at regular steps through an array's row-major order, as NumPy describes a view.

use std::ops::Range;

use outsize_core::{Layout, Result, View};

use super::index::select;
use super::skew::combine;
use crate::{Array, Index};

/// Some of an array's elements, whatever that array's own shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub shape: Vec<usize>,
    pub layout: Layout,
}

impl Window {
    /// All the elements in their order.
    pub fn whole(shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), layout: Layout::dense(shape) }
    }

    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// This window seen through `view`, whose own shape is `shape`.
    pub fn view(&self, view: &View, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), layout: view.locate(&self.layout) }
    }

    /// The part that `indices` select, none of which is an array.
    pub fn select(&self, indices: &[Index]) -> Result<Self> {
        select(&self.shape, indices).map(|(view, shape)| self.view(&view, &shape))
    }

    /// Whether it has all of `size` elements, in their order.
    pub fn is_all_of(&self, size: usize) -> bool {
        let dense = Layout::dense(&self.shape).strides;
        let in_order = self.axes().all(|(axis, stride)| stride == dense[axis]);
        self.size() == size && (size == 0 || in_order)
    }

    /// Whether an element may be in it more than once.
    pub fn repeats(&self) -> bool {
        self.size() > 0 && !self.layout.is_one_to_one(&self.shape)
    }

    /// The same elements in a shape of the same size, if regular steps can reach them.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        if shape.contains(&0) {
            return Some(Self::whole(shape));
        }
        // Axes that continue each other make one run, which may be split anew.
        let (mut extents, mut strides) = (Vec::new(), Vec::<isize>::new());
        for (axis, stride) in self.axes() {
            let mut extent = self.shape[axis];
            if strides.pop_if(|outer| Some(*outer) == stride.checked_mul(extent as isize)).is_some()
            {
                extent *= extents.pop().unwrap_or(1);
            }
            extents.push(extent);
            strides.push(stride);
        }
        let runs = Layout { offset: self.layout.offset, strides };
        Some(Self { shape: shape.to_vec(), layout: View::split(&extents, shape)?.locate(&runs) })
    }

    /// A window on this one's elements, as a window on what this one shows.
    pub fn within(&self, inner: &Self) -> Option<Self> {
        let (indices, steps) =
            (inner.indices_in(&self.shape)?, self.layout.strides.iter().copied());
        let layout = combine(self.layout.offset, &indices, steps, inner.shape.len());
        Some(Self { shape: inner.shape.clone(), layout })
    }

    /// The range along each axis of an array of shape `source`, if this is just those, in order.
    pub fn as_box(&self, source: &[usize]) -> Option<Vec<Range<isize>>> {
        let spans = self.indices_in(source)?.into_iter().map(|index| index.span(&self.shape));
        let sides: Vec<_> = spans.map(|span| *span.start()..span.end() + 1).collect();
        let plain = Self { shape: sides.iter().map(Range::len).collect(), ..Self::whole(source) };
        let steps = |window: &Self| -> Vec<_> {
            window.axes().map(|(axis, stride)| (window.shape[axis], stride)).collect()
        };
        (steps(self) == steps(&plain)).then_some(sides)
    }

    /// Each axis that has more than one element, and its stride.
    fn axes(&self) -> impl Iterator<Item = (usize, isize)> {
        self.layout.strides.iter().copied().enumerate().filter(|&(axis, _)| self.shape[axis] > 1)
    }

    /// The position along each axis of an array of shape `source`, unless a step would carry from
    /// one axis to the next.
    fn indices_in(&self, source: &[usize]) -> Option<Vec<Layout>> {
        let mut left = Layout { offset: self.layout.offset, strides: vec![0; self.shape.len()] };
        self.axes().for_each(|(axis, stride)| left.strides[axis] = stride);
        let index = |(&extent, unit): (&usize, isize)| {
            let digit = |number: &mut isize| std::mem::replace(number, *number % unit) / unit;
            let offset = digit(&mut left.offset);
            let index = Layout { offset, strides: left.strides.iter_mut().map(digit).collect() };
            let span = index.span(&self.shape);
            (*span.start() >= 0 && *span.end() < extent as isize).then_some(index)
        };
        source.iter().zip(Layout::dense(source).strides).map(index).collect()
    }
}

impl Array {
    /// The elements in `window`. As far as it can, it keeps to this array's own axes, since merging
    /// those of a pending array may store it.
    pub(crate) fn window(&self, window: &Window) -> Result<Self> {
        let Window { shape, layout } = window;
        if shape.contains(&0) {
            return Self::zeros(shape, self.dtype());
        }
        if window.is_all_of(self.size()) {
            return self.reshaped(shape);
        }
        let Some(indices) = window.indices_in(self.shape()) else {
            let (span, layer) = (layout.span(shape), (self.size() / self.shape()[0]) as isize);
            let (first, last) = (span.start() / layer, span.end() / layer);
            let layers = self.stretch(0, first as usize..last as usize + 1)?.ravel()?;
            let layout = Layout { offset: layout.offset - first * layer, ..layout.clone() };
            return layers.window(&Window { shape: shape.clone(), layout });
        };
        let walks = |axis: usize| {
            let steps = indices.iter().map(move |index| index.strides[axis]).enumerate();
            steps.filter(|&(_, step)| step != 0)
        };
        if (0..shape.len()).any(|axis| walks(axis).count() > 1) {
            return self.skewed(&indices, shape);
        }
        let axes = shape.iter().enumerate().map(|(axis, &extent)| (extent, walks(axis).next()));
        self.view(View::new(indices.iter().map(|index| index.offset).collect(), axes), shape)
    }
}
