//! Shuffles, votes, and the rest of what the lanes of a warp do together.
//!
//! Lanes meet if they wait for the same kind of thing with the same mask, wherever each is in the
//! code. A lane that has exited is not waited for.

use std::{array, mem};

use super::Stop;
use super::strand::{Strand, Wait};
use super::turn::Turn;
use crate::arithmetic::Row;
use crate::detect::{Blank, Fault, Origin, Sink};
use crate::lanes::{self, Lanes};
use crate::program::{Collective, Control, Gathering, Op, Program, Reduction, Shuffle, Vote};

/// What the waiting lanes have brought.
#[derive(Default)]
struct Meeting {
    present: Lanes,
    kinds: [Option<(Gathering, Lanes)>; 32],
    values: Row,
    unset_bits: Row,
    origin: Option<Origin>,
}

pub(super) fn collective_of<'a>(program: &'a Program, strand: &Strand) -> Option<&'a Collective> {
    match &program.code[strand.frame.pc as usize].op {
        Op::Control(Control::Collective(collective)) if strand.wait == Wait::Warp => {
            Some(collective)
        }
        _ => None,
    }
}

impl Turn<'_> {
    /// Completes each collective whose members are all waiting, and says whether there was one.
    pub fn gather(&mut self) -> Result<bool, Stop> {
        if self.warp.strands.iter().all(|strand| strand.wait != Wait::Warp) {
            return Ok(false);
        }
        let mut meeting = Meeting::default();
        self.each_waiting(|turn, collective| turn.bring(collective, &mut meeting))?;
        let (mut rest, mut ready) = (meeting.present, 0);
        while let (1.., Some(kind @ (gathering, members))) =
            (rest, meeting.kinds[lanes::first(rest)])
        {
            let alike = lanes::those(|lane| meeting.kinds[lane] == Some(kind));
            rest &= !alike;
            if members & self.warp.live == alike {
                ready |= alike;
                if let (Gathering::Sync, Some(checker), Some(watch)) =
                    (gathering, &mut self.checker, &mut self.block.watch)
                {
                    watch.clocks.sync_lanes(
                        &mut checker.chains,
                        self.warp.index,
                        alike,
                        self.warp.started & !members == 0,
                    );
                }
            }
        }
        self.each_waiting(|turn, collective| {
            let lanes = turn.strand.lanes & ready;
            if lanes != 0 {
                if lanes != turn.strand.lanes {
                    turn.warp.strands.push(turn.strand.split_off(turn.strand.lanes & !lanes));
                }
                turn.complete(collective, &meeting);
                turn.strand.resume();
            }
            Ok(())
        })?;
        Ok(ready != 0)
    }

    fn each_waiting(
        &mut self,
        mut visit: impl FnMut(&mut Self, &Collective) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        for strand in mem::take(&mut self.warp.strands) {
            (self.place, self.strand) = (strand.place(self.world), strand);
            if let Some(collective) = collective_of(self.world.program, &self.strand) {
                visit(self, collective)?;
            }
            self.put_back();
        }
        Ok(())
    }

    fn bring(&mut self, collective: &Collective, meeting: &mut Meeting) -> Result<(), Stop> {
        let (all, value) = (self.strand.lanes, collective.sources[0]);
        meeting.present |= all;
        for source in [collective.members, collective.sources[1]] {
            self.require_set(source, all, 32, Sink::Warp);
        }
        for lane in lanes::each(all) {
            let members = self.values(collective.members)[lane] as Lanes;
            if !lanes::has(members, lane) {
                self.report(Fault::NotAMember { members }, 1 << lane);
                return Err(Stop::Block);
            }
            meeting.kinds[lane] = Some((collective.kind, members));
        }
        lanes::blend(&mut meeting.values, self.values(value), all);
        match (collective.kind, &self.warp.taints, self.row_of(value)) {
            (Gathering::Shuffle(_), Some(taints), Some(row)) => {
                for lane in lanes::each(taints.unset(row, all, 32)) {
                    meeting.unset_bits[lane] = taints.unset_bits(row, lane) & lanes::low_bits(32);
                    meeting.origin = taints.origin(row).or(Some(self.here().in_register(all)));
                }
            }
            (Gathering::Vote(_), ..) => drop(self.require_set(value, all, 1, Sink::Branch)),
            _ => drop(self.require_set(value, all, 32, Sink::Warp)),
        }
        Ok(())
    }

    fn complete(&mut self, collective: &Collective, meeting: &Meeting) {
        let (all, live) = (self.strand.lanes, self.warp.live);
        let members = |lane: usize| meeting.kinds[lane].map_or(0, |(_, members)| members & live);
        let matching = |lane: usize, bits| {
            let differs = |other: usize| meeting.values[other] ^ meeting.values[lane];
            members(lane) & lanes::those(|other| differs(other) & lanes::low_bits(bits) == 0)
        };
        let ayes = lanes::those(|lane| meeting.values[lane] & 1 == 1);
        let outcome = |lane: usize| match collective.kind {
            Gathering::Vote(vote) => (vote.outcome(ayes & members(lane), members(lane)), false),
            Gathering::MatchAny { bits } => (matching(lane, bits), false),
            Gathering::MatchAll { bits } if matching(lane, bits) == members(lane) => {
                (members(lane), true)
            }
            Gathering::Reduce(reduction) => {
                let values = lanes::each(members(lane)).map(|other| meeting.values[other] as u32);
                (values.reduce(|a, b| reduction.of(a, b)).unwrap_or_default(), false)
            }
            _ => (0, false),
        };
        match collective.kind {
            Gathering::Sync => {}
            Gathering::Shuffle(shuffle) => {
                self.shuffle(shuffle, collective, meeting, array::from_fn(members))
            }
            _ => {
                let outcomes: [_; 32] = array::from_fn(outcome);
                self.set(collective.result, &outcomes.map(|(value, _)| value.into()), all);
                if let Some(second) = collective.second {
                    self.set(second, &outcomes.map(|(_, holds)| holds.into()), all);
                }
            }
        }
    }

    fn shuffle(
        &mut self,
        shuffle: Shuffle,
        collective: &Collective,
        meeting: &Meeting,
        members: [Lanes; 32],
    ) {
        let (all, [_, distances, bounds]) = (self.strand.lanes, collective.sources);
        let (distances, bounds) = (self.values(distances), self.values(bounds));
        let sources: [_; 32] =
            array::from_fn(|lane| shuffle.source(lane, distances[lane], bounds[lane]));
        let from = |lane: usize| sources[lane].unwrap_or(lane);
        self.set(collective.result, &array::from_fn(|lane| meeting.values[from(lane)]), all);
        if let Some(second) = collective.second {
            self.set(second, &sources.map(|source| source.is_some().into()), all);
        }
        let (row, here) = (self.row(collective.result), self.here());
        let Some(taints) = &mut self.warp.taints else { return };
        for lane in lanes::each_backwards(all) {
            if !lanes::has(members[lane], from(lane)) {
                let absent = here.origin(Blank::AbsentLane(from(lane) as u8), 1 << lane);
                taints.put(row, lane, lanes::low_bits(32), Some(absent));
            } else if meeting.unset_bits[from(lane)] != 0 {
                taints.put(row, lane, meeting.unset_bits[from(lane)], meeting.origin);
            }
        }
    }
}

impl Shuffle {
    /// The lane to read, unless it is outside this lane's segment.
    fn source(self, lane: usize, distance: u64, bounds: u64) -> Option<usize> {
        let (lane, distance) = (lane as i64, distance as i64 & 31);
        let (clamp, segment) = (bounds as i64 & 31, (bounds as i64 >> 8) & 31);
        let limit = lane & segment | clamp & !segment;
        let source = match self {
            Self::Up => lane - distance,
            Self::Down => lane + distance,
            Self::Butterfly => lane ^ distance,
            Self::Index => lane & segment | distance & !segment,
        };
        let is_inside = if self == Self::Up { source >= limit } else { source <= limit };
        is_inside.then_some(source as usize)
    }
}

impl Vote {
    fn outcome(self, ayes: Lanes, members: Lanes) -> u32 {
        match self {
            Self::Ballot => ayes,
            _ => self.of_counts(ayes.count_ones(), members.count_ones()),
        }
    }

    pub(super) fn of_counts(self, ayes: u32, voters: u32) -> u32 {
        match self {
            Self::All => (ayes == voters).into(),
            Self::Any => (ayes > 0).into(),
            Self::Uniform => (ayes == 0 || ayes == voters).into(),
            Self::Count | Self::Ballot => ayes,
        }
    }
}

impl Reduction {
    fn of(self, a: u32, b: u32) -> u32 {
        let is_less = |is_signed| if is_signed { (a as i32) < b as i32 } else { a < b };
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Min { is_signed } if is_less(is_signed) => a,
            Self::Max { is_signed } if !is_less(is_signed) => a,
            Self::Min { .. } | Self::Max { .. } => b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}
