//! Cuts an array into parts, and builds one from parts, in row-major order.

use std::sync::Arc;

use outsize_core::{DType, Layout, Result};

use crate::progress::{self, Request};
use crate::store::{Storage, Tier};
use crate::{Array, Index, place, run};

/// Slices of an array of `shape` that follow each other, each with at `most` so many elements.
pub(crate) fn cuts(shape: &[usize], most: usize) -> impl Iterator<Item = Vec<Index>> + use<> {
    let below = |axis: usize| shape[axis + 1..].iter().product::<usize>();
    let cut = (0..shape.len()).find(|&axis| below(axis) <= most);
    let (mut counts, height) = cut.map_or((Vec::new(), 1), |axis| {
        (shape[..=axis].to_vec(), (most / below(axis)).min(shape[axis]))
    });
    counts.last_mut().into_iter().for_each(|count| *count = count.div_ceil(height));
    let strides = Layout::dense(&counts).strides;
    (0..counts.iter().product::<usize>() as isize).map(move |number| {
        let index = |axis: usize| {
            let step = if axis + 1 == counts.len() { height as isize } else { 1 };
            let start = number / strides[axis] % counts[axis] as isize * step;
            Index::from(start..start + step)
        };
        (0..counts.len()).map(index).collect()
    })
}

/// An array that is being written. Each part is dropped once it is in, so only the whole is kept.
pub(crate) struct Assembly {
    storage: Arc<Storage>,
    written: usize,
}

impl Assembly {
    /// With room for an array of `shape`, on the named device as far as that has any.
    pub fn new(shape: &[usize], dtype: DType) -> Result<Self> {
        let (request, blank) = (Request::begin()?, Array::zeros(shape, dtype)?.node);
        run::check_room([&blank].into_iter(), &request)?;
        let storage = Storage::vacant(blank.bytes());
        storage.make_blank(place::named(&request)?.unwrap_or(Tier::host()), &request)?;
        Ok(Self::onto(storage))
    }

    /// In storage that has its home.
    pub fn onto(storage: Arc<Storage>) -> Self {
        Self { storage, written: 0 }
    }

    /// Adds the elements of `part`, which has the right dtype.
    pub fn push(&mut self, part: &Array) -> Result<()> {
        let part = part.before_reshaping();
        if part.size() > 0 {
            let layout = Layout { offset: self.written as isize, ..Layout::dense(part.shape()) };
            run::assign(&part.node, self.storage.clone(), &layout)?;
            progress::note_part(part.node.bytes());
            self.written += part.size();
        }
        Ok(())
    }

    /// The array, once all of it has been written.
    pub fn finish(self, shape: &[usize], dtype: DType) -> Array {
        assert_eq!(self.written * dtype.itemsize(), self.storage.len, "a part is missing");
        Array::stored(shape, dtype, self.storage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_cover_an_array_in_order() -> Result<()> {
        let all = Array::iota(60)?.reshaped(&[3, 4, 5])?;
        for most in [1, 4, 5, 11, 20, 59, usize::MAX] {
            let mut seen = Vec::new();
            for cut in cuts(all.shape(), most) {
                let part = all.slice(&cut)?.to_vec::<i64>()?;
                assert!((1..=most).contains(&part.len()));
                seen.extend(part);
            }
            assert!(seen.into_iter().eq(0..60), "{most}");
        }
        assert_eq!(cuts(&[], 7).count(), 1);
        Ok(())
    }
}
