//! Threads that never finish.

use super::phrases::{counted, listed};
use crate::detect::{Endless, Entry, Waiters};
use crate::lanes::Lanes;
use crate::machine::World;
use crate::program::Gathering;
use crate::{Finding, Kind};

/// Of the places that threads wait at.
const MOST_SHOWN: usize = 4;

pub(super) fn stuck(world: &World<'_>, entry: &Entry, groups: &[Waiters]) -> Finding {
    let what = |group: &Waiters| match group.gathering {
        None => "the barrier",
        Some(Gathering::Sync) => "the __syncwarp",
        Some(Gathering::Shuffle(_)) => "the shuffle",
        Some(_) => "the warp operation",
    };
    let who = |group: &Waiters| match group.count {
        1 => format!("{} waits", world.thread_alone(group.first)),
        count => format!("{count} threads, from {} on, wait", world.thread_alone(group.first)),
    };
    let describe = |group: &Waiters| {
        let line = world
            .program
            .place(group.place)
            .map_or(String::new(), |place| format!(" on line {}", place.line));
        format!("{} at {}{line}", who(group), what(group))
    };
    let (block, shown) = (world.block(entry.thread.block), &groups[..groups.len().min(MOST_SHOWN)]);
    let message = format!("{block} is stuck: {}", listed(shown.iter().map(describe)));
    let help = match groups {
        _ if groups.iter().any(|group| group.gathering.is_some()) => {
            "every lane in the mask must make the call, with the same mask; move it out of the branch, or take the mask from __ballot_sync before the branch"
        }
        [_] => "the barrier counts more threads than come to it",
        _ => {
            "all threads of a block must reach the same __syncthreads(); move it out of the branch or the loop that only some take"
        }
    };
    let mut finding = world.finding(Kind::BarrierDivergence, entry, "block", message, help.into());
    shown
        .iter()
        .for_each(|group| world.relate(&mut finding, group.place, format!("{} here", who(group))));
    if groups.iter().all(|group| group.place == entry.place) {
        for (group, &call) in
            shown.iter().flat_map(|group| group.callers.iter().map(move |call| (group, call)))
        {
            world.relate(&mut finding, call, format!("{} within this call", who(group)));
        }
    }
    finding
}

pub(super) fn not_a_member(world: &World<'_>, entry: &Entry, members: Lanes) -> Finding {
    let (thread, lane) = (world.thread(entry.thread), entry.thread.index % 32);
    let message = format!(
        "{thread} is lane {lane}, but joins a warp operation whose mask {members:#010x} leaves it out"
    );
    let help =
        "the mask must name each lane that makes the call; a whole warp is 0xffffffff".into();
    world.finding(Kind::BarrierDivergence, entry, "block", message, help)
}

fn number(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e19 {
        value.to_string()
    } else {
        format!("{value:.3e}")
    }
}

pub(super) fn endless(world: &World<'_>, entry: &Entry, endless: &Endless) -> Finding {
    let side = |[least, greatest]: [f64; 2]| match least == greatest {
        true => number(least),
        false => format!("a value that stayed between {} and {}", number(least), number(greatest)),
    };
    let is_fixed =
        endless.test.is_some_and(|sides| sides.iter().all(|[least, greatest]| least == greatest));
    let is_narrow = endless.test.is_some_and(|sides| {
        sides
            .iter()
            .any(|side| [127.0, 255.0, 32767.0, 65535.0].contains(&side[1]) && side[0] < side[1])
    });
    let help = match endless.instructions_left {
        Some(left) => format!(
            "it is nearing its end, but would need about {} more; spread the work over more threads, or raise --budget",
            counted(left, "warp instruction")
        ),
        None if endless.is_waiting && is_fixed => "it waits for memory that no thread changes; check that some thread releases the lock or sets the flag, and that its block can run at the same time".into(),
        None if is_narrow => "the counter's type is too narrow to reach the bound; use `int`".into(),
        None if is_fixed => "nothing in the loop changes its test; advance the counter by a step that is not 0, or limit the number of rounds".into(),
        None => "check that the counter moves towards its bound, cannot step over it, and has a type that can hold it; if the loop is only long, raise --budget".into(),
    };
    let message =
        format!("{} is still in this loop when its time is up", world.thread(entry.thread));
    let mut finding = world.finding(Kind::Timeout, entry, "thread", message, help);
    finding.notes.extend(
        endless.test.map(|[a, b]| format!("its test compares {} with {}", side(a), side(b))),
    );
    finding
}
