//! What comes of a launch.

use std::fmt;

/// What a run or a check found and did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The root cause first. From a run, at most the fault that stopped it.
    pub findings: Vec<Finding>,
    /// What is slow, though not wrong.
    pub advice: Vec<Advice>,
    /// Why some of the launch was not simulated.
    pub gaps: Vec<String>,
    /// Whether [`Launch::watch`](crate::Launch::watch) stopped it.
    pub is_cancelled: bool,
    /// What `printf` wrote, block by block.
    pub printed: Vec<u8>,
    /// How many blocks ended.
    pub blocks_run: u64,
    /// Instructions, counted once for each thread that ran them.
    pub thread_instructions: u64,
    /// Bytes of global memory that were loaded or stored.
    pub global_bytes: u64,
}

/// A fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Which kind.
    pub kind: Kind,
    /// The line at fault, if one is.
    pub place: Option<Place>,
    /// Other lines, each with the part that it plays.
    pub related: Vec<(Place, String)>,
    /// What happened.
    pub message: String,
    /// How often, and what else bears on it.
    pub notes: Vec<String>,
    /// The likely fix.
    pub help: String,
}

/// What kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An access outside the buffer or variable that its address came from.
    OutOfBounds,
    /// An access whose address is no multiple of its size.
    Misaligned,
    /// A value that was never set decides an output, a branch or an address.
    UninitializedRead,
    /// Elements of an output that no thread wrote.
    UnwrittenOutput,
    /// Two threads touch one element with nothing to order them, and one writes.
    Race,
    /// Live threads are stuck at different waits.
    BarrierDivergence,
    /// An address leaves its buffer because 32-bit arithmetic wrapped.
    IndexOverflow,
    /// A shape that a GPU would refuse.
    LaunchLimit,
    /// An argument that does not suit its parameter.
    ArgumentMismatch,
    /// A loop that shows no sign of ending.
    Timeout,
}

impl Kind {
    /// Such as `out-of-bounds`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::Misaligned => "misaligned",
            Self::UninitializedRead => "uninitialized-read",
            Self::UnwrittenOutput => "unwritten-output",
            Self::Race => "race",
            Self::BarrierDivergence => "barrier-divergence",
            Self::IndexOverflow => "index-overflow",
            Self::LaunchLimit => "launch-limit",
            Self::ArgumentMismatch => "argument-mismatch",
            Self::Timeout => "timeout",
        }
    }
}

/// A line whose accesses are slower than they could be.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// Which kind.
    pub kind: AdviceKind,
    /// The line.
    pub place: Option<Place>,
    /// How many times the least possible work the memory does.
    pub factor: f64,
    /// What was measured.
    pub message: String,
    /// What to try.
    pub help: String,
}

/// What kind of advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AdviceKind {
    /// A warp's addresses in global memory are scattered.
    Uncoalesced,
    /// A warp's addresses in shared memory crowd into few banks.
    BankConflict,
}

impl AdviceKind {
    /// Such as `bank-conflict`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uncoalesced => "uncoalesced",
            Self::BankConflict => "bank-conflict",
        }
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
