//! Guards, which hold for whole runs of a block's elements and so are written a run at a time.

use outsize_core::Layout;

use super::block::{Block, Side, span};

/// Whether all of a block's positions are negative or none is, given the same of `within`.
pub fn verdict(block: &Block, layout: &Layout, within: Option<bool>) -> Option<bool> {
    match span(&block.sides, &layout.strides, block.position(layout)) {
        _ if within == Some(false) => within,
        [low, _] if low >= 0 => Some(false),
        [_, high] if high < 0 => within,
        _ => None,
    }
}

/// Flags the elements whose position is negative, of those that are flagged `within`.
pub fn mark_negative(block: &Block, layout: &Layout, within: Option<&[u8]>, out: &mut [u8]) {
    mark(&block.sides, &layout.strides, block.position(layout), within, out);
}

fn mark(sides: &[Side], strides: &[isize], first: isize, within: Option<&[u8]>, out: &mut [u8]) {
    let [low, high] = span(sides, strides, first);
    let set = |out: &mut [u8], start: usize| match within {
        Some(within) => out.copy_from_slice(&within[start..][..out.len()]),
        None => out.fill(1),
    };
    match sides {
        _ if low >= 0 => out.fill(0),
        _ if high < 0 => set(out, 0),
        [line] => {
            let (step, count) = (strides[line.axis], out.len());
            let rises = step > 0;
            let to_go = if rises { first.unsigned_abs() } else { first.unsigned_abs() + 1 };
            let seam = to_go.div_ceil(step.unsigned_abs()).min(count);
            let (before, after) = out.split_at_mut(seam);
            if rises {
                set(before, 0);
                after.fill(0);
            } else {
                before.fill(0);
                set(after, seam);
            }
        }
        [outer, inner @ ..] => {
            let (step, len) = (strides[outer.axis], out.len() / outer.len);
            for (index, out) in out.chunks_exact_mut(len).enumerate() {
                let first = first.wrapping_add(step.wrapping_mul(index as isize));
                mark(inner, strides, first, within.map(|within| &within[index * len..]), out);
            }
        }
        [] => unreachable!("one position is negative or it is not"),
    }
}
