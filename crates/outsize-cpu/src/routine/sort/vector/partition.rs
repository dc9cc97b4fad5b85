//! Partitions keys in place, a vector at a time.
//!
//! A block from each end is set aside, which leaves room there. Each vector that is read is
//! shuffled to have its low keys first, and is written whole to both ends, where only the keys that
//! belong are kept.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Vector;
use crate::routine::width::Proof;

/// Vectors that are read from one end at a time.
const BLOCK: usize = 4;

/// The fewest vectors that can be partitioned.
pub const LEAST_VECTORS: usize = 2 * BLOCK;

/// Moves the keys below `bound` to the front, and says how many they are.
pub fn partition<V: Vector>(proof: V::Proof, keys: &mut [V::Key], bound: V::Key) -> usize {
    proof.run(
        #[inline(always)]
        || {
            let (len, block, bound) = (keys.len(), BLOCK * V::LEN, V::from_fn(proof, |_| bound));
            let mut ends = Ends { proof, keys, bound, low: 0, high: len };
            let (first, mut held) = (ends.read(0..block), ends.read(len - block..len));
            let (mut start, mut end) = (block + len % block, len - block);
            ends.put(ends.read(block..start), start - block);
            while start < end {
                // Reading from the end with less room leaves both with room for a block.
                let is_front = start - ends.low < ends.high - end;
                let at = select_unpredictable(is_front, start, end - block);
                (start, end) = select_unpredictable(is_front, (start + block, end), (start, at));
                // The block before is put instead, so that the next choice need not wait for this.
                ends.put(std::mem::replace(&mut held, ends.read(at..at + block)), block);
            }
            ends.put(held, block);
            ends.put(first, block);
            ends.low
        },
    )
}

/// The keys before `low` are below the bound, and those from `high` on are not.
struct Ends<'a, V: Vector> {
    proof: V::Proof,
    keys: &'a mut [V::Key],
    bound: V,
    low: usize,
    high: usize,
}

impl<V: Vector> Ends<'_, V> {
    #[inline(always)]
    fn read(&self, range: Range<usize>) -> [V; BLOCK] {
        let (keys, mut block) = (&self.keys[range], [self.bound; BLOCK]);
        for (number, vector) in block.iter_mut().enumerate() {
            *vector = V::load(self.proof, &keys[keys.len().min(number * V::LEN)..]);
        }
        block
    }

    /// Puts a block of `len` keys. Any padding is shuffled to the middle, which neither end keeps.
    #[inline(always)]
    fn put(&mut self, mut block: [V; BLOCK], len: usize) {
        let mut counts = [0; BLOCK];
        for (vector, lows) in block.iter_mut().zip(&mut counts) {
            (*vector, *lows) = vector.lows_first(self.bound);
        }
        assert!(self.keys[self.low..self.high].len() >= BLOCK * V::LEN);
        for (number, (vector, lows)) in block.into_iter().zip(counts).enumerate() {
            for at in [self.low, self.high - V::LEN] {
                // SAFETY: the gap began inside the keys with room for a block, and each vector
                // narrows it by at most its length. None widens it, as padding is never low.
                vector.store(unsafe { self.keys.get_unchecked_mut(at..at + V::LEN) });
            }
            let highs = len.saturating_sub(number * V::LEN).min(V::LEN) - lows;
            (self.low, self.high) = (self.low + lows, self.high - highs);
        }
    }
}
