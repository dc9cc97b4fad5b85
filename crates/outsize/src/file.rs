//! Arrays from files and to them.

use std::path::Path;

use outsize_core::{Error, Result};
use outsize_io::{Format, npy};

use crate::Array;

/// The array in a `.npy` file, of either order and either endianness. A pipe will do.
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    let path = path.as_ref();
    let reader = npy::Reader::open(path)?;
    let npy::Header { dtype, mut shape, fortran_order, .. } = reader.header().clone();
    if fortran_order {
        shape.reverse();
    }
    let stored = Array::from_bytes(&shape, dtype, |bytes| reader.read_into(bytes));
    let stored = stored.map_err(|why| match why.kind() {
        outsize_core::ErrorKind::Io => why,
        kind => Error::new(kind, format!("cannot read {}: {why}", path.display())),
    })?;
    if fortran_order { stored.transpose() } else { Ok(stored) }
}

/// Computes `array` and writes it as a `.npy` file. Any other extension is an error.
///
/// The file appears only once it is whole: after a failure, what was at `path` is unchanged.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("counts.npy");
/// use outsize::{Array, load, save};
///
/// save(&path, &Array::arange(0, 3, 1, None)?)?;
/// save(&path, &(load(&path)? + 1)?)?;
/// assert_eq!(load(&path)?.to_vec::<i64>()?, [1, 2, 3]);
/// # Ok::<(), outsize::Error>(())
/// ```
pub fn save(path: impl AsRef<Path>, array: &Array) -> Result<()> {
    let path = path.as_ref();
    match Format::for_writing(path)? {
        Format::Npy => {
            array.with_bytes(|data| npy::write(path, array.dtype(), array.shape(), data))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::record_stages;

    #[test]
    fn fortran_order_is_a_view_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("columns.npy");
        let header = b"{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}\n";
        let length = [header.len() as u8, 0];
        let bytes = [&b"\x93NUMPY\x01\x00"[..], &length, header, &[0, 3, 1, 4, 2, 5]].concat();
        std::fs::write(&path, bytes).unwrap();

        let (array, stages) = record_stages(|| load(&path).unwrap());
        assert_eq!((array.shape(), stages.len()), (&[2, 3][..], 0));
        assert_eq!(array.to_vec::<u8>().unwrap(), [0, 1, 2, 3, 4, 5]);
    }
}
