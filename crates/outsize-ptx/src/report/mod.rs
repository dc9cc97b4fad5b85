//! Puts what the detectors saw into words, with the root cause first.

mod advice;
mod bounds;
mod coverage;
mod influence;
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
use crate::{Finding, Program};
use influence::Influence;

/// A fault can cause those of a higher rank. A stray index, say, makes threads collide.
fn rank(entry: &Entry) -> u8 {
    match entry.fault {
        _ if entry.fault.blamed_wrap().is_some() => 1,
        Fault::Stuck(_) | Fault::NotAMember { .. } => 3,
        Fault::ReadOnly(_) => 4,
        Fault::Race(_) => 5,
        Fault::Unset { .. } => 6,
        Fault::Endless(_) => 7,
        _ => 2,
    }
}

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
    entries[leading..].sort_by_key(|entry| rank(entry));
    put_steering_races_first(world.program, &mut entries);
    entries.into_iter().map(|entry| finding(world, entry)).collect()
}

/// A race goes before the first fault if what it reads feeds that fault's address, or a branch that
/// may have parted the threads.
fn put_steering_races_first(program: &Program, entries: &mut [&Entry]) {
    let has_race = entries.iter().any(|entry| matches!(entry.fault, Fault::Race(_)));
    let Some(first) = entries.first().filter(|_| has_race) else { return };
    let reads = match first.fault {
        Fault::Stray { .. } | Fault::Misaligned { .. } => {
            Influence::of(program).reads_behind_addresses(program.line(first.place))
        }
        Fault::Stuck(_) => Influence::of(program).reads_behind_branches(),
        _ => return,
    };
    let steers = |entry: &Entry| {
        let Fault::Race(race) = entry.fault else { return false };
        let accesses = [(race.action, entry.place), (race.other_action, race.other_place)];
        accesses.iter().any(|&(action, place)| {
            (action.is_read() || action.is_atomic()) && reads.contains(&program.line(place))
        })
    };
    entries.sort_by_key(|entry| !steers(entry));
}

/// Unset values that were copied into a buffer, are still there at the end, and cannot be padding.
fn blank_copies(world: &World<'_>, checker: &Checker) -> Log {
    let mut log = Log::default();
    for ((index, buffer), shadow) in (0..).zip(world.globals()).zip(&checker.shadows) {
        for (at, copied) in shadow.iter().flat_map(|shadow| shadow.blank_copies(buffer.alignment)) {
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
