//! Splits the time of one call into its parts. Outside [`metered`] these calls only do the work.

use std::cell::Cell;
use std::time::{Duration, Instant};

use outsize_core::{Result, counters};

use super::Breakdown;
use crate::place::{Demand, Machine};
use crate::stats;
use crate::store::Tier;

/// What one call did.
#[derive(Default)]
pub(super) struct Reading {
    pub times: Breakdown,
    /// The devices that it used, each with the seconds that it computed for.
    pub tiers: Vec<(&'static Tier, Duration)>,
    pub passes: usize,
    pub bytes: f64,
    pub flops: f64,
    /// The least seconds that each resource would take, or `None` without a measured profile.
    pub floors: Option<Floors>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Floors {
    pub launches: f64,
    pub link: f64,
    pub memory: f64,
    pub arithmetic: f64,
}

thread_local! {
    static READING: Cell<Option<Box<Reading>>> = const { Cell::new(None) };
}

/// Calls `job`, waiting for the device after each of its steps.
pub(super) fn metered(job: impl FnOnce() -> Result<()>) -> Result<Reading> {
    let outer = READING
        .replace(Some(Reading { floors: Some(Floors::default()), ..Reading::default() }.into()));
    let (before, compiled_before, begun) = (stats(), counters::time_compiling(), Instant::now());
    let (outcome, total, after) = (job(), begun.elapsed(), stats());
    let mut reading = *READING.replace(outer).unwrap_or_default();
    reading.times.total = total;
    reading.times.compile = counters::time_compiling() - compiled_before;

    let gpu = reading.tiers.iter().find(|(tier, _)| !tier.is_host());
    let gpu = gpu.and_then(|(tier, _)| Machine::current().find(tier.device()));
    if let Some((floors, gpu)) = reading.floors.as_mut().zip(gpu) {
        let crossed = after.bytes_uploaded - before.bytes_uploaded + after.bytes_downloaded
            - before.bytes_downloaded;
        floors.link = crossed as f64 / gpu.profile.upload.peak().max(gpu.profile.download.peak());
    }
    outcome.map(|()| reading)
}

/// Calls `step` and has `note` told of its time. The steps inside it are not metered.
fn timed<R>(step: impl FnOnce(bool) -> R, note: impl FnOnce(&mut Reading, Duration)) -> R {
    let Some(mut reading) = READING.take() else { return step(false) };
    let (compiled_before, begun) = (counters::time_compiling(), Instant::now());
    let result = step(true);
    note(
        &mut reading,
        begun.elapsed().saturating_sub(counters::time_compiling() - compiled_before),
    );
    READING.set(Some(reading));
    result
}

/// Calls a step that copies, or waits for a copy.
pub(crate) fn transfer<R>(step: impl FnOnce() -> R) -> R {
    timed(|_| step(), |reading, time| reading.times.transfer += time)
}

/// Calls a step that launches work on `tier`.
pub(crate) fn compute(tier: &'static Tier, step: impl FnOnce() -> Result<()>) -> Result<()> {
    let wait = |is_metered: bool| if is_metered { tier.wait() } else { Ok(()) };
    // The last of its inputs may still be on their way.
    timed(wait, |reading, time| reading.times.transfer += time)?;
    timed(
        |is_metered| step().and_then(|()| wait(is_metered)),
        |reading, time| {
            reading.times.compute += time;
            match reading.tiers.iter_mut().find(|(known, _)| *known == tier) {
                Some((_, total)) => *total += time,
                None => reading.tiers.push((tier, time)),
            }
        },
    )
}

pub(crate) fn note_pass(tier: &Tier, demand: &Demand<'_>) {
    timed(
        |_| (),
        |reading, _| {
            reading.passes += 1;
            reading.bytes += demand.bytes();
            reading.flops += demand.work.flops();
            let known = Machine::current().find(tier.device()).filter(|known| known.is_measured);
            reading.floors = reading.floors.zip(known).map(|(floors, known)| Floors {
                launches: floors.launches + known.profile.memory.latency(),
                memory: floors.memory + demand.bytes() / known.profile.memory.peak(),
                arithmetic: floors.arithmetic + known.profile.least_seconds(demand.work),
                ..floors
            });
        },
    );
}
