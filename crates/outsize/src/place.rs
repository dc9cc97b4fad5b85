//! Chooses the device for a stage.

use std::sync::Arc;

use outsize_core::{Device, Result};

use crate::progress::Request;
use crate::store::{Budget, Storage, Tier};
use crate::{config, devices};

/// Work, in additions, that the CPU finishes in about the time that a GPU takes to start.
const WORTH_A_GPU: f64 = (1_u64 << 33) as f64;
/// Additions that the CPU does while one byte crosses the link.
const WORK_PER_BYTE_MOVED: f64 = 8.0;
const FIRST_GPU: Device = Device::Cuda(0);

/// The device that the settings name, unless they say `auto`.
pub(crate) fn named(request: &Request) -> Result<Option<&'static Tier>> {
    devices::open(request.settings.device.unwrap_or_default())
}

/// Calls `attempt` with the named device, or else the best one for `work` additions on `sources`.
/// What `auto` sends to a GPU runs on the CPU if the GPU has no room even for tiles.
pub(crate) fn run<R>(
    sources: &[Arc<Storage>],
    work: f64,
    request: &Request,
    mut attempt: impl FnMut(&'static Tier) -> Result<R>,
) -> Result<R> {
    if let Some(named) = named(request)? {
        return attempt(named);
    }
    match best_gpu(sources, work).map(&mut attempt) {
        Some(Err(error)) if error.is_shortage() => attempt(Tier::host()),
        Some(result) => result,
        None => attempt(Tier::host()),
    }
}

/// The GPU that a very large job could use.
pub(crate) fn likely_gpu(request: &Request) -> Option<&'static Tier> {
    named(request).ok()?.or_else(|| devices::open(FIRST_GPU).ok()?).filter(|tier| !tier.is_host())
}

/// The memory that a stage can count on: the named device's, or else the host's.
pub(crate) fn budget() -> Budget {
    let settings = config::current().unwrap_or_default();
    let named = devices::open(settings.device.unwrap_or_default()).ok().flatten();
    named.unwrap_or(Tier::host()).budget(&settings)
}

/// The GPU that holds most of the input, or else the first one if the work pays for the journey.
fn best_gpu(sources: &[Arc<Storage>], work: f64) -> Option<&'static Tier> {
    let bytes_away =
        |tier: &Tier| -> usize { sources.iter().map(|source| source.bytes_away_from(tier)).sum() };
    let homes = sources.iter().map(|source| source.home()).filter(|home| !home.is_host());
    let nearest = homes.min_by_key(|home| bytes_away(home));
    if let Some(gpu) = nearest.filter(|home| bytes_away(home) < bytes_away(Tier::host())) {
        return Some(gpu);
    }
    let all_bytes = || sources.iter().map(|source| source.len).sum();
    let journey = || Tier::started(FIRST_GPU).map_or_else(all_bytes, bytes_away) as f64;
    let pays = work >= WORTH_A_GPU && work / WORK_PER_BYTE_MOVED >= journey();
    if pays { devices::open(FIRST_GPU).ok().flatten() } else { None }
}
