//! One GPU's stream of work.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};
use outsize_core::{Error, Literal, Result, error};

use super::driver::{Card, explain};
use super::memory::{Allocation, Pool};

/// A GPU in use, with one stream that orders all its launches. It lasts as long as the process.
pub(super) struct Context {
    pub card: &'static Card,
    handle: sys::CUcontext,
    pub stream: sys::CUstream,
    pub pool: Pool,
    /// How many uses of buffers the stream has been given, and how many it is known to have ended.
    queued: AtomicU64,
    finished: AtomicU64,
}

// SAFETY: the driver's handles may be used from any thread, at the same time.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// A loaded kernel.
#[derive(Clone, Copy)]
pub(super) struct Function(sys::CUfunction);

// SAFETY: as for `Context`.
unsafe impl Send for Function {}
// SAFETY: as for `Context`.
unsafe impl Sync for Function {}

impl Context {
    pub fn start(card: &'static Card) -> Result<&'static Self> {
        // SAFETY: the card's handle is the driver's.
        let start = || unsafe {
            let handle = result::primary_ctx::retain(card.handle)?;
            result::ctx::set_current(handle)?;
            let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
            let (pool, queued, finished) = (Pool::create(card)?, 0.into(), 0.into());
            Ok(Self { card, handle, stream, pool, queued, finished })
        };
        let context = start().map_err(|why| {
            error!(
                Device,
                "it did not start: {}; see in nvidia-smi what else is using it",
                explain(why)
            )
        })?;
        Ok(Box::leak(Box::new(context)))
    }

    pub fn failure(&self, action: &str, why: DriverError) -> Error {
        let message = format!("{} failed to {action}: {}", self.card.id, explain(why));
        match why.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => error!(Memory, "{message}"),
            _ => error!(Device, "{message}"),
        }
    }

    /// Makes driver calls with this context current on the calling thread.
    pub fn call<R>(
        &self,
        action: &str,
        calls: impl FnOnce() -> Result<R, DriverError>,
    ) -> Result<R> {
        // SAFETY: the context is never released.
        let entered = unsafe { result::ctx::set_current(self.handle) };
        entered.and_then(|()| calls()).map_err(|why| self.failure(action, why))
    }

    /// Makes this context current, and returns its stream for a library to queue work on.
    pub fn enter(&self) -> Result<*mut c_void> {
        self.call("start", || Ok(self.stream.cast()))
    }

    /// Notes that work on these buffers has just been queued.
    pub fn note_use<'a>(&self, buffers: impl IntoIterator<Item = &'a Allocation>) {
        let ticket = self.queued.fetch_add(1, SeqCst) + 1;
        for buffer in buffers {
            buffer.last_use.fetch_max(ticket, SeqCst);
        }
    }

    /// Waits until another stream may touch the buffer.
    pub fn wait_for(&self, buffer: &Allocation) -> Result<()> {
        if buffer.last_use.load(SeqCst) > self.finished.load(SeqCst) {
            self.synchronize()?;
        }
        Ok(())
    }

    pub fn clear(&self, buffer: &Allocation) -> Result<()> {
        // SAFETY: the range is exactly the buffer.
        self.call("clear memory", || unsafe {
            result::memset_d8_async(buffer.address, 0, buffer.size, self.stream)
        })
    }

    pub fn synchronize(&self) -> Result<()> {
        let queued = self.queued.load(SeqCst);
        // SAFETY: the stream is this context's.
        self.call("finish its work", || unsafe { result::stream::synchronize(self.stream) })?;
        self.finished.fetch_max(queued, SeqCst);
        Ok(())
    }

    /// Loads a cubin or NUL-terminated PTX that NVRTC made.
    pub fn load(&self, binary: &[u8], entry: &CStr) -> Result<Function> {
        // SAFETY: the image is NVRTC's own output, checksummed if it came from disk.
        let load = || unsafe {
            let module = result::module::load_data(binary.as_ptr().cast())?;
            result::module::get_function(module, entry.into()).map(Function)
        };
        self.call("load a kernel", load).or_else(|_| {
            self.release_spare_memory()?;
            self.call("load a kernel", load)
        })
    }

    /// How many blocks of a kernel one multiprocessor holds.
    pub fn blocks_at_once(
        &self,
        kernel: Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize> {
        // SAFETY: the function is loaded in this context.
        let ask = || unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                kernel.0,
                threads as i32,
                shared_bytes,
            )
        };
        Ok(self.call("size a launch", ask)?.max(1) as usize)
    }

    /// Queues a kernel, with one argument of the right dtype for each of its parameters.
    pub fn launch(
        &self,
        kernel: Function,
        blocks: usize,
        threads: usize,
        shared_bytes: usize,
        arguments: &[Literal],
    ) -> Result<()> {
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| argument.bytes().as_ptr().cast_mut().cast()).collect();
        let (grid, block) = ((blocks as u32, 1, 1), (threads as u32, 1, 1));
        // SAFETY: the generator listed the parameters, and the driver only copies their bytes. A
        // kernel reaches device memory alone.
        self.call("launch a kernel", || unsafe {
            result::launch_kernel(
                kernel.0,
                grid,
                block,
                shared_bytes as u32,
                self.stream,
                &mut pointers,
            )
        })
    }
}
