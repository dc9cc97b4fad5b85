//! Operands. One that is not a register or a constant is first computed into a row of its own.

use std::array;

use super::frame::{Frame, Symbol};
use super::opcode::{Decoded, Refusal};
use super::plumbing;
use crate::arithmetic::{Class, Row, Type};
use crate::program::{Op, Slot, Source, Special};
use crate::syntax::Operand;

/// The bits of a literal that is used as a value of a type.
pub(super) fn bits(literal: &Operand, of: Type) -> Option<u64> {
    Some(match (literal, of.class, of.bits) {
        (&Operand::Integer(integer), Class::Predicate, _) => (integer != 0).into(),
        (&Operand::Integer(integer), Class::Float, _) => of.encode(integer as i64 as f64),
        (&Operand::Integer(integer), ..) => integer,
        (&Operand::Single(bits), _, 32) => bits.into(),
        (&Operand::Single(bits), Class::Float, _) => of.encode(f32::from_bits(bits).into()),
        (&Operand::Double(value), _, 64) => value.to_bits(),
        (&Operand::Double(value), Class::Float, _) => of.encode(value),
        _ => return None,
    })
}

fn varying(name: &str) -> Option<Special> {
    let (name, axis) = name.split_once('.').unwrap_or((name, ""));
    Some(match (name, ["x", "y", "z"].iter().position(|known| *known == axis)) {
        ("%tid", Some(axis)) => Special::ThreadIndex(axis),
        ("%ctaid", Some(axis)) => Special::BlockIndex(axis),
        ("%ntid", Some(axis)) => Special::BlockExtent(axis),
        ("%nctaid", Some(axis)) => Special::GridExtent(axis),
        ("%warpid", _) => Special::WarpIndex,
        ("%dynamic_smem_size", _) => Special::DynamicSharedBytes,
        ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _) => Special::Clock,
        _ => return None,
    })
}

fn fixed(name: &str) -> Option<Row> {
    let of_lane: fn(usize) -> u64 = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%laneid" => |lane| lane as u64,
        "%lanemask_eq" => |lane| 1 << lane,
        "%lanemask_lt" => |lane| (1 << lane) - 1,
        "%lanemask_le" => |lane| (2 << lane) - 1,
        "%lanemask_ge" => |lane| u64::MAX << lane,
        "%lanemask_gt" => |lane| u64::MAX << lane << 1,
        "WARP_SZ" | "%nwarpid" => |_| 32,
        "%nsmid" => |_| 1,
        "%smid" | "%gridid" | "%envreg" | "%reserved_smem_offset_" => |_| 0,
        _ => return None,
    };
    Some(array::from_fn(of_lane))
}

/// The beginnings of the names of the other special registers.
const RARE: [&str; 10] = [
    "%pm",
    "%clock_",
    "%globaltimer_",
    "%cluster",
    "%ncluster",
    "%is_explicit",
    "%reserved_smem",
    "%total_smem",
    "%aggr_smem",
    "%current_graph",
];

impl<'a> Frame<'_, 'a> {
    pub fn register(&mut self, name: &'a str) -> Decoded<Slot> {
        match self.find(name) {
            Some(Symbol::Register(slot)) => Ok(slot),
            Some(Symbol::Unsupported) => Err(vector_register(name)),
            None if name == "_" => Ok(self.new_row()),
            _ => Err(self.malformed(format!("'{name}' is not a declared register"))),
        }
    }

    pub fn result(&mut self, operand: &'a Operand) -> Decoded<Slot> {
        match operand {
            Operand::Name(name, 0) => self.register(name),
            _ => Err(self.malformed("a result must be a register")),
        }
    }

    /// `d`, or `d|p`.
    pub fn results(&mut self, operand: &'a Operand) -> Decoded<(Slot, Option<Slot>)> {
        match operand {
            Operand::Pair(first, second) => {
                Ok((self.register(first)?, Some(self.register(second)?)))
            }
            _ => Ok((self.result(operand)?, None)),
        }
    }

    pub fn number(&mut self, bits: u64) -> Source {
        self.linker.constant([bits; 32])
    }

    /// An integer or an address.
    pub fn integer(&mut self, operand: &'a Operand) -> Decoded<Source> {
        self.source(operand, plumbing::bits(64))
    }

    pub fn source(&mut self, operand: &'a Operand, of: Type) -> Decoded<Source> {
        match operand {
            Operand::Name(name, offset) => self.named(name, *offset),
            Operand::Not(name) => {
                let predicate = Source::Slot(self.register(name)?);
                Ok(self.computed(plumbing::routing(|[p, _]| !p & 1), predicate))
            }
            literal => match bits(literal, of) {
                Some(bits) => Ok(self.number(bits)),
                None => Err(self.malformed("an operand is of the wrong kind")),
            },
        }
    }

    fn named(&mut self, name: &'a str, offset: i64) -> Decoded<Source> {
        let address = match (self.find(name), varying(name), fixed(name)) {
            (Some(Symbol::Register(slot)), ..) if offset == 0 => return Ok(Source::Slot(slot)),
            (Some(Symbol::Rows { first, variable }), ..) => {
                let (local, result) = (self.local("", first, 0..variable.bytes)?, self.new_row());
                self.emit(Op::LocalAddress { result, local, offset });
                return Ok(Source::Slot(result));
            }
            (Some(Symbol::Address(address)), ..) => address,
            (Some(Symbol::Unsupported), ..) => return Err(vector_register(name)),
            (Some(_), ..) => return Err(self.malformed(format!("'{name}' cannot be used so"))),
            (None, Some(which), _) => {
                let result = self.new_row();
                self.emit(Op::Special { result, which });
                return Ok(Source::Slot(result));
            }
            (None, _, Some(row)) => return Ok(self.linker.constant(row)),
            _ if RARE.iter().any(|start| name.starts_with(start)) => {
                return Err(Refusal::Unsupported(Some(format!("the register {name}"))));
            }
            _ => self.linker.address(name, self.line)?,
        };
        Ok(self.number(address.wrapping_add_signed(offset)))
    }
}

fn vector_register(name: &str) -> Refusal {
    Refusal::Unsupported(Some(format!("the vector register {name}")))
}
