//! Arrays in files. A format knows dtypes, shapes and bytes, and nothing of graphs or devices.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

mod format;
pub mod npy;
mod output;

use std::fmt::Display;
use std::path::Path;

use outsize_core::{Error, error};

pub use format::{Format, check_destination};
pub use output::exit_discarding_outputs;

fn read_error(path: &Path, cause: impl Display) -> Error {
    error!(Io, "cannot read {}: {cause}", path.display())
}

fn write_error(path: &Path, cause: impl Display) -> Error {
    error!(Io, "cannot write {}: {cause}", path.display())
}
