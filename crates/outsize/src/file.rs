//! Arrays from files and to them.

use std::path::Path;
use std::sync::Arc;

use outsize_core::{Error, ErrorKind, Result};
use outsize_io::{Format, npy};

use crate::progress::Request;
use crate::store::Storage;
use crate::{Array, run};

/// Files up to this size are not worth keeping open.
const READ_AT_ONCE: usize = 64 << 10;

/// The array in a `.npy` file, of either order and either endianness.
///
/// Only the header is read now, and later only the parts that are used. If the file is changed
/// meanwhile, using the array is an error; replacing it by a rename, as [`save`] does, is harmless.
/// A pipe or a small file is read at once, and so is any file when half as many are in use as the
/// process may open.
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    let path = path.as_ref();
    let mut reader = npy::Reader::open(path)?;
    let npy::Header { dtype, mut shape, fortran_order, .. } = reader.header().clone();
    if fortran_order {
        shape.reverse();
    }
    let stored =
        if reader.is_stream() || reader.byte_size() <= READ_AT_ONCE || reader.is_one_too_many() {
            let read = Array::from_bytes(&shape, dtype, |at, bytes| reader.next(at, bytes));
            read.map_err(|why| match why.kind() {
                ErrorKind::Io => why,
                kind => Error::new(kind, format!("cannot read {}: {why}", path.display())),
            })?
        } else {
            Array::stored(&shape, dtype, Storage::on_disk(reader.byte_size(), Arc::new(reader)))
        };
    if fortran_order { stored.transpose() } else { Ok(stored) }
}

/// Writes `array` as a `.npy` file. Any other extension is an error.
///
/// A pending array goes to the file as it is computed, and stays pending.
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
    let (path, request) = (path.as_ref(), Request::begin()?);
    let writer = Arc::new(match Format::for_writing(path)? {
        Format::Npy => npy::Writer::create(path, array.dtype(), array.shape())?,
    });
    if writer.is_stream() {
        // Tiles come in any order, so a pipe has to wait for all of them.
        run::delivery(&array.node)?.drain(&request, |bytes| writer.append(bytes))?;
    } else {
        run::stream(&array.node, Storage::on_disk(array.node.bytes(), writer.clone()), &request)?;
    }
    writer.publish(|| request.report())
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
