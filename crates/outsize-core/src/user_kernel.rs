//! What the engine asks of a GPU that runs a user's own kernel.

use std::time::Duration;

use crate::{Buffer, Result};

/// What a CUDA GPU's kernels are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CudaTarget {
    /// The compute capability as NVRTC writes it: 90 for 9.0.
    pub capability: u32,
    /// The newest major version of CUDA that the driver supports.
    pub driver_major: u32,
}

/// What a loaded kernel takes of its GPU, and may take.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// In a block, given its registers and its launch bounds.
    pub most_threads: usize,
    /// The shared memory that it declares.
    pub static_shared_bytes: usize,
    /// Static and dynamic together, once opted in to.
    pub most_shared_bytes: usize,
}

/// A launch that is within the GPU's limits and the kernel's [`Resources`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Dynamic shared memory.
    pub shared_bytes: usize,
}

/// What one parameter is given.
pub enum Passed<'a> {
    /// A pointer to a buffer as it is.
    Filled(&'a mut Buffer),
    /// A pointer to a buffer that is first set to zeros.
    Cleared(&'a mut Buffer),
    /// Exactly as many bytes as the parameter has.
    Value(&'a [u8]),
}

/// A user's kernel on a GPU. It is unloaded when dropped.
pub trait UserKernel {
    /// What limits its launches.
    fn resources(&self) -> Resources;

    /// How many blocks with so many threads and dynamic shared bytes one multiprocessor holds.
    fn blocks_at_once(&self, threads: usize, shared_bytes: usize) -> Result<usize>;

    /// Runs it with one argument for each parameter, and returns how long it took on the GPU.
    ///
    /// `watch` is called while it runs. An error from that ends the wait, but not the kernel.
    /// After an [`ErrorKind::Fault`](crate::ErrorKind) error, the GPU does nothing more.
    fn launch(
        &self,
        geometry: Geometry,
        arguments: &mut [Passed<'_>],
        watch: &dyn Fn() -> Result<()>,
    ) -> Result<Duration>;
}
