//! The faults that were seen, with repeats merged.

use std::mem::{self, Discriminant};

use rustc_hash::FxHashMap;

use super::{Endless, Origin, Wrap};
use crate::Program;
use crate::lanes::Lanes;
use crate::machine::Thread;
use crate::memory::{Region, Spot};
use crate::program::{Action, Gathering, NOWHERE, PlaceId};

/// An index that has wrapped lands at least this far past the end, or before the start.
const FAR: i64 = 1 << 24;

#[derive(Clone)]
pub(crate) enum Fault {
    /// Outside a region of `room` bytes.
    Stray {
        spot: Spot,
        action: Action,
        wrap: Option<Wrap>,
        room: usize,
    },
    Misaligned {
        spot: Spot,
        action: Action,
    },
    ReadOnly(Spot),
    LocalAtomic(Spot),
    Unset {
        origin: Origin,
        sink: Sink,
    },
    Race(Race),
    Stuck(Vec<Waiters>),
    NotAMember {
        members: Lanes,
    },
    WildJump,
    StackOverflow {
        depth: usize,
    },
    Endless(Endless),
}

/// What an unset value went on to decide.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sink {
    Branch,
    Address,
    Atomic,
    Warp,
    Output(Spot),
}

/// An access that is not ordered after an earlier one.
#[derive(Clone, Copy)]
pub(crate) struct Race {
    pub spot: Spot,
    pub action: Action,
    pub other_action: Action,
    pub other_place: PlaceId,
    pub other_thread: Thread,
}

/// Threads of a block that wait at one place.
#[derive(Clone)]
pub(crate) struct Waiters {
    pub place: PlaceId,
    pub callers: Vec<PlaceId>,
    /// `None` at a barrier.
    pub gathering: Option<Gathering>,
    pub first: u32,
    pub count: u32,
}

/// The first time that a fault was seen on a line, and a summary of the others.
pub(crate) struct Entry {
    pub fault: Fault,
    pub place: PlaceId,
    pub thread: Thread,
    pub count: u64,
    /// The least and the greatest offset, in the region of the first.
    pub reach: [i64; 2],
    pub other_regions: Vec<Region>,
}

impl Entry {
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.fault
            .spot()
            .map(|spot| spot.region)
            .into_iter()
            .chain(self.other_regions.iter().copied())
    }
}

impl Fault {
    pub fn spot(&self) -> Option<Spot> {
        match *self {
            Self::Stray { spot, .. }
            | Self::Misaligned { spot, .. }
            | Self::ReadOnly(spot)
            | Self::LocalAtomic(spot)
            | Self::Race(Race { spot, .. }) => Some(spot),
            Self::Unset { origin, .. } => origin.spot(),
            _ => None,
        }
    }

    /// The wrap that sent an address astray. One that lands just past the end is more likely a
    /// hash for a table that is too small.
    pub fn blamed_wrap(&self) -> Option<Wrap> {
        let Self::Stray { spot, wrap, room, .. } = *self else { return None };
        wrap.filter(|_| spot.offset < 0 || spot.offset - FAR > room as i64)
    }
}

impl Race {
    /// The place of the read, if a plain read races with a compare-and-swap.
    pub fn possible_guess(&self, place: PlaceId) -> Option<PlaceId> {
        match (self.action, self.other_action) {
            (Action::Read, Action::CompareAndSwap) => Some(place),
            (Action::CompareAndSwap, Action::Read) => Some(self.other_place),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Log {
    /// In the order that they were first seen.
    pub entries: Vec<Entry>,
    indices: FxHashMap<(Discriminant<Fault>, [PlaceId; 3]), usize>,
    /// If so, an output that was not written is no news.
    pub has_lost_stores: bool,
}

impl Log {
    pub fn add(
        &mut self,
        program: &Program,
        fault: Fault,
        place: PlaceId,
        thread: Thread,
        count: u32,
    ) {
        let line = |place| program.line(place);
        let lines = match &fault {
            Fault::Race(race) => {
                let (a, b) = (line(place), line(race.other_place));
                [a.min(b), a.max(b), race.possible_guess(place).map_or(NOWHERE, line)]
            }
            Fault::Unset { origin, .. } => [line(origin.read), NOWHERE, NOWHERE],
            _ => match fault.blamed_wrap() {
                Some(wrap) => [NOWHERE, line(wrap.place), NOWHERE],
                None => [line(place), NOWHERE, NOWHERE],
            },
        };
        let Spot { region, offset, .. } = fault.spot().unwrap_or_default();
        let index = *self.indices.entry((mem::discriminant(&fault), lines)).or_insert_with(|| {
            let (reach, other_regions) = ([offset; 2], Vec::new());
            self.entries.push(Entry { fault, place, thread, count: 0, reach, other_regions });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        entry.count += u64::from(count);
        if entry.fault.spot().unwrap_or_default().region == region {
            entry.reach = [entry.reach[0].min(offset), entry.reach[1].max(offset)];
        } else if entry.other_regions.len() < 8 && !entry.other_regions.contains(&region) {
            entry.other_regions.push(region);
        }
    }
}
