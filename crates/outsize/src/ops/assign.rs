//! Assignment, the one operation that changes an array.

use std::sync::Arc;

use outsize_core::shape::Tuple;
use outsize_core::{Kind, Layout, Result, View, bail, shape};

use super::index::select;
use super::pick::Pick;
use crate::graph::Operation;
use crate::profile::Work;
use crate::progress::Request;
use crate::store::Storage;
use crate::{Array, Index, Operand, place, run};

impl Array {
    /// Sets the part that `indices` select to `value`, broadcast and converted to fit. Where an
    /// element is selected more than once, the last value stays.
    ///
    /// `value` is read before anything is written, and clones and pending results keep the old
    /// values. The work is done now: in place if nothing else refers to this array, else on a copy.
    /// If it fails or is cancelled once writing has begun, reading this array is an error from then on.
    ///
    /// ```
    /// use outsize::{Array, s};
    ///
    /// let mut u = Array::arange(0, 4, 1, None)?;
    /// u.assign(s![1..], u.slice(s![..-1])?)?;
    /// assert_eq!(u.to_vec::<i64>()?, [0, 0, 1, 2]);
    /// # Ok::<(), outsize::Error>(())
    /// ```
    pub fn assign(&mut self, indices: &[Index], value: impl Into<Operand>) -> Result<()> {
        if let Some(pick) = Pick::new(self.shape(), indices)? {
            return pick.write(self, value.into(), false);
        }
        let (region, extents) = select(self.shape(), indices)?;
        let value = self.fit(value.into(), &extents)?;
        self.assign_view(&region, &extents, value)
    }

    /// Adds `value` to that part instead, once for each time that an element is selected, as
    /// NumPy's `add.at` does. The order of the additions is not specified.
    pub fn add_at(&mut self, indices: &[Index], value: impl Into<Operand>) -> Result<()> {
        if let Some(pick) = Pick::new(self.shape(), indices)? {
            return pick.write(self, value.into(), true);
        }
        let (region, extents) = select(self.shape(), indices)?;
        let sum = self.view(region.clone(), &extents)?.add(self.fit(value.into(), &extents)?)?;
        self.assign_view(&region, &extents, sum)
    }

    /// `value` has this array's dtype, and broadcasts to the view's `extents`.
    pub(super) fn assign_view(
        &mut self,
        region: &View,
        extents: &[usize],
        value: Self,
    ) -> Result<()> {
        if extents.contains(&0) {
            return Ok(());
        }
        if extents == self.shape() && *region == View::identity(extents) {
            *self = value.broadcast_to(extents)?;
            return Ok(());
        }
        if value.node.reads(&self.node) {
            run::evaluate(vec![value.node.clone()])?;
        }
        let value = value.broadcast_to(extents)?;
        let layout = region.locate(&Layout::dense(self.shape()));

        run::assign(&value.node, self.make_unshared()?, &layout)
    }

    /// Gives this array storage that nothing else can see, on the device in force if it fits there.
    pub(super) fn make_unshared(&mut self) -> Result<Arc<Storage>> {
        let storage = run::storage(&self.node)?;
        // A row that was taken earlier is cheaper to copy than the array that it would pin.
        let mut views = self.node.small_views.live();
        views.retain(|view| view.recipe().is_some());
        if views.iter().map(|view| view.size()).sum::<usize>() < self.size() / 2 {
            run::evaluate(views)?;
        }
        *self = Self::stored(self.shape(), self.dtype(), storage.clone());

        let named = place::named(&Request::begin()?)?;
        let copying = Work::Rough { additions: 0.0, dtype: self.dtype() };
        let is_misplaced = named
            .is_some_and(|named| named != storage.home() && place::lack(named, copying).is_none())
            && storage.len <= place::budget().usable / 2;
        // The new node and this function hold one reference each.
        if Arc::strong_count(&storage) == 2 && !is_misplaced && !storage.is_input() {
            return Ok(storage);
        }
        let whole = Operation::View(View::identity(self.shape()));
        *self = Self::pending(whole, [&*self], self.shape(), self.dtype())?;
        run::storage(&self.node)
    }

    /// `value` in this array's dtype, once it is known to broadcast to `extents`.
    pub(super) fn fit(&self, value: Operand, extents: &[usize]) -> Result<Self> {
        let value = match value {
            Operand::Array(array) => array,
            Operand::Scalar(number) => Self::full(&[], number, Some(self.dtype()))?,
        };
        if value.dtype().kind() == Kind::Complex
            && !matches!(self.dtype().kind(), Kind::Complex | Kind::Bool)
        {
            let (from, to) = (value.dtype(), self.dtype());
            bail!(Type, "assigning {from} to an array of {to} would drop the imaginary part");
        }
        // As in NumPy, leading axes of extent 1 do not count.
        let spare = value.ndim().saturating_sub(extents.len());
        let (leading, rest) = value.shape().split_at(spare);
        let broadcasts = shape::broadcast(rest, extents).is_ok_and(|common| common == extents);
        if !broadcasts || leading.iter().any(|&extent| extent != 1) {
            let (from, to) = (Tuple(value.shape()), Tuple(extents));
            bail!(Shape, "a value of shape {from} cannot be assigned to a selection of shape {to}");
        }
        value.reshaped(rest)?.astype(self.dtype())
    }
}
