//! The `.npy` format. The others are tested against their own libraries, in `tests/python`.

mod read;
mod write;

use std::path::Path;

use outsize_core::{DType, Result};
use outsize_io::{Options, Reading, open};

/// The dtype and the row-major shape, and the bytes.
type Whole = ((DType, Vec<usize>), Vec<u8>);

fn read_whole(path: &Path) -> Result<Whole> {
    let (options, spill_folder) = (&Options::default(), &std::env::temp_dir());
    let array = open(path, Reading { options, spill_folder, budget: 0, go_on: &|_, _| Ok(()) })?;
    let mut bytes = vec![9; array.byte_size()];
    array.disk().read(0, &mut bytes)?;
    Ok(((array.dtype, array.shape), bytes))
}
