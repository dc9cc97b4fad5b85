//! The memory that a kernel can reach.

pub(crate) mod address;
mod words;

pub(crate) use address::{Region, Spot};
pub(crate) use words::Words;

/// What a kernel may expect of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is set, and is not to be written.
    In,
    /// It is not set, and all of it is to be written.
    Out,
    /// It is set, and may be written.
    InOut,
}

/// Global memory that is passed to a kernel.
pub struct Buffer {
    pub(crate) name: String,
    pub(crate) access: Access,
    pub(crate) shape: Vec<usize>,
    pub(crate) element_bytes: usize,
    pub(crate) alignment: usize,
    pub(crate) words: Words,
}

impl Buffer {
    /// A buffer of zeros, unless there is no memory for it. `alignment` is that of the structs that
    /// it holds, and 1 for numbers: fewer bytes than that may be padding, and so stay unset.
    pub fn new(
        name: String,
        access: Access,
        shape: Vec<usize>,
        element_bytes: usize,
        alignment: usize,
    ) -> Option<Self> {
        let element_bytes = element_bytes.max(1);
        let words =
            Words::zeroed(shape.iter().copied().try_fold(element_bytes, usize::checked_mul)?)?;
        Some(Self { name, access, shape, element_bytes, alignment, words })
    }

    /// Copies bytes in. They must fit.
    pub fn write(&self, at: usize, bytes: &[u8]) {
        self.words.write(at, bytes);
    }

    /// Copies bytes out. They must be there.
    pub fn read(&self, at: usize, bytes: &mut [u8]) {
        self.words.read(at, bytes);
    }
}
