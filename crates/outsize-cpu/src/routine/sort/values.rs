//! Sorts the elements of lines: turns them into keys, sorts those and turns them back.
//!
//! Equal elements differ only if they are zeros or NaNs, so that is all that stability asks for.
//! Those are copied from the input afterwards, in their order there.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::cast_slice_mut;
use outsize_core::Result;

use super::key::{Bits, Key, Order};
use super::{MOST_ALONE, PASS_COST, PIECE, Sort, counting, parallel};
use crate::item::{Item, items, items_mut};
use crate::memory;
use crate::routine::team::Team;
use crate::simd::vectorized;

pub fn sort<T: Bits>(sort: Sort, team: Team<'_>, lines: &[u8], sorted: &mut [u8]) -> Result<()> {
    let (order, lines) = (Order::new(sort.dtype, sort.descending), items::<T>(lines));
    let is_lossy = if const { size_of::<T>() == size_of::<T::Key>() } {
        sort_wide(order, team, sort.len, lines, cast_slice_mut(sorted))?
    } else {
        sort_narrow(order, team, sort.len, lines, items_mut(sorted))?
    };
    if is_lossy {
        for (line, sorted) in lines.chunks(sort.len).zip(items_mut(sorted).chunks_mut(sort.len)) {
            restore(order, team, Key::ZERO, line, sorted)?;
            restore(order, team, Key::MAX, line, sorted)?;
        }
    }
    Ok(())
}

/// As [`sort_wide`], for elements that leave no room for their keys in the output.
fn sort_narrow<T: Bits>(
    order: Order<T::Key>,
    team: Team<'_>,
    len: usize,
    lines: &[Item<T>],
    sorted: &mut [Item<T>],
) -> Result<bool> {
    if counting::suits(size_of::<T>(), len) {
        for (line, sorted) in lines.chunks(len).zip(sorted.chunks_mut(len)) {
            counting::sort(order, team, line, sorted)?;
        }
        return Ok(order.is_of_floats());
    }
    let mut scratch = memory::allocate(lines.len() * size_of::<T::Key>())?;
    let wide = cast_slice_mut(memory::bytes_mut(&mut scratch)?);
    let is_lossy = sort_wide(order, team, len, lines, wide)?;
    sorted.iter_mut().zip(wide).for_each(|(slot, bits)| *slot = Item::new(T::from_wide(*bits)));
    Ok(is_lossy)
}

/// Sorts lines of `len` elements, and says whether their zeros and NaNs may need restoring.
fn sort_wide<T: Bits>(
    order: Order<T::Key>,
    team: Team<'_>,
    len: usize,
    lines: &[Item<T>],
    sorted: &mut [T::Key],
) -> Result<bool> {
    let (cost, width, is_lossy) = (lines.len() * PASS_COST, team.width, AtomicBool::new(false));
    team.for_each(cost, lines.chunks(PIECE).zip(sorted.chunks_mut(PIECE)), |(elements, keys)| {
        is_lossy.fetch_or(vectorized!(width, encode(order, elements, keys)), Relaxed);
    })?;
    sorted.chunks_mut(len).try_for_each(|keys| parallel::sort(team, keys))?;
    if !order.is_plain() {
        decode(order, team, sorted)?;
    }
    Ok(is_lossy.into_inner())
}

/// Writes the keys, and says whether any has lost something.
#[inline(always)]
fn encode<T: Bits>(order: Order<T::Key>, elements: &[Item<T>], keys: &mut [T::Key]) -> bool {
    let mut is_lossy = false;
    for (key, element) in keys.iter_mut().zip(elements) {
        *key = order.key(element.get().to_wide());
        is_lossy |= order.loses(element.get().to_wide());
    }
    is_lossy
}

fn decode<K: Key>(order: Order<K>, team: Team<'_>, keys: &mut [K]) -> Result<()> {
    let width = team.width;
    team.for_each(keys.len() * PASS_COST, keys.chunks_mut(PIECE), |keys| {
        vectorized!(width, keys.iter_mut().for_each(|key| *key = order.bits(*key)))
    })
}

/// Copies the elements of a `line` that have the key `tie` to their run in the `sorted` line.
fn restore<T: Bits>(
    order: Order<T::Key>,
    team: Team<'_>,
    tie: T::Key,
    line: &[Item<T>],
    sorted: &mut [Item<T>],
) -> Result<()> {
    let key = |element: &Item<T>| order.key(element.get().to_wide());
    let start = sorted.partition_point(|element| key(element) < tie);
    let end = sorted.partition_point(|element| key(element) <= tie);
    let mut run = &mut sorted[start..end];
    for piece in line.chunks(MOST_ALONE) {
        run = vectorized!(team.width, copy_ties(order, tie, piece, run));
        (team.watch)()?;
    }
    Ok(())
}

/// Fills the start of a `run` with the `elements` that belong in it, and gives the rest of it.
#[inline(always)]
fn copy_ties<'a, T: Bits>(
    order: Order<T::Key>,
    tie: T::Key,
    elements: &[Item<T>],
    run: &'a mut [Item<T>],
) -> &'a mut [Item<T>] {
    let is_tied = |element: &Item<T>| order.key(element.get().to_wide()) == tie;
    let mut filled = 0;
    for group in elements.chunks(64) {
        // Ties are mostly rare, and a vector can rule out many at once.
        if filled < run.len() && group.iter().fold(false, |any, element| any | is_tied(element)) {
            for element in group {
                let Some(slot) = run.get_mut(filled) else { break };
                *slot = *element;
                filled += usize::from(is_tied(element));
            }
        }
    }
    &mut run[filled..]
}
