//! NumPy's `.npy` format: a magic string, a version, a Python dict, and the elements.

mod descr;
mod header;
mod preamble;
mod reader;
mod writer;

pub use header::Header;
pub use reader::Reader;
pub use writer::Writer;
