//! Arrays in files. A format knows dtypes, shapes and bytes, and nothing of graphs or devices.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

mod format;
pub mod npy;
mod output;
mod platform;
pub mod spill;
mod unnamed;

use std::fmt::Display;
use std::path::Path;

use outsize_core::{Error, Result, error};

pub use format::{Format, check_destination};
pub use output::discard_outputs;

/// The bytes of an array in a file, in the machine's byte order. Every access begins and ends
/// between two elements, and many threads may make them at once.
pub trait Disk: Send + Sync {
    /// Fills `into` with the bytes from `at` on. They are to be trusted only after [`verify`].
    ///
    /// [`verify`]: Self::verify
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()>;

    /// Fails if something else has changed the file.
    fn verify(&self) -> Result<()> {
        Ok(())
    }

    /// The file for writing, unless it is an input.
    fn sink(&self) -> Option<&dyn Sink> {
        None
    }
}

/// A [`Disk`] that is ours to write.
pub trait Sink: Sync {
    /// Puts `from` at `at`.
    fn write(&self, at: usize, from: &[u8]) -> Result<()>;
}

fn read_error(path: &Path, cause: impl Display) -> Error {
    error!(Io, "cannot read {}: {cause}", path.display())
}

fn write_error(path: &Path, cause: impl Display) -> Error {
    error!(Io, "cannot write {}: {cause}", path.display())
}
