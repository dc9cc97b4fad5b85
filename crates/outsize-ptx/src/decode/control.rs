//! Branches, calls, barriers, and what a warp does together.

use super::frame::{Frame, Symbol};
use super::opcode::{Decoded, Opcode, Refusal, UNSUPPORTED};
use crate::arithmetic::{Class, Type};
use crate::program::{
    Barrier, Call, Collective, Control, Gathering, Op, Reduction, Shuffle, Slot, Source, Special,
    Vote, ZERO,
};
use crate::syntax::Operand;

impl<'a> Frame<'_, 'a> {
    pub fn branch(&mut self, operands: &'a [Operand]) -> Decoded<Control> {
        match operands {
            [Operand::Name(label, 0)] => self.label(label).map(Control::Branch),
            [index, Operand::Name(list, 0)] => {
                let Some(Symbol::Targets(labels)) = self.find(list) else {
                    return Err(self.malformed(format!("'{list}' is not a list of labels")));
                };
                let targets =
                    labels.iter().map(|label| self.label(label)).collect::<Decoded<_>>()?;
                Ok(Control::BranchIndexed { index: self.integer(index)?, targets })
            }
            _ => Err(self.malformed("a branch needs a label")),
        }
    }

    fn label(&mut self, name: &'a str) -> Decoded<u32> {
        match self.find(name) {
            Some(Symbol::Label(label)) => Ok(label),
            _ => Err(self.malformed(format!("there is no label '{name}'"))),
        }
    }

    pub fn call(&mut self, operands: &'a [Operand]) -> Decoded {
        let list = |operands: &'a [Operand]| match operands {
            [Operand::List(items), rest @ ..] => (&items[..], rest),
            _ => (&[][..], operands),
        };
        let (results, [callee @ Operand::Name(name, 0), rest @ ..]) = list(operands) else {
            return Err(self.malformed("a call needs a function"));
        };
        let mut arguments = Vec::new();
        for argument in list(rest).0 {
            match self.rows_of(argument) {
                Some(rows) => arguments.extend(rows.map(Source::Slot)),
                None => arguments.push(self.integer(argument)?),
            }
        }
        let mut slots = Vec::new();
        for result in results {
            match self.rows_of(result) {
                Some(rows) => slots.extend(rows),
                None => slots.push(self.result(result)?),
            }
        }
        let is_external =
            self.linker.functions.get(&**name).is_some_and(|f| f.is_extern && f.body.is_none());
        let op = match (&**name, &arguments[..], &slots[..]) {
            _ if !is_external => {
                let callee = self.integer(callee)?;
                Op::Control(Control::Call(Call {
                    caller: self.index,
                    callee,
                    arguments,
                    results: slots,
                }))
            }
            ("vprintf", &[format, values], &[result]) => Op::Print { result, format, values },
            ("__assertfail", &[condition, ..], _) => {
                Op::Control(Control::FailAssertion { condition })
            }
            _ => return Err(Refusal::Unsupported(Some(format!("the function {name}")))),
        };
        self.emit(op);
        Ok(())
    }

    fn rows_of(&mut self, operand: &'a Operand) -> Option<std::ops::Range<Slot>> {
        let Operand::Name(name, 0) = operand else { return None };
        let Symbol::Rows { first, variable } = self.find(name)? else { return None };
        Some(first..first + variable.bytes.div_ceil(8) as Slot)
    }

    pub fn barrier(
        &mut self,
        mut opcode: Opcode<'_>,
        mut operands: &'a [Operand],
    ) -> Decoded<Control> {
        let (mode, mut poll) =
            (opcode.take_any(&["sync", "arrive", "red"]).ok_or(UNSUPPORTED)?, None);
        while opcode.take_any(&["cta", "aligned", "u32", "pred"]).is_some() {}
        if let ("red", [result, rest @ .., predicate]) = (mode, operands) {
            let vote = match opcode.take_any(&["popc", "and", "or"]).ok_or(UNSUPPORTED)? {
                "popc" => Vote::Count,
                "and" => Vote::All,
                _ => Vote::Any,
            };
            poll = Some((self.result(result)?, vote, self.source(predicate, Type::PREDICATE)?));
            operands = rest;
        }
        opcode.finish()?;
        let (id, threads) = match operands {
            [id] => (self.integer(id)?, None),
            [id, threads] => (self.integer(id)?, Some(self.integer(threads)?)),
            _ => return Err(self.malformed("a barrier takes its number, and may take a count")),
        };
        Ok(Control::Barrier(Barrier { id, threads, waits: mode != "arrive", poll }))
    }

    pub fn collective(
        &mut self,
        mut opcode: Opcode<'_>,
        operands: &'a [Operand],
    ) -> Decoded<Control> {
        let names_members = opcode.take("sync");
        let (kind, inputs) = gathering(&mut opcode)?;
        opcode.finish()?;
        let results = usize::from(kind != Gathering::Sync);
        let wanted = results + inputs + usize::from(names_members);
        if operands.len() != wanted {
            return Err(self.miscounted(wanted, operands));
        }
        let (result, second) =
            if results == 1 { self.results(&operands[0])? } else { (self.new_row(), None) };
        let mut sources = [ZERO; 3];
        for (source, operand) in sources.iter_mut().zip(&operands[results..][..inputs]) {
            *source = self.source(operand, Type::U32)?;
        }
        let members = if names_members {
            self.integer(&operands[wanted - 1])?
        } else {
            let result = self.new_row();
            self.emit(Op::Special { result, which: Special::ActiveLanes });
            Source::Slot(result)
        };
        Ok(Control::Collective(Collective { kind, result, second, sources, members }))
    }
}

/// What is done, and how many inputs it takes.
fn gathering(opcode: &mut Opcode<'_>) -> Decoded<(Gathering, usize)> {
    if opcode.mnemonic.starts_with("bar") {
        return Ok((Gathering::Sync, 0));
    }
    let of = opcode.take_type()?;
    let (bits, is_signed) = (of.bits, of.class == Class::Signed);
    let kind = match (opcode.mnemonic, opcode.take_by(Some).unwrap_or_default()) {
        _ if of.class == Class::Float => return Err(UNSUPPORTED),
        ("shfl", "up") => Gathering::Shuffle(Shuffle::Up),
        ("shfl", "down") => Gathering::Shuffle(Shuffle::Down),
        ("shfl", "bfly") => Gathering::Shuffle(Shuffle::Butterfly),
        ("shfl", "idx") => Gathering::Shuffle(Shuffle::Index),
        ("vote", "all") => Gathering::Vote(Vote::All),
        ("vote", "any") => Gathering::Vote(Vote::Any),
        ("vote", "uni") => Gathering::Vote(Vote::Uniform),
        ("vote", "ballot") => Gathering::Vote(Vote::Ballot),
        ("match", "any") => Gathering::MatchAny { bits },
        ("match", "all") => Gathering::MatchAll { bits },
        ("redux", "add") => Gathering::Reduce(Reduction::Add),
        ("redux", "min") => Gathering::Reduce(Reduction::Min { is_signed }),
        ("redux", "max") => Gathering::Reduce(Reduction::Max { is_signed }),
        ("redux", "and") => Gathering::Reduce(Reduction::And),
        ("redux", "or") => Gathering::Reduce(Reduction::Or),
        ("redux", "xor") => Gathering::Reduce(Reduction::Xor),
        _ => return Err(UNSUPPORTED),
    };
    Ok((kind, if opcode.mnemonic == "shfl" { 3 } else { 1 }))
}
