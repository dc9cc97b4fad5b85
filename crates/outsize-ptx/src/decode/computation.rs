//! Instructions from registers to registers.

use super::frame::Frame;
use super::opcode::{Decoded, Opcode, UNSUPPORTED};
use super::plumbing;
use crate::arithmetic::{self, Form};
use crate::memory::{Region, address};
use crate::program::{Compute, Op, Role, Slot, Source, Wrapping, ZERO};
use crate::syntax::Operand;

fn role(opcode: &Opcode<'_>) -> Role {
    let on_32_bits = opcode.text.strip_suffix(".s32").or(opcode.text.strip_suffix(".u32"));
    match (on_32_bits, opcode.text) {
        (Some("add"), _) => Role::Wraps(Wrapping::Add),
        (Some("sub"), _) => Role::Wraps(Wrapping::Subtract),
        (Some("mul.lo"), _) => Role::Wraps(Wrapping::Multiply),
        (Some("mad.lo"), _) => Role::Wraps(Wrapping::MultiplyAdd),
        (_, "shl.b32") => Role::Wraps(Wrapping::ShiftLeft),
        (_, "cvt.u32.u64" | "cvt.s32.s64") => Role::Wraps(Wrapping::Narrow),
        (_, "cvt.u64.u32" | "mul.wide.u32" | "mad.wide.u32") => Role::ZeroExtends,
        _ if opcode.mnemonic == "setp" => Role::Compares,
        _ => Role::Other,
    }
}

impl<'a> Frame<'_, 'a> {
    pub fn compute(&mut self, form: Form, result: Slot, [a, b]: [Source; 2]) {
        let sources = [a, b, ZERO, ZERO];
        self.emit(Op::Compute(Compute { form, result, second: None, sources, role: Role::Other }));
    }

    pub fn computed(&mut self, form: Form, source: Source) -> Source {
        let result = self.new_row();
        self.compute(form, result, [source, ZERO]);
        Source::Slot(result)
    }

    pub fn computation(&mut self, opcode: &Opcode<'_>, operands: &'a [Operand]) -> Decoded {
        let form = arithmetic::lookup(opcode.text).ok_or(UNSUPPORTED)?;
        if operands.len() != form.operands.len() + 1 {
            return Err(self.miscounted(form.operands.len() + 1, operands));
        }
        let mut sources = [ZERO; 4];
        for ((source, operand), &of) in sources.iter_mut().zip(&operands[1..]).zip(&form.operands) {
            *source = self.source(operand, of)?;
        }
        if form.reads_carry {
            sources[form.operands.len()] = Source::Slot(self.carry);
        }
        let (result, second) = self.results(&operands[0])?;
        if second.is_some() && (form.second.is_none() || form.writes_carry) {
            return Err(UNSUPPORTED);
        }
        let second = form.writes_carry.then_some(self.carry).or(second);
        self.emit(Op::Compute(Compute { form, result, second, sources, role: role(opcode) }));
        Ok(())
    }

    pub fn r#move(&mut self, mut opcode: Opcode<'_>, operands: &'a [Operand]) -> Decoded {
        let ([to, from], whole) = (self.exactly(operands)?, opcode.take_type()?.bits);
        let part_bits = |parts: &[Operand]| match parts.len() as u32 {
            count @ (1 | 2 | 4) if whole >= 8 * count => opcode.finish().map(|()| whole / count),
            _ => Err(UNSUPPORTED),
        };
        match (to, from) {
            (Operand::Vector(parts), _) => {
                let (bits, from) = (part_bits(parts)?, self.integer(from)?);
                for (at, part) in (0..).zip(parts) {
                    let part = self.result(part)?;
                    self.compute(
                        plumbing::extract(at * bits, plumbing::bits(bits)),
                        part,
                        [from, ZERO],
                    );
                }
            }
            (_, Operand::Vector(parts)) => {
                let (bits, mut packed) = (part_bits(parts)?, ZERO);
                for (at, part) in (0..).zip(parts) {
                    let part = self.source(part, plumbing::bits(bits))?;
                    let result =
                        if (at + 1) * bits == whole { self.result(to)? } else { self.new_row() };
                    self.compute(plumbing::insert(at * bits, bits), result, [part, packed]);
                    packed = Source::Slot(result);
                }
            }
            _ => self.computation(&opcode, operands)?,
        }
        Ok(())
    }

    /// `cvta` and `isspacep`. Only shared memory has other addresses than its generic ones.
    pub fn address_space(&mut self, mut opcode: Opcode<'_>, operands: &'a [Operand]) -> Decoded {
        let ([result, address], is_to_space) = (self.exactly(operands)?, opcode.take("to"));
        let space =
            opcode.take_any(&["shared", "shared::cta", "global", "local", "const", "param"]);
        opcode.take("u64");
        opcode.finish()?;
        let is_in =
            |test: fn(Region) -> bool| plumbing::form(move |[a, _]| test(Region::of(a)).into());
        let form = match (opcode.mnemonic, space.ok_or(UNSUPPORTED)?.trim_end_matches("::cta")) {
            ("cvta", "shared") if is_to_space => plumbing::form(|[a, _]| address::shortened(a)),
            ("cvta", "shared") => plumbing::form(|[a, _]| address::lengthened(a)),
            ("cvta", _) => plumbing::routing(|[a, _]| a),
            (_, "shared") => is_in(|region| matches!(region, Region::Shared(_))),
            (_, "local") => is_in(|region| matches!(region, Region::Local { .. })),
            (_, "global") => is_in(|region| matches!(region, Region::Global(_))),
            _ => return Err(UNSUPPORTED),
        };
        let (address, result) = (self.integer(address)?, self.result(result)?);
        self.compute(form, result, [address, ZERO]);
        Ok(())
    }
}
