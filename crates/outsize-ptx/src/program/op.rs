//! The instructions of a program.

use super::{PlaceId, Slot};
use crate::arithmetic::{Form, Type};

pub(crate) struct Instruction {
    pub op: Op,
    /// A predicate, and the value for which it runs.
    pub guard: Option<(Slot, bool)>,
    pub place: PlaceId,
    /// Whether lanes that took another path may arrive here.
    pub is_join: bool,
    /// False for all but the first of the steps that one instruction of the PTX became.
    pub is_counted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Slot(Slot),
    Constant(u32),
}

impl Source {
    pub fn slot(self) -> Option<Slot> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

/// The first constant.
pub(crate) const ZERO: Source = Source::Constant(0);

pub(crate) enum Op {
    Compute(Compute),
    Special { result: Slot, which: Special },
    LocalAddress { result: Slot, local: u32, offset: i64 },
    Load { access: Access, results: Vec<Slot> },
    Store { access: Access, values: Vec<Source> },
    Atomic(Atomic),
    Fence(Scope),
    Print { result: Slot, format: Source, values: Source },
    Nothing,
    Control(Control),
}

pub(crate) struct Atomic {
    pub access: Access,
    pub result: Slot,
    pub operands: [Source; 2],
    /// What it stores, from the old value and the operands: in shared memory, and in global.
    pub update: [fn(u64, u64, u64) -> u64; 2],
    /// Whether that depends on the old value.
    pub reads: bool,
}

/// An op after which lanes may be somewhere else than at the next.
pub(crate) enum Control {
    Branch(u32),
    BranchIndexed {
        index: Source,
        targets: Vec<u32>,
    },
    Call(Call),
    Return,
    Exit,
    Barrier(Barrier),
    Collective(Collective),
    FailAssertion {
        condition: Source,
    },
    /// Ends the launch, for this reason.
    Halt(String),
}

pub(crate) struct Compute {
    pub form: Form,
    pub result: Slot,
    pub second: Option<Slot>,
    pub sources: [Source; 4],
    pub role: Role,
}

/// What the detectors need to know of a computation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Its 32-bit result may wrap.
    Wraps(Wrapping),
    /// It reads a 32-bit operand as unsigned.
    ZeroExtends,
    Compares,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wrapping {
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    ShiftLeft,
    Narrow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Special {
    ThreadIndex(usize),
    BlockIndex(usize),
    BlockExtent(usize),
    GridExtent(usize),
    WarpIndex,
    DynamicSharedBytes,
    ActiveLanes,
    Clock,
}

pub(crate) struct Access {
    pub address: Source,
    pub offset: i64,
    /// Whether the address is a 32-bit one of shared memory.
    pub is_short: bool,
    pub element: Type,
    /// Of all its elements.
    pub bytes: usize,
    pub action: Action,
}

/// What an access does, as far as that decides what it races with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Action {
    #[default]
    None,
    Read,
    /// A read that a store has followed.
    OldRead,
    /// A volatile or atomic load.
    Poll,
    Write,
    VolatileWrite,
    /// A store that another has repeated, with the same value.
    Echo,
    Atomic,
    CompareAndSwap,
    /// Atomic only among the threads of one block.
    BlockAtomic,
}

impl Action {
    pub fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::OldRead | Self::Poll)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Atomic | Self::CompareAndSwap | Self::BlockAtomic)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    Block,
    Device,
}

pub(crate) struct Call {
    pub caller: u32,
    /// A function's address.
    pub callee: Source,
    pub arguments: Vec<Source>,
    pub results: Vec<Slot>,
}

pub(crate) struct Barrier {
    pub id: Source,
    /// How many take part, if not the whole block.
    pub threads: Option<Source>,
    pub waits: bool,
    pub poll: Option<(Slot, Vote, Source)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
    Count,
}

/// What the lanes of a warp do together.
pub(crate) struct Collective {
    pub kind: Gathering,
    pub result: Slot,
    pub second: Option<Slot>,
    pub sources: [Source; 3],
    pub members: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gathering {
    Sync,
    Shuffle(Shuffle),
    Vote(Vote),
    MatchAny { bits: u32 },
    MatchAll { bits: u32 },
    Reduce(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reduction {
    Add,
    Min { is_signed: bool },
    Max { is_signed: bool },
    And,
    Or,
    Xor,
}
