//! The order that fences and atomics make between threads.
//!
//! An atomic after a fence appends what its thread has done to the chain of that address. An atomic
//! before a fence learns the chain as far as it then goes. So what a thread knows is one [`View`],
//! and a ticket that a million blocks draw costs each of them the same.

use std::cell::Cell;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::memory::Region;
use crate::program::Scope;

/// The most chains that one question may lead through.
const LONGEST_SEARCH: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Who {
    Thread(u16),
    Warp(u8),
    Block,
}

/// All that some threads of a block did before a time.
pub(crate) type Fact = (Who, u32);

/// The first `len` entries of a chain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct View {
    chain: u32,
    len: u32,
}

#[derive(Default)]
struct Chain {
    len: u32,
    /// By block, rising lists of an entry and a time.
    facts: FxHashMap<(u32, Who, Scope), Vec<(u32, u32)>>,
    /// An entry, and what its thread knew.
    links: Vec<(u32, View)>,
}

/// A region and an offset, and for shared memory the block.
pub(crate) type Location = (Region, usize, u32);

pub(crate) struct Chains {
    /// False for a program with no fence.
    pub are_needed: bool,
    chains: Vec<Chain>,
    by_location: FxHashMap<Location, u32>,
    entries: usize,
    /// Whether a search was cut short, and the accesses taken to be ordered.
    pub has_given_up: Cell<bool>,
}

impl Chains {
    pub fn new(are_needed: bool) -> Self {
        let (chains, by_location, has_given_up) = Default::default();
        Self { are_needed, chains, by_location, entries: 0, has_given_up }
    }

    pub fn bytes(&self) -> usize {
        128 * (self.chains.len() + self.entries)
    }

    pub fn view(&self, location: Location) -> Option<View> {
        self.by_location
            .get(&location)
            .map(|&chain| View { chain, len: self.chains[chain as usize].len })
    }

    pub fn append(
        &mut self,
        location: Location,
        block: u32,
        scope: Scope,
        facts: &[Fact],
        known: Option<View>,
    ) {
        let index = *self.by_location.entry(location).or_insert_with(|| {
            self.chains.push(Chain::default());
            self.chains.len() as u32 - 1
        });
        let chain = &mut self.chains[index as usize];
        for &(who, time) in facts {
            let times = chain.facts.entry((block, who, scope)).or_default();
            if times.last().is_none_or(|&(_, latest)| latest < time) {
                times.push((chain.len, time));
                self.entries += 1;
            }
        }
        let is_news = |known: &View| {
            known.chain != index && chain.links.last().is_none_or(|(_, last)| last != known)
        };
        if let Some(known) = known.filter(is_news) {
            chain.links.push((chain.len, known));
        }
        chain.len += 1;
    }

    /// One view of all that several show.
    pub fn join(&mut self, views: impl IntoIterator<Item = View>) -> Option<View> {
        let mut views: Vec<_> = views.into_iter().collect();
        views.sort_unstable_by(|a, b| b.cmp(a));
        views.dedup_by_key(|view| view.chain);
        if views.len() <= 1 {
            return views.pop();
        }
        let links = views.into_iter().map(|view| (0, view)).collect();
        self.chains.push(Chain { len: 1, links, ..Chain::default() });
        Some(View { chain: self.chains.len() as u32 - 1, len: 1 })
    }

    /// Whether the views show what a thread did at a time, by a fence of one of these scopes.
    pub fn show(
        &self,
        views: impl Iterator<Item = View>,
        (block, thread, time): (u32, u16, u32),
        scopes: &[Scope],
    ) -> bool {
        let (mut queue, mut seen) = (VecDeque::from_iter(views), FxHashMap::default());
        let mut is_cut = false;
        while let Some(View { chain, len }) = queue.pop_front() {
            let seen_len = seen.entry(chain).or_insert(0);
            if *seen_len >= len {
                continue;
            }
            *seen_len = len;
            let Chain { facts, links, .. } = &self.chains[chain as usize];
            let holds = |key| {
                let times: &[(u32, u32)] = facts.get(&key).map_or(&[], Vec::as_slice);
                times[..times.partition_point(|&(at, _)| at < len)]
                    .last()
                    .is_some_and(|&(_, until)| time < until)
            };
            let whos = [Who::Thread(thread), Who::Warp((thread / 32) as u8), Who::Block];
            if whos.iter().any(|&who| scopes.iter().any(|&scope| holds((block, who, scope)))) {
                return true;
            }
            let links = &links[..links.partition_point(|&(at, _)| at < len)];
            let room = LONGEST_SEARCH.saturating_sub(seen.len() + queue.len());
            is_cut |= links.len() > room;
            queue.extend(links.iter().rev().take(room).map(|&(_, view)| view));
        }
        self.has_given_up.set(self.has_given_up.get() || is_cut);
        is_cut
    }
}
