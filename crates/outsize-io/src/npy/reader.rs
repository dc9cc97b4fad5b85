//! Reading a file in two steps: its header, then its elements.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result, bail};

use super::{Header, header, preamble};
use crate::read_error;

/// Elements are put right in pieces of this size, while they are still in cache.
const PIECE_BYTES: usize = 1 << 20;

/// An open file or pipe whose header has been read and checked.
#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    file: File,
    header: Header,
    byte_size: usize,
}

impl Reader {
    /// Reads the header, and checks that the file is as long as the header says.
    pub fn open(path: &Path) -> Result<Self> {
        Self::start(path).map_err(|cause| read_error(path, cause))
    }

    /// What the file holds.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The size of all the elements.
    pub fn byte_size(&self) -> usize {
        self.byte_size
    }

    /// Fills `data`, of [`byte_size`](Self::byte_size) bytes, with valid elements in the machine's
    /// byte order, in the order that the file has them.
    pub fn read_into(mut self, data: &mut [u8]) -> Result<()> {
        if data.len() != self.byte_size {
            bail!(Internal, "{} bytes were given for {} of data", data.len(), self.byte_size);
        }
        self.fill(data).map_err(|cause| read_error(&self.path, cause))
    }

    fn start(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Err(io::Error::other("it is a directory"));
        }
        let mut file = File::open(path)?;
        let (text, data_start) = preamble::read(&mut file)?;
        let header = header::parse(&text).map_err(io::Error::other)?;
        let byte_size = shape::byte_size(&header.shape, header.dtype).map_err(io::Error::other)?;
        let metadata = file.metadata()?;
        let reader = Self { path: path.into(), file, header, byte_size };
        let present = (metadata.len() as usize).saturating_sub(data_start);
        if metadata.is_file() && present < byte_size {
            return Err(reader.truncated(present));
        }
        Ok(reader)
    }

    fn fill(&mut self, data: &mut [u8]) -> io::Result<()> {
        for (index, piece) in data.chunks_mut(PIECE_BYTES).enumerate() {
            let read = read_up_to(&mut self.file, piece)?;
            if read < piece.len() {
                return Err(self.truncated(index * PIECE_BYTES + read));
            }
            normalise(piece, &self.header);
        }
        Ok(())
    }

    fn truncated(&self, present: usize) -> io::Error {
        io::Error::other(format!(
            "it is truncated: shape {} of {} needs {} bytes of data, and it has {present}",
            Tuple(&self.header.shape),
            self.header.dtype,
            self.byte_size
        ))
    }
}

/// Like `read_exact`, but says how much there was.
fn read_up_to(file: &mut File, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

fn normalise(bytes: &mut [u8], header: &Header) {
    fn reverse_each<const N: usize>(bytes: &mut [u8]) {
        bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|number| number.reverse());
    }
    match header.dtype.real().itemsize() {
        1 if header.dtype == DType::Bool => bytes.iter_mut().for_each(|b| *b = u8::from(*b != 0)),
        2 if header.swapped => reverse_each::<2>(bytes),
        4 if header.swapped => reverse_each::<4>(bytes),
        8 if header.swapped => reverse_each::<8>(bytes),
        _ => {}
    }
}
