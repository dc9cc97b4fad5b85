//! The same elements in another arrangement. Nothing here copies by itself.

use outsize_core::shape::{self, Tuple};
use outsize_core::{Result, View, bail};

use crate::graph::Operation;
use crate::{Array, Axes, Index, parts};

impl Array {
    /// This array seen through `view`, whose own shape is `shape`.
    pub(crate) fn view(&self, view: View, shape: &[usize]) -> Result<Self> {
        if shape.contains(&0) {
            return Self::zeros(shape, self.dtype());
        }
        if shape == self.shape() && view == View::identity(shape) {
            return Ok(self.clone());
        }
        let recipe = self.node.recipe();
        match recipe.as_ref().map(|recipe| (&recipe.operation, &recipe.inputs)) {
            Some((Operation::Const(literal), _)) => Self::constant(*literal, shape),
            Some((Operation::View(inner), inputs)) => {
                Self { node: inputs[0].clone() }.view(view.through(inner), shape)
            }
            Some((&Operation::Scan { fold, axis }, inputs))
                if self.is_one_layer_of_many(&view, axis) =>
            {
                let layer = view.start()[axis];
                let total = Self { node: inputs[0].clone() }.total_up_to(fold, axis, layer)?;
                total.view(view.shifted(axis, -layer), shape)
            }
            // A look-up that goes in parts would be done in full.
            Some((Operation::Gather { .. }, inputs))
                if inputs[0].shape.len() == 1
                    && shape.iter().fold(2, |size, &n| n.saturating_mul(size)) <= self.size()
                    && recipe.as_deref().is_some_and(parts::is_needed) =>
            {
                let positions = Self { node: inputs[1].clone() }.view(view, shape)?;
                Self { node: inputs[0].clone() }.gather(&positions, 0)
            }
            _ => Self::pending(Operation::View(view), [self], shape, self.dtype()),
        }
    }

    /// The same elements, in row-major order, in a new shape. One extent may be -1, to be inferred.
    pub fn reshape(&self, shape: &[isize]) -> Result<Self> {
        let inferred = shape.iter().filter(|&&extent| extent == -1).count();
        if inferred > 1 || shape.iter().any(|&extent| extent < -1) {
            bail!(
                Shape,
                "shape {} may have one extent of -1, and no other negative one",
                Tuple(shape)
            );
        }
        let mut extents: Vec<usize> = shape.iter().map(|extent| extent.unsigned_abs()).collect();
        let known = shape::byte_size(&extents, self.dtype())? / self.dtype().itemsize();
        match shape.iter().position(|&extent| extent == -1) {
            Some(axis) if known > 0 && self.size().is_multiple_of(known) => {
                extents[axis] = self.size() / known
            }
            None if known == self.size() => {}
            _ => bail!(
                Shape,
                "an array of shape {} has {} elements, and cannot be reshaped to {}",
                Tuple(self.shape()),
                self.size(),
                Tuple(shape)
            ),
        }
        self.reshaped(&extents)
    }

    /// [`reshape`](Self::reshape) to a shape that is known to have the right size.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        let original = self.before_reshaping();
        if shape == self.shape() {
            Ok(self.clone())
        } else if shape == original.shape() {
            Ok(original)
        } else if shape.contains(&0) {
            Self::zeros(shape, self.dtype())
        } else {
            Self::pending(Operation::Reshape, [&original], shape, self.dtype())
        }
    }

    /// The array that this is a pending reshape of, or else itself.
    pub(crate) fn before_reshaping(&self) -> Self {
        let reshape =
            self.node.recipe().filter(|recipe| matches!(recipe.operation, Operation::Reshape));
        reshape.map_or(self.clone(), |recipe| Self { node: recipe.inputs[0].clone() })
    }

    /// The array that this is a pending view of, or else itself, and that view.
    pub(crate) fn unviewed(&self) -> (Self, View) {
        let recipe = self.node.recipe();
        match recipe.as_ref().map(|recipe| (&recipe.operation, &recipe.inputs)) {
            Some((Operation::View(view), inputs)) => {
                (Self { node: inputs[0].clone() }, view.clone())
            }
            _ => (self.clone(), View::identity(self.shape())),
        }
    }

    /// All elements along one axis, in row-major order.
    pub fn ravel(&self) -> Result<Self> {
        self.reshaped(&[self.size()])
    }

    /// With a new axis of extent 1, which is `axis` of the result.
    pub fn expand_dims(&self, axis: isize) -> Result<Self> {
        let mut extents = self.shape().to_vec();
        extents.insert(shape::axis(axis, self.ndim() + 1)?, 1);
        self.reshaped(&extents)
    }

    /// Without the given axes, which must have extent 1. `..` drops all such axes.
    pub fn squeeze(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        let mut kept = Vec::new();
        for (axis, (&extent, chosen)) in
            self.shape().iter().zip(axes.mask(self.ndim())?).enumerate()
        {
            if chosen && extent != 1 && !axes.is_all() {
                bail!(Shape, "axis {axis} of shape {} cannot be squeezed", Tuple(self.shape()));
            }
            kept.extend((!chosen || extent != 1).then_some(extent));
        }
        self.reshaped(&kept)
    }

    /// With its axes in the given order.
    pub fn permute_dims(&self, axes: &[isize]) -> Result<Self> {
        if axes.len() != self.ndim() {
            let (axes, shape) = (Tuple(axes), Tuple(self.shape()));
            bail!(Axis, "axes {axes} do not list each axis of an array of shape {shape}");
        }
        let order = shape::axes(axes, self.ndim())?;
        let extents: Vec<_> = order.iter().map(|&axis| self.shape()[axis]).collect();
        self.view(View::permute(self.shape(), &order), &extents)
    }

    /// With its axes in reverse order, as NumPy's `.T`.
    pub fn transpose(&self) -> Result<Self> {
        self.permute_dims(&(0..self.ndim() as isize).rev().collect::<Vec<_>>())
    }

    /// With two axes exchanged.
    pub fn swapaxes(&self, first: isize, second: isize) -> Result<Self> {
        let mut order: Vec<_> = (0..self.ndim() as isize).collect();
        order.swap(shape::axis(first, self.ndim())?, shape::axis(second, self.ndim())?);
        self.permute_dims(&order)
    }

    /// With its last two axes exchanged.
    pub fn matrix_transpose(&self) -> Result<Self> {
        if self.ndim() < 2 {
            bail!(Shape, "an array of shape {} holds no matrix to transpose", Tuple(self.shape()));
        }
        self.swapaxes(-2, -1)
    }

    /// With each axis of `source` moved to its place in `destination`, the rest keeping their order.
    pub fn moveaxis(&self, source: &[isize], destination: &[isize]) -> Result<Self> {
        if source.len() != destination.len() {
            bail!(Axis, "axes {} cannot be moved to places {}", Tuple(source), Tuple(destination));
        }
        let (from, to) =
            (shape::axes(source, self.ndim())?, shape::axes(destination, self.ndim())?);
        let mut unmoved = (0..self.ndim()).filter(|axis| !from.contains(axis));
        let moved_to = |place| to.iter().position(|&to| to == place).map(|pair| from[pair]);
        let order = (0..self.ndim()).filter_map(|place| moved_to(place).or_else(|| unmoved.next()));
        self.permute_dims(&order.map(|axis| axis as isize).collect::<Vec<_>>())
    }

    /// Repeated along new leading axes and along those of extent 1.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        if !shape::broadcast(self.shape(), shape).is_ok_and(|common| common == shape) {
            bail!(Shape, "shape {} cannot be broadcast to {}", Tuple(self.shape()), Tuple(shape));
        }
        self.view(View::broadcast(self.shape(), shape), shape)
    }

    /// Each run of `len` neighbours along `axis`, which lies along a new last axis.
    pub fn sliding_windows(&self, len: usize, axis: isize) -> Result<Self> {
        let (axis, mut extents) = (shape::axis(axis, self.ndim())?, self.shape().to_vec());
        let Some(slack) = extents[axis].checked_sub(len) else {
            bail!(Shape, "a window of {len} is longer than axis {axis} of {}", Tuple(&extents));
        };
        extents[axis] = slack + 1;
        extents.push(len);
        let walks = (0..self.ndim()).chain([axis]).map(|source| Some((source, 1)));
        self.view(View::new(vec![0; self.ndim()], extents.iter().copied().zip(walks)), &extents)
    }

    /// In reverse order along the given axes.
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<Self> {
        let index = |flipped| Index::from(..).step_by(if flipped { -1 } else { 1 });
        self.slice(&axes.into().mask(self.ndim())?.into_iter().map(index).collect::<Vec<_>>())
    }
}
