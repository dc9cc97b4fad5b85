//! PTX as it is written.

mod body;
mod debug;
mod lexer;
mod module;
mod variable;

use rustc_hash::FxHashMap;

use crate::arithmetic::Type;
use crate::error::Result;

/// A parsed text of PTX.
#[derive(Debug, Default)]
pub struct Module {
    pub(crate) functions: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) files: FxHashMap<u64, String>,
    /// Where the source's variables begin within each `.local` array, if the PTX says.
    pub(crate) local_names: FxHashMap<String, Vec<(u64, String)>>,
}

impl Module {
    /// Parses a whole module.
    pub fn parse(text: &str) -> Result<Self> {
        module::parse(&mut lexer::Tokens::of(text)?)
    }

    /// The names of its kernels.
    pub fn entries(&self) -> Vec<&str> {
        let entries = self.functions.iter().filter(|one| one.is_entry && one.body.is_some());
        entries.map(|entry| entry.name.as_str()).collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub line: u32,
    pub is_entry: bool,
    pub is_extern: bool,
    pub results: Vec<Variable>,
    pub parameters: Vec<Variable>,
    pub largest_block: Option<[u32; 3]>,
    pub required_block: Option<[u32; 3]>,
    pub body: Option<Vec<Statement>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Space {
    Register,
    Parameter,
    Local,
    Shared,
    Constant,
    Global,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub line: u32,
    pub space: Space,
    pub element: Type,
    /// 0 for an array with no size.
    pub bytes: u64,
    pub is_array: bool,
    /// The 5 of `%r<5>`.
    pub numbered: Option<u64>,
    pub initial: Vec<Operand>,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Open,
    Close,
    Declare(Variable),
    Label(String),
    BranchTargets { name: String, labels: Vec<String> },
    Loc { at: Position, inlined_at: Option<Position> },
    Instruction(Instruction),
}

/// A file's number, a line and a column.
pub(crate) type Position = [u64; 3];

#[derive(Debug)]
pub(crate) struct Instruction {
    pub line: u32,
    /// The predicate, and the value for which the instruction runs.
    pub guard: Option<(String, bool)>,
    pub opcode: String,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    /// A register, a label, or the address of a symbol and what is added to it.
    Name(String, i64),
    Not(String),
    Integer(u64),
    Single(u32),
    Double(f64),
    /// `[base + offset]`
    Address(Box<Operand>, i64),
    /// `{a, b}`
    Vector(Vec<Operand>),
    /// `(a, b)`
    List(Vec<Operand>),
    /// `p|q`
    Pair(String, String),
    /// `0xff00(symbol)`: one byte of an address, in an initialiser.
    Masked(u64, Box<Operand>),
    /// `[texture, {x, y}]`
    Texel,
}
