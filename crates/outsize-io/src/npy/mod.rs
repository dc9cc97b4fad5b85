//! NumPy's `.npy` format: a magic string, a version, a Python dict, and the elements.

pub(crate) mod descr;
mod header;
mod preamble;
mod writer;

use std::io;
use std::sync::Arc;

use outsize_core::DType;

use crate::Stored;
use crate::input::{Bytes, Stream};
pub(crate) use preamble::MAGIC;
pub use writer::Writer;

pub(crate) fn read(bytes: Arc<dyn Bytes>) -> io::Result<Stored> {
    read_with_header(bytes).map(|(array, _)| array)
}

/// The array, and how many bytes come before its elements.
pub(crate) fn read_with_header(bytes: Arc<dyn Bytes>) -> io::Result<(Stored, usize)> {
    let (text, start) = preamble::read(&mut Stream::new(bytes.clone()))?;
    let header = header::parse(&text).map_err(io::Error::other)?;
    let array = Stored::dense(bytes, start, header.number, header.shape)?;
    Ok((if header.fortran_order { array.column_major() } else { array }, start))
}

/// All that comes before the elements of a row-major array.
pub(crate) fn preamble(dtype: DType, shape: &[usize]) -> Vec<u8> {
    preamble::wrap(&header::text(dtype, shape))
}
