//! What each kind of step does to fill its register.

use outsize_core::Layout;

use super::block::{Block, Side};
use super::plan::{Action, Step};
use super::registers::Registers;
use super::strided;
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
    /// The value, if it already lies in a buffer as it would in a register.
    pub fn in_place(&self, block: &Block) -> Option<&'a [u8]> {
        match self.action {
            Action::Load { source, layout, .. } if block.is_dense(layout) => {
                let start = usize::try_from(block.position(layout)).ok()?;
                source.get(start.checked_mul(self.itemsize)?..)?.get(..block.len * self.itemsize)
            }
            _ => None,
        }
    }

    pub fn compute(&self, site: Site<'_>, registers: &Registers<'_>, out: &mut [u8]) {
        let (Site { level, block, row_layout }, size) = (site, self.itemsize);
        match self.action {
            Action::Compute { ref kernel, operands: [a, b, c] } => {
                kernel(level, [&registers[a], &registers[b], &registers[c]], out)
            }
            Action::Gather { ref kernel, index, table } => {
                kernel(level, [&registers[index], table, &[]], out)
            }
            Action::Fill(literal) => {
                with_size!(size, T => items_mut::<T>(out).fill(items(literal.bytes())[0]))
            }
            Action::Index(layout) => positions(level, block, layout, out),
            Action::Spread(row) => {
                strided::load(level, &registers[row], row_layout, block, size, out)
            }
            Action::Load { guard: Some(guard), .. } if !any(&registers[guard][..block.len]) => {}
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

fn any(flags: &[u8]) -> bool {
    flags.iter().fold(0, |any, flag| any | flag) != 0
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
