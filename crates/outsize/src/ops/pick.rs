//! NumPy's advanced indexing, by arrays of integers and of bools.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Layout, Result, View, bail, error};

use super::Window;
use super::index::select;
use crate::{Array, Index, Operand};

/// An index with arrays in it, as a view and a choice along some axes of that.
pub(super) struct Pick {
    view: View,
    extents: Vec<usize>,
    choices: Vec<Choice>,
    /// How many of the view's other axes come before the chosen ones in the result.
    leading: usize,
}

struct Choice {
    by: Array,
    /// The first axis of the view that it indexes, and that of the array.
    axis: usize,
    named: usize,
}

impl Choice {
    fn is_mask(&self) -> bool {
        self.by.dtype() == DType::Bool
    }
}

impl Pick {
    /// `None` if there is no array among the indices.
    pub fn new(source: &[usize], indices: &[Index]) -> Result<Option<Self>> {
        if !indices.iter().any(|index| matches!(index, Index::Array(_))) {
            return Ok(None);
        }
        let consumed = |index: &Index| match index {
            Index::Array(mask) if mask.dtype() == DType::Bool => mask.ndim(),
            Index::NewAxis | Index::Ellipsis => 0,
            _ => 1,
        };
        let left_over = source.len().saturating_sub(indices.iter().map(consumed).sum());
        let (mut basic, mut choices, mut advanced) = (Vec::new(), Vec::new(), Vec::new());
        let (mut axis, mut named) = (0, 0);
        for (place, index) in indices.iter().enumerate() {
            // Beside an array, a plain integer counts as one too.
            if matches!(index, Index::Array(_) | Index::At(_)) {
                advanced.push((place, axis));
            }
            let (taken, made) = match index {
                Index::Array(by) if consumed(index) == 0 => {
                    choices.push(Choice { by: by.ravel()?, axis, named });
                    basic.push(Index::NewAxis);
                    (0, 1)
                }
                Index::Array(by) => {
                    choices.push(Choice { by: by.clone(), axis, named });
                    // As in NumPy, an empty axis of a mask fits any axis.
                    let whole = |&extent: &usize| match by.dtype() == DType::Bool && extent == 0 {
                        true => Index::from(0..0),
                        false => Index::from(..),
                    };
                    basic.extend(by.shape().iter().chain([&1]).take(consumed(index)).map(whole));
                    (consumed(index), consumed(index))
                }
                _ => {
                    basic.push(index.clone());
                    match index {
                        Index::Ellipsis => (left_over, left_over),
                        _ => (consumed(index), usize::from(!matches!(index, Index::At(_)))),
                    }
                }
            };
            (named, axis) = (named + taken, axis + made);
        }
        let (view, extents) = select(source, &basic)?;
        for Choice { by, axis, named } in choices.iter().filter(|choice| choice.is_mask()) {
            let own = &extents[*axis..][..by.ndim()];
            if by.shape() != own {
                let (mask, own, all) = (Tuple(by.shape()), Tuple(own), Tuple(source));
                bail!(
                    Index,
                    "a mask of shape {mask} does not match {own}, from axis {named} of shape {all}"
                );
            }
        }
        let are_adjacent = advanced.windows(2).all(|pair| pair[1].0 == pair[0].0 + 1);
        let leading = if are_adjacent { advanced[0].1 } else { 0 };
        Ok(Some(Self { view, extents, choices, leading }))
    }

    pub fn read(&self, source: &Array) -> Result<Array> {
        let viewed = source.view(self.view.clone(), &self.extents)?;
        let (axis, result) = match &self.choices[..] {
            [only] if only.is_mask() && only.by.ndim() == viewed.ndim() => {
                return only.by.compact(Some(&viewed));
            }
            [only @ Choice { by, axis, .. }] if only.is_mask() => {
                let (before, after) = (&self.extents[..*axis], &self.extents[axis + by.ndim()..]);
                let layers = viewed.reshaped(&[before, &[by.size()], after].concat())?;
                (*axis, layers.gather(&by.flatnonzero()?, *axis)?)
            }
            &[Choice { ref by, axis, named }] => {
                (axis, viewed.checked(by, [axis, named], |at| viewed.gather(at, axis))?)
            }
            _ => {
                let (base, view) = source.unviewed();
                let layout = self.view.through(&view).locate(&Layout::dense(base.shape()));
                return base.ravel()?.gather(&self.positions(layout)?, 0);
            }
        };
        let chosen = result.ndim() - self.free_axes().count();
        let axes = |first: usize| (first as isize..).take(chosen).collect::<Vec<_>>();
        result.moveaxis(&axes(axis), &axes(self.leading))
    }

    /// Puts `value` in the elements chosen from a window of `target`, or `adds` it to them.
    pub fn write(
        &self,
        target: &mut Array,
        window: &Window,
        value: Operand,
        adds: bool,
    ) -> Result<()> {
        let window = window.view(&self.view, &self.extents);
        if let [only] = &self.choices[..]
            && only.is_mask()
            && value.shape().iter().all(|&extent| extent == 1)
        {
            // The same value for all needs no positions.
            let old = target.window(&window)?;
            let value = target.fit(value, &[])?;
            let new = if adds { old.add(value)? } else { value };
            let trailing = vec![1; old.ndim() - only.axis - only.by.ndim()];
            let mask = only.by.reshaped(&[only.by.shape(), &trailing].concat())?;
            let merged = mask.r#where(new, &old)?;
            drop(old);
            return target.overwrite(&window, merged);
        }
        let positions = self.positions(window.layout)?;
        let value = target.fit(value, positions.shape())?;
        if value.node.reads(&target.node) {
            crate::run::evaluate(vec![value.node.clone()])?;
        }
        target.scatter(&positions, &value.broadcast_to(positions.shape())?, adds)
    }

    /// The axes of the view that no array indexes.
    fn free_axes(&self) -> impl Iterator<Item = usize> {
        let covers = |choice: &Choice, axis: usize| {
            (choice.axis..choice.axis + if choice.is_mask() { choice.by.ndim() } else { 1 })
                .contains(&axis)
        };
        (0..self.extents.len())
            .filter(move |&axis| !self.choices.iter().any(|one| covers(one, axis)))
    }

    /// Where each element of the result lies, given where those of the view do.
    fn positions(&self, Layout { offset, strides }: Layout) -> Result<Array> {
        let viewed = Array::zeros(&self.extents, DType::Bool)?;
        let mut chosen = Array::full(&[], offset, None)?;
        for choice @ &Choice { ref by, axis, named } in &self.choices {
            let each = match choice.is_mask() {
                true => by.nonzero()?,
                false => vec![viewed.checked(by, [axis, named], |at| at.astype(DType::Int64))?],
            };
            for (indices, &stride) in each.iter().zip(&strides[axis..]) {
                chosen = chosen.add(indices.multiply(stride)?).map_err(|why| {
                    let (so_far, next) = (Tuple(chosen.shape()), Tuple(indices.shape()));
                    match shape::broadcast(chosen.shape(), indices.shape()) {
                        Ok(_) => why,
                        Err(_) => {
                            error!(Index, "indices of shapes {so_far} and {next} do not broadcast")
                        }
                    }
                })?;
            }
        }
        let free: Vec<_> = self.free_axes().collect();
        let followed_by =
            |x: &Array, axes: usize| x.reshaped(&[x.shape(), &vec![1; axes]].concat());
        let all = followed_by(&chosen, free.len() - self.leading)?;
        free.iter().enumerate().try_fold(all, |all, (place, &axis)| {
            let later =
                free.len() - place - 1 + if place < self.leading { chosen.ndim() } else { 0 };
            all.add(followed_by(&Array::iota(self.extents[axis])?.multiply(strides[axis])?, later)?)
        })
    }
}
