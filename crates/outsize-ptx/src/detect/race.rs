//! Remembers the latest accesses to each cell of memory, and finds those that a new one races with.

use std::mem;

use super::chains::Chains;
use super::clocks::Clocks;
use crate::memory::Region;
use crate::program::{Action, PlaceId};

const PAGE_CELLS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    /// In the order of starting.
    pub block: u32,
    pub time: u32,
    pub place: PlaceId,
    pub thread: u16,
    pub action: Action,
}

impl Stamp {
    /// How much it takes to order two accesses.
    fn distance(&self, other: &Self) -> u8 {
        match self.thread ^ other.thread {
            _ if self.block != other.block => 3,
            32.. => 2,
            differing => (differing != 0).into(),
        }
    }

    /// `is_same_value` says that this one stores what is there already.
    fn conflicts_with(&self, earlier: &Self, is_same_value: bool) -> bool {
        let is_strong = |action: Action| action.is_atomic() || action == Action::Poll;
        match (self.action, earlier.action) {
            (_, Action::None) => false,
            (own, other) if own.is_read() && (other.is_read() || other == Action::Echo) => false,
            (Action::Write, Action::Write | Action::Echo) => !is_same_value,
            (own, other) if is_strong(own) && is_strong(other) => {
                [own, other].contains(&Action::BlockAtomic) && self.block != earlier.block
            }
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Stamp,
    atomic: Stamp,
    /// Of the other accesses since the write, two that are as far apart as any. Whatever barrier
    /// orders both before a later access orders the rest too.
    others: [Stamp; 2],
}

impl Cell {
    /// One read stays, to be judged against another thread's store of the same value.
    #[inline]
    fn overwrite(&mut self, stamp: Stamp) {
        let [first, second] = &mut self.others;
        first.action = if first.action.is_read() { Action::OldRead } else { Action::None };
        (second.action, self.atomic.action, self.write) = (Action::None, Action::None, stamp);
    }

    #[inline]
    fn keep(&mut self, stamp: Stamp, is_over: impl Fn(&Stamp) -> bool) {
        let [first, second] = &mut self.others;
        let is_free = |kept: &Stamp| kept.action == Action::None || is_over(kept);
        if is_free(first) {
            *first = stamp;
        } else if first.distance(&stamp) > first.distance(second) || is_free(second) {
            *second = stamp;
        }
    }
}

/// A cell is as large as the smallest access so far, and pages of them are made when first touched.
pub(crate) struct Cells {
    bytes: usize,
    shift: u32,
    pages: Vec<Option<Box<[Cell; PAGE_CELLS]>>>,
    pages_made: usize,
}

/// The rest of an access, beside its stamp.
pub(crate) struct Scene<'a> {
    pub clocks: &'a mut Clocks,
    pub chains: &'a Chains,
    pub region: Region,
    pub bytes: usize,
}

impl Cells {
    pub fn new(bytes: usize) -> Self {
        Self::with_shift(bytes, 3)
    }

    fn with_shift(bytes: usize, shift: u32) -> Self {
        Self { bytes, shift, pages: vec![None; bytes.div_ceil(PAGE_CELLS << shift)], pages_made: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.pages_made * size_of::<[Cell; PAGE_CELLS]>()
    }

    #[inline]
    fn cell(&mut self, index: usize) -> &mut Cell {
        let page =
            self.pages[index / PAGE_CELLS].get_or_insert_with(|| new_page(&mut self.pages_made));
        &mut page[index % PAGE_CELLS]
    }

    /// Makes cells no larger than an access of so many bytes.
    pub fn fit(&mut self, bytes: usize) {
        if bytes.ilog2() >= self.shift {
            return;
        }
        let coarse = mem::replace(self, Self::with_shift(self.bytes, bytes.ilog2()));
        let pages = coarse.pages.iter().enumerate().filter(|_| coarse.pages_made > 0);
        for (page, cells) in pages.filter_map(|(page, cells)| Some((page, cells.as_ref()?))) {
            let page_bytes = PAGE_CELLS << coarse.shift;
            for at in (page * page_bytes..self.bytes.min((page + 1) * page_bytes)).step_by(bytes) {
                *self.cell(at >> self.shift) = cells[(at >> coarse.shift) % PAGE_CELLS];
            }
        }
    }

    /// Notes an access if it plainly races with nothing, as nearly all do, and says whether it did.
    #[inline]
    pub fn touch_if_plain(&mut self, scene: &Scene<'_>, at: usize, stamp: Stamp) -> bool {
        if scene.bytes != 1 << self.shift {
            return false;
        }
        let (cell, since) = (self.cell(at >> self.shift), scene.clocks.last_barrier);
        let is_over = |earlier: &Stamp| {
            let is_ordered = (earlier.time < since) | (earlier.thread == stamp.thread);
            (earlier.action == Action::None) | ((earlier.block == stamp.block) & is_ordered)
        };
        if !is_over(&cell.write) || cell.atomic.action != Action::None {
            return false;
        }
        match stamp.action {
            Action::Read => cell.keep(stamp, is_over),
            Action::Write if cell.others.iter().all(is_over) => {
                cell.overwrite(stamp);
            }
            _ => return false,
        }
        true
    }

    /// Notes any access, and returns an earlier one that it races with.
    #[inline(never)]
    pub fn touch(
        &mut self,
        scene: &mut Scene<'_>,
        at: usize,
        stamp: Stamp,
        is_same_value: bool,
    ) -> Option<Stamp> {
        let mut rival = None;
        for index in at >> self.shift..(at + scene.bytes) >> self.shift {
            let cell = self.cell(index);
            let found = match stamp.action {
                Action::Read | Action::Poll => read(cell, scene, at, stamp),
                Action::Write => write(cell, scene, at, stamp, is_same_value),
                _ => atomic(cell, scene, stamp),
            };
            rival = rival.or(found);
        }
        rival
    }
}

#[cold]
fn new_page(count: &mut usize) -> Box<[Cell; PAGE_CELLS]> {
    *count += 1;
    Box::new([Cell::default(); PAGE_CELLS])
}

impl Scene<'_> {
    #[inline]
    fn races(&self, stamp: &Stamp, earlier: &Stamp, is_same_value: bool) -> bool {
        stamp.conflicts_with(earlier, is_same_value)
            && !self.clocks.is_before(self.chains, earlier, stamp.thread)
    }
}

#[inline]
fn read(cell: &mut Cell, scene: &Scene<'_>, at: usize, stamp: Stamp) -> Option<Stamp> {
    // A thread that has itself stored the value reads the same whoever stores it again.
    let has_stored_it = || scene.clocks.echoes.contains(&(scene.region, at, stamp.thread));
    let rival = if scene.races(&stamp, &cell.write, false) && !has_stored_it() {
        Some(cell.write)
    } else if cell.atomic.action != Action::None {
        [cell.atomic, cell.others[0], cell.others[1]]
            .into_iter()
            .find(|one| scene.races(&stamp, one, false))
    } else {
        None
    };
    cell.keep(stamp, |kept| scene.clocks.is_plainly_before(kept, stamp.thread));
    rival
}

#[inline]
fn write(
    cell: &mut Cell,
    scene: &mut Scene<'_>,
    at: usize,
    stamp: Stamp,
    is_same_value: bool,
) -> Option<Stamp> {
    let last = cell.write;
    if is_same_value
        && last.action == Action::Write
        && !scene.clocks.is_plainly_before(&last, stamp.thread)
    {
        // Any read since the last write has been judged against that one.
        let ours = [last, stamp].into_iter().filter(|one| one.block == stamp.block);
        scene.clocks.echoes.extend(ours.map(|one| (scene.region, at, one.thread)));
        let old_read = Some(cell.others[0]).filter(|one| one.action == Action::OldRead);
        cell.write = stamp;
        cell.keep(Stamp { action: Action::Echo, ..last }, |kept| {
            scene.clocks.is_behind_barrier(kept)
        });
        return old_read
            .into_iter()
            .chain([cell.atomic])
            .find(|one| scene.races(&stamp, one, true));
    }
    let earlier = [cell.others[0], cell.others[1], cell.atomic, last]
        .map(|one| if one.action == Action::OldRead { Stamp::default() } else { one });
    cell.overwrite(stamp);
    earlier.into_iter().find(|one| scene.races(&stamp, one, is_same_value))
}

fn atomic(cell: &mut Cell, scene: &Scene<'_>, stamp: Stamp) -> Option<Stamp> {
    let earlier = [cell.write, cell.others[0], cell.others[1], cell.atomic];
    let is_over = |kept: &Stamp| scene.clocks.is_plainly_before(kept, stamp.thread);
    let last = mem::replace(&mut cell.atomic, stamp);
    if last.action != Action::None && !is_over(&last) {
        cell.keep(last, |kept| scene.clocks.is_behind_barrier(kept));
    }
    earlier.into_iter().find(|one| scene.races(&stamp, one, false))
}
