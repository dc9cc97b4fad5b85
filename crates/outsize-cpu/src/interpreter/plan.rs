//! A stage made ready to interpret: steps on numbered registers.

use outsize_core::{Layout, Literal};

use super::counts::Counts;
use super::target::Target;
use super::tiling::Tiling;
use crate::fold::Factory;
use crate::kernel::Kernel;
use crate::simd::Level;

/// A register, by its number.
pub type Register = usize;

pub struct Plan<'a> {
    pub level: Level,
    pub tiling: Tiling<'a>,
    pub registers: usize,
    /// Steps whose results are the same throughout. They fill a whole block, once per thread.
    pub setup: Vec<Step<'a>>,
    pub passes: Vec<Pass<'a>>,
    /// Steps on one element per row, after the last pass.
    pub after: Vec<Step<'a>>,
    pub row_stores: Vec<Store>,
    /// One for each output but a count.
    pub targets: Vec<Option<Target<'a>>>,
    pub counts: Option<Counts<'a>>,
}

/// The work of one sweep.
#[derive(Default)]
pub struct Pass<'a> {
    /// Steps on one element per row.
    pub before: Vec<Step<'a>>,
    /// Steps on each block.
    pub body: Vec<Step<'a>>,
    pub folds: Vec<Folding>,
    pub stores: Vec<Store>,
    /// The values to count, and their item size.
    pub count: Option<(Register, usize)>,
    /// Where the running results of the only fold go.
    pub scan: Option<Store>,
}

impl Pass<'_> {
    pub fn is_idle(&self) -> bool {
        self.folds.is_empty() && self.stores.is_empty() && self.count.is_none()
    }
}

/// Gives a register its value for one block.
pub struct Step<'a> {
    pub action: Action<'a>,
    pub into: Register,
    pub itemsize: usize,
    /// The output that stores the value, and in which it may as well be made.
    pub home: Option<usize>,
    /// Whether the next block may want the same value, for which the register is set aside.
    pub is_kept: bool,
}

pub enum Action<'a> {
    Fill(Literal),
    Index(&'a Layout),
    Negative {
        layout: &'a Layout,
        within: Option<Register>,
    },
    Load {
        source: &'a [u8],
        layout: &'a Layout,
        guard: Option<Register>,
    },
    /// Repeats each row's value for each of its elements.
    Spread(Register),
    Gather {
        kernel: Kernel,
        index: Register,
        table: &'a [u8],
    },
    /// Of a condition, the values for where it holds, and those for where it does not.
    Select {
        kernel: Kernel,
        operands: [Register; 3],
    },
    Compute {
        kernel: Kernel,
        operands: [Register; 3],
    },
}

pub struct Folding {
    pub factory: Factory,
    pub from: Register,
    /// What each element is first multiplied by.
    pub factor: Option<Register>,
    /// Whether that is the same for every row.
    pub shares_factor: bool,
    pub from_size: usize,
    pub into: Register,
    pub into_size: usize,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub from: Register,
    pub output: usize,
}

impl<'a> Plan<'a> {
    pub fn target(&self, output: usize) -> &Target<'a> {
        self.targets[output].as_ref().expect("only a count has no target")
    }
}
