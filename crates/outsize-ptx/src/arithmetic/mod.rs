//! What each arithmetic instruction computes, for a whole warp at once.
//!
//! Each file has a table of families: the syntax of some opcodes, and the function that builds
//! them. [`lookup`] reads those tables and so does `forms`, so no opcode escapes comparison with
//! a GPU.

mod approximate;
mod atomic;
mod bits;
mod carry;
mod compare;
mod convert;
mod double;
mod float;
mod format;
mod integer;
mod lanes;
mod logic;
mod sign;
mod syntax;
mod types;

pub(crate) use atomic::atomic;
use syntax::Opcode;
pub(crate) use types::{Class, Type};

/// One register of a warp. A value is in the low bits, and the upper bits may hold anything.
pub(crate) type Row = [u64; 32];

/// Fills a row from four operands, of which the unused are zeros. Lanes that are not in the mask
/// may be computed too, or left alone.
pub(crate) type Compute = Box<dyn Fn(&mut Row, [&Row; 4], u32) + Send + Sync>;

/// An instruction with its modifiers and types, ready to run.
pub(crate) struct Form {
    pub compute: Compute,
    /// The `q` of `setp`'s `p|q`, or the carry out, from the same operands.
    pub second: Option<Compute>,
    pub result: Type,
    /// The source operands as written. A carry in comes after them as one more row.
    pub operands: Vec<Type>,
    pub reads_carry: bool,
    pub writes_carry: bool,
    /// Once the controlling operands are fixed, each bit of the result is a constant, or one
    /// input bit or its complement.
    pub only_routes_bits: bool,
}

impl Form {
    fn new(result: Type, operands: &[Type], compute: Compute) -> Self {
        Self {
            compute,
            second: None,
            result,
            operands: operands.to_vec(),
            reads_carry: false,
            writes_carry: false,
            only_routes_bits: false,
        }
    }

    /// A form whose result and `arity` operands are all of one type.
    fn uniform(of: Type, arity: usize, compute: Compute) -> Self {
        Self::new(of, &vec![of; arity], compute)
    }

    fn routing(self) -> Self {
        Self { only_routes_bits: true, ..self }
    }
}

/// Some opcodes, in the notation of [`syntax`], and what builds them.
type Family = (&'static str, fn(&Opcode) -> Form);

fn families() -> impl Iterator<Item = &'static Family> {
    let tables = [
        approximate::FAMILIES,
        bits::FAMILIES,
        carry::FAMILIES,
        compare::FAMILIES,
        convert::FAMILIES,
        float::FAMILIES,
        integer::FAMILIES,
        logic::FAMILIES,
        sign::FAMILIES,
    ];
    tables.into_iter().flatten()
}

/// The form of a whole dotted name such as `fma.rn.ftz.f32`, if it is legal and implemented.
pub(crate) fn lookup(opcode: &str) -> Option<Form> {
    let opcode = Opcode::parse(opcode);
    let (_, build) = families().find(|(syntax, _)| opcode.matches(syntax))?;
    Some(build(&opcode))
}
