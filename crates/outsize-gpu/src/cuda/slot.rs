//! Pinned bytes, and the stream that copies them.
#![allow(unsafe_code)]

use cudarc::driver::{result, sys};
use outsize_core::Result;

use super::context::Context;
use crate::backend::{Allocation, Slot};

pub(super) struct Pinned {
    context: &'static Context,
    bytes: &'static mut [u8],
    stream: sys::CUstream,
    copied: sys::CUevent,
}

// SAFETY: streams and events may be used from any thread.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(context: &'static Context, len: usize) -> Result<Self> {
        // SAFETY: the bytes are fresh, are set before they are seen, and are never freed.
        context.call("pin host memory", || unsafe {
            let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
            let copied = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
            let start = result::malloc_host(len, 0)?.cast::<u8>();
            start.write_bytes(0, len);
            Ok(Self { context, bytes: std::slice::from_raw_parts_mut(start, len), stream, copied })
        })
    }
}

impl Slot for Pinned {
    fn bytes(&mut self) -> Result<&mut [u8]> {
        // SAFETY: the stream is this context's.
        self.context.call("copy", || unsafe { result::stream::synchronize(self.stream) })?;
        Ok(self.bytes)
    }

    fn send(&mut self, to: &Allocation, at: usize, len: usize) -> Result<()> {
        // SAFETY: the bytes are not handed out again until the stream is idle.
        self.context.call("upload", || unsafe {
            result::memcpy_htod_async(to.handle + at as u64, &self.bytes[..len], self.stream)
        })
    }

    fn receive(&mut self, from: &Allocation, at: usize, len: usize) -> Result<()> {
        // SAFETY: as above.
        self.context.call("download", || unsafe {
            result::memcpy_dtoh_async(&mut self.bytes[..len], from.handle + at as u64, self.stream)
        })
    }

    fn hold_launches(&mut self) -> Result<()> {
        // SAFETY: the streams and the event are this context's.
        self.context.call("copy", || unsafe {
            result::event::record(self.copied, self.stream)?;
            let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
            result::stream::wait_event(self.context.stream, self.copied, flags)
        })
    }
}
