//! Moves bytes between the host and a GPU, beside its launches.
//!
//! The driver copies ordinary memory on one thread, at a fifth of the link's rate. So several
//! threads each fill a small pinned slot while the card empties their other one.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use cudarc::driver::{result, sys};
use outsize_core::{Crew, Drain, Fill, Result, bail, error};

use super::context::Context;
use super::memory::Allocation;

/// On an H100's host, smaller and larger slots were both slower, and more threads no faster.
const SLOT_BYTES: usize = 2 << 20;
const MOST_THREADS: usize = 12;
/// Up to this many bytes go through the driver, in turn with the launches.
const SMALL: usize = 64 << 10;

/// One direction of the link.
pub(super) struct Link {
    context: &'static Context,
    crew: Crew,
    /// From the one whose last copy began first.
    idle: Mutex<VecDeque<Slot>>,
}

/// Pinned bytes, and the stream that copies them. All of it lasts as long as the process.
struct Slot {
    bytes: &'static mut [u8],
    stream: sys::CUstream,
    copied: sys::CUevent,
}

// SAFETY: streams and events may be used from any thread.
unsafe impl Send for Slot {}

impl Link {
    pub fn new(context: &'static Context) -> Self {
        Self { context, crew: Crew::new("outsize-link", crew_size), idle: Mutex::default() }
    }

    pub fn upload(&self, to: &Allocation, part: Range<usize>, fill: Fill<'_>) -> Result<()> {
        let context = self.context;
        // SAFETY: `check` keeps the copy inside the buffer. Pageable bytes have been read on return,
        // and those of a slot stay untouched until its stream is idle.
        let send = |at: usize, bytes: &[u8], stream| unsafe {
            context
                .call("upload", || result::memcpy_htod_async(to.address + at as u64, bytes, stream))
        };
        if check(to, &part)? <= SMALL {
            let mut bytes = vec![0; part.len()];
            fill(part.start, &mut bytes)?;
            send(part.start, &bytes, context.stream)?;
            context.note_use([to]);
            return Ok(());
        }
        context.wait_for(to)?;
        let copy = |stretch: Range<usize>, slot: &mut Slot| {
            let bytes = &mut slot.bytes[..stretch.len()];
            fill(stretch.start, bytes)?;
            send(stretch.start, bytes, slot.stream)
        };
        // The launches wait for the last copies, so that the next upload can begin while they run.
        let outcome = self.share(part, 2, &copy, &|slot| self.hold_launches_for(slot));
        context.note_use([to]);
        outcome
    }

    pub fn download(&self, from: &Allocation, part: Range<usize>, drain: Drain<'_>) -> Result<()> {
        let receive = |at: usize, bytes: &mut [u8], stream| {
            // SAFETY: `check` keeps the copy inside the buffer, and it has ended on return.
            self.context.call("download", || unsafe {
                result::memcpy_dtoh_async(bytes, from.address + at as u64, stream)?;
                result::stream::synchronize(stream)
            })?;
            drain(at, bytes)
        };
        if check(from, &part)? <= SMALL {
            return receive(part.start, &mut vec![0; part.len()], self.context.stream);
        }
        self.context.wait_for(from)?;
        let copy = |stretch: Range<usize>, slot: &mut Slot| {
            receive(stretch.start, &mut slot.bytes[..stretch.len()], slot.stream)
        };
        self.share(part, 1, &copy, &|_| Ok(()))
    }

    /// Calls `copy` for each stretch of `part`, on threads that each take turns with `slots` slots.
    /// Every slot that was used is then given to `finish`, even after a failure.
    fn share(
        &self,
        part: Range<usize>,
        slots: usize,
        copy: &(dyn Fn(Range<usize>, &mut Slot) -> Result<()> + Sync),
        finish: &(dyn Fn(&Slot) -> Result<()> + Sync),
    ) -> Result<()> {
        let (next, failure) = (AtomicUsize::new(part.start), OnceLock::new());
        let note = |outcome: Result<()>| outcome.unwrap_or_else(|error| drop(failure.set(error)));
        let take_part = || {
            let mut busy: Vec<Slot> = Vec::new();
            while failure.get().is_none()
                && let start = next.fetch_add(SLOT_BYTES, Relaxed)
                && start < part.end
            {
                let slot = if busy.len() < slots { self.take_slot() } else { Ok(busy.remove(0)) };
                note(slot.and_then(|mut slot| {
                    let stretch = start..part.end.min(start + SLOT_BYTES);
                    let outcome = self.wait_for(&slot).and_then(|()| copy(stretch, &mut slot));
                    busy.push(slot);
                    outcome
                }));
            }
            busy.iter().for_each(|slot| note(finish(slot)));
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(busy);
        };
        self.crew.run(part.len().div_ceil(SLOT_BYTES).min(crew_size()), &take_part);
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn take_slot(&self) -> Result<Slot> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        // SAFETY: the bytes are fresh, are set before they are seen, and are never freed.
        let make = || unsafe {
            let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
            let copied = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
            let start = result::malloc_host(SLOT_BYTES, 0)?.cast::<u8>();
            start.write_bytes(0, SLOT_BYTES);
            Ok(Slot { bytes: std::slice::from_raw_parts_mut(start, SLOT_BYTES), stream, copied })
        };
        // This is no shortage that a smaller budget for the GPU would cure.
        idle.map_or_else(|| self.context.call("pin host memory", make), Ok)
            .map_err(|why| error!(Device, "{why}"))
    }

    fn hold_launches_for(&self, slot: &Slot) -> Result<()> {
        // SAFETY: the streams and the event are this context's.
        self.context.call("copy", || unsafe {
            result::event::record(slot.copied, slot.stream)?;
            let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
            result::stream::wait_event(self.context.stream, slot.copied, flags)
        })
    }

    fn wait_for(&self, slot: &Slot) -> Result<()> {
        // SAFETY: the stream is this context's.
        self.context.call("copy", || unsafe { result::stream::synchronize(slot.stream) })
    }
}

fn crew_size() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    })
}

/// The length of a part that is inside the buffer and not empty.
fn check(buffer: &Allocation, part: &Range<usize>) -> Result<usize> {
    if part.is_empty() || part.end > buffer.size {
        bail!(
            Internal,
            "cannot copy {part:?} of a buffer of {} bytes, which is a bug",
            buffer.size
        );
    }
    Ok(part.len())
}
