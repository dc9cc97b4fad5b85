//! The kernels that sorting, compacting and scattering are made of, and the tiles that they take.

use outsize_core::{DType, Kind};

use super::BlockLimits;

/// The bytes of a mask that a thread loads at once.
pub(crate) const MASK_PACKET: usize = 16;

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
    RankRows(Order),
    SortRows { order: Order, cargo: Cargo, is_large: bool },
    CountDigits { order: Order, tile: usize },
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
}

/// What a device allows a pass.
#[derive(Clone, Copy)]
pub(crate) struct PassLimits {
    pub block: BlockLimits,
    pub warp: usize,
}

impl PassLimits {
    /// Each warp has a counter for every digit, so one that is a lone thread can afford fewer.
    pub fn digit_bits(self) -> usize {
        if self.warp > 1 { 8 } else { 4 }
    }

    /// The elements that a block takes at a time.
    pub fn tile(self, pass: Pass) -> usize {
        let (threads, digits) = (self.block.threads, 1 << self.digit_bits());
        // The counters with their gaps, the mailbox and the distances.
        let taken = (threads * (digits / self.warp + 2) + digits) * size_of::<u32>();
        let room = self.block.all_shared_bytes().saturating_sub(taken) / threads;
        let fitting = |bytes: usize, most: usize| most.min(1 << (room / bytes).max(1).ilog2());
        let items = match pass {
            Pass::SortRows { order, is_large, .. } => {
                fitting(order.bytes().max(size_of::<u16>()), if is_large { 32 } else { 16 })
            }
            // Larger tiles are written in longer runs. These are what registers can hold.
            Pass::MoveByDigit(order, Cargo::Nothing) => fitting(order.bytes(), 32),
            Pass::MoveByDigit(order, cargo) => fitting(order.bytes().max(cargo.bytes()), 24),
            Pass::CountDigits { tile, .. } => tile / threads,
            Pass::Compact(_) => MASK_PACKET,
            Pass::AddUp => 8,
            Pass::RankRows(_) | Pass::ReplaceRuns(_) | Pass::AddRuns(_) => 4,
        };
        threads * items
    }

    /// For a kernel that gets only so many `threads`. Launches are planned before that is known, so
    /// a tile keeps its size, unless each thread takes exactly one packet of it.
    pub fn form(self, pass: Pass, threads: usize) -> PassForm {
        let items =
            if matches!(pass, Pass::Compact(_)) { MASK_PACKET } else { self.tile(pass) / threads };
        PassForm { pass, threads, items, digit_bits: self.digit_bits() }
    }
}

/// What a kernel's text depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassForm {
    pub pass: Pass,
    pub threads: usize,
    /// The elements of a tile that each of them holds.
    pub items: usize,
    pub digit_bits: usize,
}

/// A line that is cut into chunks of whole tiles.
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
