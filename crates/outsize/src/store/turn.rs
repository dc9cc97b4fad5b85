//! Making room.
//!
//! Threads take turns to claim memory, and a stage claims all that it needs in one turn. So whoever
//! holds memory needs no more to finish, and whoever waits for it waits for such a thread. That
//! rules out deadlock.

use std::ops::Range;
use std::time::Duration;

use outsize_core::{ByteSize, ErrorKind, Result, bail};
use outsize_io::spill;
use parking_lot::{Mutex, MutexGuard};

use super::{Budget, Claim, Piece, Pieces, Storage, Tier};
use crate::progress::Request;

/// How often a thread that waits for its turn asks whether to stop.
const QUEUEING: Duration = Duration::from_millis(20);
/// How often the thread whose turn it is looks whether another has let go of memory.
const WATCHING: Duration = Duration::from_micros(500);

/// The right to claim and evict, for work on one tier.
pub(crate) struct Turn<'a> {
    _alone: MutexGuard<'static, ()>,
    request: &'a Request,
    tier: &'static Tier,
    budget: Budget,
    /// What this turn holds of the budget.
    own: usize,
    /// The part of that which is for tiles.
    scratch: usize,
}

impl<'a> Turn<'a> {
    pub fn take(request: &'a Request, tier: &'static Tier, budget: Budget) -> Result<Self> {
        static TURNS: Mutex<()> = Mutex::new(());
        loop {
            if let Some(_alone) = TURNS.try_lock_for(QUEUEING) {
                tier.backend.respect(budget.total);
                return Ok(Self { _alone, request, tier, budget, own: 0, scratch: 0 });
            }
            request.report()?;
        }
    }

    /// The pieces of an array, which no later claim will evict.
    pub fn pin(&mut self, storage: &Storage) -> Result<Pieces> {
        let pieces = storage.pieces(self.tier)?;
        self.own += pieces.bytes(|piece| piece.is_on(self.tier));
        Ok(pieces)
    }

    /// Evicts what has gone unused for longest, or waits for other threads, until `bytes` are free.
    pub fn claim(&mut self, bytes: usize) -> Result<Claim> {
        let (tier, usable) = (self.tier, self.budget.usable);
        self.own = self.own.saturating_add(bytes);
        if self.own > usable {
            bail!(
                Capacity,
                "this job needs {} at once on {}, but a budget of {} leaves it {}",
                ByteSize(self.own),
                tier.device(),
                ByteSize(self.budget.total),
                ByteSize(usable)
            );
        }
        let is_short = || tier.claimed() + bytes > usable;
        while is_short() {
            for storage in Storage::by_age() {
                while is_short() && self.evict(&storage)? {}
            }
            if is_short() {
                self.request.report()?;
                std::thread::sleep(WATCHING);
            }
        }
        Ok(tier.claim(bytes))
    }

    pub fn claim_for_tiles(&mut self, bytes: usize) -> Result<Claim> {
        self.scratch = bytes;
        self.claim(bytes)
    }

    /// One piece for a whole array.
    pub fn whole(&mut self, len: usize) -> Result<Piece> {
        Ok(Piece::in_memory(0, self.claim(len)?.allocate()?))
    }

    /// Pieces for `bytes` in the spare room of `first`, then of the host, and then on disk.
    pub fn spread(&self, mut bytes: Range<usize>, first: &'static Tier) -> Result<Vec<Piece>> {
        let mut pieces = self.in_spare_room(&mut bytes, first)?;
        if !first.is_host() {
            pieces.extend(self.in_spare_room(&mut bytes, Tier::host())?);
        }
        if !bytes.is_empty() {
            pieces.push(self.on_disk(bytes)?);
        }
        Ok(pieces)
    }

    fn on_disk(&self, bytes: Range<usize>) -> Result<Piece> {
        let disk = spill::allocate(self.request.settings.spill_folder(), bytes.len())?;
        Ok(Piece::on_disk(bytes, disk))
    }

    /// Takes from the front of `bytes` as many pieces as leave room for tiles. It evicts nothing:
    /// that would gain nothing for a scan larger than the budget.
    pub fn in_spare_room(
        &self,
        bytes: &mut Range<usize>,
        tier: &'static Tier,
    ) -> Result<Vec<Piece>> {
        let (budget, scratch) = match tier == self.tier {
            true => (self.budget, self.scratch),
            false => (tier.budget(&self.request.settings), 0),
        };
        tier.backend.respect(budget.total);
        let kept_free = budget.working().saturating_sub(scratch);
        let spare = || budget.usable.saturating_sub(kept_free + tier.claimed());
        let grain = if bytes.len() <= spare() { bytes.len() } else { budget.grain() };
        let mut pieces = Vec::new();
        while (1..=spare()).contains(&grain.min(bytes.len())) {
            let block = match tier.claim(grain.min(bytes.len())).allocate() {
                // Only the stage's own tier is tried again with a smaller budget.
                Err(error) if error.kind() == ErrorKind::Memory && tier != self.tier => break,
                block => block?,
            };
            let piece = Piece::in_memory(bytes.start, block);
            bytes.start = piece.bytes.end;
            pieces.push(piece);
            self.request.report()?;
        }
        Ok(pieces)
    }

    /// Drops a copy, or else moves a piece down. Returns whether there was one that nobody uses.
    fn evict(&self, storage: &Storage) -> Result<bool> {
        if storage.drop_idle_copy(self.tier) {
            return Ok(true);
        }
        let Some(victim) = storage.idle_piece(self.tier) else { return Ok(false) };
        let bytes = victim.bytes.clone();
        let lower = if self.tier.is_host() {
            vec![self.on_disk(bytes)?]
        } else {
            self.spread(bytes, Tier::host())?
        };
        let source = Pieces(vec![victim]);
        lower.iter().try_for_each(|piece| piece.copy(&source, self.request))?;
        storage.rehouse(lower);
        Ok(true)
    }
}
