//! HDF5, through the `rust-hdf5` crate.

mod datatype;
mod read;
mod write;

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
