//! Puts what the detectors saw into words, with the root cause first.

mod advice;
mod bounds;
mod coverage;
mod phrases;
mod race;
mod unset;
mod waiting;

pub(crate) use advice::advice;
pub(crate) use coverage::unwritten;

use crate::detect::{Checker, Entry, Fault, Log, Sink};
use crate::machine::{Thread, World};
use crate::memory::{Region, Spot};
use crate::program::PlaceId;
use crate::{Finding, Kind};

/// Each of these can cause those after it. A stray index, say, makes threads collide.
const CAUSES_FIRST: [Kind; 8] = [
    Kind::IndexOverflow,
    Kind::OutOfBounds,
    Kind::Misaligned,
    Kind::BarrierDivergence,
    Kind::ArgumentMismatch,
    Kind::Race,
    Kind::UninitializedRead,
    Kind::Timeout,
];

pub(crate) fn findings(world: &World<'_>, log: &Log, checker: &Checker) -> Vec<Finding> {
    let is_guess = |entry: &Entry| {
        let Fault::Race(race) = &entry.fault else { return false };
        race.possible_guess(entry.place)
            .is_some_and(|read| checker.guesses.contains(&world.program.line(read)))
    };
    // A thread may well wait for a block that was left out.
    let is_excused = |entry: &Entry| matches!(&entry.fault, Fault::Endless(it) if it.is_waiting && checker.is_partial);
    let copies = blank_copies(world, checker);
    let mut entries: Vec<_> = log
        .entries
        .iter()
        .chain(&copies.entries)
        .filter(|e| !is_guess(e) && !is_excused(e))
        .collect();

    let races = entries.iter().filter(|entry| matches!(entry.fault, Fault::Race(_)));
    let raced: Vec<Region> = races.flat_map(|entry| entry.regions()).collect();
    entries.retain(|entry| match entry.fault {
        Fault::Unset { origin, .. } => {
            origin.spot().is_none_or(|spot| !raced.contains(&spot.region))
        }
        _ => true,
    });

    // Once an unset value has steered a thread, all that follows may be its doing.
    let steers = |entry: &&Entry| {
        matches!(entry.fault, Fault::Unset { sink: Sink::Branch | Sink::Address, .. })
    };
    let leading = entries.iter().copied().take_while(steers).count();
    let mut findings: Vec<_> = entries.into_iter().map(|entry| finding(world, entry)).collect();
    findings[leading..]
        .sort_by_key(|finding| CAUSES_FIRST.iter().position(|&kind| kind == finding.kind));
    findings
}

/// Unset values that were copied into a buffer of numbers, and are still there at the end.
fn blank_copies(world: &World<'_>, checker: &Checker) -> Log {
    let mut log = Log::default();
    for ((index, buffer), shadow) in (0..).zip(world.globals()).zip(&checker.shadows) {
        for (at, copied) in
            shadow.iter().filter(|_| !buffer.may_hold_padding).flat_map(|s| s.blank_copies())
        {
            let spot = Spot {
                region: Region::Global(index),
                offset: at as i64,
                bytes: copied.bytes as u32,
            };
            let fault = Fault::Unset {
                origin: copied.origin.used_at(copied.place),
                sink: Sink::Output(spot),
            };
            log.add(world.program, fault, copied.place, copied.thread, 1);
        }
    }
    log
}

pub(crate) fn finding(world: &World<'_>, entry: &Entry) -> Finding {
    match entry.fault {
        Fault::Stray { spot, action, wrap, room } => match entry.fault.blamed_wrap() {
            Some(wrap) => bounds::overflow(world, entry, spot, action, wrap),
            None => bounds::stray(world, entry, spot, action, wrap, room),
        },
        Fault::Misaligned { spot, action } => bounds::misaligned(world, entry, spot, action),
        Fault::ReadOnly(spot) => bounds::read_only(world, entry, spot),
        Fault::LocalAtomic(spot) => bounds::local_atomic(world, entry, spot),
        Fault::WildJump => bounds::wild_jump(world, entry),
        Fault::StackOverflow { depth } => bounds::stack_overflow(world, entry, depth),
        Fault::Unset { origin, sink } => unset::unset(world, entry, origin, sink),
        Fault::Race(race) => race::race(world, entry, race),
        Fault::Stuck(ref groups) => waiting::stuck(world, entry, groups),
        Fault::NotAMember { members } => waiting::not_a_member(world, entry, members),
        Fault::Endless(ref endless) => waiting::endless(world, entry, endless),
    }
}

pub(crate) fn halt(world: &World<'_>, why: &str, place: PlaceId, thread: Thread) -> String {
    let place = world.program.place(place).map_or(String::new(), |place| format!(" at {place}"));
    format!("{} stopped{place}: {why}", world.thread(thread))
}
