//! What each kind of step does to fill its register.

use outsize_core::Layout;

use super::block::{Block, Side};
use super::plan::{Action, Step};
use super::registers::Registers;
use super::{guard, strided};
use crate::item::{Item, items, items_mut, with_size};
use crate::kernel::gather_items;
use crate::simd::{Level, vectorized};

/// Where in the loop nest steps are being taken.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub level: Level,
    pub block: &'a Block,
    /// Finds each element's row in a per-row register.
    pub row_layout: &'a Layout,
}

impl<'a> Step<'a> {
    /// Gives the step its value, and says so, if that takes no work on the block's elements.
    pub fn shortcut(&self, block: &Block, registers: &mut Registers<'a>) -> bool {
        let in_place = match self.action {
            Action::Negative { layout, within } => {
                let within = within.map_or(Some(true), |guard| registers.verdict(guard));
                let verdict = guard::verdict(block, layout, within);
                return verdict.map(|verdict| registers.decide(self.into, verdict)).is_some();
            }
            Action::Spread(row) => {
                return registers
                    .verdict(row)
                    .map(|verdict| registers.decide(self.into, verdict))
                    .is_some();
            }
            Action::Select { operands: [condition, yes, no], .. } => {
                let chosen = registers.verdict(condition).map(|holds| if holds { yes } else { no });
                chosen.and_then(|chosen| registers.borrowed(chosen))
            }
            Action::Load { source, layout, .. } if block.is_dense(layout) => {
                let start = usize::try_from(block.position(layout)).ok();
                let rest = start.and_then(|start| source.get(start.checked_mul(self.itemsize)?..));
                rest.and_then(|rest| rest.get(..block.len * self.itemsize))
            }
            _ => None,
        };
        in_place.map(|bytes| registers.point(self.into, bytes)).is_some()
    }

    pub fn compute(&self, site: Site<'_>, registers: &Registers<'_>, out: &mut [u8]) {
        let (Site { level, block, row_layout }, size) = (site, self.itemsize);
        match self.action {
            Action::Compute { ref kernel, operands: [a, b, c] } => {
                kernel(level, [&registers[a], &registers[b], &registers[c]], out)
            }
            Action::Select { ref kernel, operands: [condition, yes, no] } => {
                match registers.verdict(condition) {
                    Some(holds) => {
                        out.copy_from_slice(&registers[if holds { yes } else { no }][..out.len()])
                    }
                    None => kernel(level, [condition, yes, no].map(|each| &registers[each]), out),
                }
            }
            Action::Gather { ref kernel, index, table } => {
                kernel(level, [&registers[index], table, &[]], out)
            }
            Action::Fill(literal) => {
                with_size!(size, T => items_mut::<T>(out).fill(items(literal.bytes())[0]))
            }
            Action::Index(layout) => positions(level, block, layout, out),
            Action::Negative { layout, within } => {
                let mixed = within.filter(|&guard| registers.verdict(guard).is_none());
                let within = mixed.map(|guard| &registers[guard][..block.len]);
                guard::mark_negative(block, layout, within, out)
            }
            Action::Spread(row) => {
                strided::load(level, &registers[row], row_layout, block, size, out)
            }
            Action::Load { guard: Some(guard), .. } if registers.verdict(guard) == Some(false) => {}
            Action::Load { source, layout, .. }
                if block.lies_within(layout, source.len() / size) =>
            {
                strided::load(level, source, layout, block, size, out)
            }
            // A guarded block that straddles an end of its buffer.
            Action::Load { source, layout, .. } => {
                let mut indices = vec![0; block.len * size_of::<i64>()];
                positions(level, block, layout, &mut indices);
                with_size!(size, T => gather_items::<i64, T>(level, [&indices, source, &[]], out))
            }
        }
    }
}

/// Writes each element's position: a line of them, then shifted copies of what is there so far.
fn positions(level: Level, block: &Block, layout: &Layout, out: &mut [u8]) {
    let out = items_mut::<i64>(out);
    out[0] = Item::new(block.position(layout) as i64);
    vectorized!(level, {
        let mut done = 1;
        for &Side { axis, len } in block.sides.iter().rev() {
            let (stride, whole) = (layout.strides[axis] as i64, done * len);
            let mut copies = 1;
            while done < whole {
                let (known, rest) = out[..whole].split_at_mut(done);
                let shift = stride.wrapping_mul(copies);
                for (out, known) in rest.iter_mut().zip(known) {
                    *out = Item::new(known.get().wrapping_add(shift));
                }
                (done, copies) = (whole.min(2 * done), 2 * copies);
            }
        }
    })
}
