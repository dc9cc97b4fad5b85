//! Loads, stores and atomics.

use std::ops::Range;
use std::slice;

use super::frame::{self, Frame, Symbol};
use super::opcode::{Decoded, Opcode, UNSUPPORTED};
use super::plumbing;
use crate::arithmetic::{self, Type};
use crate::program::{Access, Action, Atomic, Op, Scope, Slot, Source, ZERO};
use crate::syntax::{Operand, Space};

/// The modifiers that all accesses share.
struct Manner {
    element: Type,
    is_short: bool,
    scope: Scope,
    acquires: bool,
    releases: bool,
    is_relaxed: bool,
}

impl Manner {
    fn take(opcode: &mut Opcode<'_>) -> Decoded<Self> {
        let is_short = opcode.take_any(&["shared", "shared::cta"]).is_some();
        opcode.take_any(&["global", "local", "const", "param", "param::entry", "param::func"]);
        let is_hint = |word: &str| {
            ["weak", "noftz", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"].contains(&word)
                || (word.starts_with('L') && word != "L2::cache_hint")
        };
        while opcode.take_by(|word| is_hint(word).then_some(())).is_some() {}
        let order = opcode.take_any(&["relaxed", "acquire", "release", "acq_rel"]);
        Ok(Self {
            element: Some(opcode.take_type()?).filter(|of| of.bits >= 8).ok_or(UNSUPPORTED)?,
            is_short,
            scope: opcode.take_scope(),
            acquires: matches!(order, Some("acquire" | "acq_rel")),
            releases: matches!(order, Some("release" | "acq_rel")),
            is_relaxed: order.is_some(),
        })
    }

    fn atomic(&self) -> Action {
        if self.scope == Scope::Block { Action::BlockAtomic } else { Action::Atomic }
    }
}

impl<'a> Frame<'_, 'a> {
    pub fn load_or_store(&mut self, mut opcode: Opcode<'_>, operands: &'a [Operand]) -> Decoded {
        let (is_store, is_volatile) = (opcode.mnemonic == "st", opcode.take("volatile"));
        let count = opcode.take_by(|word| word.strip_prefix('v')?.parse().ok()).unwrap_or(1_usize);
        let manner = Manner::take(&mut opcode)?;
        opcode.finish()?;
        let [first, second] = self.exactly(operands)?;
        let (address, data) = if is_store { (first, second) } else { (second, first) };
        let data = if let Operand::Vector(parts) = data { parts } else { slice::from_ref(data) };
        if data.len() != count || ![1, 2, 4, 8].contains(&count) {
            return Err(self.malformed(format!("{} is given {} values", opcode.text, data.len())));
        }
        if let Some(bits) = self.in_parameter(address, manner.element, count) {
            return self.parameter(bits, manner.element, data, is_store);
        }
        let action = match (is_store, manner.is_relaxed, is_volatile) {
            (false, false, false) => Action::Read,
            (false, ..) => Action::Poll,
            (true, true, _) => manner.atomic(),
            (true, _, true) => Action::VolatileWrite,
            (true, ..) => Action::Write,
        };
        let access = self.access(address, &manner, count, action)?;
        let op = if is_store {
            let values = data.iter().map(|value| self.source(value, manner.element));
            Op::Store { access, values: values.collect::<Decoded<_>>()? }
        } else {
            Op::Load {
                access,
                results: data.iter().map(|to| self.result(to)).collect::<Decoded<_>>()?,
            }
        };
        self.emit_fenced(op, &manner);
        Ok(())
    }

    pub fn atomic(&mut self, mut opcode: Opcode<'_>, operands: &'a [Operand]) -> Decoded {
        let manner = Manner::take(&mut opcode)?;
        let operation = opcode.take_by(Some).ok_or(UNSUPPORTED)?;
        opcode.finish()?;
        let update =
            |is_global| arithmetic::atomic(operation, manner.element, is_global).ok_or(UNSUPPORTED);
        let update = [update(false)?, update(true)?];
        let (results, is_cas) = (usize::from(opcode.mnemonic == "atom"), operation == "cas");
        let wanted = results + 2 + usize::from(is_cas);
        if operands.len() != wanted {
            return Err(self.miscounted(wanted, operands));
        }
        let result = if results == 1 { self.result(&operands[0])? } else { self.new_row() };
        let action = match manner.atomic() {
            Action::Atomic if is_cas => Action::CompareAndSwap,
            action => action,
        };
        let (access, mut values) =
            (self.access(&operands[results], &manner, 1, action)?, [ZERO; 2]);
        for (value, operand) in values.iter_mut().zip(&operands[results + 1..]) {
            *value = self.source(operand, manner.element)?;
        }
        let atomic =
            Atomic { access, result, operands: values, update, reads: operation != "exch" };
        self.emit_fenced(Op::Atomic(atomic), &manner);
        Ok(())
    }

    fn emit_fenced(&mut self, op: Op, manner: &Manner) {
        let fence = |is_wanted: bool| is_wanted.then_some(Op::Fence(manner.scope));
        for op in [fence(manner.releases), Some(op), fence(manner.acquires)].into_iter().flatten() {
            self.emit(op);
        }
    }

    fn access(
        &mut self,
        operand: &'a Operand,
        manner: &Manner,
        count: usize,
        action: Action,
    ) -> Decoded<Access> {
        let Operand::Address(base, offset) = operand else {
            return Err(self.malformed("an address must be in square brackets"));
        };
        let is_variable = frame::is_stack_pointer(base) && *offset >= 0;
        let (element, bytes) = (manner.element, manner.element.bits as usize / 8 * count);
        let variable = if is_variable { self.variable_at(*offset as u64)? } else { None };
        // The compiler's own temporaries lie unnamed between the variables.
        let variable = variable.filter(|&(local, offset)| {
            let (offset, room) =
                (offset as usize, self.linker.program.locals[local as usize].bytes.len());
            offset.is_multiple_of(bytes) && offset + bytes <= room
        });
        let (address, offset) = match variable {
            Some((local, offset)) => {
                let result = self.new_row();
                self.emit(Op::LocalAddress { result, local, offset });
                (Source::Slot(result), 0)
            }
            None => (self.integer(base)?, *offset),
        };
        // A shared symbol's address is short even in a generic access.
        let is_short = manner.is_short || self.is_short_constant(address);
        Ok(Access { address, offset, is_short, element, bytes, action })
    }

    fn is_short_constant(&self, address: Source) -> bool {
        let Source::Constant(index) = address else { return false };
        (1 << 24..1 << 32).contains(&self.linker.program.constants[index as usize][0])
    }

    /// The bits of the frame from where an access begins to the end of its parameter, if it lies
    /// squarely in a named one.
    fn in_parameter(
        &mut self,
        address: &'a Operand,
        element: Type,
        count: usize,
    ) -> Option<Range<u64>> {
        let Operand::Address(base, offset) = address else { return None };
        let Operand::Name(name, _) = &**base else { return None };
        let Symbol::Rows { first, variable } = self.find(name)? else { return None };
        let (offset, bytes) = (u64::try_from(*offset).ok()?, u64::from(element.bits / 8));
        let fits = offset % bytes == 0 && offset + bytes * count as u64 <= variable.bytes;
        let bit = |byte: u64| u64::from(first) * 64 + byte * 8;
        (variable.space == Space::Parameter && fits).then(|| bit(offset)..bit(variable.bytes))
    }

    fn parameter(
        &mut self,
        bits: Range<u64>,
        element: Type,
        data: &'a [Operand],
        is_store: bool,
    ) -> Decoded {
        for (bit, operand) in bits.clone().step_by(element.bits as usize).zip(data) {
            let (slot, shift) = ((bit / 64) as Slot, bit as u32 % 64);
            if is_store {
                let value = self.source(operand, element)?;
                let is_alone_in_row = shift == 0 && bit + u64::from(element.bits) == bits.end;
                let rest = if is_alone_in_row { ZERO } else { Source::Slot(slot) };
                self.compute(plumbing::insert(shift, element.bits), slot, [value, rest]);
            } else {
                let result = self.result(operand)?;
                self.compute(plumbing::extract(shift, element), result, [Source::Slot(slot), ZERO]);
            }
        }
        Ok(())
    }
}
