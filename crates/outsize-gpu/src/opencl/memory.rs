//! An OpenCL device's memory. Making a buffer can take milliseconds, so freed ones are reused.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ptr::null_mut;
use std::sync::{MutexGuard, PoisonError};

use outsize_core::{ByteSize, Result, bail};

use super::calls::{Handle, Status, check, created, is_shortage};
use super::context::Context;
use crate::backend::{Api, workspace};

pub(super) const READ_WRITE: u64 = 1;
const OUT_OF_RESOURCES: Status = -5;
/// The most buffers that are kept for reuse, and the share of a budget that they may take.
const MOST_SPARE: usize = 256;
const SPARE_SHARE: usize = 4;

#[derive(Default)]
pub(super) struct Pool {
    /// With their capacities, from the one that was freed first.
    spare: VecDeque<(Handle, usize)>,
    spare_bytes: usize,
    in_use: usize,
}

impl Context {
    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The size of the buffer that holds `size` bytes, so that nearly equal sizes share buffers.
    fn capacity(&self, size: usize) -> usize {
        let grain = (1 << size.ilog2() >> 3).clamp(64, 1 << 20);
        size.next_multiple_of(grain).min(self.largest_allocation()).max(size)
    }

    fn largest_allocation(&self) -> usize {
        self.card.info.limits.as_ref().map_or(0, |limits| limits.largest_allocation)
    }

    pub fn take(&self, size: usize, budget: usize) -> Result<Handle> {
        let (id, largest) = (self.card.info.id, self.largest_allocation());
        if size > largest {
            let [size, largest] = [size, largest].map(ByteSize);
            bail!(
                Capacity,
                "this job needs a buffer of {size}, but the largest on {id} is {largest}"
            );
        }
        let (capacity, mut pool) = (self.capacity(size), self.pool());
        let fitting = pool.spare.iter().rposition(|&(_, spare)| spare == capacity);
        let reused = fitting.and_then(|position| pool.spare.remove(position));
        pool.spare_bytes -= reused.map_or(0, |_| capacity);
        let room = (budget - workspace(budget) / 2).saturating_sub(pool.in_use + capacity);
        self.trim(&mut pool, room.min(budget / SPARE_SHARE));

        let mut outcome = reused.map_or_else(|| self.create(capacity), |(handle, _)| Ok(handle));
        let is_refusal = |status: &Status| is_shortage(*status) || *status == OUT_OF_RESOURCES;
        if outcome.as_ref().is_err_and(is_refusal) {
            self.trim(&mut pool, 0);
            self.synchronize()?;
            outcome = self.create(capacity);
        }
        if outcome.as_ref().is_err_and(is_refusal) {
            let [size, held] = [size, pool.in_use].map(ByteSize);
            bail!(Memory, "{id} is out of memory: {size} were asked for, beside {held} in use");
        }
        let handle = outcome.map_err(|status| self.failure("allocate", status))?;
        pool.in_use += capacity;
        Ok(handle)
    }

    pub fn give_back(&self, handle: Handle, size: usize) {
        let (capacity, mut pool) = (self.capacity(size), self.pool());
        pool.spare.push_back((handle, capacity));
        pool.spare_bytes += capacity;
        pool.in_use -= capacity;
    }

    fn create(&self, size: usize) -> Result<Handle, Status> {
        // SAFETY: the context is ours, and no host memory is named.
        let handle = created(|status| unsafe {
            (self.calls.buffer)(self.handle, READ_WRITE, size, null_mut(), status)
        })?;
        // A driver finds the memory only on first use, when a refusal would come too late.
        check(self.zero(handle, 1)).inspect_err(|_| self.release(handle)).map(|()| handle)
    }

    /// Releases spare buffers until they take at most so many bytes.
    fn trim(&self, pool: &mut Pool, bytes: usize) {
        while (pool.spare_bytes > bytes || pool.spare.len() > MOST_SPARE)
            && let Some((handle, capacity)) = pool.spare.pop_front()
        {
            self.release(handle);
            pool.spare_bytes -= capacity;
        }
    }

    fn release(&self, handle: Handle) {
        // SAFETY: the buffer is ours, and the driver keeps it for the work that is queued.
        unsafe { (self.calls.release_buffer)(handle) };
    }
}
