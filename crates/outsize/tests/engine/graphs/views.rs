//! Steps that rearrange, join and assign.

use outsize::{Array, DType, Index, Kind};

use super::graph::{Graph, Id, names};
use super::leaves::fits;
use super::maps::Argument;
use crate::oracle::{Tensor, Value, dtypes};

pub const WORDS: &[&str] = &[
    "slice",
    "permute_dims",
    "reshape",
    "broadcast_to",
    "flip",
    "roll",
    "concat",
    "stack",
    "assign",
];

/// Indices, with the positions that they take along each axis of their array.
#[derive(Default)]
struct Selection {
    indices: Vec<Index>,
    positions: Vec<Vec<usize>>,
    shape: Vec<usize>,
}

impl Selection {
    fn push(&mut self, index: Index, positions: Vec<usize>) {
        self.shape.extend(matches!(index, Index::Slice { .. }).then_some(positions.len()));
        self.indices.push(index);
        self.positions.push(positions);
    }

    /// The row-major positions in `x` of the elements selected.
    fn places(&self, x: &Tensor) -> Vec<usize> {
        self.positions.iter().zip(&x.shape).fold(vec![0], |places, (along, extent)| {
            places
                .iter()
                .flat_map(|place| along.iter().map(move |at| place * extent + at))
                .collect()
        })
    }
}

impl std::fmt::Display for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let bound = |bound: &Option<isize>| bound.map_or(String::new(), |at| at.to_string());
        let shown = self.indices.iter().map(|index| match index {
            Index::At(at) => at.to_string(),
            Index::Slice { start, stop, step } => {
                format!("{}:{}:{step}", bound(start), bound(stop))
            }
            other => format!("{other:?}"),
        });
        write!(f, "[{}]", shown.collect::<Vec<_>>().join(", "))
    }
}

impl Graph {
    pub fn random_view(&mut self, x: Id) -> Option<Id> {
        match self.rng.u8(..16) {
            0..3 => {
                let selection = self.random_selection(x);
                self.slice(x, selection)
            }
            3..6 => {
                let mut order: Vec<_> = (0..self[x].shape.len()).collect();
                self.rng.shuffle(&mut order);
                self.permute(x, order)
            }
            6 | 7 => self.random_reshape(x),
            8 => {
                // Reshapes collapse into one unless something lies between them.
                let reshaped = self.random_reshape(x)?;
                let mapped = self.random_map(reshaped)?;
                self.random_reshape(mapped)
            }
            9 => self.random_broadcast(x),
            10 => self.random_flip(x),
            11 => self.random_roll(x),
            12 | 13 => self.random_join(x),
            _ => self.random_assignments(x),
        }
    }

    /// A position in `0..len`, half the time counted from the end.
    pub fn spell(&mut self, position: usize, len: usize) -> isize {
        position as isize - self.pick(&[0, len as isize])
    }

    pub fn random_axis(&mut self, x: Id) -> Option<usize> {
        self.rng.choice(0..self[x].shape.len())
    }

    fn random_selection(&mut self, x: Id) -> Selection {
        let mut selection = Selection::default();
        for extent in self[x].shape.clone() {
            if self.one_in(12) {
                selection.indices.push(Index::NewAxis);
                selection.shape.push(1);
            }
            if extent > 0 && self.one_in(7) {
                let at = self.rng.usize(..extent);
                selection.push(Index::At(self.spell(at, extent)), vec![at]);
                continue;
            }
            let step: isize = self.pick(&[1, 1, 1, 1, 2, 3, -1, -1, -2]);
            let mut along: Vec<_> = (0..extent).collect();
            if step < 0 {
                along.reverse();
            }
            let [skipped, dropped] =
                [(); 2].map(|()| self.pick(&[0, 0, 1, 4, extent / 3]) % extent.max(1));
            let (skipped, end) = (skipped, extent - dropped);
            let end = if end <= skipped && !self.one_in(8) { extent } else { end };
            let start = (skipped > 0).then(|| self.spell(along[skipped], extent));
            let stop = (end < extent).then(|| self.spell(along[end], extent));
            let taken = along.into_iter().take(end).skip(skipped).step_by(step.unsigned_abs());
            selection.push(Index::Slice { start, stop, step }, taken.collect());
        }
        selection
    }

    fn slice(&mut self, x: Id, selection: Selection) -> Option<Id> {
        let values = selection.places(&self[x]).iter().map(|&at| self[x].values[at]).collect();
        let expected = Tensor { shape: selection.shape.clone(), dtype: self[x].dtype, values };
        self.step(format!("slice(v{x}, {selection})"), expected, move |v| {
            v[x].slice(&selection.indices)
        })
    }

    /// `len` of the last axis's positions.
    pub fn columns(&mut self, x: Id, start: usize, len: usize, step: usize) -> Option<Id> {
        let mut selection = Selection::default();
        let (_, leading) = self[x].shape.split_last()?;
        leading.iter().for_each(|&extent| selection.push((..).into(), (0..extent).collect()));
        let stop = start + len * step;
        let index = Index::from(start as isize..stop as isize).step_by(step as isize);
        selection.push(index, (start..stop).step_by(step).collect());
        self.slice(x, selection)
    }

    fn permute(&mut self, x: Id, order: Vec<usize>) -> Option<Id> {
        let axes: Vec<_> = order.iter().map(|&axis| self.spell(axis, order.len())).collect();
        let text = format!("permute_dims(v{x}, {axes:?})");
        self.step(text, self[x].permute(&order), move |v| v[x].permute_dims(&axes))
    }

    pub fn matrix_transpose(&mut self, x: Id) -> Option<Id> {
        let rank = self[x].shape.len();
        self.permute(x, (0..rank.checked_sub(2)?).chain([rank - 1, rank - 2]).collect())
    }

    pub fn reshape(&mut self, x: Id, shape: &[usize]) -> Option<Id> {
        let extents: Vec<_> = shape.iter().map(|&extent| extent as isize).collect();
        self.step(format!("reshape(v{x})"), self[x].reshape(shape), move |v| v[x].reshape(&extents))
    }

    /// Merges two axes, splits one, or both.
    fn random_reshape(&mut self, x: Id) -> Option<Id> {
        let (mut shape, axis) = (self[x].shape.clone(), self.random_axis(x)?);
        let merges = axis + 1 < shape.len() && !self.one_in(3);
        if merges {
            shape[axis] *= shape.remove(axis + 1);
        }
        if !merges || self.one_in(3) {
            let factors: Vec<_> = (1..20).filter(|&n| shape[axis].is_multiple_of(n)).collect();
            let factor = self.pick(&factors);
            shape[axis] /= factor;
            shape.insert(axis + self.rng.usize(..2), factor);
        }
        self.reshape(x, &shape)
    }

    fn random_broadcast(&mut self, x: Id) -> Option<Id> {
        let mut shape = [&[1], &self[x].shape[..]].concat();
        for extent in shape.iter_mut().filter(|extent| **extent == 1) {
            *extent = self.pick(&[1, 2, 3, 4, 17]);
        }
        let expected =
            fits(&shape).then(|| Tensor::from_fn(&shape, self[x].dtype, |at| self[x].at(at)))?;
        self.step(format!("broadcast_to(v{x})"), expected, move |v| v[x].broadcast_to(&shape))
    }

    fn random_flip(&mut self, x: Id) -> Option<Id> {
        let (axis, shape) = (self.random_axis(x)?, &self[x].shape);
        let expected = self[x].gather(shape, |index, source| {
            source.copy_from_slice(index);
            source[axis] = shape[axis] - 1 - index[axis];
        });
        self.step(format!("flip(v{x}, {axis})"), expected, move |v| v[x].flip(axis as isize))
    }

    fn random_roll(&mut self, x: Id) -> Option<Id> {
        let shift = self.pick(&[-100, -4, -1, 0, 1, 2, 16]);
        let axis = self.random_axis(x).filter(|_| !self.one_in(4));
        let flat = self[x].reshape(&[self[x].values.len()]);
        let (rolled, along) = axis.map_or((&flat, 0), |axis| (&self[x], axis));
        let expected = rolled.gather(&rolled.shape, |index, source| {
            source.copy_from_slice(index);
            source[along] =
                (index[along] as isize - shift).rem_euclid(rolled.shape[along] as isize) as usize;
        });
        let (text, expected) =
            (format!("roll(v{x}, {shift}, {axis:?})"), expected.reshape(&self[x].shape));
        self.step(text, expected, move |v| v[x].roll(shift, axis.map(|axis| axis as isize)))
    }

    /// Concatenates or stacks a few parts, or more than the engine reads in one stage.
    fn random_join(&mut self, x: Id) -> Option<Id> {
        let (count, stacks) = (self.pick(&[2, 2, 3, 5, 8, 9, 13]), self.one_in(3));
        let mut shape = self[x].shape.clone();
        if !fits(&[&[count], &shape[..]].concat()) {
            return None;
        }
        let axis = if stacks { self.rng.usize(..=shape.len()) } else { self.random_axis(x)? };
        let mut parts = vec![x];
        while parts.len() < count {
            if !stacks {
                shape[axis] = self.pick(&[0, 1, 3, 4, self[x].shape[axis]]);
            }
            let dtype = if self.one_in(10) { self.random_dtype() } else { self[x].dtype };
            let earlier = self.any_step();
            let part =
                if self[earlier].shape == shape { earlier } else { self.input(&shape, dtype)? };
            parts.insert(self.rng.usize(..=parts.len()), part);
        }

        // Promotion is not associative: the most general kind goes first.
        let mut dtypes: Vec<DType> = parts.iter().map(|&part| self[part].dtype).collect();
        dtypes.sort_by_key(|dtype| std::cmp::Reverse(dtype.kind()));
        let dtype = dtypes.into_iter().reduce(dtypes::promote)?;
        let mut values = Vec::new();
        let slabs: usize = shape[..axis].iter().product();
        for slab in 0..slabs {
            for part in parts.iter().map(|&part| &self[part].values) {
                let len = part.len() / slabs;
                values.extend(part[slab * len..][..len].iter().map(|value| value.cast(dtype)));
            }
        }
        match stacks {
            true => shape.insert(axis, count),
            false => shape[axis] = parts.iter().map(|&part| self[part].shape[axis]).sum(),
        }
        let axis = self.spell(axis, shape.len());
        let text =
            format!("{}([{}], {axis})", if stacks { "stack" } else { "concat" }, names(&parts));
        self.step(text, Tensor { shape, dtype, values }, move |v| {
            let parts = parts.iter().map(|&part| &v[part]);
            if stacks { Array::stack(parts, axis) } else { Array::concat(parts, axis) }
        })
    }

    /// The first assignment must leave `x` alone, and any second one can write in place.
    fn random_assignments(&mut self, x: Id) -> Option<Id> {
        let (mut expected, mut text) = (self[x].clone(), format!("v{x}"));
        let mut assignments = Vec::new();
        for _ in 0..self.rng.usize(1..3) {
            let selection = self.random_selection(x);
            let argument = self.value_to_assign(x, &selection.shape)?;
            let value = self.values(argument, expected.dtype)?;
            let is_complex = |x: &Tensor| x.dtype.kind() == Kind::Complex;
            if is_complex(&value) && !is_complex(&expected) {
                return None;
            }
            let cast = |index: &[usize]| Value::cast(value.at(index), expected.dtype);
            let written = Tensor::from_fn(&selection.shape, expected.dtype, cast).values;
            for (place, value) in selection.places(&expected).into_iter().zip(written) {
                expected.values[place] = value;
            }
            text += &format!(".assign({selection}, {argument})");
            assignments.push((selection.indices, argument));
        }
        self.step(text, expected, move |v| {
            let mut target = v[x].clone();
            for (indices, argument) in &assignments {
                target.assign(indices, argument.operand(v))?;
            }
            Ok(target)
        })
    }

    fn value_to_assign(&mut self, x: Id, shape: &[usize]) -> Option<Argument> {
        let dtype = if self.one_in(4) { self.random_dtype() } else { self[x].dtype };
        let value = match self.rng.u8(..4) {
            0 => return Some(Argument::Number(self.rng.i128(0..2).into())),
            1 => self.input(&shape[shape.len() / 2..], dtype)?,
            _ => self.input(shape, dtype)?,
        };
        let computed = self.random_fold(value).filter(|&y| shape.ends_with(&self[y].shape));
        Some(Argument::Step(computed.unwrap_or(value)))
    }
}
