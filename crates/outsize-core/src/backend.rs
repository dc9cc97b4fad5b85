//! What the engine asks of a device.

use std::any::Any;
use std::ops::Range;

use crate::routine::{Call, Task};
use crate::user_kernel::{CudaTarget, UserKernel};
use crate::{DType, Device, Gemm, GpuLimits, Job, Result, Stage, bail};

/// Bytes on some device, released when dropped.
pub trait Memory: Any + Send + Sync {
    /// Exactly as many bytes as were asked for.
    fn size(&self) -> usize;

    /// The bytes, if the host can address them.
    fn host(&self) -> Option<&[u8]> {
        None
    }

    /// The bytes for writing, if the host can address them.
    fn host_mut(&mut self) -> Option<&mut [u8]> {
        None
    }
}

/// An owned allocation, aligned for any element that it is made to hold.
pub type Buffer = Box<dyn Memory>;

/// Writes the bytes that belong at a position. It may be called on many threads at once, for
/// stretches that begin a multiple of 16 bytes after the first.
pub type Fill<'a> = &'a (dyn Fn(usize, &mut [u8]) -> Result<()> + Sync);
/// Takes the bytes found at a position, and is called as a [`Fill`] is.
pub type Drain<'a> = &'a (dyn Fn(usize, &[u8]) -> Result<()> + Sync);

/// The most work that a device is sure to finish in a fraction of a second. It is the same on every
/// run, since where a sum is cut affects its last bits.
#[derive(Clone, Copy, Debug)]
pub struct LaunchLimit {
    /// Of a stage, by [`Program::cost`](crate::stage::Program::cost).
    pub additions: usize,
    /// Of a float32 matrix product.
    pub multiply_adds: usize,
    /// How many times longer a float64 product takes.
    pub double_slowdown: usize,
}

impl LaunchLimit {
    /// The limit for a matrix product of `dtype`.
    pub fn multiply_adds_of(self, dtype: DType) -> usize {
        let slowdown = if dtype.real() == DType::Float64 { self.double_slowdown } else { 1 };
        self.multiply_adds / slowdown / if dtype == dtype.real() { 1 } else { 8 }
    }
}

/// A device. It sees only its own buffers, and is shared by all threads.
///
/// Launches may return before their work is done, but all calls on one buffer take effect in the
/// order they were made. A transfer does not wait for work on other buffers.
pub trait Backend: Send + Sync {
    /// Which device this is.
    fn device(&self) -> Device;

    /// What it can and cannot do, unless it is the CPU.
    fn limits(&self) -> Option<&GpuLimits> {
        None
    }

    /// Bytes that the process could hold here now, counting those that it does.
    fn available(&self) -> usize;

    /// The part of a budget that the backend needs, for its libraries and its own scratch.
    fn workspace(&self, budget: usize) -> usize;

    /// Keeps what the backend holds for reuse within `budget`, and its scratch within the
    /// [`workspace`](Self::workspace) of that.
    fn respect(&self, budget: usize);

    /// How long a launch may be.
    fn launch_limit(&self) -> LaunchLimit;

    /// A buffer with unspecified contents, or an [`ErrorKind::Memory`](crate::ErrorKind) error.
    fn allocate(&self, bytes: usize) -> Result<Buffer>;

    /// Has `fill` write part of a buffer.
    fn upload(&self, to: &mut Buffer, part: Range<usize>, fill: Fill<'_>) -> Result<()>;

    /// Gives part of a buffer to `drain`.
    fn download(&self, from: &Buffer, part: Range<usize>, drain: Drain<'_>) -> Result<()>;

    /// Whether a stage could run without waiting for a compiler.
    fn is_compiled(&self, _: &Stage) -> bool {
        true
    }

    /// Compiles some stages side by side. A failure is left for [`run`](Self::run) to meet.
    fn prepare(&self, _: &[Stage]) {}

    /// Runs one fused stage.
    fn run(&self, job: Job<'_>) -> Result<()>;

    /// Multiplies matrices of real or complex floats.
    fn gemm(&self, gemm: Gemm<'_>) -> Result<()>;

    /// What it would need to do a task well, as in "cuda:0 lacks cuFFT". The CPU lacks nothing.
    fn lack(&self, _: &Task) -> Option<&'static str> {
        (self.device() != Device::Cpu).then_some("this routine")
    }

    /// The most bytes that it allocates to do a task. They never fall as the batch grows.
    fn scratch(&self, _: &Task) -> usize {
        0
    }

    /// Does a task that it does not [`lack`](Self::lack) the means for.
    fn call(&self, call: Call<'_>) -> Result<()> {
        bail!(Internal, "{} was given {:?}, which is a bug", self.device(), call.task)
    }

    /// Waits for all work so far.
    fn synchronize(&self) -> Result<()>;

    /// What to compile a user's kernel for, if the device runs CUDA.
    fn cuda_target(&self) -> Option<CudaTarget> {
        None
    }

    /// Loads the kernel `entry` from a cubin for that target, or from NUL-terminated PTX.
    fn load_user_kernel(&self, _image: &[u8], _entry: &str) -> Result<Box<dyn UserKernel>> {
        bail!(Device, "{} does not run CUDA kernels", self.device())
    }
}
