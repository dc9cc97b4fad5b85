//! The kernels that sorting, compacting and scattering are made of, and the tiles that they take.

use outsize_core::{DType, Kind};

use super::BlockLimits;

/// How bits become keys. Elements of the same size share kernels where they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    /// Of so many bytes, with or without a sign.
    Integers(usize),
    Floats(DType),
    /// Int64 positions, with those that are outside their table last.
    Positions,
}

impl Order {
    pub fn of(dtype: DType) -> Self {
        match dtype.kind() {
            Kind::Float => Self::Floats(dtype),
            _ => Self::Integers(dtype.itemsize()),
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Integers(bytes) => bytes,
            Self::Floats(dtype) => dtype.itemsize(),
            Self::Positions => size_of::<i64>(),
        }
    }
}

/// What goes where an element does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cargo {
    Nothing,
    /// Where it came from.
    Positions,
    /// The element of a second line, of so many bytes.
    Values(usize),
}

impl Cargo {
    /// Between the passes of a sort.
    pub fn bytes(self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Positions => size_of::<u32>(),
            Self::Values(bytes) => bytes,
        }
    }
}

/// One kernel. Each has a file in `codegen/c/pass`, which says what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    MergeRows { order: Order, are_short: bool },
    CountDigits(Order),
    AddUp,
    MoveByDigit(Order, Cargo),
    Compact(Cargo),
    ReplaceRuns(usize),
    AddRuns(DType),
}

impl Pass {
    /// What `AddRuns` adds this in.
    pub fn sum_dtype(dtype: DType) -> DType {
        if dtype == DType::Float16 { DType::Float32 } else { dtype }
    }

    /// The elements that a block takes at a time: a power of two.
    pub fn tile(self, block: BlockLimits) -> usize {
        let fitting = |bytes: usize, each: usize| 1 << (bytes / each).max(1).ilog2();
        let threads = block.threads;
        match self {
            Self::MergeRows { order, are_short } => {
                let most = fitting(block.all_shared_bytes(), order.bytes() + size_of::<u16>());
                most.min(threads * if are_short { 4 } else { 16 })
            }
            // Its counters take the room that is left for reductions.
            Self::MoveByDigit(order, cargo) => {
                fitting(block.shared_bytes, order.bytes().max(cargo.bytes())).min(threads * 16)
            }
            Self::CountDigits(_) | Self::Compact(_) => threads * 16,
            Self::AddUp => threads * 8,
            Self::ReplaceRuns(_) | Self::AddRuns(_) => threads * 4,
        }
    }
}

/// What a kernel's text depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassForm {
    pub pass: Pass,
    pub threads: usize,
    /// The elements of a tile that each of them holds.
    pub items: usize,
}

impl PassForm {
    /// For a kernel that gets `threads` of a `block`. Launches are planned before that is known,
    /// so a tile keeps its size, unless each thread takes exactly one packet of it.
    pub fn new(pass: Pass, block: BlockLimits, threads: usize) -> Self {
        let sharers = if matches!(pass, Pass::Compact(_)) { block.threads } else { threads };
        Self { pass, threads, items: pass.tile(block) / sharers }
    }
}

/// A line that is cut into chunks of whole tiles, one for each block.
#[derive(Clone, Copy)]
pub(crate) struct Chunks {
    pub len: usize,
    pub count: usize,
}

impl Chunks {
    pub fn new(line: usize, tile: usize, most: usize) -> Self {
        let len = line.div_ceil(most).next_multiple_of(tile);
        Self { len, count: line.div_ceil(len) }
    }
}
