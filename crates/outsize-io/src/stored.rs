//! An array in a file, as each format gives it to the engine.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use outsize_core::shape::Tuple;
use outsize_core::{DType, Result};

use crate::Disk;
use crate::chunked::{Chunk, Chunked, Decode, Grid};
use crate::fault::{byte_size, fail, read_error};
use crate::input::{Bytes, are_too_many_open};
use crate::number::Number;

/// Fills a buffer with the row-major bytes of an array, from a position on.
pub(crate) type Fetch = Arc<dyn Fn(usize, &mut [u8]) -> io::Result<()> + Send + Sync>;

/// How the bytes of an array are reached.
#[derive(Clone)]
pub(crate) enum Content {
    /// At any position, as cheaply as at any other.
    Plain(Fetch),
    /// Best in order, since they are compressed as one stream.
    Stream(Fetch),
    Chunks(Grid, Decode),
}

/// An array whose values are still in a file.
pub struct Stored {
    /// The type of the elements.
    pub dtype: DType,
    /// The shape in which they are row-major.
    pub shape: Vec<usize>,
    /// The axes from this one on are the array's in reverse, as column-major order has them.
    pub reversed_from: usize,
    /// Whether it is text, parsed or still to be, which should be copied and then dropped.
    pub must_be_read_now: bool,
    pub(crate) holds_file: bool,
    pub(crate) content: Content,
    pub(crate) origin: Origin,
}

/// Where an array came from, and how to tell that it is still there.
#[derive(Clone)]
pub(crate) struct Origin {
    pub path: PathBuf,
    pub check: Arc<dyn Fn() -> io::Result<()> + Send + Sync>,
}

impl Origin {
    pub fn new(path: &Path, check: impl Fn() -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { path: path.into(), check: Arc::new(check) }
    }

    pub fn verify(&self) -> Result<()> {
        (self.check)().map_err(|cause| read_error(&self.path, cause))
    }

    /// The error for a read that failed, which a change to the file would explain best.
    pub fn blame(&self, cause: io::Error) -> outsize_core::Error {
        self.verify().err().unwrap_or_else(|| read_error(&self.path, cause))
    }
}

impl Stored {
    pub(crate) fn new(dtype: DType, shape: Vec<usize>, content: Content) -> Self {
        let (reversed_from, origin) = (shape.len(), Origin::new(Path::new(""), || Ok(())));
        Self {
            dtype,
            shape,
            reversed_from,
            must_be_read_now: false,
            holds_file: false,
            content,
            origin,
        }
    }

    /// Elements that follow each other from `start` on, once it is known that all are there.
    pub(crate) fn dense(
        bytes: Arc<dyn Bytes>,
        start: usize,
        number: Number,
        shape: Vec<usize>,
    ) -> io::Result<Self> {
        let (dtype, needed) = (number.dtype, byte_size(&shape, number.dtype)?);
        let present = bytes.len_up_to(start.saturating_add(needed))?.saturating_sub(start);
        if present < needed {
            let shape = Tuple(&shape);
            fail!(
                "it is truncated: shape {shape} of {dtype} needs {needed} bytes of data, and it has {present}"
            );
        }
        let content = Content::within(&*bytes, converted(bytes.clone(), start, number, dtype));
        Ok(Self::new(dtype, shape, content))
    }

    /// The same bytes, where the first axis of the shape varies fastest.
    pub(crate) fn column_major(mut self) -> Self {
        self.shape.reverse();
        self.transposed()
    }

    pub(crate) fn transposed(self) -> Self {
        Self { reversed_from: 0, ..self }
    }

    /// For each axis of the array, which axis of [`shape`](Self::shape) it is.
    pub fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.reversed_from).chain((self.reversed_from..self.shape.len()).rev())
    }

    /// Extents that go with [`shape`](Self::shape), in the order of the array's axes.
    pub(crate) fn in_order(&self, extents: &[usize]) -> Vec<usize> {
        self.axes().map(|axis| extents[axis]).collect()
    }

    /// The size of all the elements.
    pub fn byte_size(&self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.itemsize()
    }

    /// Whether so many files are open that this should be read now, and its own closed.
    pub fn holds_one_file_too_many(&self) -> bool {
        self.holds_file && are_too_many_open()
    }

    /// Its bytes, as the engine reads them.
    pub fn disk(&self) -> Arc<dyn Disk> {
        let origin = self.origin.clone();
        match &self.content {
            Content::Plain(fetch) => Arc::new(Plain { fetch: fetch.clone(), origin }),
            _ => Arc::new(Chunked::new(self.chunks(), origin)),
        }
    }

    /// Its own chunks, or else stretches of its bytes.
    pub(crate) fn chunks(&self) -> (Grid, Decode) {
        const STRETCH: usize = 1 << 20;
        let (fetch, is_stream) = match self.content.clone() {
            Content::Chunks(grid, decode) => return (grid, decode),
            Content::Plain(fetch) => (fetch, false),
            Content::Stream(fetch) => (fetch, true),
        };
        let (len, itemsize) = (self.byte_size(), self.dtype.itemsize());
        let side = len.clamp(itemsize, STRETCH) / itemsize;
        let grid = Grid::new(vec![len / itemsize], vec![side], itemsize);
        let decode = move |place: &[usize]| {
            let mut bytes = vec![0; STRETCH.min(len - place[0] * STRETCH)];
            fetch(place[0] * STRETCH, &mut bytes).map(|()| Chunk { bytes, strides: vec![itemsize] })
        };
        (if is_stream { grid.in_one_run() } else { grid }, Arc::new(decode))
    }
}

impl Content {
    /// For a `fetch` that reads these `bytes`.
    pub fn within(bytes: &dyn Bytes, fetch: Fetch) -> Self {
        if bytes.is_compressed() { Self::Stream(fetch) } else { Self::Plain(fetch) }
    }
}

/// Gives as `dtype` the numbers that follow each other from `start` on.
pub(crate) fn converted(bytes: Arc<dyn Bytes>, start: usize, from: Number, dtype: DType) -> Fetch {
    Arc::new(move |at, into| {
        let at = start + at / dtype.itemsize() * from.dtype.itemsize();
        from.read_as(dtype, into, |stored| bytes.read(at, stored))
    })
}

struct Plain {
    fetch: Fetch,
    origin: Origin,
}

impl Disk for Plain {
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()> {
        (self.fetch)(at, into).map_err(|cause| self.origin.blame(cause))
    }

    fn verify(&self) -> Result<()> {
        self.origin.verify()
    }
}
