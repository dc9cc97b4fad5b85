//! Work that no loop nest describes, and that a backend does on whole lines or matrices.
//!
//! A [`Task`] applies one [`Routine`] to a batch of items. Each input and output holds its items
//! one after another, dense and row-major. No extent is zero, though an output may be empty.

mod call;
mod factor;
mod fft;
mod order;

pub use call::{Call, Span};
pub use factor::{Factor, Vectors};
pub use fft::{Fft, Transform};
pub use order::sort_key;

use crate::DType;

/// The most elements in a task that sorts, compacts or scatters, so that 32 bits can count them.
pub const MOST_ELEMENTS: usize = 1 << 30;

/// What is done to each item.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Routine {
    /// A line of `len` bools or reals, stably by [`sort_key`]: the elements with their bits
    /// unchanged, or else the int64 `positions` in the line that they came from.
    Sort { len: usize, descending: bool, positions: bool },
    /// Of a line of `len` bools, exactly `kept` of them true: the elements of a second line at
    /// those places, or else their int64 `positions`. The batch is 1.
    Compact { len: usize, kept: usize, positions: bool },
    /// An item is an int64 position and a value. The one output is a table of `len` elements that
    /// all items update, and a position outside it is skipped. The last value for a position
    /// replaces the element, unless each `adds` to it, in any order.
    Scatter { len: usize, adds: bool },
    /// A Fourier transform.
    Fft(Fft),
    /// Something of a matrix with so many `rows` and `columns`, of real or complex floats of 32 or
    /// 64 bits. After the outputs that [`Factor`] lists comes an int32 that is 0 unless it failed.
    /// Then the others are unspecified, but written.
    Factor { factor: Factor, rows: usize, columns: usize },
}

/// A routine, with all that decides its cost.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    /// What to do.
    pub routine: Routine,
    /// Of the values that go in.
    pub dtype: DType,
    /// How many items there are.
    pub batch: usize,
}

/// An input or an output.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    /// Of its elements.
    pub dtype: DType,
    /// How many of them an item has.
    pub len: usize,
    /// Whether it is one table for all items, which holds values beforehand.
    pub is_shared: bool,
}

impl Port {
    fn new(dtype: DType, len: usize) -> Self {
        Self { dtype, len, is_shared: false }
    }

    /// Its bytes for a batch.
    pub fn bytes(self, batch: usize) -> usize {
        (self.len * self.dtype.itemsize()).saturating_mul(if self.is_shared { 1 } else { batch })
    }
}

impl Task {
    /// What is read, and left unchanged.
    pub fn inputs(&self) -> Vec<Port> {
        let own = |len| Port::new(self.dtype, len);
        match self.routine {
            Routine::Sort { len, .. } => vec![own(len)],
            Routine::Compact { len, positions: true, .. } => vec![Port::new(DType::Bool, len)],
            Routine::Compact { len, .. } => vec![Port::new(DType::Bool, len), own(len)],
            Routine::Scatter { .. } => vec![Port::new(DType::Int64, 1), own(1)],
            Routine::Fft(ref fft) => vec![fft.ports(self.dtype)[0]],
            Routine::Factor { factor: Factor::Solve { sides }, rows, columns } => {
                vec![own(rows * columns), own(rows * sides)]
            }
            Routine::Factor { rows, columns, .. } => vec![own(rows * columns)],
        }
    }

    /// What is written, in full.
    pub fn outputs(&self) -> Vec<Port> {
        match self.routine {
            Routine::Sort { len, positions, .. }
            | Routine::Compact { kept: len, positions, .. } => {
                vec![Port::new(if positions { DType::Int64 } else { self.dtype }, len)]
            }
            Routine::Scatter { len, .. } => vec![Port { dtype: self.dtype, len, is_shared: true }],
            Routine::Fft(ref fft) => vec![fft.ports(self.dtype)[1]],
            Routine::Factor { factor, rows, columns } => {
                let results = factor.results(rows, columns, self.dtype).into_iter();
                results.map(|(shape, dtype)| Port::new(dtype, shape.iter().product())).collect()
            }
        }
    }

    /// The same for another number of items.
    pub fn with_batch(&self, batch: usize) -> Self {
        Self { batch, ..self.clone() }
    }
}
