//! Chooses the device for a stage.

use std::sync::Arc;

use outsize_core::{Backend, Device, ErrorKind, Result};

use crate::store::Storage;
use crate::{config, devices};

/// Work, in additions, that the CPU finishes in about the time that a GPU takes to start.
const WORTH_A_GPU: usize = 1 << 33;
/// Additions that the CPU does while one byte crosses the link.
const WORK_PER_BYTE_MOVED: usize = 8;

/// Calls `attempt` with the named device, or else the best one for `work` additions on `sources`.
/// What `auto` sends to a GPU runs on the CPU if the GPU has no room.
pub(crate) fn run<R>(
    sources: &[Arc<Storage>],
    work: usize,
    attempt: impl Fn(&'static dyn Backend) -> Result<R>,
) -> Result<R> {
    if let Some(named) = devices::open(config::device()?)? {
        return attempt(named);
    }
    match best_gpu(sources, work).map(&attempt) {
        Some(Err(error)) if error.kind() == ErrorKind::Memory => attempt(outsize_cpu::backend()),
        Some(result) => result,
        None => attempt(outsize_cpu::backend()),
    }
}

/// The bytes of memory that a stage can count on: the named device's, or else the host's.
pub(crate) fn capacity() -> usize {
    let named = config::device().and_then(devices::open).ok().flatten();
    named.unwrap_or(outsize_cpu::backend()).capacity()
}

/// The GPU that holds most of the input, or else the first one if the work pays for the journey.
fn best_gpu(sources: &[Arc<Storage>], work: usize) -> Option<&'static dyn Backend> {
    let bytes_missing = |device: Device| -> usize {
        sources.iter().filter(|source| !source.is_on(device)).map(|source| source.bytes()).sum()
    };
    let homes = sources.iter().map(|source| source.home());
    let nearest = homes.min_by_key(|home| bytes_missing(home.device()));
    if let Some(gpu) =
        nearest.filter(|home| bytes_missing(home.device()) < bytes_missing(Device::Cpu))
    {
        return Some(gpu);
    }
    let first = Device::Cuda(0);
    let pays = work >= WORTH_A_GPU && work / WORK_PER_BYTE_MOVED >= bytes_missing(first);
    if pays { devices::open(first).ok().flatten() } else { None }
}
