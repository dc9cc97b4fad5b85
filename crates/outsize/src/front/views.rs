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
            is_writable: self.is_writable && !repeats,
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
        let window = self.trace(&rearrange(&stand_in)?.node, &stand_in.node);
        Ok(window.map(|window| self.through(window)))
    }

    /// The window that `node` would show, were `stand_in` this handle.
    fn trace(&self, node: &Arc<Node>, stand_in: &Arc<Node>) -> Option<Window> {
        if Arc::ptr_eq(node, stand_in) {
            return Some(self.window());
        }
        let recipe = node.recipe()?;
        match &recipe.operation {
            _ if node.size() == 0 => Some(Window::whole(&node.shape)),
            Operation::View(view) => {
                Some(self.trace(&recipe.inputs[0], stand_in)?.view(view, &node.shape))
            }
            Operation::Reshape => self.trace(&recipe.inputs[0], stand_in)?.reshaped(&node.shape),
            _ => None,
        }
    }

    /// This handle, with writes refused.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_writable: false, ..self }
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
