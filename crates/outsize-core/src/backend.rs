//! What the engine asks of a device.

use std::any::Any;

use crate::{Device, Gemm, Job, Result};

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

/// A device. It sees only its own buffers, and is shared by all threads.
///
/// Calls may return before their work is done, but take effect in the order they were made.
pub trait Backend: Send + Sync {
    /// Which device this is.
    fn device(&self) -> Device;

    /// Bytes of memory that the process could have here.
    fn capacity(&self) -> usize;

    /// A buffer with unspecified contents, or an [`ErrorKind::Memory`](crate::ErrorKind) error.
    fn allocate(&self, bytes: usize) -> Result<Buffer>;

    /// Fills `to` from host bytes of the same size.
    fn upload(&self, from: &[u8], to: &mut Buffer) -> Result<()>;

    /// Fills host bytes from a buffer of the same size, and waits for them.
    fn download(&self, from: &Buffer, to: &mut [u8]) -> Result<()>;

    /// Runs one fused stage.
    fn run(&self, job: Job<'_>) -> Result<()>;

    /// Whether [`gemm`](Self::gemm) is available.
    fn has_gemm(&self) -> bool {
        true
    }

    /// Multiplies matrices of real or complex floats.
    fn gemm(&self, gemm: Gemm<'_>) -> Result<()>;

    /// Waits for all work so far.
    fn synchronize(&self) -> Result<()>;
}
