//! A stage: one fused pass over the data, as a backend receives it.
//!
//! Its [`Program`] is a loop nest with no sizes or values in it, and its [`Bindings`] supply them:
//!
//! ```text
//! for each row:                        // the outer axes
//!     for each sweep:
//!         compute the sweep's `before`
//!         for each element:            // the inner axes
//!             compute its `body`, feed its `reductions`, write its `outputs`
//!     compute `after`, write `row_outputs`
//! ```
//!
//! A plain map is one row with one sweep. A reduction's result is a value like any other: `after`
//! can turn a sum into a mean, and a later sweep can subtract that mean from the same row.

mod axes;
mod builder;
mod carry;
mod job;
mod program;

pub use builder::Builder;
pub use carry::Stretch;
pub use job::Job;
pub use program::{Expr, Fold, Instruction, Output, Program, Sweep, Value};

use crate::{Layout, Literal};

/// A program with everything that it needs but buffers.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What to compute.
    pub program: Program,
    /// Over what, and with which numbers.
    pub bindings: Bindings,
}

/// The sizes and numbers that a [`Program`] refers to by slot.
#[derive(Clone, Debug)]
pub struct Bindings {
    /// The outer axes, then the inner ones, each group with its most contiguous axis last. Axes
    /// are merged where all layouts allow. There is at least one inner axis; only a lone inner
    /// axis can have extent 1, and none has extent 0.
    pub extents: Vec<usize>,
    /// How many of the axes are outer.
    pub outer_rank: usize,
    /// Each has one stride per axis.
    pub layouts: Vec<Layout>,
    /// The values of [`Expr::Scalar`].
    pub scalars: Vec<Literal>,
    /// Whether an [`Output::Count`] adds to the counts in its target, rather than to zeros.
    pub adds_counts: bool,
}

impl Bindings {
    /// The extents of the outer axes.
    pub fn outer(&self) -> &[usize] {
        &self.extents[..self.outer_rank]
    }

    /// The extents of the inner axes.
    pub fn inner(&self) -> &[usize] {
        &self.extents[self.outer_rank..]
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.outer().iter().product()
    }

    /// How many elements a row has.
    pub fn row_len(&self) -> usize {
        self.inner().iter().product()
    }
}
