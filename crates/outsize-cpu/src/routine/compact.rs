//! Keeps the elements, or the positions, at which a mask is true.
//!
//! Each piece of the mask is counted, which gives it a stretch of the output of its own.

use outsize_core::{DType, Element, Result, bail};

use super::team::Team;
use crate::item::{Item, items, items_mut, with_size};
use crate::simd::vectorized;

/// Elements that one thread takes at a time.
const PIECE: usize = 1 << 16;
/// Those whose flags make one word.
const GROUP: usize = u64::BITS as usize;

pub fn scratch(len: usize) -> usize {
    len.div_ceil(PIECE) * size_of::<usize>()
}

pub fn positions(team: Team<'_>, mask: &[u8], kept: &mut [u8]) -> Result<()> {
    let width = team.width;
    run(team, mask, kept, size_of::<i64>(), &|start, mask, kept| {
        vectorized!(width, keep(mask, items_mut(kept), |at| Item::new((start + at) as i64)))
    })
}

pub fn values(
    team: Team<'_>,
    dtype: DType,
    mask: &[u8],
    values: &[u8],
    kept: &mut [u8],
) -> Result<()> {
    let width = team.width;
    run(team, mask, kept, dtype.itemsize(), &|start, mask, kept| {
        with_size!(dtype.itemsize(), T => {
            let values = &items::<T>(values)[start..];
            vectorized!(width, keep(mask, items_mut(kept), |at| values[at]))
        })
    })
}

/// Takes the position of a piece, its mask and its stretch of the output.
type Write<'a> = &'a (dyn Fn(usize, &[u8], &mut [u8]) + Sync);

fn run(team: Team<'_>, mask: &[u8], mut kept: &mut [u8], size: usize, write: Write) -> Result<()> {
    let width = team.width;
    let mut counts = vec![0; mask.len().div_ceil(PIECE)];
    team.for_each(mask.len() / 4, mask.chunks(PIECE).zip(&mut counts), |(mask, total)| {
        *total = vectorized!(width, count(mask))
    })?;
    let (found, expected) = (counts.iter().sum::<usize>(), kept.len() / size);
    if found != expected {
        bail!(Internal, "a mask keeps {found} elements and not {expected}, which is a bug");
    }
    let stretches = counts.iter().map(|count| kept.split_off_mut(..count * size));
    let pieces = mask.chunks(PIECE).zip(stretches).enumerate();
    team.for_each(mask.len() + 4 * found, pieces, |(number, (mask, kept))| {
        write(number * PIECE, mask, kept.expect("the counts add up"))
    })
}

#[inline(always)]
fn count(mask: &[u8]) -> usize {
    // Short runs can be counted in bytes, which fill a vector best.
    let count_run = |run: &[u8]| run.iter().map(|&flag| u8::from(flag != 0)).sum::<u8>();
    let (runs, rest) = mask.as_chunks::<128>();
    runs.iter().map(|run| usize::from(count_run(run))).sum::<usize>() + usize::from(count_run(rest))
}

/// Walks the set bits of each group, so that no branch depends on a single flag.
#[inline(always)]
fn keep<T: Element>(mask: &[u8], mut kept: &mut [Item<T>], item: impl Fn(usize) -> Item<T>) {
    let (groups, rest) = mask.as_chunks::<GROUP>();
    let mut last = [0; GROUP];
    last[..rest.len()].copy_from_slice(rest);
    for (number, group) in groups.iter().chain([&last]).enumerate() {
        let mut bits = pack(group);
        for slot in kept.split_off_mut(..bits.count_ones() as usize).unwrap_or_default() {
            *slot = item(number * GROUP + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// A bit for each byte that is not zero.
#[inline(always)]
fn pack(group: &[u8; GROUP]) -> u64 {
    const LOW: u64 = u64::from_ne_bytes([0x7f; 8]);
    /// Multiplying by this moves the top bits of all bytes into the top byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    group.as_chunks().0.iter().rev().fold(0, |bits, &flags| {
        let flags = u64::from_le_bytes(flags);
        let tops = (((flags & LOW) + LOW) | flags) & !LOW;
        bits << 8 | tops.wrapping_mul(GATHER) >> 56
    })
}
