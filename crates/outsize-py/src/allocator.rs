//! Writing and planning a stage make hundreds of small allocations, on which the system's allocator
//! would spend a fifth of the time. Large ones stay with it, since it returns their pages at once.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const SMALL: usize = 16 << 10;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

struct BySize;

fn owner(size: usize) -> &'static dyn GlobalAlloc {
    if size <= SMALL { &MiMalloc } else { &System }
}

// SAFETY: a block's size names the allocator that made it, which is given the caller's promises.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { owner(layout.size()).alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { owner(layout.size()).alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { owner(layout.size()).dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above, and the caller promises that `size` makes a layout.
        unsafe {
            if (layout.size() <= SMALL) == (size <= SMALL) {
                return owner(size).realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
