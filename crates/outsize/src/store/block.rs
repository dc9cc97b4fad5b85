//! One buffer, and whose it is.

use std::sync::atomic::Ordering::SeqCst;

use outsize_core::{Buffer, Result};
use parking_lot::RwLock;

use super::{Claim, Tier, rehearsal};

/// A buffer that is counted. Its fields drop in order, so it is freed before its claim is.
pub(crate) struct Block {
    pub buffer: RwLock<Buffer>,
    pub len: usize,
    claim: Claim,
    tenure: Tenure,
}

/// Whose a block is. One that another library can see is never moved, and so is in no budget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tenure {
    Own,
    Lent,
    Borrowed,
}

impl Block {
    pub fn new(buffer: Buffer, claim: Claim) -> Self {
        let len = buffer.size();
        claim.tier.peak.fetch_max(claim.tier.held.fetch_add(len, SeqCst) + len, SeqCst);
        Self { buffer: RwLock::new(buffer), len, claim, tenure: Tenure::Own }
    }

    /// A block that is lent or borrowed.
    pub fn outside(buffer: Buffer, tier: &'static Tier, tenure: Tenure) -> Self {
        let len = buffer.size();
        if tenure == Tenure::Lent {
            tier.note_lent(len as isize);
        }
        Self { buffer: RwLock::new(buffer), len, claim: tier.claim(0), tenure }
    }

    pub fn tenure(&self) -> Tenure {
        self.tenure
    }

    pub fn is_outside(&self) -> bool {
        self.tenure != Tenure::Own
    }

    /// Shows `read` the bytes, if they are in RAM and nobody is writing them.
    #[inline]
    pub fn peek<R>(&self, read: impl FnOnce(&[u8]) -> R) -> Option<R> {
        self.buffer.try_read()?.host().map(read)
    }

    /// Has `write` change the bytes, if they are in RAM and nobody is using them.
    pub fn poke<R>(&self, write: impl FnOnce(&mut [u8]) -> R) -> Option<R> {
        self.buffer.try_write()?.host_mut().map(write)
    }

    /// Waits for what any library has queued that may use an outside block.
    pub fn wait_for_all(&self) -> Result<()> {
        let is_idle = self.tier().is_host() || rehearsal::is_on();
        if is_idle { Ok(()) } else { outsize_gpu::sharing::synchronize(self.tier().device()) }
    }

    pub fn tier(&self) -> &'static Tier {
        self.claim.tier
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let tier = self.tier();
        if self.tenure == Tenure::Own {
            tier.held.fetch_sub(self.len, SeqCst);
            return;
        }
        // This fails only on a GPU that has already failed, which the next call will report.
        self.wait_for_all().ok();
        if self.tenure == Tenure::Lent {
            tier.note_lent(-(self.len as isize));
        }
    }
}
