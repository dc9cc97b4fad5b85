//! What is known of the bytes of a shared or global region.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Origin;
use super::race::Cells;
use crate::machine::Thread;
use crate::memory::Words;
use crate::program::PlaceId;

/// Beyond so many copies of unset values in one region, further ones count as set.
const MOST_COPIES: usize = 1 << 20;

/// The store of a value with unset bits.
#[derive(Clone, Copy)]
pub(crate) struct Copied {
    pub origin: Origin,
    pub place: PlaceId,
    pub thread: Thread,
    pub bytes: usize,
}

pub(crate) struct Shadow {
    pub cells: Cells,
    /// The bits that are not as they began, so that untouched pages take no memory.
    flipped: Words,
    unset_at_first: u64,
    /// By offset.
    copies: FxHashMap<usize, Copied>,
    /// Whether there were too many.
    pub has_forgotten: bool,
}

/// What a launch left unset in a buffer.
#[derive(Default)]
pub(crate) struct Leftovers {
    /// The first few runs of elements that were never written.
    pub runs: Vec<Range<usize>>,
    pub count: usize,
    pub last: usize,
}

impl Shadow {
    pub fn new(bytes: usize, begins_unset: bool) -> Option<Self> {
        let (flipped, unset_at_first) =
            (Words::zeroed(bytes)?, if begins_unset { u64::MAX } else { 0 });
        Some(Self {
            cells: Cells::new(bytes),
            flipped,
            unset_at_first,
            copies: FxHashMap::default(),
            has_forgotten: false,
        })
    }

    #[inline]
    pub fn unset_bits(&self, at: usize, bits: u32) -> u64 {
        self.flipped.get(at, bits) ^ self.unset_at_first >> (64 - bits)
    }

    /// Where the unset value at an offset was copied from, if it was.
    pub fn origin(&self, at: usize) -> Option<Origin> {
        self.copies.get(&at).map(|copied| copied.origin)
    }

    #[inline]
    pub fn set(&mut self, at: usize, bits: u32) {
        self.flipped.set_alone(at, bits, self.unset_at_first);
        if !self.copies.is_empty() {
            self.copies.remove(&at);
        }
    }

    pub fn copy_in(&mut self, at: usize, unset_bits: u64, copied: Copied) {
        let bits = copied.bytes as u32 * 8;
        if self.copies.len() >= MOST_COPIES {
            self.has_forgotten = true;
            return self.set(at, bits);
        }
        self.flipped.set_alone(at, bits, unset_bits ^ self.unset_at_first);
        self.copies.insert(at, copied);
    }

    /// The stores whose values are still there and wholly unset, by offset. Padding never fills a
    /// whole unit of `alignment`.
    pub fn blank_copies(&self, alignment: usize) -> Vec<(usize, Copied)> {
        let is_blank = |&(at, copied): &(usize, Copied)| {
            let unit = alignment.max(copied.bytes);
            let start = at - at % unit;
            unit <= self.flipped.bytes() - start && self.is_blank(start..start + unit)
        };
        let mut copies: Vec<_> =
            self.copies.iter().map(|(&at, &copied)| (at, copied)).filter(is_blank).collect();
        copies.sort_by_key(|&(at, _)| at);
        copies
    }

    fn is_blank(&self, mut bytes: Range<usize>) -> bool {
        bytes.all(|at| self.unset_bits(at, 8) == 0xff)
    }

    pub fn is_written(&self, at: usize) -> bool {
        let is_copied =
            |start: usize| self.copies.get(&start).is_some_and(|copied| at < start + copied.bytes);
        !self.is_blank(at..at + 1) || (!self.copies.is_empty() && (at & !7..=at).any(is_copied))
    }

    /// The elements of which some byte was never written.
    pub fn leftovers(&self, element_bytes: usize, alignment: usize) -> Leftovers {
        let (mut leftovers, end, mut at) = (Leftovers::default(), self.flipped.bytes(), 0);
        while at < end {
            if at % 8 == 0 && at + 8 <= end && self.unset_bits(at, 64) == 0 {
                at += 8;
                continue;
            }
            let gap = at..(at..end).find(|&at| self.is_written(at)).unwrap_or(end);
            at = gap.end + 1;
            let is_padding = gap.len() < alignment && gap.start > 0;
            if !gap.is_empty() && !is_padding {
                leftovers.add(gap.start / element_bytes..gap.end.div_ceil(element_bytes));
            }
        }
        leftovers
    }
}

impl Leftovers {
    fn add(&mut self, run: Range<usize>) {
        let start = if self.count > 0 { run.start.max(self.last + 1) } else { run.start };
        if start < run.end {
            (self.count, self.last) = (self.count + run.end - start, run.end - 1);
            match &mut self.runs[..] {
                [.., last] if last.end == start => last.end = run.end,
                [] | [_] | [_, _] => self.runs.push(start..run.end),
                _ => {}
            }
        }
    }
}
