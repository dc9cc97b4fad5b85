//! Sorts the positions of lines, in the output alone.
//!
//! Each position is packed below its element's key in one word, so ties keep their order. If the
//! keys span too many bits for that, the lowest are left out, and each run of words that are equal
//! without them is sorted again by them.

use std::sync::{Mutex, PoisonError};

use bytemuck::cast_slice_mut;
use outsize_core::Result;

use super::key::{Bits, Order};
use super::packing::{Packing, Spread};
use super::{COST, PASS_COST, PIECE, Sort, parallel};
use crate::item::{Item, items};
use crate::routine::team::Team;
use crate::simd::vectorized;

pub fn sort<T: Bits>(sort: Sort, team: Team<'_>, lines: &[u8], sorted: &mut [u8]) -> Result<()> {
    let (order, width) = (Order::new(sort.dtype, sort.descending), team.width);
    let words: &mut [i64] = cast_slice_mut(sorted);
    let pieces = items::<T>(lines).chunks(PIECE).zip(words.chunks_mut(PIECE));
    let spread = Mutex::new(Spread::EMPTY);
    team.for_each(lines.len() / size_of::<T>() * PASS_COST, pieces, |(elements, keys)| {
        let own = vectorized!(width, encode(order, elements, keys));
        let mut spread = spread.lock().unwrap_or_else(PoisonError::into_inner);
        *spread = spread.with(own);
    })?;
    let spread = spread.into_inner().unwrap_or_else(PoisonError::into_inner);
    sort_keys(sort, team, Packing::new(sort.len, spread), lines, words)
}

#[inline(always)]
fn encode<T: Bits>(order: Order<T::Key>, elements: &[Item<T>], keys: &mut [i64]) -> Spread {
    let mut spread = Spread::EMPTY;
    for (key, element) in keys.iter_mut().zip(elements) {
        *key = order.key(element.get().to_wide()).into();
        spread = spread.with(Spread::of(*key));
    }
    spread
}

/// Replaces the keys of `lines` with the positions that sort them.
fn sort_keys(
    sort: Sort,
    team: Team<'_>,
    packing: Packing,
    lines: &[u8],
    words: &mut [i64],
) -> Result<()> {
    let (cost, width) = (words.len() * PASS_COST, team.width);
    // A piece is either whole lines, and then the only one, or a part of one line.
    team.for_each(cost, words.chunks_mut(PIECE).enumerate(), |(piece, words)| {
        vectorized!(width, pack(packing, sort.len, piece * PIECE, words))
    })?;
    for (number, words) in words.chunks_mut(sort.len).enumerate() {
        parallel::sort(team, words)?;
        // Only 64-bit keys can be too wide.
        if packing.is_lossy {
            let line = &items(lines)[number * sort.len..];
            let order = Order::new(sort.dtype, sort.descending);
            Ties { packing, order, line }.settle(team, words)?;
        }
    }
    team.for_each(cost, words.chunks_mut(PIECE), |words| {
        vectorized!(width, words.iter_mut().for_each(|word| *word = packing.position(*word) as i64))
    })
}

/// Packs the keys of lines of `len`, whose positions count from `start`.
#[inline(always)]
fn pack(packing: Packing, len: usize, start: usize, words: &mut [i64]) {
    for words in words.chunks_mut(len) {
        for (at, word) in words.iter_mut().enumerate() {
            *word = packing.coarse(*word, start + at);
        }
    }
}

/// Finishes a line that is sorted by its coarse words.
#[derive(Clone, Copy)]
struct Ties<'a> {
    packing: Packing,
    order: Order<i64>,
    line: &'a [Item<i64>],
}

impl Ties<'_> {
    fn settle(self, team: Team<'_>, mut words: &mut [i64]) -> Result<()> {
        let (len, width, packing) = (words.len(), team.width, self.packing);
        if len <= PIECE {
            return self.settle_runs(team, words);
        }
        // The line is cut only between runs, and a long run is work for all threads.
        let (share, mut stretches) = (parallel::share(team, len), Vec::new());
        while let Some(&word) = words.get(PIECE) {
            let end = words.partition_point(|&other| packing.rank(other) <= packing.rank(word));
            let start = words.partition_point(|&other| packing.rank(other) < packing.rank(word));
            let (stretch, rest) = words.split_at_mut(end);
            if end - start > share {
                self.settle_run(team, &mut stretch[start..])?;
                stretches.push(&mut stretch[..start]);
            } else {
                stretches.push(stretch);
            }
            words = rest;
        }
        stretches.push(words);
        team.try_for_each(len * COST, stretches.into_iter(), |words| {
            self.settle_runs(Team::alone(width), words)
        })
    }

    fn settle_runs(self, team: Team<'_>, words: &mut [i64]) -> Result<()> {
        let are_tied = move |&a: &i64, &b: &i64| self.packing.rank(a) == self.packing.rank(b);
        // Most lines have no run, and that is much quicker to see than where they are.
        let pairs = words.iter().zip(words.get(1..).unwrap_or_default());
        if !vectorized!(team.width, pairs.fold(false, |any, (a, b)| any | are_tied(a, b))) {
            return Ok(());
        }
        let runs = words.chunk_by_mut(are_tied);
        runs.filter(|run| run.len() > 1).try_for_each(|run| self.settle_run(team, run))
    }

    fn settle_run(self, team: Team<'_>, run: &mut [i64]) -> Result<()> {
        team.for_each(run.len() * COST, run.chunks_mut(PIECE), |words| {
            for word in words {
                let position = self.packing.position(*word);
                *word = self.packing.fine(self.order.key(self.line[position].get()), position);
            }
        })?;
        if run.len() <= PIECE && run.is_sorted() { Ok(()) } else { parallel::sort(team, run) }
    }
}
