//! Quicksort of keys, in place and on one thread.

use super::key::Key;
#[cfg(target_arch = "x86_64")]
use super::vector::{Vector, network, partition};
use crate::routine::width::Width;

/// Keys that have reached their stretch of the line, but not their order in it.
pub struct Part<'a, K> {
    pub keys: &'a mut [K],
    /// None of them is less.
    floor: K,
    /// How many more splits it may take before its pivots are deemed hopeless.
    patience: u32,
}

impl<'a, K: Key> Part<'a, K> {
    pub fn new(keys: &'a mut [K]) -> Self {
        Self { floor: K::MIN, patience: 2 * keys.len().max(1).ilog2(), keys }
    }

    pub fn is_hopeless(&self) -> bool {
        self.patience == 0
    }

    /// What to partition by, unless the keys are all the largest there is. A pivot that is the
    /// floor goes to the front with its equals, which is what makes ties cheap.
    pub fn bound(&self) -> Option<K> {
        let rounds = (self.keys.len() / 2).ilog2() / 3;
        let pivot = rough_median(self.keys, rounds);
        if pivot == self.floor { pivot.successor() } else { Some(pivot) }
    }

    /// What is left to sort when the `lows` that are below `bound` have been put first.
    pub fn split(self, bound: K, lows: usize) -> [Self; 2] {
        let (low, high) = self.keys.split_at_mut(lows);
        let low = if self.floor.successor() == Some(bound) { &mut [] } else { low };
        let patience = self.patience - 1;
        [
            Self { keys: low, floor: self.floor, patience },
            Self { keys: high, floor: bound, patience },
        ]
    }

    pub fn sort(mut self, width: Width) {
        while !sort_directly(width, self.keys) {
            if self.is_hopeless() {
                return self.keys.sort_unstable();
            }
            let Some(bound) = self.bound() else { return };
            let lows = partition(width, self.keys, bound);
            let [low, high] = self.split(bound, lows);
            low.sort(width);
            self = high;
        }
    }
}

/// The median of three keys, or for more `rounds` of three such medians.
fn rough_median<K: Key>(keys: &[K], rounds: u32) -> K {
    // The cuts are uneven, so that keys that repeat with a period are seldom all in step.
    let (second, third) = (keys.len() * 21 / 64, keys.len() * 43 / 64);
    let (a, b, c) = match rounds {
        0 | 1 => (keys[0], keys[keys.len() / 2], keys[keys.len() - 1]),
        _ => {
            let median = |keys| rough_median(keys, rounds - 1);
            (median(&keys[..second]), median(&keys[second..third]), median(&keys[third..]))
        }
    };
    a.min(b).max(a.max(b).min(c))
}

/// Sorts keys that it would not pay to partition, and says whether these were such.
fn sort_directly<K: Key>(width: Width, keys: &mut [K]) -> bool {
    match width {
        _ if keys.len() < 2 => {}
        Width::Portable => keys.sort_unstable(),
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(proof) if keys.len() <= network::MOST_ROWS * K::Avx2::LEN => {
            network::sort::<K::Avx2>(proof, keys)
        }
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(proof) if keys.len() <= network::MOST_ROWS * K::Avx512::LEN => {
            network::sort::<K::Avx512>(proof, keys)
        }
        #[cfg(target_arch = "x86_64")]
        _ => return false,
    }
    true
}

/// Moves the keys below `bound` to the front, and says how many they are.
pub fn partition<K: Key>(width: Width, keys: &mut [K], bound: K) -> usize {
    match width {
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(proof) if keys.len() >= partition::LEAST_VECTORS * K::Avx2::LEN => {
            partition::partition::<K::Avx2>(proof, keys, bound)
        }
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(proof) if keys.len() >= partition::LEAST_VECTORS * K::Avx512::LEN => {
            partition::partition::<K::Avx512>(proof, keys, bound)
        }
        _ => (0..keys.len()).fold(0, |lows, at| {
            let is_low = keys[at] < bound;
            keys.swap(lows, at);
            lows + usize::from(is_low)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_that_runs_out_of_patience_is_still_sorted() {
        for width in Width::available() {
            let mut keys: Vec<i32> = (0..5000).map(|at| at * 7 % 5000).collect();
            Part { patience: 2, ..Part::new(&mut keys) }.sort(width);
            assert!(keys.into_iter().eq(0..5000));
        }
    }
}
