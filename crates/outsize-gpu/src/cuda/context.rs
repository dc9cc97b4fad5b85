//! One GPU's stream of work.
#![allow(unsafe_code)]

use std::ffi::c_void;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};
use outsize_core::routine::{Call, Task};
use outsize_core::user_kernel::{CudaTarget, UserKernel};
use outsize_core::{Error, Gemm, Literal, Result, error};

use super::Nvrtc;
use super::cublas::Cublas;
use super::cufft::Cufft;
use super::cusolver::Cusolver;
use super::driver::{Card, Driver, explain};
use super::memory::Pool;
use super::optional::Optional;
use super::slot::Pinned;
use super::{routine, user_kernel};
use crate::backend::{Allocation, Api, Function, Gpu, Shape, Slot};
use crate::codegen::ENTRY;

/// A GPU in use, with one stream that orders all its launches. It lasts as long as the process.
pub(super) struct Context {
    pub card: &'static Card,
    handle: sys::CUcontext,
    pub stream: sys::CUstream,
    pub pool: Pool,
    compiler: &'static Nvrtc,
    pub driver_major: u32,
    pub cublas: Optional<Cublas>,
    pub cufft: Optional<Cufft>,
    pub cusolver: Optional<Cusolver>,
}

// SAFETY: the driver's handles may be used from any thread, at the same time.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn start(driver: &Driver, card: &'static Card, compiler: &'static Nvrtc) -> Result<Self> {
        // SAFETY: the card's handle is the driver's.
        let start = || unsafe {
            let handle = result::primary_ctx::retain(card.handle)?;
            result::ctx::set_current(handle)?;
            Ok(Self {
                card,
                handle,
                stream: result::stream::create(result::stream::StreamKind::NonBlocking)?,
                pool: Pool::create(card)?,
                compiler,
                driver_major: driver.version.0,
                cublas: Optional::new(),
                cufft: Optional::new(),
                cusolver: Optional::new(),
            })
        };
        start().map_err(|why| {
            error!(
                Device,
                "it did not start: {}; see in nvidia-smi what else is using it",
                explain(why)
            )
        })
    }

    pub fn failure(&self, action: &str, why: DriverError) -> Error {
        let message = format!("{} failed to {action}: {}", self.card.info.id, explain(why));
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
}

impl Api for Context {
    fn available(&self) -> usize {
        // A GPU that has failed says why at the next call.
        let counted = self.call("count its memory", result::mem_get_info);
        counted.map_or(self.card.info.memory, |(free, _)| free + self.pool.held())
    }

    fn allocate(&self, bytes: usize, budget: usize) -> Result<u64> {
        self.take(bytes, budget)
    }

    fn free(&self, buffer: &Allocation) {
        self.give_back(buffer);
    }

    fn compiler(&self) -> String {
        self.compiler.identity(self.card.capability)
    }

    fn compile(&self, source: &str) -> Result<(Function, Option<Vec<u8>>)> {
        let binary = self.compiler.compile(source, self.card.capability)?;
        Ok((self.load(&binary)?, Some(binary)))
    }

    fn load(&self, binary: &[u8]) -> Result<Function> {
        // SAFETY: the image is NVRTC's cubin or NUL-terminated PTX, checksummed if from disk.
        let load = || unsafe {
            let module = result::module::load_data(binary.as_ptr().cast())?;
            result::module::get_function(module, ENTRY.into())
        };
        let function = self.call("load a kernel", load).or_else(|_| {
            self.release_spare_memory()?;
            self.call("load a kernel", load)
        })?;
        // NVRTC keeps a kernel's registers within its launch bounds.
        Ok(Function { handle: function as usize, most_threads: usize::MAX })
    }

    fn blocks_at_once(&self, kernel: Function, shape: Shape) -> Result<usize> {
        // SAFETY: the function is loaded in this context.
        let ask = || unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                kernel.handle as sys::CUfunction,
                shape.threads as i32,
                shape.shared_bytes,
            )
        };
        Ok(self.call("size a launch", ask)?.max(1) as usize)
    }

    fn launch(&self, kernel: Function, shape: Shape, arguments: &[Literal]) -> Result<()> {
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| argument.bytes().as_ptr().cast_mut().cast()).collect();
        // SAFETY: the generator listed the parameters, and the driver only copies their bytes. A
        // kernel reaches device memory alone.
        self.call("launch a kernel", || unsafe {
            result::launch_kernel(
                kernel.handle as sys::CUfunction,
                (shape.blocks as u32, 1, 1),
                (shape.threads as u32, 1, 1),
                shape.shared_bytes as u32,
                self.stream,
                &mut pointers,
            )
        })
    }

    fn library_gemm(&self, gemm: &Gemm<'_>) -> Option<Result<()>> {
        self.cublas.loaded(self)?;
        Some(self.cublas.with(self, |cublas| cublas.gemm(gemm)))
    }

    fn library_lack(&'static self, task: &Task) -> Option<&'static str> {
        routine::lack(self, task)
    }

    fn library_scratch(&'static self, task: &Task) -> usize {
        routine::scratch(self, task)
    }

    fn library_call(&'static self, gpu: &Gpu, call: &Call<'_>) -> Result<()> {
        routine::call(self, gpu, call)
    }

    fn clear(&self, buffer: &Allocation) -> Result<()> {
        // SAFETY: the range is exactly the buffer.
        self.call("clear memory", || unsafe {
            result::memset_d8_async(buffer.handle, 0, buffer.size, self.stream)
        })
    }

    fn write(&self, to: &Allocation, at: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: pageable bytes have been read on return, and only device memory is written.
        self.call("upload", || unsafe {
            result::memcpy_htod_async(to.handle + at as u64, bytes, self.stream)
        })
    }

    fn read(&self, from: &Allocation, at: usize, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the copy has ended on return.
        self.call("download", || unsafe {
            result::memcpy_dtoh_async(bytes, from.handle + at as u64, self.stream)?;
            result::stream::synchronize(self.stream)
        })
    }

    fn slot(&'static self, bytes: usize) -> Result<Box<dyn Slot>> {
        Ok(Box::new(Pinned::new(self, bytes)?))
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is this context's.
        self.call("finish its work", || unsafe { result::stream::synchronize(self.stream) })
    }

    fn synchronize_with_others(&self) -> Result<()> {
        self.call("finish its work", result::ctx::synchronize)
    }

    fn cuda_target(&self) -> Option<CudaTarget> {
        Some(CudaTarget { capability: self.card.capability, driver_major: self.driver_major })
    }

    fn load_user_kernel(&'static self, image: &[u8], entry: &str) -> Result<Box<dyn UserKernel>> {
        Ok(Box::new(user_kernel::Loaded::new(self, image, entry)?))
    }
}
