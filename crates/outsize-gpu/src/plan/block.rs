//! How large a block of threads may be.

/// More threads than this gain nothing.
const MOST_THREADS: usize = 256;
/// Bytes that a thread exchanges with others at once: in a scan, and in any other kernel.
const SCANNED_BYTES: usize = 128;
const FOLDED_BYTES: usize = 48;
/// More shared memory than this would leave a multiprocessor too few blocks.
const MOST_SHARED_BYTES: usize = 48 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockLimits {
    /// A power of two.
    pub threads: usize,
    /// Shared memory for counters or tiles, which leaves room for reductions.
    pub shared_bytes: usize,
    /// Whether a block that has begun is sure to go on, so that a later one may wait for it.
    pub may_wait: bool,
}

impl BlockLimits {
    /// For a device that allows a block so much.
    pub fn new(threads: usize, shared_bytes: usize) -> Self {
        let shared_bytes = shared_bytes.min(MOST_SHARED_BYTES);
        let threads = 1 << threads.min(shared_bytes / SCANNED_BYTES).clamp(1, MOST_THREADS).ilog2();
        Self {
            threads,
            shared_bytes: shared_bytes.saturating_sub(threads * FOLDED_BYTES),
            may_wait: false,
        }
    }

    /// For a kernel that has no reductions.
    pub fn all_shared_bytes(self) -> usize {
        self.shared_bytes + self.threads * FOLDED_BYTES
    }
}
