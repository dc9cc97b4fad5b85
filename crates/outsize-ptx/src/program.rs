//! A kernel, decoded once so that running it looks nothing up by name.
//!
//! A function's registers, parameters and local memory are all rows of its frame. A row holds
//! 8 bytes for each lane of a warp.

use std::ops::Range;

use crate::Place;
use crate::arithmetic::{Form, Row, Type};
use crate::memory::address::FIRST_FUNCTION;

/// A row of the current frame.
pub(crate) type Slot = u32;
/// An index into [`Program::places`].
pub(crate) type PlaceId = u32;
/// The place of code that is not the user's, which takes that of its caller.
pub(crate) const NOWHERE: PlaceId = 0;

/// A kernel that is ready to run, with all that it can reach.
#[derive(Default)]
pub struct Program {
    pub(crate) code: Vec<Instruction>,
    /// The kernel first.
    pub(crate) functions: Vec<Function>,
    pub(crate) constants: Vec<Row>,
    pub(crate) globals: Vec<Global>,
    pub(crate) shared: Vec<Shared>,
    pub(crate) locals: Vec<Local>,
    pub(crate) places: Vec<Place>,
    /// For each place, the first on its line.
    pub(crate) lines: Vec<PlaceId>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) largest_block: Option<[u32; 3]>,
    pub(crate) required_block: Option<[u32; 3]>,
}

/// What the PTX says of a kernel's parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name in the PTX.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// Its type. A pointer is an integer, or bits.
    pub kind: ParameterKind,
}

/// How a parameter is declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParameterKind {
    /// Such as `.u32`.
    Integer,
    /// Such as `.f64`.
    Float,
    /// Such as `.b64`.
    Bits,
    /// An array of bytes.
    Struct,
}

impl Program {
    /// The kernel's parameters.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The bytes of shared memory that it declares with a size.
    pub fn shared_bytes(&self) -> usize {
        self.shared.iter().filter_map(|shared| shared.bytes).sum()
    }

    /// The most threads in a block that it was compiled for.
    pub fn most_threads(&self) -> Option<usize> {
        let product = |extents: [u32; 3]| {
            extents.map(|n| n as usize).into_iter().try_fold(1, usize::checked_mul)
        };
        self.largest_block.or(self.required_block).and_then(product)
    }

    /// The only block that it was compiled for.
    pub fn required_block(&self) -> Option<[u32; 3]> {
        self.required_block
    }

    /// Whether its threads meet at barriers or in warp operations.
    pub fn cooperates(&self) -> bool {
        self.has(|op| matches!(op, Op::Control(Control::Barrier(_) | Control::Collective(_))))
    }

    /// Whether it loads or stores several values at once.
    pub fn has_vector_accesses(&self) -> bool {
        self.has(|op| match op {
            Op::Load { access, .. } | Op::Store { access, .. } => {
                access.bytes > access.element.bits as usize / 8
            }
            _ => false,
        })
    }

    /// With its index, unless the call is through a pointer.
    pub(crate) fn direct_callee(&self, call: &Call) -> Option<(usize, &Function)> {
        let Source::Constant(address) = call.callee else { return None };
        let index = self.constants[address as usize][0].wrapping_sub(FIRST_FUNCTION) as usize;
        Some((index, self.functions.get(index)?))
    }

    pub(crate) fn place(&self, id: PlaceId) -> Option<Place> {
        (id != NOWHERE).then(|| self.places[id as usize].clone())
    }

    pub(crate) fn line(&self, id: PlaceId) -> PlaceId {
        self.lines[id as usize]
    }

    pub(crate) fn has(&self, is_wanted: impl Fn(&Op) -> bool) -> bool {
        self.code.iter().any(|instruction| is_wanted(&instruction.op))
    }

    pub(crate) fn reads(&self, wanted: Special) -> bool {
        self.has(|op| matches!(op, Op::Special { which, .. } if *which == wanted))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Function {
    pub code: Range<u32>,
    pub rows: u32,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// A `.global` or `.const` variable.
pub(crate) struct Global {
    pub name: String,
    pub bytes: usize,
    pub is_constant: bool,
    pub initial: Vec<u8>,
}

pub(crate) struct Shared {
    pub name: String,
    /// `None` if the launch gives it.
    pub bytes: Option<usize>,
}

/// Memory in a frame, whose address may be taken.
pub(crate) struct Local {
    pub name: String,
    pub function: u32,
    /// From the start of the frame.
    pub bytes: Range<usize>,
}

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
