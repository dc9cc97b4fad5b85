//! Pinned bytes: under OpenCL, a buffer in host memory that stays mapped.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use outsize_core::Result;

use super::calls::{Handle, Status, created};
use super::context::Context;
use super::memory::READ_WRITE;
use crate::backend::{Allocation, Slot};

const IN_HOST_MEMORY: u64 = 1 << 4;
const TO_READ_AND_WRITE: u64 = 0b11;

pub(super) struct Pinned {
    context: &'static Context,
    bytes: &'static mut [u8],
    /// The event of the copy under way, or 0.
    copy: Handle,
}

impl Pinned {
    pub fn new(context: &'static Context, len: usize) -> Result<Self> {
        let Context { calls, handle, uploads, .. } = *context;
        // SAFETY: the bytes are fresh, are set before they are seen, and are never unmapped.
        let pin = || unsafe {
            let kind = READ_WRITE | IN_HOST_MEMORY;
            let buffer = created(|status| (calls.buffer)(handle, kind, len, null_mut(), status))?;
            let start = created(|status| {
                let access = TO_READ_AND_WRITE;
                (calls.map)(uploads, buffer, 1, access, 0, len, 0, null(), null_mut(), status)
            })?;
            start.write_bytes(0, len);
            Ok(Self { context, bytes: std::slice::from_raw_parts_mut(start.cast(), len), copy: 0 })
        };
        pin().map_err(|status| context.failure("pin host memory", status))
    }

    /// Has `copy` queue a copy of the first `len` bytes, given them and a place for its event.
    fn begin(
        &mut self,
        queue: Handle,
        len: usize,
        copy: impl FnOnce(*mut u8, *mut Handle) -> Status,
    ) -> Result<()> {
        let bytes = self.bytes()?[..len].as_mut_ptr();
        self.context.check("copy", copy(bytes, &mut self.copy))?;
        // SAFETY: the queue is this context's.
        self.context.check("copy", unsafe { (self.context.calls.flush)(queue) })
    }
}

impl Slot for Pinned {
    fn bytes(&mut self) -> Result<&mut [u8]> {
        if self.copy != 0 {
            // A copy that failed has ended too, and must not fail the slot's later ones.
            let (calls, copy) = (self.context.calls, std::mem::take(&mut self.copy));
            // SAFETY: the event is ours, and is not used once it is released.
            let (status, _) = unsafe { ((calls.wait)(1, &copy), (calls.release_event)(copy)) };
            self.context.check("copy", status)?;
        }
        Ok(self.bytes)
    }

    fn send(&mut self, to: &Allocation, at: usize, len: usize) -> Result<()> {
        let Context { calls, uploads, .. } = *self.context;
        // SAFETY: the bytes are not handed out again until the copy has ended.
        self.begin(uploads, len, |bytes, event| unsafe {
            (calls.write)(uploads, to.handle as Handle, 0, at, len, bytes.cast(), 0, null(), event)
        })
    }

    fn receive(&mut self, from: &Allocation, at: usize, len: usize) -> Result<()> {
        let (Context { calls, downloads, .. }, from) = (self.context, from.handle as Handle);
        // SAFETY: as above.
        self.begin(*downloads, len, |bytes, event| unsafe {
            (calls.read)(*downloads, from, 0, at, len, bytes.cast(), 0, null(), event)
        })
    }

    fn hold_launches(&mut self) -> Result<()> {
        self.bytes().map(drop)
    }
}
