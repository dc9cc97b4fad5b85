//! Keeps count of the bytes in use, and keeps a few large regions for reuse: faulting in fresh
//! pages takes longer than most loops over them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use outsize_core::{ByteSize, Result, error};

use super::region::Region;
use crate::platform;

const MOST_SPARES: usize = 16;
/// Spare regions take at most one part in this many of the capacity.
const SPARE_SHARE: usize = 8;
/// The size from which it is worth asking the system what is free.
const ASKED_FROM: usize = 64 << 20;

pub struct Heap {
    capacity: usize,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    in_use: usize,
    /// From the oldest.
    spares: Vec<Region>,
    /// Spares are kept only while they and all that is in use fit within this.
    budget: Option<usize>,
}

impl Ledger {
    fn spare_bytes(&self) -> usize {
        self.spares.iter().map(|region| region.len()).sum()
    }

    /// Drops the oldest spares until they take at most `limit`, and `more` bytes fit the budget.
    fn trim(&mut self, limit: usize, more: usize) {
        let room = self.budget.map_or(limit, |budget| {
            budget.saturating_sub(self.in_use.saturating_add(more)).min(limit)
        });
        while self.spares.len() > MOST_SPARES || self.spare_bytes() > room {
            self.spares.remove(0);
        }
    }

    /// The latest spare that holds `size` bytes with little waste.
    fn reuse(&mut self, size: usize) -> Option<Region> {
        let fits = |spare: &Region| spare.len() >= size && spare.len() - size <= size / 8;
        Some(self.spares.remove(self.spares.iter().rposition(fits)?))
    }
}

impl Heap {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ledger: Mutex::default() }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// What the heap holds, and what the system could add.
    pub fn available(&self) -> usize {
        let ledger = self.ledger();
        // Pages that have not been touched yet are among those that the system calls free.
        let held = (ledger.in_use + ledger.spare_bytes()).min(platform::own_memory().unwrap_or(0));
        platform::free_memory().map_or(self.capacity, |free| (held + free).min(self.capacity))
    }

    pub fn budget(&self) -> usize {
        self.ledger().budget.unwrap_or(self.capacity)
    }

    pub fn respect(&self, budget: usize) {
        let mut ledger = self.ledger();
        ledger.budget = Some(budget);
        ledger.trim(usize::MAX, 0);
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A region of at least `size` bytes.
    pub fn take(&self, size: usize) -> Result<Region> {
        let mut ledger = self.ledger();
        let region = match ledger.reuse(size) {
            Some(spare) => spare,
            None => {
                ledger.trim(usize::MAX, size);
                self.fresh(size, &ledger).or_else(|_| {
                    ledger.spares.clear();
                    self.fresh(size, &ledger)
                })?
            }
        };
        ledger.in_use += region.len();
        Ok(region)
    }

    fn fresh(&self, size: usize, ledger: &Ledger) -> Result<Region> {
        let unclaimed = self.capacity.saturating_sub(ledger.in_use + ledger.spare_bytes());
        let free = (size >= ASKED_FROM).then(platform::free_memory).flatten();
        let available = unclaimed.min(free.unwrap_or(usize::MAX));
        (size <= available).then(|| Region::new(size)).flatten().ok_or_else(|| {
            let verdict = if size <= available { "the system refused, though" } else { "only" };
            error!(
                Memory,
                "out of memory on the CPU: asked for {} ({size} bytes), but {verdict} {} of {} is \
                 available; arrays hold {}",
                ByteSize(size),
                ByteSize(available),
                ByteSize(self.capacity),
                ByteSize(ledger.in_use)
            )
        })
    }

    /// Counts a region that was made elsewhere as taken.
    pub fn admit(&self, region: &Region) {
        self.ledger().in_use += region.len();
    }

    pub fn give_back(&self, region: Region) {
        let limit = self.capacity / SPARE_SHARE;
        let mut ledger = self.ledger();
        ledger.in_use -= region.len();
        if region.is_mapped() && region.len() <= limit {
            ledger.spares.push(region);
            ledger.trim(limit, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use outsize_core::ErrorKind;

    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn a_large_region_is_reused_for_a_like_size() {
        let heap = Heap::new(64 * MIB);
        let mut first = heap.take(4 * MIB).unwrap();
        first[0] = 7;
        heap.give_back(first);
        assert_eq!(heap.take(MIB).unwrap()[0], 0);
        assert_eq!(heap.take(4 * MIB - 100).unwrap()[0], 7);
    }

    #[test]
    fn spares_are_bounded_and_make_way() {
        let heap = Heap::new(32 * MIB);
        let regions: Vec<_> = (0..30).map(|_| heap.take(MIB).unwrap()).collect();
        regions.into_iter().for_each(|region| heap.give_back(region));
        assert_eq!(heap.ledger().spare_bytes(), 4 * MIB);
        assert_eq!(heap.take(32 * MIB).unwrap().len(), 32 * MIB);
        assert_eq!(heap.ledger().spare_bytes(), 0);
    }

    #[test]
    fn spares_give_way_to_the_budget() {
        let heap = Heap::new(512 * MIB);
        heap.respect(10 * MIB);
        heap.give_back(heap.take(6 * MIB).unwrap());
        let _small = heap.take(3 * MIB).unwrap();
        assert_eq!(heap.ledger().spare_bytes(), 6 * MIB);
        let _more = heap.take(2 * MIB).unwrap();
        assert_eq!(heap.ledger().spare_bytes(), 0);
    }

    #[test]
    fn what_cannot_fit_is_an_error_with_the_sizes() {
        let heap = Heap::new(8 * MIB);
        let _held = heap.take(5 * MIB).unwrap();
        let error = heap.take(4 * MIB).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Memory);
        assert!(error.to_string().contains("4.0 MiB (4194304 bytes), but only 3.0 MiB of 8.0 MiB"));
        for size in [1 << 60, usize::MAX] {
            assert_eq!(Heap::new(usize::MAX).take(size).err().unwrap().kind(), ErrorKind::Memory);
        }
    }
}
