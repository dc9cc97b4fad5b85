//! Selection by a mask. The shape of the result depends on the values, so it is computed now.

use outsize_core::routine::{Routine, Task};
use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result, bail};

use crate::graph::Operation;
use crate::parts::{Room, cuts};
use crate::progress::{self, Request};
use crate::{Array, run};

impl Array {
    /// For each axis, the int64 indices of the elements that are not zero, in row-major order.
    pub fn nonzero(&self) -> Result<Vec<Self>> {
        if self.ndim() == 0 {
            bail!(Shape, "nonzero needs an axis to give indices along, but the array is 0-d");
        }
        self.flatnonzero()?.unraveled(self.shape())
    }

    /// The row-major positions of those elements.
    pub fn flatnonzero(&self) -> Result<Self> {
        Ok(self.astype(DType::Bool)?.compact(None)?.known_below(self.size()))
    }

    /// The layers along `axis` where the vector `mask` is not zero. Without an axis, the elements
    /// are counted in row-major order. A mask that is too short counts as false beyond its end.
    pub fn compress(&self, mask: &Self, axis: Option<isize>) -> Result<Self> {
        let Some(axis) = axis else { return self.ravel()?.compress(mask, Some(0)) };
        if mask.ndim() != 1 {
            bail!(Shape, "compress takes a vector as its mask, not shape {}", Tuple(mask.shape()));
        }
        match mask.shape() == self.shape() && shape::axis(axis, 1).is_ok() {
            true => mask.astype(DType::Bool)?.compact(Some(self)),
            false => self.take(&mask.flatnonzero()?, Some(axis)),
        }
    }

    /// The vector of the `values`, or else of the positions, where these bools are true.
    pub(super) fn compact(&self, values: Option<&Self>) -> Result<Self> {
        let dtype = values.map_or(DType::Int64, Self::dtype);
        let task = |len, kept| Task {
            routine: Routine::Compact { len, kept, positions: values.is_none() },
            dtype,
            batch: 1,
        };
        let of_part = |mask: &Self, values: Option<&Self>| {
            let count = mask.count_nonzero(..)?;
            run::evaluate(vec![count.node.clone(), mask.node.clone()])?;
            let kept = count.item::<i64>()? as usize;
            let operation = Operation::Routine(task(mask.size(), kept));
            let part = Self::pending(operation, [mask].into_iter().chain(values), &[kept], dtype)?;
            run::evaluate(vec![part.node.clone()]).map(|()| part)
        };
        let most = Room::now().part_len(self.size(), 0, |len| task(len, len));
        if self.size() <= most {
            return of_part(self, values);
        }

        let (mut parts, mut passed) = (Vec::new(), 0);
        Request::begin()?.in_parts(self.size() as f64, || {
            cuts(self.shape(), most).try_for_each(|cut| {
                let (mask, own) = (self.slice(&cut)?, values.map(|values| values.slice(&cut)));
                let part = of_part(&mask, own.transpose()?.as_ref())?;
                parts.push(if values.is_some() { part } else { part.add(passed)? });
                progress::note_part(mask.size());
                passed += mask.size();
                Result::<()>::Ok(())
            })
        })?;
        let whole = Self::concat(&parts, 0)?;
        run::evaluate(vec![whole.node.clone()]).map(|()| whole)
    }
}
