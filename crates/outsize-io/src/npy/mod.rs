//! NumPy's `.npy` format: a magic string, a version, a Python dict, and the elements.

mod descr;
mod header;
mod preamble;
mod reader;

use std::io::Write;
use std::path::Path;

use outsize_core::{DType, Result};

use crate::output::Output;
use crate::write_error;
pub use header::Header;
pub use reader::Reader;

/// Writes the elements `data`, which are in C order and the machine's byte order.
/// If this fails, whatever was at `path` is unchanged.
pub fn write(path: &Path, dtype: DType, shape: &[usize], data: &[u8]) -> Result<()> {
    let write = || {
        let mut output = Output::create(path)?;
        output.write_all(&preamble::wrap(&header::text(dtype, shape)))?;
        output.write_all(data)?;
        output.publish()
    };
    write().map_err(|cause| write_error(path, cause))
}
