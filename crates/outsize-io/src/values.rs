//! An array that is being saved, which a format takes a box at a time.

use std::io;
use std::ops::Range;
use std::rc::Rc;

use outsize_core::{DType, Result};

use crate::chunked::{Chunk, Grid};
use crate::fault::carried;
use crate::{Writing, parallel};

/// Computes the elements in a box. They are row-major, or column-major if told `true`.
type Compute<'a> = Rc<dyn Fn(&[Range<usize>], bool) -> Result<Vec<u8>> + 'a>;

/// Encoded bytes that wait to be written, between two chances to stop.
const ENCODED_AT_ONCE: usize = 4 << 20;

/// An array whose values are computed as they are wanted.
#[derive(Clone)]
pub struct Values<'a> {
    /// The type of the elements.
    pub dtype: DType,
    /// The extent of each axis.
    pub shape: Vec<usize>,
    /// Gives the bytes of a box.
    pub compute: Compute<'a>,
}

impl Values<'_> {
    pub(crate) fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// Gives `take` each stretch of the row-major bytes in turn.
    pub(crate) fn in_order(
        &self,
        writing: Writing<'_>,
        mut take: impl FnMut(Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let elements =
            Grid::new(self.shape.clone(), vec![1; self.shape.len()], self.dtype.itemsize());
        self.in_parcels(&elements.joined(writing.room), |_, bytes| take(bytes))
    }

    /// Has each chunk encoded, on all cores, and gives it to `put` with its place in the grid.
    pub(crate) fn in_chunks<T: Send>(
        &self,
        grid: &Grid,
        writing: Writing<'_>,
        encode: impl Fn(&[usize], Vec<u8>) -> io::Result<T> + Sync,
        mut put: impl FnMut(&[usize], T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.in_parcels(&grid.joined(writing.room), |part, bytes| {
            let own =
                Grid::new(part.iter().map(Range::len).collect(), grid.chunk.clone(), grid.itemsize);
            let parcel = Chunk::dense(bytes, &own.shape, own.itemsize);
            let encoded = |&number: &usize| {
                let mut place = own.place(number);
                let bytes = parcel.extract(&own.part(&place), &own.chunk, own.itemsize);
                (0..place.len()).for_each(|axis| place[axis] += part[axis].start / own.chunk[axis]);
                encode(&place, bytes).map(|chunk| (place, chunk))
            };
            let numbers: Vec<_> = (0..own.count()).collect();
            in_batches(&numbers, own.chunk_bytes(), writing, encoded, |(place, chunk)| {
                put(&place, chunk)
            })
        })
    }

    fn in_parcels(
        &self,
        parcels: &Grid,
        mut take: impl FnMut(&[Range<usize>], Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        (0..parcels.count()).try_for_each(|number| {
            let part = parcels.part(&parcels.place(number));
            take(&part, (self.compute)(&part, false).map_err(carried)?)
        })
    }
}

/// Encodes items of so many `bytes` each on all cores, and gives the results to `put` in order.
pub(crate) fn in_batches<T: Sync, R: Send>(
    items: &[T],
    bytes: usize,
    writing: Writing<'_>,
    encode: impl Fn(&T) -> io::Result<R> + Sync,
    mut put: impl FnMut(R) -> io::Result<()>,
) -> io::Result<()> {
    for batch in items.chunks(outsize_core::thread_count() * ENCODED_AT_ONCE.div_ceil(bytes)) {
        parallel::map(batch, &encode).into_iter().try_for_each(|encoded| put(encoded?))?;
        (writing.go_on)().map_err(carried)?;
    }
    Ok(())
}
