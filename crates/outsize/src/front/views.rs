//! Other windows on the same cell.

use std::sync::Arc;

use outsize_core::{Kind, Result};
use parking_lot::Mutex;

use super::Handle;
use crate::graph::{Node, Operation};
use crate::ops::Window;
use crate::{Array, Index, Operand};

/// Half of a complex number.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Part {
    Real,
    Imaginary,
}

impl Part {
    pub(super) fn of(self, whole: &Array) -> Result<Array> {
        if self == Self::Real { whole.real() } else { whole.imag() }
    }

    /// What to put in place of `old`, or else to add to it, so that only this part gets `value`.
    pub(super) fn completed(self, old: &Array, value: Operand, adds: bool) -> Result<Operand> {
        let value = old.real()?.fit(value, old.shape())?;
        let kept = if adds { &Array::zeros(&[], old.dtype())? } else { old };
        Ok(Operand::Array(match self {
            Self::Real => Array::from_parts(value, kept.imag()?)?,
            Self::Imaginary => Array::from_parts(kept.real()?, value)?,
        }))
    }
}

impl Handle {
    pub(super) fn through(&self, window: Window) -> Self {
        let (is_all, repeats) = (window.is_all_of(self.cell.size), window.repeats());
        Self {
            cell: self.cell.clone(),
            shape: window.shape[..].into(),
            layout: (!is_all).then(|| Box::new(window.layout)),
            part: self.part,
            may_write: self.is_writable() && !repeats,
            is_protected: false.into(),
            computed: Mutex::new(None),
        }
    }

    /// The view that `indices` select, none of which is an array.
    pub fn select(&self, indices: &[Index]) -> Result<Self> {
        Ok(self.through(self.window().select(indices)?))
    }

    /// One half of each element, if they are complex.
    pub fn part(&self, part: Part) -> Option<Self> {
        let is_complex = self.dtype().kind() == Kind::Complex;
        is_complex.then(|| Self { part: Some(part), ..self.through(self.window()) })
    }

    /// The view that `rearrange` makes of an array like this one, unless it needs a copy.
    pub fn rearranged(
        &self,
        rearrange: impl FnOnce(&Array) -> Result<Array>,
    ) -> Result<Option<Self>> {
        let stand_in = Array::pending(Operation::Iota, [], &self.shape, self.dtype())?;
        let (result, own) = (rearrange(&stand_in)?, self.window());
        let from = |start: &Window| trace(&result.node, &stand_in.node, start);
        // A diagonal is made by merging axes, which this window's strides may not allow.
        let window = from(&own).or_else(|| own.within(&from(&Window::whole(&self.shape))?));
        Ok(window.map(|window| self.through(window)))
    }

    /// This handle, with writes refused for good.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { may_write: false, ..self }
    }

    /// Whether its elements follow each other in the cell, in row-major order.
    pub fn is_contiguous(&self) -> bool {
        self.size() <= 1 || (self.part.is_none() && self.window().is_all_of(self.size()))
    }

    /// Whether both show the very same elements.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cell, &other.cell)
            && (&self.shape, &self.layout, self.part) == (&other.shape, &other.layout, other.part)
    }

    /// A number for its cell, and there the offset and strides of its elements, in bytes.
    pub fn location(&self) -> (usize, isize, Vec<isize>) {
        let (Window { layout, .. }, width) = (self.window(), self.cell.dtype.itemsize() as isize);
        let within = if self.part == Some(Part::Imaginary) { width / 2 } else { 0 };
        let dense = Window::whole(&self.shape).layout.strides;
        // An axis that is never stepped along may have any stride, and other libraries expect this.
        let stride =
            |axis: usize| if self.shape[axis] > 1 { layout.strides[axis] } else { dense[axis] };
        let offset = if self.size() == 0 { 0 } else { layout.offset * width + within };
        (
            Arc::as_ptr(&self.cell).addr(),
            offset,
            (0..dense.len()).map(|axis| stride(axis) * width).collect(),
        )
    }
}

/// The window that `node` would show, were `stand_in` the window `start`.
fn trace(node: &Arc<Node>, stand_in: &Arc<Node>, start: &Window) -> Option<Window> {
    if Arc::ptr_eq(node, stand_in) {
        return Some(start.clone());
    }
    let recipe = node.recipe()?;
    let input = || trace(&recipe.inputs[0], stand_in, start);
    match &recipe.operation {
        _ if node.size() == 0 => Some(Window::whole(&node.shape)),
        Operation::View(view) => Some(input()?.view(view, &node.shape)),
        Operation::Reshape => input()?.reshaped(&node.shape),
        _ => None,
    }
}
