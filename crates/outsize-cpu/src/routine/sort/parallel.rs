//! Quicksort of keys, in place and on many threads.
//!
//! Each round splits all the parts that are too long for one thread. The pieces of a part are
//! partitioned separately, and then the keys that lie on the wrong side change places.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outsize_core::Result;

use super::key::Key;
use super::quick::{Part, partition};
use super::{COST, LEAST_SHARED, MOST_ALONE, PASS_COST, PIECE};
use crate::routine::team::Team;

/// The most of a line of `len` keys that one thread should be left to sort.
pub fn share(team: Team<'_>, len: usize) -> usize {
    match (team.policy)(len * COST) {
        1 => MOST_ALONE,
        threads => (len / (3 * threads)).clamp(LEAST_SHARED / 4, MOST_ALONE),
    }
}

pub fn sort<K: Key>(team: Team<'_>, keys: &mut [K]) -> Result<()> {
    let (width, len) = (team.width, keys.len());
    if len < LEAST_SHARED {
        Part::new(keys).sort(width);
        return Ok(());
    }
    if is_sorted(team, keys)? {
        return Ok(());
    }
    let share = share(team, len);
    let (mut parts, mut short) = (vec![Part::new(keys)], Vec::new());
    while !parts.is_empty() {
        short.extend(parts.extract_if(.., |part| part.keys.len() <= share || part.is_hopeless()));
        parts = split(team, parts, 2 * share)?;
    }
    // Threads finish closer together if the longest parts go first.
    short.sort_unstable_by_key(|part| Reverse(part.keys.len()));
    team.for_each(len * COST, short.into_iter(), |part| part.sort(width))
}

fn is_sorted<K: Key>(team: Team<'_>, keys: &[K]) -> Result<bool> {
    if !keys.iter().step_by(PIECE / 16).is_sorted() {
        return Ok(false);
    }
    let is_sorted = AtomicBool::new(true);
    team.for_each(keys.len() * PASS_COST, (0..keys.len()).step_by(PIECE), |start| {
        is_sorted.fetch_and(keys[start..keys.len().min(start + PIECE + 1)].is_sorted(), Relaxed);
    })?;
    Ok(is_sorted.into_inner())
}

/// Splits each part in two, giving a thread a `piece` of at most so many keys at a time.
fn split<'a, K: Key>(
    team: Team<'_>,
    parts: Vec<Part<'a, K>>,
    piece: usize,
) -> Result<Vec<Part<'a, K>>> {
    let width = team.width;
    // Sorting takes far longer than this, so its threads are worth waking already.
    let cost = parts.iter().map(|part| part.keys.len() * COST / 4).sum();
    let mut splits: Vec<_> = parts.into_iter().filter_map(|part| Split::new(part, piece)).collect();
    let pieces: Vec<_> = splits.iter_mut().flat_map(Split::pieces).collect();
    team.for_each(cost, pieces.into_iter(), |(keys, bound, lows)| {
        *lows = partition(width, keys, bound)
    })?;
    let swaps: Vec<_> = splits.iter_mut().flat_map(Split::swaps).collect();
    team.for_each(cost, swaps.into_iter(), |(highs, lows)| highs.swap_with_slice(lows))?;
    let halves = |split: Split<'a, K>| split.part.split(split.bound, split.lows.iter().sum());
    Ok(splits.into_iter().flat_map(halves).collect())
}

/// A part that is being partitioned.
struct Split<'a, K> {
    part: Part<'a, K>,
    bound: K,
    /// The length of its pieces.
    piece: usize,
    /// How many keys of each are below the bound.
    lows: Vec<usize>,
}

impl<'a, K: Key> Split<'a, K> {
    fn new(part: Part<'a, K>, longest: usize) -> Option<Self> {
        let len = part.keys.len();
        let piece = len.div_ceil(len.div_ceil(longest));
        Some(Self { bound: part.bound()?, part, piece, lows: vec![0; len.div_ceil(piece)] })
    }

    fn pieces(&mut self) -> impl Iterator<Item = (&mut [K], K, &mut usize)> {
        let (pieces, bound) = (self.part.keys.chunks_mut(self.piece), self.bound);
        pieces.zip(&mut self.lows).map(move |(keys, lows)| (keys, bound, lows))
    }

    /// Once the pieces are partitioned, pairs the high keys that lie before the border with the
    /// low ones that lie after it.
    fn swaps(&mut self) -> Vec<(&mut [K], &mut [K])> {
        let border: usize = self.lows.iter().sum();
        let (mut early, mut late) = (Vec::new(), Vec::new());
        for (number, (keys, &lows)) in
            self.part.keys.chunks_mut(self.piece).zip(&self.lows).enumerate()
        {
            let border = border.saturating_sub(number * self.piece).min(keys.len());
            let (strays, list) =
                if lows < border { (lows..border, &mut early) } else { (border..lows, &mut late) };
            list.push(&mut keys[strays]);
        }
        let mut swaps = Vec::new();
        while let (Some(highs), Some(lows)) = (early.pop(), late.pop()) {
            let len = highs.len().min(lows.len());
            let ((highs, more_highs), (lows, more_lows)) =
                (highs.split_at_mut(len), lows.split_at_mut(len));
            early.extend(Some(more_highs).filter(|more| !more.is_empty()));
            late.extend(Some(more_lows).filter(|more| !more.is_empty()));
            swaps.push((highs, lows));
        }
        swaps
    }
}
