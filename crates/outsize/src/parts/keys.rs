//! Single elements of a sorted vector, read by the host to decide where to cut it.

use std::ops::Range;
use std::sync::Arc;

use outsize_core::routine::sort_key;
use outsize_core::{DType, Result};

use crate::store::{Storage, Tier};
use crate::{Array, run};

pub(super) struct Keys {
    storage: Arc<Storage>,
    dtype: DType,
    descending: bool,
}

impl Keys {
    /// Stores the vector, if it is pending.
    pub fn of(sorted: &Array, descending: bool) -> Result<Self> {
        Ok(Self { storage: run::storage(&sorted.node)?, dtype: sorted.dtype(), descending })
    }

    pub fn bits(&self, position: usize) -> Result<u64> {
        let (mut bytes, itemsize) = ([0; 8], self.dtype.itemsize());
        // The pieces are not kept, since that would pin them.
        self.storage
            .pieces(Tier::host())?
            .read_into(position * itemsize, &mut bytes[..itemsize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn at(&self, position: usize) -> Result<u64> {
        Ok(sort_key(self.bits(position)?, self.dtype, self.descending))
    }

    /// Where `key` would go `within` these positions: to the `right` of its equals, or to their left.
    pub fn search(&self, mut within: Range<usize>, key: u64, right: bool) -> Result<usize> {
        while !within.is_empty() {
            let middle = within.start.midpoint(within.end);
            match self.at(middle)? {
                own if own < key || (right && own == key) => within.start = middle + 1,
                _ => within.end = middle,
            }
        }
        Ok(within.start)
    }
}
