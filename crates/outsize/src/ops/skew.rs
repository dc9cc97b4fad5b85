//! Elements along lines that cross several axes at once, which no single [`View`] can follow.
//!
//! In a dense array such a line is a stepped slice of the merged axes. Merging those of a view would
//! store all of it, so the line is first followed down to the arrays that the view is made from.

use outsize_core::{Layout, Result, View};

use crate::Array;
use crate::graph::Operation;

/// How many nodes a line is followed through. A graph can have far more paths than nodes.
const MOST_STEPS: usize = 64;

impl Array {
    /// The array of `shape` whose elements lie at `indices` of this one. Each of those gives the
    /// position along one axis, from the index of the result.
    pub(super) fn skewed(&self, indices: &[Layout], shape: &[usize]) -> Result<Self> {
        if shape.contains(&0) {
            return Self::zeros(shape, self.dtype());
        }
        Skew { shape, steps: 0 }.follow(self, indices)
    }
}

struct Skew<'a> {
    shape: &'a [usize],
    steps: usize,
}

impl Skew<'_> {
    fn follow(&mut self, array: &Array, indices: &[Layout]) -> Result<Array> {
        self.steps += 1;
        let recipe = array.node.recipe();
        let Some(recipe) = recipe.filter(|recipe| !recipe.is_flat && self.steps <= MOST_STEPS)
        else {
            return self.slice_merged(array, indices);
        };
        let inputs: Vec<_> =
            recipe.inputs.iter().map(|node| Array { node: node.clone() }).collect();
        let view = match &recipe.operation {
            each @ (Operation::Map(_) | Operation::Cast | Operation::Select) => {
                let inputs = inputs.iter().map(|input| self.follow(input, indices));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                return Array::pending(each.clone(), &inputs, self.shape, array.dtype());
            }
            Operation::View(view) => Some(view.clone()),
            Operation::Reshape => View::split(inputs[0].shape(), array.shape()),
            _ => None,
        };
        let Some(view) = view else { return self.slice_merged(array, indices) };
        let source_index = |(source, &start): (usize, &isize)| {
            let step = |walk: &Option<_>| walk.filter(|&(axis, _)| axis == source).unzip().1;
            let steps = view.walks().iter().map(|walk| step(walk).unwrap_or(0));
            combine(start, indices, steps, self.shape.len())
        };
        let below: Vec<_> = view.start().iter().enumerate().map(source_index).collect();
        self.follow(&inputs[0], &below)
    }

    fn slice_merged(&self, array: &Array, indices: &[Layout]) -> Result<Array> {
        let Layout { offset, strides } =
            combine(0, indices, Layout::dense(array.shape()).strides, self.shape.len());
        let walks = strides.into_iter().map(|step| (step != 0).then_some((0, step)));
        let view = View::new(vec![offset], self.shape.iter().copied().zip(walks));
        array.ravel()?.view(view, self.shape)
    }
}

/// `start + steps · indices`, over `rank` axes. Only a stride that is never taken can wrap.
pub(super) fn combine(
    start: isize,
    indices: &[Layout],
    steps: impl IntoIterator<Item = isize>,
    rank: usize,
) -> Layout {
    let mut sum = Layout { offset: start, strides: vec![0; rank] };
    for (index, step) in indices.iter().zip(steps) {
        sum.offset += index.offset.wrapping_mul(step);
        for (total, stride) in sum.strides.iter_mut().zip(&index.strides) {
            *total = total.wrapping_add(stride.wrapping_mul(step));
        }
    }
    sum
}
