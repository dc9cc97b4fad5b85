//! Where and how a block keeps a histogram.

use super::BlockLimits;

/// Of shared memory. More copies of a counter than this would save no conflict.
const BANKS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Counters {
    /// In 32 bits, added to the target when the block ends.
    Shared,
    /// In the target itself.
    Global,
}

/// The counters in a block's shared memory: some copies of every bin, and of one spare.
#[derive(Clone, Copy, Default)]
pub(crate) struct SharedCounters {
    pub copies: usize,
    pub bytes: usize,
}

impl SharedCounters {
    /// As many copies as help, or `None` if not even one fits.
    pub fn for_bins(bins: usize, block: BlockLimits) -> Option<Self> {
        let one_copy = (bins + 1) * size_of::<u32>();
        let copies = 1 << (block.shared_bytes / one_copy).min(BANKS).checked_ilog2()?;
        Some(Self { copies, bytes: copies * one_copy })
    }

    /// Every block pays to clear and add up its counters, so there are only as many blocks as fit
    /// `at_once`, unless it takes more to keep each counter within 32 bits.
    pub fn most_blocks(at_once: usize, elements: usize) -> usize {
        at_once.max(elements >> 30)
    }
}
