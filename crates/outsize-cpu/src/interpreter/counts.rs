//! Counts how often each integer occurs.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use outsize_core::{DType, Element, Result, bail, cast};

use crate::item::{Item, items, with_integer};
use crate::memory;

/// The most counters that one thread keeps to itself.
const MOST_PRIVATE: usize = 1 << 20;
/// Bytes that all of those may take, however small the budget.
const LEAST_ROOM: usize = 16 << 20;
/// Neighbours count in separate copies of a small table, so that equal ones need not wait for
/// each other.
const COPIES: usize = 4;
const MOST_COPIED: usize = 1 << 10;

/// The counters of the target, which all threads add to.
pub struct Counts<'a> {
    totals: &'a [AtomicU64],
    dtype: DType,
    /// How many copies of the table each thread keeps: none if it is too large to repay that.
    copies: usize,
}

impl<'a> Counts<'a> {
    /// Ready to add to `target` the counts of so many `elements` of `dtype`.
    pub fn new(target: &'a mut [u8], dtype: DType, elements: usize) -> Result<Self> {
        // SAFETY: any bytes make an `AtomicU64`, and these are borrowed exclusively.
        let ([], totals, _) = (unsafe { target.align_to_mut::<AtomicU64>() }) else {
            bail!(Internal, "the counters are not aligned, which is a bug");
        };
        let copies = match totals.len() {
            bins if bins > MOST_PRIVATE.min(elements) => 0,
            bins if bins > MOST_COPIED => usize::from(
                size_of_val(totals) * outsize_core::thread_count()
                    <= memory::workspace().max(LEAST_ROOM),
            ),
            _ => COPIES,
        };
        Ok(Self { totals, dtype, copies })
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally { counts: self, own: vec![0; self.copies * (self.totals.len() + 1)] }
    }

    fn add(&self, bin: usize, count: u64) {
        if let Some(total) = self.totals.get(bin).filter(|_| count > 0) {
            total.fetch_add(count, Relaxed);
        }
    }
}

/// One thread's counts, which join the totals when it is dropped.
pub struct Tally<'a> {
    counts: &'a Counts<'a>,
    /// The copies of each bin in turn, and then of one more for the values that are skipped.
    own: Vec<u64>,
}

impl Tally<'_> {
    pub fn add(&mut self, values: &[u8]) {
        with_integer!(self.counts.dtype, T => match self.counts.copies {
            0 => count_shared::<T>(items(values), self.counts),
            1 => count_private::<T, 1>(items(values), &mut self.own),
            _ => count_private::<T, COPIES>(items(values), &mut self.own),
        })
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        for (bin, copies) in self.own.chunks(self.counts.copies.max(1)).enumerate() {
            self.counts.add(bin, copies.iter().sum());
        }
    }
}

/// A negative value becomes too large for any table.
fn bin<T: Element>(value: &Item<T>) -> usize {
    cast::<T, u64>(value.get()) as usize
}

fn count_shared<T: Element>(values: &[Item<T>], counts: &Counts<'_>) {
    for run in values.chunk_by(|a, b| bin(a) == bin(b)) {
        counts.add(bin(&run[0]), run.len() as u64);
    }
}

fn count_private<T: Element, const COPIES: usize>(values: &[Item<T>], table: &mut [u64]) {
    let (table, _) = table.as_chunks_mut::<COPIES>();
    let Some(skipped) = table.len().checked_sub(1) else { return };
    let mut count = |group: &[Item<T>]| {
        for (copy, value) in group.iter().enumerate() {
            table[bin(value).min(skipped)][copy] += 1;
        }
    };
    let (groups, rest) = values.as_chunks::<COPIES>();
    groups.iter().for_each(|group| count(group));
    count(rest);
}
