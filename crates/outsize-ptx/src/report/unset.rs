//! Values that were never set.

use crate::detect::{Blank, Entry, Origin, Sink};
use crate::machine::{Thread, World};
use crate::memory::Region;
use crate::{Access, Finding, Kind};

pub(super) fn unset(world: &World<'_>, entry: &Entry, origin: Origin, sink: Sink) -> Finding {
    let reader = world.thread(Thread { index: origin.thread, ..entry.thread });
    let (message, help) = match origin.blank {
        Blank::Register => (
            format!("{reader} uses a variable that was never given a value"),
            "give it a value where it is declared, as in `float sum = 0;`".into(),
        ),
        Blank::AbsentLane(lane) => (
            format!("{reader} shuffles a value from lane {lane}, which takes no part in the shuffle"),
            "keep all 32 lanes running, with a neutral value in the spare ones, or ignore what comes from them".into(),
        ),
        Blank::Memory(spot) => {
            (format!("{reader} reads {}, which has not been set", world.element(spot)), remedy(world, spot.region))
        }
    };
    let fate = match sink {
        Sink::Branch => "decides a branch".into(),
        Sink::Address => "decides an address".into(),
        Sink::Atomic => "goes into an atomic".into(),
        Sink::Warp => "goes into a warp's result".into(),
        Sink::Output(spot) => format!("ends up in {}", world.element(spot)),
    };
    let mut finding = world.finding(Kind::UninitializedRead, entry, "use", message, help);
    finding.place = world.program.place(origin.read).or(finding.place);
    world.relate(&mut finding, entry.place, format!("here it {fate}"));
    if finding.related.is_empty() {
        finding.notes.insert(0, format!("the value {fate}"));
    }
    world.relate(&mut finding, origin.first_use, "it is first used here");
    finding
}

fn remedy(world: &World<'_>, region: Region) -> String {
    match region {
        Region::Shared(_) => "shared memory starts with garbage; set every element that will be read, then call __syncthreads()".into(),
        _ if world.argument(region).is_some_and(|buffer| buffer.access == Access::Out) => {
            "an output starts with garbage; sum in a local variable and store it once, or clear the buffer first and pass it as `inout` with `=zeros`".into()
        }
        _ => "set it first; an array can be cleared where it is declared, as in `float sums[4] = {};`".into(),
    }
}
