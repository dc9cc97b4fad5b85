//! A block's barriers. A warp has arrived once all its live lanes have.

use std::mem;

use super::block::Block;
use super::collective::collective_of;
use super::strand::{Strand, Wait};
use super::turn::Turn;
use super::{Stop, Tally, Thread, World};
use crate::detect::{Checker, Fault, Sink, Waiters, WarpTimes};
use crate::lanes::{self, Lanes};
use crate::program::{Barrier, Control, Op};

/// Who has come to a barrier since it last opened.
#[derive(Default)]
pub(super) struct Arrivals {
    id: usize,
    lanes: [Lanes; 32],
    /// How many warps it waits for, if not all.
    warps: Option<u32>,
    ayes: u32,
    times: WarpTimes,
}

impl Turn<'_> {
    pub fn arrive(&mut self, barrier: &Barrier) {
        let id = self.uniform(barrier.id, 4) as usize;
        let warps = barrier.threads.map(|threads| self.uniform(threads, 32) as u32 / 32);
        let (all, mut ayes) = (self.strand.lanes, 0);
        if let Some((.., predicate)) = barrier.poll {
            self.require_set(predicate, all, 1, Sink::Branch);
            ayes = all & lanes::those(|lane| self.values(predicate)[lane] & 1 == 1);
        }
        let pending = &mut self.block.barriers;
        let index = pending.iter().position(|arrivals| arrivals.id == id).unwrap_or_else(|| {
            pending.push(Arrivals { id, warps, ..Arrivals::default() });
            pending.len() - 1
        });
        let arrivals = &mut pending[index];
        arrivals.lanes[self.warp.index] |= all;
        arrivals.ayes += ayes.count_ones();
        if let Some(watch) = &mut self.block.watch {
            watch.clocks.arrive(self.warp.index, &mut arrivals.times);
        }
        if barrier.waits {
            self.strand.wait = Wait::Barrier(id);
        } else {
            self.strand.resume();
        }
    }
}

impl Block {
    pub fn open_barriers(
        &mut self,
        world: &World<'_>,
        tally: &mut Tally,
        mut checker: Option<&mut Checker>,
    ) -> Result<(), Stop> {
        while let Some(index) = self.commons.barriers.iter().position(|one| self.is_full(one)) {
            let arrivals = self.commons.barriers.swap_remove(index);
            let mut waiting = self
                .strands()
                .map(|(_, strand)| strand)
                .filter(|s| s.wait == Wait::Barrier(arrivals.id));
            // The hardware lets threads pass that wait at different places; CUDA C forbids it.
            let is_divergent =
                waiting.next().is_some_and(|a| waiting.any(|b| a.compare(b).is_ne()));
            drop(waiting);
            if checker.is_some() && arrivals.warps.is_none() && is_divergent {
                return Err(self.report_stuck(world, tally));
            }
            let opened = self.open(world, arrivals.id, arrivals.ayes, &arrivals.lanes);
            if let (Some(checker), Some(watch)) = (&mut checker, &mut self.commons.watch) {
                match arrivals.warps {
                    None => watch.clocks.sync_block(&mut checker.chains),
                    Some(_) => watch.clocks.sync_warps(opened, &arrivals.times),
                }
            }
        }
        Ok(())
    }

    fn is_full(&self, arrivals: &Arrivals) -> bool {
        let (mut present, mut awaited) = (0, 0);
        for (warp, &arrived) in self.warps.iter().zip(&arrivals.lanes) {
            let is_missing = warp.live & !arrived != 0;
            awaited += u32::from(is_missing);
            present += u32::from(!is_missing && arrived != 0);
        }
        match arrivals.warps {
            None => awaited == 0,
            Some(wanted) => {
                present >= wanted.max(1) || (awaited == 0 && wanted as usize <= self.warps.len())
            }
        }
    }

    /// Lets the waiting go on, and returns a bit for each of their warps.
    fn open(&mut self, world: &World<'_>, id: usize, ayes: u32, voters: &[Lanes; 32]) -> u32 {
        let (voters, mut opened) = (voters.iter().map(|lanes| lanes.count_ones()).sum(), 0);
        for warp in &mut self.warps {
            let mut strands = mem::take(&mut warp.strands);
            for strand in strands.iter_mut().filter(|strand| strand.wait == Wait::Barrier(id)) {
                if let Op::Control(Control::Barrier(Barrier {
                    poll: Some((slot, vote, _)), ..
                })) = world.program.code[strand.frame.pc as usize].op
                {
                    let outcome = vote.of_counts(ayes, voters).into();
                    warp.set(strand.frame.first_row + slot as usize, &[outcome; 32], strand.lanes);
                }
                strand.resume();
                opened |= 1 << warp.index;
            }
            warp.strands = strands;
        }
        opened
    }

    /// Reports where the threads wait, none of whom can go on.
    pub fn report_stuck(&self, world: &World<'_>, tally: &mut Tally) -> Stop {
        let mut strands: Vec<(usize, &Strand)> = self.strands().collect();
        strands.sort_by(|(_, a), (_, b)| a.compare(b));
        let groups = strands.chunk_by(|(_, a), (_, b)| a.compare(b).is_eq()).map(|group| {
            let thread = |(warp, strand): &(usize, &Strand)| 32 * warp + lanes::first(strand.lanes);
            let (_, strand) = group[0];
            Waiters {
                place: strand.place(world),
                callers: strand
                    .callers
                    .iter()
                    .map(|frame| world.program.code[frame.pc as usize].place)
                    .collect(),
                gathering: collective_of(world.program, strand).map(|collective| collective.kind),
                first: group.iter().map(thread).min().unwrap_or_default() as u32,
                count: group.iter().map(|(_, strand)| strand.lanes.count_ones()).sum(),
            }
        });
        let groups: Vec<_> = groups.collect();
        let (place, thread) =
            (groups[0].place, Thread { block: self.commons.index, index: groups[0].first });
        tally.log.add(world.program, Fault::Stuck(groups), place, thread, 1);
        Stop::Block
    }
}
