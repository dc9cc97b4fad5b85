//! One block of threads.

use super::barrier::Arrivals;
use super::strand::{Strand, Wait, Warp};
use super::turn::Turn;
use super::{Stop, Tally, Thread, World};
use crate::detect::{BlockWatch, Checker, Here, Taints};
use crate::lanes::{self, Lanes};
use crate::memory::Words;
use crate::program::NOWHERE;

/// It is used again for one block of the grid after another.
pub(super) struct Block {
    pub commons: Commons,
    pub warps: Vec<Warp>,
}

/// What a block's warps share.
#[derive(Default)]
pub(super) struct Commons {
    pub index: u64,
    pub shared: Vec<Words>,
    /// Those that someone has arrived at.
    pub barriers: Vec<Arrivals>,
    /// Only in a check.
    pub watch: Option<BlockWatch>,
    /// In this round.
    pub has_polled: bool,
    /// Whether, in this round, it has changed memory or computed for long without polling.
    pub has_advanced: bool,
}

impl Commons {
    /// The thread of the first of some lanes.
    pub fn thread(&self, here: Here, lanes: Lanes) -> Thread {
        Thread { block: self.index, index: (32 * here.warp + lanes::first(lanes)) as u32 }
    }
}

#[derive(PartialEq)]
pub(super) enum Progress {
    Going,
    /// It seems to wait for another block.
    Stalled,
    Done,
}

impl Block {
    pub fn new(world: &World<'_>, is_checked: bool) -> Self {
        let warp =
            |index| Warp { index, taints: is_checked.then(Taints::default), ..Warp::default() };
        let warps = (0..world.shape.block_threads().div_ceil(32) as usize).map(warp).collect();
        Self { commons: Commons { shared: world.new_shared(), ..Commons::default() }, warps }
    }

    pub fn start(&mut self, world: &World<'_>, index: u64, checker: Option<&mut Checker>) {
        self.commons.index = index;
        self.commons.shared.iter_mut().for_each(Words::clear);
        self.commons.barriers.clear();
        self.commons.watch = checker.map(|checker| checker.watch(world, index));
        self.warps.iter_mut().for_each(|warp| warp.start(world));
    }

    /// Gives each warp a turn.
    pub fn round(
        &mut self,
        world: &World<'_>,
        tally: &mut Tally,
        mut checker: Option<&mut Checker>,
    ) -> Result<Progress, Stop> {
        (self.commons.has_polled, self.commons.has_advanced) = (false, false);
        for index in 0..self.warps.len() {
            let mut turn = Turn {
                world,
                block: &mut self.commons,
                warp: &mut self.warps[index],
                tally,
                checker: checker.as_deref_mut(),
                strand: Strand::default(),
                place: NOWHERE,
                deadline: 0,
                is_polling: false,
            };
            turn.take()?;
            self.open_barriers(world, tally, checker.as_deref_mut())?;
        }
        if self.strands().next().is_none() {
            return Ok(Progress::Done);
        }
        if self.strands().all(|(_, strand)| matches!(strand.wait, Wait::Barrier(_) | Wait::Warp)) {
            return Err(self.report_stuck(world, tally));
        }
        let is_stalled = self.commons.has_polled && !self.commons.has_advanced;
        Ok(if is_stalled { Progress::Stalled } else { Progress::Going })
    }

    /// Each with the index of its warp.
    pub fn strands(&self) -> impl Iterator<Item = (usize, &Strand)> {
        self.warps.iter().flat_map(|warp| warp.strands.iter().map(|strand| (warp.index, strand)))
    }
}
