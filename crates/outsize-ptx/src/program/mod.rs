//! A kernel, decoded once so that running it looks nothing up by name.
//!
//! A function's registers, parameters and local memory are all rows of its frame. A row holds
//! 8 bytes for each lane of a warp.

mod op;

use std::ops::Range;

pub(crate) use op::*;

use crate::Place;
use crate::arithmetic::Row;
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
