//! Puts each access to shared or global memory before the detectors.

use super::chains::Location;
use super::race::{Scene, Stamp};
use super::shadow::Copied;
use super::{Blank, BlockWatch, Checker, Fault, Here, Log, Origin, Race, Shadow, Sink};
use crate::arithmetic::Row;
use crate::lanes::{self, Lanes};
use crate::machine::{Thread, World};
use crate::memory::{Region, Spot};
use crate::program::Action;

/// One element of a warp's access, within one region.
pub(crate) struct Touch<'a> {
    pub here: Here,
    pub block: u64,
    pub region: Region,
    pub lanes: Lanes,
    pub offsets: &'a [usize; 32],
    pub bits: u32,
    pub action: Action,
}

impl Touch<'_> {
    fn spot(&self, lanes: Lanes) -> Spot {
        Spot {
            region: self.region,
            offset: self.offsets[lanes::first(lanes)] as i64,
            bytes: self.bits / 8,
        }
    }

    fn thread(&self, lane: usize) -> Thread {
        Thread { block: self.block, index: (32 * self.here.warp + lane) as u32 }
    }
}

/// The unset bits of each lane, and where they came from.
type Unset = Option<(Row, Origin)>;

pub(crate) struct Observer<'a> {
    pub world: &'a World<'a>,
    pub checker: &'a mut Checker,
    pub watch: &'a mut BlockWatch,
    pub log: &'a mut Log,
    pub touch: Touch<'a>,
}

/// `None` for memory that is only to be read.
fn shadow<'a>(
    global: &'a mut [Option<Shadow>],
    shared: &'a mut [Option<Shadow>],
    region: Region,
) -> Option<&'a mut Shadow> {
    match region {
        Region::Global(index) => global[index as usize].as_mut(),
        Region::Shared(index) => shared[index as usize].as_mut(),
        _ => None,
    }
}

impl Observer<'_> {
    /// For advice, from a whole access of `bytes` at an instruction.
    pub fn measure(&mut self, pc: u32, bytes: usize) {
        self.checker.traffic.note(self.world, &self.touch, pc, bytes);
    }

    pub fn load(&mut self) -> Unset {
        self.shadow()?;
        let Touch { here, region, lanes, action, .. } = self.touch;
        if action == Action::Read {
            let recent = &mut self.watch.recent_reads[here.warp];
            *recent = [(region, here.place), recent[0], recent[1], recent[2]];
        } else {
            self.link(lanes, true, false);
        }
        self.find_races(lanes, action, 0);
        self.unset()
    }

    pub fn store(&mut self, changed: Lanes, unset: Unset) {
        let Touch { here, region, lanes, offsets, bits, action, .. } = self.touch;
        let Some(shadow) = self.shadow() else {
            return self.report(Fault::ReadOnly(self.touch.spot(lanes)), lanes);
        };
        let unchanged = lanes::each(lanes & !changed)
            .filter(|&lane| shadow.unset_bits(offsets[lane], bits) == 0);
        let mut same = unchanged.fold(0, |same, lane| same | 1 << lane);
        // A lane may repeat what an earlier lane of this very store has just set.
        let repeats = |lane: usize| {
            lanes::each(lanes & ((1 << lane) - 1)).any(|other| offsets[other] == offsets[lane])
        };
        if !offsets.is_sorted_by(|a, b| a < b) {
            same = lanes::each(lanes & !changed & !same)
                .filter(|&lane| repeats(lane))
                .fold(same, |same, lane| same | 1 << lane);
        }
        lanes::each(lanes).for_each(|lane| shadow.set(offsets[lane], bits));

        let mut signals = if action.is_atomic() { lanes } else { 0 };
        if let (Action::VolatileWrite, Region::Global(_)) = (action, region) {
            for lane in lanes::each(lanes) {
                signals |=
                    Lanes::from(self.watch.clocks.take_signal((32 * here.warp + lane) as u16))
                        << lane;
            }
        }
        self.find_races(lanes & !signals, Action::Write, same);
        self.find_races(signals, if action.is_atomic() { action } else { Action::Atomic }, 0);
        self.link(signals, false, true);
        if let Some((unset_bits, origin)) = unset {
            self.store_unset(&unset_bits, origin);
        }
    }

    pub fn atomic(&mut self, reads: bool) {
        let Touch { here, region, lanes, offsets, bits, action, .. } = self.touch;
        if self.shadow().is_none() {
            return self.report(Fault::ReadOnly(self.touch.spot(lanes)), lanes);
        }
        if action == Action::CompareAndSwap {
            let guesses =
                self.watch.recent_reads[here.warp].iter().filter(|(read, _)| *read == region);
            self.checker.guesses.extend(guesses.map(|&(_, place)| self.world.program.line(place)));
        }
        self.find_races(lanes, action, 0);
        self.link(lanes, true, true);
        if let Some((unset_bits, origin)) = self.unset().filter(|_| reads) {
            let fault = Fault::Unset { origin: origin.used_at(here.place), sink: Sink::Atomic };
            self.report(fault, lanes::those(|lane| unset_bits[lane] != 0));
        }
        if let Some(shadow) = self.shadow() {
            lanes::each(lanes).for_each(|lane| shadow.set(offsets[lane], bits));
        }
    }

    fn shadow(&mut self) -> Option<&mut Shadow> {
        shadow(&mut self.checker.shadows, &mut self.watch.shadows, self.touch.region)
    }

    fn report(&mut self, fault: Fault, lanes: Lanes) {
        let (place, thread) = (self.touch.here.place, self.touch.thread(lanes::first(lanes)));
        self.log.add(self.world.program, fault, place, thread, lanes.count_ones());
    }

    fn unset(&mut self) -> Unset {
        let Touch { here, region, lanes, offsets, bits, .. } = self.touch;
        // It may be reading what a block that was left out would have written.
        if self.checker.is_partial
            && matches!(region, Region::Global(_))
            && self.watch.clocks.has_links()
        {
            return None;
        }
        let shadow = self.shadow()?;
        let first = lanes::each(lanes).find(|&lane| shadow.unset_bits(offsets[lane], bits) != 0)?;
        let mut unset_bits = [0; 32];
        lanes::each(lanes)
            .for_each(|lane| unset_bits[lane] = shadow.unset_bits(offsets[lane], bits));
        let copied = shadow.origin(offsets[first]);
        Some((
            unset_bits,
            copied.unwrap_or(here.origin(Blank::Memory(self.touch.spot(1 << first)), 1 << first)),
        ))
    }

    fn store_unset(&mut self, unset_bits: &Row, origin: Origin) {
        let Touch { here, region, offsets, bits, .. } = self.touch;
        let lanes = self.touch.lanes & lanes::those(|lane| unset_bits[lane] << (64 - bits) != 0);
        if origin.is_used && matches!(region, Region::Global(_)) {
            return self.report(
                Fault::Unset { origin, sink: Sink::Output(self.touch.spot(lanes)) },
                lanes,
            );
        }
        for lane in lanes::each(lanes) {
            let (thread, bytes) = (self.touch.thread(lane), bits as usize / 8);
            if let Some(shadow) = self.shadow() {
                shadow.copy_in(
                    offsets[lane],
                    unset_bits[lane],
                    Copied { origin, place: here.place, thread, bytes },
                );
            }
        }
    }

    fn find_races(&mut self, lanes: Lanes, action: Action, same_values: Lanes) {
        let (Checker { shadows, chains, blocks, .. }, touch) = (&mut *self.checker, &self.touch);
        let Some(Shadow { cells, .. }) = shadow(shadows, &mut self.watch.shadows, touch.region)
        else {
            return;
        };
        let (clocks, bytes, place) =
            (&mut self.watch.clocks, touch.bits as usize / 8, touch.here.place);
        let stamp = Stamp { block: clocks.serial, time: clocks.now, place, thread: 0, action };
        let mut scene = Scene { clocks, chains, region: touch.region, bytes };
        cells.fit(bytes);
        for lane in lanes::each(lanes) {
            let (thread, is_same_value) = (touch.thread(lane), lanes::has(same_values, lane));
            let stamp = || Stamp { thread: thread.index as u16, ..stamp };
            if cells.touch_if_plain(&scene, touch.offsets[lane], stamp()) {
                continue;
            }
            if let Some(rival) =
                cells.touch(&mut scene, touch.offsets[lane], stamp(), is_same_value)
            {
                let race = Race {
                    spot: touch.spot(1 << lane),
                    action,
                    other_action: rival.action,
                    other_place: rival.place,
                    other_thread: Thread {
                        block: blocks[rival.block as usize],
                        index: rival.thread.into(),
                    },
                };
                self.log.add(self.world.program, Fault::Race(race), place, thread, 1);
            }
        }
    }

    /// Passes on, and learns, what fences have put before an atomic.
    fn link(&mut self, lanes: Lanes, reads: bool, writes: bool) {
        let (chains, clocks, touch) =
            (&mut self.checker.chains, &mut self.watch.clocks, &self.touch);
        let block = if let Region::Shared(_) = touch.region { clocks.serial } else { 0 };
        for lane in lanes::each(if chains.are_needed { lanes } else { 0 }) {
            let (location, thread): (Location, _) =
                ((touch.region, touch.offsets[lane], block), touch.thread(lane).index as u16);
            if reads {
                clocks.acquire(chains, location, thread);
            }
            if writes {
                clocks.release(chains, location, thread);
            }
        }
    }
}
