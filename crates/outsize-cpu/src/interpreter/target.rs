//! Where an output goes.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use outsize_core::Layout;

use super::block::Block;
use super::strided;
use crate::simd::Level;

/// A buffer of which several threads each write their own blocks.
pub struct Target<'a> {
    start: *mut u8,
    len: usize,
    size: usize,
    layout: &'a Layout,
    bytes: PhantomData<&'a mut [u8]>,
}

// SAFETY: its methods are unsafe, and leave it to their callers to keep threads apart.
unsafe impl Sync for Target<'_> {}

impl<'a> Target<'a> {
    pub fn new(bytes: &'a mut [u8], size: usize, layout: &'a Layout) -> Self {
        let (start, len) = (bytes.as_mut_ptr(), bytes.len() / size);
        Self { start, len, size, layout, bytes: PhantomData }
    }

    fn first(&self, block: &Block) -> *mut u8 {
        assert!(block.lies_within(self.layout, self.len));
        self.start.wrapping_add(block.position(self.layout) as usize * self.size)
    }

    /// The block's bytes, if they can stand in for a register.
    ///
    /// # Safety
    /// Nothing else reads or writes the block's elements while the result lives.
    pub unsafe fn window(&self, block: &Block) -> Option<&'a mut [u8]> {
        // SAFETY: `first` checks the bounds, and a dense block's bytes are all its own.
        let bytes =
            || unsafe { std::slice::from_raw_parts_mut(self.first(block), block.len * self.size) };
        block.is_dense(self.layout).then(bytes)
    }

    /// Writes a register to the block's elements, unless it is their own window.
    ///
    /// # Safety
    /// Nothing else reads or writes the block's elements meanwhile.
    pub unsafe fn store(&self, level: Level, block: &Block, register: &[u8]) {
        let to = self.first(block);
        if register.as_ptr() != to {
            // SAFETY: `first` checks the bounds, and the caller rules out other users.
            unsafe { strided::store(level, register, self.layout, block, self.size, to) }
        }
    }
}
