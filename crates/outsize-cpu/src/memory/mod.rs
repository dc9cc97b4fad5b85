//! Host buffers.

mod borrowed;
mod heap;
mod region;

use std::sync::LazyLock;

use outsize_core::{Buffer, Element, Error, Memory, Result, error};

pub use self::borrowed::borrow;
use self::heap::Heap;
use self::region::Region;
pub use self::region::collect;
use crate::platform;

static HEAP: LazyLock<Heap> =
    LazyLock::new(|| Heap::new(platform::total_memory().unwrap_or(isize::MAX as usize)));

pub fn capacity() -> usize {
    HEAP.capacity()
}

pub fn available() -> usize {
    HEAP.available()
}

pub fn respect(budget: usize) {
    HEAP.respect(budget)
}

/// The part of a budget for scratch that is no buffer.
pub fn workspace_of(budget: usize) -> usize {
    (budget / 8).min(256 << 20)
}

/// That of the budget in force.
pub fn workspace() -> usize {
    workspace_of(HEAP.budget())
}

pub fn allocate(size: usize) -> Result<Buffer> {
    Ok(Box::new(Allocated { region: HEAP.take(size)?, size }))
}

pub fn adopt<T: Element>(values: Vec<T>) -> Buffer {
    let region = Region::adopt(values);
    HEAP.admit(&region);
    Box::new(Allocated { size: region.len(), region })
}

pub fn bytes(buffer: &Buffer) -> Result<&[u8]> {
    buffer.host().ok_or_else(foreign)
}

pub fn bytes_mut(buffer: &mut Buffer) -> Result<&mut [u8]> {
    buffer.host_mut().ok_or_else(foreign)
}

fn foreign() -> Error {
    error!(Internal, "the CPU was given another device's buffer, which is a bug")
}

/// The first `size` bytes of a region, which goes back to the heap afterwards.
struct Allocated {
    region: Region,
    size: usize,
}

impl Memory for Allocated {
    fn size(&self) -> usize {
        self.size
    }

    fn host(&self) -> Option<&[u8]> {
        Some(&self.region[..self.size])
    }

    fn host_mut(&mut self) -> Option<&mut [u8]> {
        Some(&mut self.region[..self.size])
    }
}

impl Drop for Allocated {
    fn drop(&mut self) {
        HEAP.give_back(std::mem::take(&mut self.region));
    }
}
