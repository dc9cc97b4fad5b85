//! A plain scalar evaluator to compare the engine with. It is eager, works element by element, and
//! takes neither values nor promotion from the engine.
//!
//! Where devices may round differently, a [`Value`] carries a bound on its error. Where that error
//! could tip a comparison, cross a pole or overflow, the value is unknown and is not compared.

pub mod counts;
pub mod dtypes;
pub mod elementwise;
pub mod folds;
mod functions;
mod running;
mod transfer;
mod value;

use outsize::DType;
pub use value::Value;

/// A dense, row-major array.
#[derive(Clone)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub dtype: DType,
    pub values: Vec<Value>,
}

impl Tensor {
    /// The array with `value(index)` at each index.
    pub fn from_fn(
        shape: &[usize],
        dtype: DType,
        mut value: impl FnMut(&[usize]) -> Value,
    ) -> Self {
        let mut index = vec![0; shape.len()];
        let next = |_| {
            let here = value(&index);
            for (position, &extent) in index.iter_mut().zip(shape).rev() {
                *position = (*position + 1) % extent;
                if *position != 0 {
                    break;
                }
            }
            here
        };
        let values = (0..shape.iter().product()).map(next).collect();
        Self { shape: shape.to_vec(), dtype, values }
    }

    /// The row-major position of an index, which may be one of a broadcast of this array.
    pub fn position(&self, index: &[usize]) -> usize {
        let own = index[index.len() - self.shape.len()..].iter().zip(&self.shape);
        own.fold(0, |so_far, (&at, &extent)| so_far * extent + if extent == 1 { 0 } else { at })
    }

    pub fn at(&self, index: &[usize]) -> Value {
        self.values[self.position(index)]
    }

    /// An array of `shape` whose elements come from here: `locate` sets the index of each.
    pub fn gather(&self, shape: &[usize], locate: impl Fn(&[usize], &mut [usize])) -> Self {
        let mut source = vec![0; self.shape.len()];
        Self::from_fn(shape, self.dtype, |index| {
            locate(index, &mut source);
            self.at(&source)
        })
    }

    pub fn reshape(&self, shape: &[usize]) -> Self {
        assert_eq!(shape.iter().product::<usize>(), self.values.len());
        Self { shape: shape.to_vec(), ..self.clone() }
    }

    pub fn permute(&self, order: &[usize]) -> Self {
        let shape: Vec<_> = order.iter().map(|&axis| self.shape[axis]).collect();
        self.gather(&shape, |index, source| {
            order.iter().zip(index).for_each(|(&axis, &at)| source[axis] = at)
        })
    }

    pub fn astype(&self, dtype: DType) -> Self {
        let values = self.values.iter().map(|value| value.cast(dtype)).collect();
        Self { shape: self.shape.clone(), dtype, values }
    }

    /// The share of the elements that pass a test; 1 if there are none.
    pub fn share(&self, test: impl Fn(&Value) -> bool) -> f64 {
        let failing = self.values.iter().filter(|value| !test(value)).count();
        1.0 - failing as f64 / self.values.len().max(1) as f64
    }
}

/// The shape that `shapes` broadcast to, if they do.
pub fn broadcast<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Option<Vec<usize>> {
    let mut common = Vec::new();
    for shape in shapes {
        while common.len() < shape.len() {
            common.insert(0, 1);
        }
        for (extent, &own) in common.iter_mut().rev().zip(shape.iter().rev()) {
            match (*extent, own) {
                (1, _) => *extent = own,
                (so_far, _) if own == 1 || own == so_far => {}
                _ => return None,
            }
        }
    }
    Some(common)
}
