//! Which earlier accesses each thread of a block is ordered after.
//!
//! A block has one clock, which ticks at each barrier, `__syncwarp` and fence. The order that the
//! simulator happens to run threads in counts for nothing, not even within a warp.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::{Chains, Fact, Location, View, Who};
use super::race::Stamp;
use crate::lanes::{self, Lanes};
use crate::memory::Region;
use crate::program::Scope;

/// For each warp or lane, the time before which all that it did is known.
pub(crate) type WarpTimes = [u32; 32];

#[derive(Clone, Default)]
struct WarpClock {
    warps: WarpTimes,
    /// For each lane, once part of the warp has synchronised alone.
    lanes: Option<Box<[WarpTimes; 32]>>,
}

/// What a thread had done and learnt at a fence.
struct Fence {
    facts: Vec<Fact>,
    known: Option<View>,
}

/// A thread's dealings in fences and atomics.
#[derive(Default)]
struct Links {
    known: Option<View>,
    /// Seen by atomics since the last fence.
    pending: Vec<View>,
    /// The latest of each scope.
    fences: [Option<Fence>; 2],
    /// Whether no volatile store has followed the last fence for the device.
    may_signal: bool,
}

#[derive(Default)]
pub(crate) struct Clocks {
    /// The block's number in the order of starting.
    pub serial: u32,
    pub now: u32,
    pub last_barrier: u32,
    warps: Vec<WarpClock>,
    threads: FxHashMap<u16, Links>,
    /// What all the threads know.
    common: Option<View>,
    /// What fences for the device have followed since the last barrier.
    fenced: FxHashMap<Who, u32>,
    /// The same before it. Any thread's atomic passes this on, to each location once.
    published: Vec<Fact>,
    published_to: FxHashSet<Location>,
    /// Who has stored, since the last barrier, a value that another thread also stored.
    pub echoes: FxHashSet<(Region, usize, u16)>,
}

fn merge(into: &mut WarpTimes, from: &WarpTimes) {
    into.iter_mut().zip(from).for_each(|(own, other)| *own = (*own).max(*other));
}

impl Clocks {
    pub fn new(serial: u32, warps: usize) -> Self {
        Self { serial, warps: vec![WarpClock::default(); warps], ..Self::default() }
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn is_behind_barrier(&self, earlier: &Stamp) -> bool {
        earlier.block == self.serial && earlier.time < self.last_barrier
    }

    /// Whether program order, barriers or `__syncwarp` put an access before all that `thread` does now.
    #[inline]
    pub fn is_plainly_before(&self, earlier: &Stamp, thread: u16) -> bool {
        let (own, other) = (usize::from(thread), usize::from(earlier.thread));
        let by_warp = || {
            let clock = &self.warps[own / 32];
            let by_lane = clock.lanes.as_ref().filter(|_| own / 32 == other / 32);
            earlier.time < clock.warps[other / 32]
                || by_lane.is_some_and(|lanes| earlier.time < lanes[own % 32][other % 32])
        };
        earlier.block == self.serial
            && (earlier.time < self.last_barrier || own == other || by_warp())
    }

    /// Whether anything does.
    #[inline]
    pub fn is_before(&self, chains: &Chains, earlier: &Stamp, thread: u16) -> bool {
        self.is_plainly_before(earlier, thread)
            || (chains.are_needed && self.is_linked(chains, earlier, thread))
    }

    fn is_linked(&self, chains: &Chains, earlier: &Stamp, thread: u16) -> bool {
        let known =
            self.threads.get(&thread).and_then(|links| links.known).into_iter().chain(self.common);
        let scopes = if earlier.block == self.serial {
            &[Scope::Device, Scope::Block][..]
        } else {
            &[Scope::Device]
        };
        chains.show(known, (earlier.block, earlier.thread, earlier.time), scopes)
    }

    /// Whether any thread has used a fence, and so might rely on another block's work.
    pub fn has_links(&self) -> bool {
        !self.threads.is_empty()
    }

    pub fn sync_block(&mut self, chains: &mut Chains) {
        self.last_barrier = self.tick();
        if !self.fenced.is_empty() {
            self.published = self.fenced.drain().collect();
            self.published_to.clear();
        }
        let known = self.threads.values_mut().filter_map(|links| links.known.take());
        self.common = chains.join(known.chain(self.common));
        self.echoes.clear();
    }

    /// Adds what a warp knows to the times of a barrier that only some warps take part in.
    pub fn arrive(&mut self, warp: usize, times: &mut WarpTimes) {
        merge(times, &self.warps[warp].warps);
        times[warp] = self.tick();
    }

    pub fn sync_warps(&mut self, warps: u32, times: &WarpTimes) {
        lanes::each(warps).for_each(|warp| merge(&mut self.warps[warp].warps, times));
    }

    pub fn sync_lanes(&mut self, chains: &mut Chains, warp: usize, members: Lanes, is_whole: bool) {
        let now = self.tick();
        if is_whole {
            self.warps[warp].warps[warp] = now;
        } else {
            let (clocks, mut joint) = (self.warps[warp].lanes.get_or_insert_default(), [0; 32]);
            lanes::each(members).for_each(|lane| merge(&mut joint, &clocks[lane]));
            lanes::each(members).for_each(|lane| joint[lane] = now);
            lanes::each(members).for_each(|lane| clocks[lane] = joint);
        }
        if self.has_links() {
            let threads = || lanes::each(members).map(|lane| (32 * warp + lane) as u16);
            let known =
                chains.join(threads().filter_map(|thread| self.threads.get(&thread)?.known));
            threads().for_each(|thread| self.threads.entry(thread).or_default().known = known);
        }
    }

    pub fn fence(&mut self, chains: &mut Chains, warp: usize, lanes: Lanes, scope: Scope) {
        let (now, clock) = (self.tick(), &self.warps[warp]);
        if scope == Scope::Device {
            let threads =
                lanes::each(lanes).map(|lane| (Who::Thread((32 * warp + lane) as u16), now));
            let own: Vec<_> = if lanes == lanes::ALL {
                vec![(Who::Warp(warp as u8), now)]
            } else {
                threads.collect()
            };

            self.fenced.extend(own.into_iter().chain([(Who::Block, self.last_barrier)]));
        }
        for lane in lanes::each(lanes) {
            let thread = |lane: usize| (32 * warp + lane) as u16;
            let warps = (0..).map(Who::Warp).zip(clock.warps);
            let lanes = clock
                .lanes
                .iter()
                .flat_map(|lanes| (0..32).map(thread).map(Who::Thread).zip(lanes[lane]));
            let recent = warps.chain(lanes).filter(|&(_, time)| time > self.last_barrier);
            let facts = recent
                .chain([(Who::Block, self.last_barrier), (Who::Thread(thread(lane)), now)])
                .collect();

            let links = self.threads.entry(thread(lane)).or_default();
            links.known = chains.join(links.pending.drain(..).chain(links.known));
            let known = chains.join(links.known.into_iter().chain(self.common));
            links.fences[scope as usize] = Some(Fence { facts, known });
            links.may_signal |= scope == Scope::Device;
        }
    }

    /// Whether a thread's volatile store is the first after a fence, which makes it a flag.
    pub fn take_signal(&mut self, thread: u16) -> bool {
        self.threads.get_mut(&thread).is_some_and(|links| std::mem::take(&mut links.may_signal))
    }

    /// Notes an atomic read.
    pub fn acquire(&mut self, chains: &mut Chains, location: Location, thread: u16) {
        let Some(view) = chains.view(location) else { return };
        let pending = &mut self.threads.entry(thread).or_default().pending;
        pending.push(view);
        if pending.len() >= 64 {
            *pending = Vec::from_iter(chains.join(pending.drain(..)));
        }
    }

    /// Notes an atomic write.
    pub fn release(&mut self, chains: &mut Chains, location: Location, thread: u16) {
        let fences = self.threads.get(&thread).into_iter().flat_map(|links| &links.fences);
        for (scope, fence) in [Scope::Block, Scope::Device].into_iter().zip(fences) {
            if let Some(Fence { facts, known }) = fence {
                chains.append(location, self.serial, scope, facts, *known);
            }
        }
        if !self.published.is_empty() && self.published_to.insert(location) {
            chains.append(location, self.serial, Scope::Device, &self.published, self.common);
        }
    }
}
