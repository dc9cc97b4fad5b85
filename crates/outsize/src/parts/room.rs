//! How much may be done at once.

use outsize_core::routine::{MOST_ELEMENTS, Task};

use crate::graph::Node;
use crate::store::Tier;
use crate::{config, place, run};

/// A line this short is never cut, whatever the limits.
const SHORTEST_PART: usize = 32;

/// On the named device, or else on the host.
pub(crate) struct Room {
    tier: &'static Tier,
    /// Bytes for a job that is not cut. The other half of the budget is for its neighbours.
    whole: usize,
    /// Bytes for one part of a job that is, beside the results of the others.
    pub part: usize,
    tile_limit: usize,
}

impl Room {
    pub fn now() -> Self {
        let (tier, settings) = (place::expected(), config::current().unwrap_or_default());
        let budget = tier.budget(&settings);
        let whole = (budget.usable / 2).min(budget.largest_buffer);
        let part = whole.min(budget.working().max(budget.usable / 8));
        Self { tier, whole, part, tile_limit: settings.tile_limit.unwrap_or(usize::MAX) }
    }

    pub fn holds_bytes(&self, bytes: usize) -> bool {
        bytes <= self.whole
    }

    /// Whether a table can stay whole while tiles pass it.
    pub fn holds_table(&self, table: &Node) -> bool {
        let is_there = || {
            let pieces = table.storage().and_then(|storage| storage.pieces(self.tier).ok());
            pieces.is_some_and(|pieces| pieces.whole_on(self.tier).is_some())
                && table.bytes() <= self.whole + self.whole / 2
        };
        table.bytes() <= self.whole || table.size() <= SHORTEST_PART || is_there()
    }

    pub fn holds(&self, task: &Task) -> bool {
        self.fits(task, 0, self.whole)
    }

    /// The same for a task of one line, which can be cut, and so is held to the tile limit.
    pub fn holds_line(&self, task: &Task) -> bool {
        self.fits_line(task, 0, self.whole)
    }

    /// The length of each part of `len` elements, if a `task` is done on each, and each element has
    /// `extra` bytes kept beside that.
    pub fn part_len(&self, len: usize, extra: usize, task: impl Fn(usize) -> Task) -> usize {
        let fits = |len: usize, room| self.fits_line(&task(len), len.saturating_mul(extra), room);
        if fits(len, self.whole) {
            return len;
        }
        let mut part = len.min(self.part).max(SHORTEST_PART);
        while !fits(part, self.part) {
            part -= part.div_ceil(8);
        }
        part
    }

    fn fits_line(&self, task: &Task, extra: usize, room: usize) -> bool {
        let len = task.inputs()[0].len * task.batch;
        len <= SHORTEST_PART
            || (len <= MOST_ELEMENTS
                && run::port_bytes(task) <= self.tile_limit
                && self.fits(task, extra, room))
    }

    fn fits(&self, task: &Task, extra: usize, room: usize) -> bool {
        let left = room.checked_sub(run::port_bytes(task).saturating_add(extra));
        left.is_some_and(|left| self.tier.backend.scratch(task) <= left)
    }
}
