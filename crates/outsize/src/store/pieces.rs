//! Where each byte of an array is.

use std::ops::Range;
use std::sync::Arc;

use outsize_core::Device;
use outsize_io::Disk;

use super::{Block, Tier};

#[derive(Clone)]
pub(super) enum Place {
    Memory(Arc<Block>),
    Disk(Arc<dyn Disk>),
}

/// Some of an array's bytes, in one place.
#[derive(Clone)]
pub(crate) struct Piece {
    pub bytes: Range<usize>,
    /// Which of the array's bytes the place begins with.
    pub origin: usize,
    pub(super) place: Place,
}

impl Piece {
    pub fn in_memory(origin: usize, block: Block) -> Self {
        Self { bytes: origin..origin + block.len, origin, place: Place::Memory(Arc::new(block)) }
    }

    pub fn on_disk(bytes: Range<usize>, disk: Arc<dyn Disk>) -> Self {
        Self { origin: bytes.start, bytes, place: Place::Disk(disk) }
    }

    pub fn block(&self) -> Option<&Arc<Block>> {
        match &self.place {
            Place::Memory(block) => Some(block),
            Place::Disk(_) => None,
        }
    }

    pub fn disk(&self) -> Option<&dyn Disk> {
        match &self.place {
            Place::Memory(_) => None,
            Place::Disk(disk) => Some(disk.as_ref()),
        }
    }

    /// Its device; the CPU if it is on disk.
    pub fn side(&self) -> &'static Tier {
        self.block().map_or(Tier::host(), |block| block.tier())
    }

    pub fn device(&self) -> Device {
        self.block().map_or(Device::Cpu, |block| block.tier().device())
    }

    pub fn block_on(&self, tier: &Tier) -> Option<&Arc<Block>> {
        self.block().filter(|block| block.tier() == tier)
    }

    pub fn is_on(&self, tier: &Tier) -> bool {
        self.block_on(tier).is_some()
    }

    pub fn overlaps(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start < bytes.end && bytes.start < self.bytes.end
    }
}

/// Pieces that follow each other without a gap. None can be evicted while this holds it.
#[derive(Clone, Default)]
pub(crate) struct Pieces(pub Vec<Piece>);

impl Pieces {
    /// Has `piece` stand in for whatever held its bytes.
    pub fn overlay(&mut self, piece: Piece) {
        let Range { start, end } = piece.bytes;
        let part = |old: &Piece, within: Range<usize>| {
            let bytes = old.bytes.start.max(within.start)..old.bytes.end.min(within.end);
            (!bytes.is_empty()).then(|| Piece { bytes, ..old.clone() })
        };
        let before = self.0.iter().filter_map(|old| part(old, 0..start));
        let after = self.0.iter().filter_map(|old| part(old, end..usize::MAX));
        self.0 = before.chain([piece]).chain(after).collect();
    }

    /// Which piece holds a byte, if any does, and up to where that stays so.
    pub fn locate(&self, at: isize) -> (Option<usize>, isize) {
        let number = self.0.partition_point(|piece| piece.bytes.end as isize <= at);
        match self.0.get(number).map(|piece| &piece.bytes) {
            Some(bytes) if bytes.start as isize <= at => (Some(number), bytes.end as isize),
            Some(bytes) => (None, bytes.start as isize),
            None => (None, isize::MAX),
        }
    }

    /// The piece that holds all of `bytes`.
    pub fn holding(&self, bytes: &Range<usize>) -> Option<&Piece> {
        let piece = &self.0[self.locate(bytes.start as isize).0?];
        (bytes.end <= piece.bytes.end).then_some(piece)
    }

    /// The whole array, if it is one block on this tier.
    pub fn whole_on(&self, tier: &Tier) -> Option<&Arc<Block>> {
        match &self.0[..] {
            [only] => only.block_on(tier),
            _ => None,
        }
    }

    /// How many bytes are in pieces that `count`.
    pub fn bytes(&self, count: impl Fn(&Piece) -> bool) -> usize {
        self.0.iter().filter(|piece| count(piece)).map(|piece| piece.bytes.len()).sum()
    }

    pub fn has_disk(&self) -> bool {
        self.0.iter().any(|piece| piece.disk().is_some())
    }
}
