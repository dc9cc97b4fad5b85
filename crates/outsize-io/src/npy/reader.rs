//! Reading a file in two steps: its header, then any of its elements.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use outsize_core::counters::BYTES_READ;
use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result};

use super::{Header, header, preamble};
use crate::{Disk, platform, read_error};

static OPEN: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// An open file or pipe whose header has been read and checked.
///
/// It goes on reading the file that it opened, even if another is renamed to its path.
#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    file: File,
    /// Shared by all readers, to count them.
    open: Arc<()>,
    opened: Metadata,
    header: Header,
    data_start: usize,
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

    /// Whether it is a pipe or a device, which is no [`Disk`] and gives only [`next`](Self::next).
    pub fn is_stream(&self) -> bool {
        !self.opened.is_file()
    }

    /// Whether so many files are open that this one should be read now and closed.
    pub fn is_one_too_many(&self) -> bool {
        Arc::strong_count(&self.open) > platform::most_open_files() / 2
    }

    /// Fills `into` with the elements that follow the `earlier` bytes of them.
    pub fn next(&mut self, earlier: usize, into: &mut [u8]) -> Result<()> {
        BYTES_READ.add(into.len());
        let outcome = read_up_to(&mut self.file, into).and_then(|read| match read {
            _ if read < into.len() => Err(self.truncated(earlier + read)),
            _ => Ok(()),
        });
        outcome.map_err(|cause| read_error(&self.path, cause))?;
        normalise(into, &self.header);
        self.verify()
    }

    fn start(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Err(io::Error::other("it is a directory"));
        }
        let mut file = File::open(path)?;
        let opened = file.metadata()?;
        let (text, data_start) = preamble::read(&mut file)?;
        let header = header::parse(&text).map_err(io::Error::other)?;
        let byte_size = shape::byte_size(&header.shape, header.dtype).map_err(io::Error::other)?;
        let present = (opened.len() as usize).saturating_sub(data_start);
        let reader = Self {
            path: path.into(),
            file,
            open: OPEN.clone(),
            opened,
            header,
            data_start,
            byte_size,
        };
        if !reader.is_stream() && present < byte_size {
            return Err(reader.truncated(present));
        }
        Ok(reader)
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

impl Disk for Reader {
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()> {
        if let Err(cause) = platform::read_at(&self.file, self.data_start + at, into) {
            self.verify()?;
            return Err(read_error(&self.path, cause));
        }
        normalise(into, &self.header);
        Ok(())
    }

    /// A writer stamps the file before its bytes land, so all that was read before a pass is old.
    fn verify(&self) -> Result<()> {
        let now = self.file.metadata().map_err(|cause| read_error(&self.path, cause))?;
        let (before, after) = (self.opened.len(), now.len());
        let change = match now.modified().ok() {
            _ if self.is_stream() => return Ok(()),
            _ if after < before => format!("shrank from {before} to {after} bytes"),
            stamp if after > before || stamp != self.opened.modified().ok() => "changed".into(),
            _ if platform::was_backdated(&self.path, &self.opened, &now) => "changed".into(),
            _ => return Ok(()),
        };
        Err(read_error(&self.path, format!("it {change} while in use; load it again")))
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
