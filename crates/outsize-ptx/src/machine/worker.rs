//! Runs blocks on one thread of the host, and gives up on those that do not end.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use super::block::{Block, Progress};
use super::{Stop, Thread, World};
use crate::detect::{Checker, Fault, Log, Trace};
use crate::program::PlaceId;

/// Blocks that wait for each other are run side by side, up to so many threads.
const MOST_RESIDENT_THREADS: u64 = 1 << 16;
/// For how many instructions a block that is taking long is watched.
const TRACED: u64 = 1 << 20;
/// The share of its allowance after which it is first watched.
const FIRST_LOOK_SHARE: u64 = 16;

/// What a worker has seen and done.
#[derive(Default)]
pub(crate) struct Tally {
    pub log: Log,
    /// What ended the launch, if it was no fault that has a kind.
    pub halt: Option<(String, PlaceId, Thread)>,
    pub trace: Option<Trace>,
    /// With the block that printed each.
    pub printed: Vec<(u64, String)>,
    pub printed_bytes: usize,
    pub blocks: u64,
    pub instructions: u64,
    pub thread_instructions: u64,
    pub global_bytes: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Finished,
    /// By a fault, a halt or a timeout.
    Stopped,
    Interrupted,
}

pub(crate) struct Worker<'a> {
    world: &'a World<'a>,
    pub tally: Tally,
    pub checker: Option<Checker>,
    /// The instructions within which some block should start or end.
    allowance: u64,
    /// The most that a loop is given because it is nearing its end.
    longest_extension: u64,
    /// When the loops are next watched, and when the allowance ends.
    next_look: u64,
    deadline: u64,
    extended_for: Option<u32>,
    /// The world's count of advances, and when it was last seen to change.
    last_advance: (u64, u64),
}

impl<'a> Worker<'a> {
    pub fn new(
        world: &'a World<'a>,
        checker: Option<Checker>,
        allowance: u64,
        longest_extension: u64,
    ) -> Self {
        let tally = Tally::default();
        Self {
            world,
            tally,
            checker,
            allowance,
            longest_extension,
            next_look: 0,
            deadline: 0,
            extended_for: None,
            last_advance: (0, 0),
        }
    }

    /// Runs the blocks that `next` gives, for as long as `goes_on`. Without a checker, the first
    /// fault stops it.
    pub fn run(
        &mut self,
        mut next: impl FnMut(&mut Self) -> Option<u64>,
        mut goes_on: impl FnMut(&Self) -> bool,
    ) -> Ending {
        let (mut resident, mut spare) = (VecDeque::new(), Vec::new());
        let most_resident = MOST_RESIDENT_THREADS / self.world.shape.block_threads().max(32);
        let mut wants_another = true;
        loop {
            let may_start =
                resident.is_empty() || (wants_another && (resident.len() as u64) < most_resident);
            if let Some(index) = may_start.then(|| next(self)).flatten() {
                let mut block =
                    spare.pop().unwrap_or_else(|| Block::new(self.world, self.checker.is_some()));
                block.start(self.world, index, self.checker.as_mut());
                resident.push_front(block);
                self.renew_allowance();
            }
            let Some(mut block) = resident.pop_front() else { return Ending::Finished };
            let progress = block.round(self.world, &mut self.tally, self.checker.as_mut());
            wants_another = progress == Ok(Progress::Stalled);
            let advances = self.world.advances.fetch_add((!wants_another).into(), Relaxed);
            if !wants_another || advances != self.last_advance.0 {
                self.last_advance = (advances, self.tally.instructions);
            }
            match progress {
                Ok(Progress::Going | Progress::Stalled) => resident.push_back(block),
                Err(stop) if stop == Stop::Launch || self.checker.is_none() => {
                    return Ending::Stopped;
                }
                Ok(Progress::Done) | Err(_) => {
                    spare.push(block);
                    self.tally.blocks += u64::from(progress.is_ok());
                    self.renew_allowance();
                }
            }
            if self.is_overdue() {
                return Ending::Stopped;
            }
            if !goes_on(self) {
                return Ending::Interrupted;
            }
        }
    }

    fn renew_allowance(&mut self) {
        self.next_look = self.tally.instructions + self.allowance / FIRST_LOOK_SHARE;
        self.deadline = self.tally.instructions.saturating_add(self.allowance);
        (self.tally.trace, self.extended_for) = (None, None);
    }

    /// It is long, so that an outer loop is seen to go round.
    fn last_look(&self) -> u64 {
        self.deadline - self.allowance / 4
    }

    /// A loop that only repeats itself, alone or while all threads wait, is ended at the first look.
    /// At the deadline, one that is getting somewhere is given the time to get there, once.
    fn is_overdue(&mut self) -> bool {
        let now = self.tally.instructions;
        if now < self.next_look {
            return false;
        }
        let Some(trace) = self.tally.trace.take() else {
            self.tally.trace = Some(Trace::new(now));
            self.next_look = (now + TRACED.min(self.allowance / 2))
                .max(if now >= self.last_look() { self.deadline } else { 0 });
            return false;
        };
        let mut endless = trace.conclude(self.world.program, now);
        if now >= self.deadline {
            if self.extended_for.replace(endless.start) == Some(endless.start) {
                (endless.instructions_left, endless.is_walking) = (None, false);
            }
            // A loop that walks through memory must come to the end of its buffer.
            let left = endless
                .instructions_left
                .or(endless.is_walking.then_some(self.longest_extension / 2));
            let left = left.filter(|&left| left <= self.longest_extension);
            self.deadline = left
                .map_or(now, |left| left.saturating_mul(2).saturating_add(now + self.allowance));
        }
        self.next_look = self.last_look();
        let do_all_wait = now - self.last_advance.1 > self.allowance / FIRST_LOOK_SHARE / 2;
        if now < self.deadline && !(endless.is_repeating && (endless.is_alone || do_all_wait)) {
            return false;
        }
        let (place, thread) = (endless.place, endless.thread);
        self.tally.log.add(self.world.program, Fault::Endless(endless), place, thread, 1);
        true
    }
}
