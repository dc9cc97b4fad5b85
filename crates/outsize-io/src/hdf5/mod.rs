//! HDF5, through the `rust-hdf5` crate.

mod datatype;
mod read;
mod write;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use datatype::datatype;
pub(crate) use read::{list, open, read, shape};
pub(crate) use write::{DEFLATE_LEVEL, add, create, write};

const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";

/// The signature may follow a block that is the writer's own.
pub(crate) fn is_start(start: &[u8]) -> bool {
    [0, 512, 1024, 2048]
        .iter()
        .any(|&at| start.get(at..).is_some_and(|rest| rest.starts_with(SIGNATURE)))
}

/// Calls the library, which a damaged file must not be able to make panic.
pub(crate) fn guarded<T, E: std::fmt::Display>(
    call: impl FnOnce() -> Result<T, E>,
) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(outcome) => outcome.map_err(|cause| io::Error::other(cause.to_string())),
        Err(_) => Err(io::Error::other("it is damaged")),
    }
}
