//! Memory, copies and launches on one GPU.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::{CStr, c_void};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};
use outsize_core::{Buffer, ByteSize, Error, Literal, Memory, Result, bail, error};

use super::driver::{Card, explain};

/// A GPU in use, with one stream that orders all its work. It lasts as long as the process.
pub(super) struct Context {
    card: &'static Card,
    handle: sys::CUcontext,
    stream: sys::CUstream,
    /// The driver's pool remaps freed pages, so no order of sizes can fragment it.
    pool: Option<sys::CUmemoryPool>,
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

struct Allocation {
    context: &'static Context,
    address: u64,
    size: usize,
}

impl Memory for Allocation {
    fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self { context, address, .. } = *self;
        // SAFETY: the address is ours, and both calls wait for the work that may still use it.
        let free = || unsafe {
            match context.pool {
                _ if address == 0 => Ok(()),
                Some(_) => result::free_async(address, context.stream),
                None => result::free_sync(address),
            }
        };
        // This fails only on a GPU that has already failed, which the next call will report.
        context.call("free memory", free).ok();
    }
}

/// Where a buffer of this backend lies.
pub(super) fn address(buffer: &Buffer) -> Result<u64> {
    let allocation = (buffer.as_ref() as &dyn Any).downcast_ref::<Allocation>();
    allocation
        .map(|own| own.address)
        .ok_or_else(|| error!(Internal, "a GPU was given a foreign buffer"))
}

impl Context {
    pub fn start(card: &'static Card) -> Result<&'static Self> {
        // SAFETY: the card's handle is the driver's, the pool's settings are valid when zeroed, and
        // every pointer is to a local that outlives its call.
        let start = || unsafe {
            let handle = result::primary_ctx::retain(card.handle)?;
            result::ctx::set_current(handle)?;
            let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
            let mut pool = None;
            if card.has_pools {
                let mut settings: sys::CUmemPoolProps = std::mem::zeroed();
                settings.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
                settings.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
                settings.location.id = card.handle;
                let created = result::mem_pool::create(&settings)?;
                let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
                let mut keep_all = u64::MAX;
                sys::cuMemPoolSetAttribute(created, threshold, (&raw mut keep_all).cast())
                    .result()?;
                pool = Some(created);
            }
            Ok(Self { card, handle, stream, pool })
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

    fn failure(&self, action: &str, why: DriverError) -> Error {
        let message = format!("{} failed to {action}: {}", self.card.id, explain(why));
        match why.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => error!(Memory, "{message}"),
            _ => error!(Device, "{message}"),
        }
    }

    /// Makes driver calls with this context current on the calling thread.
    fn call<R>(&self, action: &str, calls: impl FnOnce() -> Result<R, DriverError>) -> Result<R> {
        // SAFETY: the context is never released.
        let entered = unsafe { result::ctx::set_current(self.handle) };
        entered.and_then(|()| calls()).map_err(|why| self.failure(action, why))
    }

    /// Makes this context current, and returns its stream for a library to queue work on.
    pub fn enter(&self) -> Result<*mut c_void> {
        self.call("start", || Ok(self.stream.cast()))
    }

    pub fn allocate(&'static self, size: usize) -> Result<Buffer> {
        let attempt = || {
            let mut address = 0;
            // SAFETY: the pool and stream are this context's, and `address` outlives the call.
            let status = unsafe {
                match self.pool {
                    _ if size == 0 => CUresult::CUDA_SUCCESS,
                    _ if size > self.card.memory => CUresult::CUDA_ERROR_OUT_OF_MEMORY,
                    Some(pool) => {
                        sys::cuMemAllocFromPoolAsync(&mut address, size, pool, self.stream)
                    }
                    None => sys::cuMemAlloc_v2(&mut address, size),
                }
            };
            status.result().map(|()| address)
        };
        let out_of_memory = DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY);
        let mut outcome = self.call("allocate", || Ok(attempt()))?;
        if outcome == Err(out_of_memory) {
            self.release_spare_memory()?;
            outcome = attempt();
        }
        match outcome {
            Ok(address) => Ok(Box::new(Allocation { context: self, address, size })),
            Err(why) if why == out_of_memory => {
                self.release_spare_memory()?;
                let (free, total) = self.call("count its memory", result::mem_get_info)?;
                let (id, [size, free, total]) = (self.card.id, [size, free, total].map(ByteSize));
                bail!(
                    Memory,
                    "{id} is out of memory: {size} were asked for, and {free} of {total} are free"
                )
            }
            Err(why) => Err(self.failure("allocate", why)),
        }
    }

    /// Gives the driver back what the pool holds unused.
    pub fn release_spare_memory(&self) -> Result<()> {
        self.synchronize()?;
        // SAFETY: the pool is this context's.
        let trim = |pool| unsafe { result::mem_pool::trim_to(pool, 0) };
        self.call("release memory", || self.pool.map_or(Ok(()), trim))
    }

    pub fn upload(&self, from: &[u8], to: &mut Buffer) -> Result<()> {
        let (address, from) = (address(to)?, &from[..to.size()]);
        if from.is_empty() {
            return Ok(());
        }
        // SAFETY: the sizes are equal, and a copy from pageable memory has read it on return.
        self.call("upload", || unsafe { result::memcpy_htod_async(address, from, self.stream) })
    }

    pub fn download(&self, from: &Buffer, to: &mut [u8]) -> Result<()> {
        let (address, to) = (address(from)?, &mut to[..from.size()]);
        if !to.is_empty() {
            // SAFETY: the sizes are equal, and the copy has ended before `to` is given back.
            self.call("download", || unsafe {
                result::memcpy_dtoh_async(to, address, self.stream)
            })?;
        }
        self.synchronize()
    }

    pub fn clear(&self, buffer: &mut Buffer) -> Result<()> {
        let (address, size) = (address(buffer)?, buffer.size());
        // SAFETY: the range is exactly the buffer.
        self.call("clear memory", || unsafe {
            result::memset_d8_async(address, 0, size, self.stream)
        })
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is this context's.
        self.call("finish its work", || unsafe { result::stream::synchronize(self.stream) })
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
