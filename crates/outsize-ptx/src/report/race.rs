//! Accesses that nothing orders.

use crate::detect::{Entry, Race};
use crate::machine::World;
use crate::program::{Action, Op};
use crate::{Finding, Kind};

pub(super) fn race(world: &World<'_>, entry: &Entry, race: Race) -> Finding {
    let (own, other) = (entry.thread, race.other_thread);
    let line = |place| world.program.place(place).map(|place| place.line);
    let other_line = line(race.other_place).filter(|&other| Some(other) != line(entry.place));
    let there = other_line.map_or(String::new(), |line| format!(" on line {line}"));
    let other_thread = if own.block == other.block {
        world.thread_alone(other.index)
    } else {
        world.thread(other)
    };
    let is_overwritten = [race.action, race.other_action]
        .iter()
        .all(|one| matches!(one, Action::Write | Action::Echo));
    let other_does = if is_overwritten {
        "writes another value to it".into()
    } else {
        format!("{} it", race.other_action.verb())
    };
    let message = format!(
        "{} {} {} while {other_thread} {other_does}{there}",
        world.thread(own),
        race.action.verb(),
        world.element(race.spot)
    );
    let mut finding = world.finding(
        Kind::Race,
        entry,
        "access",
        message,
        remedy(world, entry, race, is_overwritten).into(),
    );
    finding
        .notes
        .insert(0, "nothing orders the two, so the result can change from run to run".into());
    world.relate(&mut finding, race.other_place, format!("{other_thread} {other_does} here"));
    finding
}

fn remedy(world: &World<'_>, entry: &Entry, race: Race, is_overwritten: bool) -> &'static str {
    let (own, other, program) = (entry.thread, race.other_thread, world.program);
    let is_one_line = program.line(entry.place) == program.line(race.other_place);
    let is_one_element = entry.reach[0] == entry.reach[1] && entry.count > 1;
    let has_atomics = program.has(|op| matches!(op, Op::Atomic(_)));
    let has_locks = program.has(|op| matches!(op, Op::Atomic(it) if !it.reads));
    let actions = [race.action, race.other_action];
    match () {
        () if actions.contains(&Action::BlockAtomic) && own.block != other.block => {
            "an atomic whose name ends in `_block` is atomic only within its block; drop that ending"
        }
        () if actions.contains(&Action::CompareAndSwap) && actions.contains(&Action::Write) => {
            "what some threads swap atomically, all must change atomically; release a lock with __threadfence() and then atomicExch"
        }
        () if is_one_line && is_overwritten => {
            "give each thread an element of its own: check that the index uses every axis of threadIdx and blockIdx, or let only one thread store"
        }
        () if is_one_line && has_locks => {
            "if a lock is meant to guard this, put __threadfence() after taking it and before releasing it; otherwise use an atomic"
        }
        () if is_one_line && is_one_element => {
            "threads that update one element need an atomic, as in `atomicAdd(&total, x)`, or a reduction"
        }
        () if own.block != other.block && has_atomics => {
            "no barrier orders two blocks; split the work into two launches, or hand over with __threadfence() both before the writer's atomic and after the reader's, and __syncthreads() between those and the other threads' accesses"
        }
        () if own.block != other.block => {
            "no barrier orders two blocks; write to a separate output, split the work into two launches, or use an atomic"
        }
        () if is_one_line => {
            "if threads update the same element, use an atomic such as atomicAdd. If they take steps, put __syncthreads() between the steps, and between a step's read and its write; lanes of a warp do not run in lock-step, and need __syncwarp()"
        }
        () if actions.contains(&Action::Poll) && own.index / 32 != other.index / 32 => {
            "`volatile` orders nothing; use __syncthreads(), or set a flag with a fence and an atomic, and read it with an atomic and a fence"
        }
        () if world.shape.blocks() > 1 && world.argument(race.spot.region).is_some() => {
            "write to a separate output; __syncthreads() between the two will do only if no other block touches the element"
        }
        () if own.index / 32 == other.index / 32 && world.shape.block_threads() <= 32 => {
            "lanes of a warp do not run in lock-step; put __syncwarp() or __syncthreads() between the two"
        }
        () => {
            "put __syncthreads() between the two; a loop that reuses the memory needs one after its reads too"
        }
    }
}
