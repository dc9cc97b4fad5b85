//! Owned, initialised bytes, wherever they came from.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use outsize_core::{Element, Result, error};

use crate::platform;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// The size from which bytes come straight from the system.
const MAPPED_FROM: usize = 128 << 10;

pub struct Region {
    start: NonNull<u8>,
    len: usize,
    origin: Origin,
}

enum Origin {
    Allocator(Layout),
    System { base: NonNull<u8>, len: usize },
}

// SAFETY: a region owns its bytes, as a `Vec<u8>` does.
unsafe impl Send for Region {}
// SAFETY: likewise.
unsafe impl Sync for Region {}

impl Region {
    /// `len` zeros that begin a cache line, unless the system refuses.
    pub fn new(len: usize) -> Option<Self> {
        if len == 0 {
            return Some(Self::default());
        }
        if len < MAPPED_FROM {
            let layout = Layout::from_size_align(len, CACHE_LINE).ok()?;
            // SAFETY: the size is not zero.
            let start = NonNull::new(unsafe { alloc_zeroed(layout) })?;
            return Some(Self { start, len, origin: Origin::Allocator(layout) });
        }
        let alignment = if len < HUGE_PAGE { CACHE_LINE } else { HUGE_PAGE };
        let padded = len.checked_add(alignment)?;
        let base = platform::map(padded)?;
        // SAFETY: the step is less than the padding.
        let start = unsafe { base.add(base.addr().get().wrapping_neg() % alignment) };
        Some(Self { start, len, origin: Origin::System { base, len: padded } })
    }

    /// The bytes of `values`, which are never seen as a `T` again.
    pub fn adopt<T: Element>(values: Vec<T>) -> Self {
        let mut values = ManuallyDrop::new(values);
        let layout = Layout::array::<T>(values.capacity()).expect("the vector has this layout");
        let start = NonNull::new(values.as_mut_ptr().cast()).expect("a vector is never at null");
        Self { start, len: size_of_val(&values[..]), origin: Origin::Allocator(layout) }
    }

    /// Whether making another like it would cost a system call and page faults.
    pub fn is_mapped(&self) -> bool {
        matches!(self.origin, Origin::System { .. })
    }
}

/// A vector of `len` elements whose bytes `fill` writes.
pub fn collect<T: Element>(
    len: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Vec<T>> {
    let refused = || error!(Memory, "out of memory for a Vec of {len} {}", T::DTYPE);
    let layout = Layout::array::<T>(len).map_err(|_| refused())?;
    if len == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the size is not zero.
    let start = NonNull::new(unsafe { alloc_zeroed(layout) }).ok_or_else(refused)?;
    let mut region = Region { start, len: layout.size(), origin: Origin::Allocator(layout) };
    fill(&mut region)?;
    bytemuck::checked::try_cast_slice::<u8, T>(&region)
        .map_err(|why| error!(Internal, "{why:?} in an array of {}, which is a bug", T::DTYPE))?;
    std::mem::forget(region);
    // SAFETY: the global allocator gave these bytes for `len` elements, which were just checked.
    Ok(unsafe { Vec::from_raw_parts(start.as_ptr().cast(), len, len) })
}

impl Default for Region {
    fn default() -> Self {
        #[repr(align(64))]
        struct Aligned;
        let start = NonNull::<Aligned>::dangling().cast();
        Self { start, len: 0, origin: Origin::Allocator(Layout::new::<Aligned>()) }
    }
}

impl Deref for Region {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the region owns these bytes, and they began as zeros or as elements.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Region {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        match self.origin {
            Origin::Allocator(layout) if layout.size() == 0 => {}
            // SAFETY: the global allocator gave `start` for this layout.
            Origin::Allocator(layout) => unsafe { dealloc(self.start.as_ptr(), layout) },
            // SAFETY: `map(len)` gave `base`.
            Origin::System { base, len } => unsafe { platform::unmap(base, len) },
        }
    }
}
