//! Times work by the GPU's own clock.
#![allow(unsafe_code)]

use std::time::Duration;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};
use outsize_core::Result;

use super::context::Context;

/// Two events in a context's stream. Its methods are for a thread on which that context is current.
pub(super) struct Stopwatch<'a> {
    start: Event<'a>,
    end: Event<'a>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        Ok(Self { start: Event::new(context)?, end: Event::new(context)? })
    }

    /// Marks the stream on both sides of the work that `queue` adds to it.
    pub fn around(
        &self,
        queue: impl FnOnce() -> Result<(), DriverError>,
    ) -> Result<(), DriverError> {
        self.start.record()?;
        queue()?;
        self.end.record()
    }

    /// Whether that work has ended.
    pub fn has_stopped(&self) -> Result<bool, DriverError> {
        // SAFETY: the event lives as long as `self`.
        match unsafe { result::event::query(self.end.handle) } {
            Err(DriverError(CUresult::CUDA_ERROR_NOT_READY)) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// How long it took.
    pub fn read(&self) -> Result<Duration, DriverError> {
        type Elapsed = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult;
        let mut milliseconds = 0.0;
        // SAFETY: the type is cuda.h's, and the events and `milliseconds` outlive the call. cudarc
        // would call the `_v2` of this, which drivers before CUDA 12.8 lack.
        unsafe {
            let elapsed = sys::culib().get::<Elapsed>(b"cuEventElapsedTime".as_slice());
            let elapsed = elapsed.map_err(|_| DriverError(CUresult::CUDA_ERROR_NOT_FOUND))?;
            elapsed(&mut milliseconds, self.start.handle, self.end.handle).result()?;
        }
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }
}

struct Event<'a> {
    context: &'a Context,
    handle: sys::CUevent,
}

impl<'a> Event<'a> {
    fn new(context: &'a Context) -> Result<Self> {
        let create = || result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT);
        Ok(Self { context, handle: context.call("time a kernel", create)? })
    }

    fn record(&self) -> Result<(), DriverError> {
        // SAFETY: the event and the stream are of one context.
        unsafe { result::event::record(self.handle, self.context.stream) }
    }
}

impl Drop for Event<'_> {
    fn drop(&mut self) {
        // SAFETY: it is not used again, and the driver keeps one that is still queued.
        let destroy = || unsafe { result::event::destroy(self.handle) };
        // This fails only on a GPU that has already failed.
        self.context.call("time a kernel", destroy).ok();
    }
}
