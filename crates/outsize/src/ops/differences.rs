//! Differences between neighbours, and the derivatives that they estimate.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Result, bail};

use super::dtypes::accumulator;
use crate::{Array, Index, Operand};

/// How differences are taken. An axis alone converts to first differences along it.
#[derive(Clone, Debug)]
pub struct Differences {
    axis: isize,
    order: usize,
    prepend: Option<Array>,
    append: Option<Array>,
}

impl Differences {
    /// How many times over they are taken, each shortening the axis by one.
    #[must_use]
    pub fn order(self, order: usize) -> Self {
        Self { order, ..self }
    }

    /// Joins `layers` to the start of the axis first. A 0-d array fills one layer.
    #[must_use]
    pub fn prepend(self, layers: Array) -> Self {
        Self { prepend: Some(layers), ..self }
    }

    /// The same for the end of the axis.
    #[must_use]
    pub fn append(self, layers: Array) -> Self {
        Self { append: Some(layers), ..self }
    }
}

impl From<isize> for Differences {
    fn from(axis: isize) -> Self {
        Self { axis, order: 1, prepend: None, append: None }
    }
}

impl Array {
    /// Each value less the one before it along an axis, or for bools whether the two differ.
    pub fn diff(&self, along: impl Into<Differences>) -> Result<Self> {
        let Differences { axis, order, prepend, append } = along.into();
        if order == 0 {
            return Ok(self.clone());
        }
        let axis = shape::axis(axis, self.ndim())?;
        let as_layers = |part: Self| match part.ndim() {
            0 => part.broadcast_to(&self.shape_with(axis, 1)),
            _ => Ok(part),
        };
        let parts = [prepend, Some(self.clone()), append].into_iter().flatten().map(as_layers);
        let joined = Self::concat(&parts.collect::<Result<Vec<_>>>()?, axis as isize)?;
        let extent = joined.shape()[axis].saturating_sub(order);
        if extent == 0 || joined.size() == 0 {
            return Self::zeros(&joined.shape_with(axis, extent), joined.dtype());
        }
        (0..order).try_fold(joined, |x, _| {
            let (later, earlier) = (x.slice_along(axis, 1..)?, x.slice_along(axis, ..-1)?);
            if x.dtype() == DType::Bool {
                later.not_equal(earlier)
            } else {
                later.subtract(earlier)
            }
        })
    }

    /// The first differences of all elements in row-major order, between the elements of `before`
    /// and `after`, which are converted to this dtype.
    pub fn ediff1d(&self, before: Option<&Self>, after: Option<&Self>) -> Result<Self> {
        let (dtype, differences) = (self.dtype(), self.ravel()?.diff(0)?);
        let parts = [before, Some(&differences), after].into_iter().flatten().map(|part| {
            if part.dtype().kind() > dtype.kind() {
                bail!(Type, "ediff1d cannot join {} to differences of {dtype}", part.dtype());
            }
            part.ravel()?.astype(dtype)
        });
        Self::concat(&parts.collect::<Result<Vec<_>>>()?, 0)
    }

    /// The derivative along `axis`, from central differences inside and from one-sided ones of
    /// `edge_order` 1 or 2 at the ends. `spacing` is the distance between neighbours, or a vector
    /// with the coordinate of each. Bools and integers give float64.
    pub fn gradient(
        &self,
        axis: isize,
        spacing: impl Into<Operand>,
        edge_order: usize,
    ) -> Result<Self> {
        let axis = shape::axis(axis, self.ndim())?;
        if !matches!(edge_order, 1 | 2) {
            bail!(Value, "gradient takes an edge_order of 1 or 2, not {edge_order}");
        }
        if self.shape()[axis] <= edge_order {
            bail!(
                Shape,
                "gradient needs over {edge_order} element(s) along axis {axis} of shape {}",
                Tuple(self.shape())
            );
        }
        let (spacing, values) = (spacing.into(), self.astype(accumulator(self.mean_dtype()))?);
        let curve = Curve { steps: values.steps(axis, &spacing)?, values, axis };
        let (first, last) = match edge_order {
            1 => (curve.chord(0)?, curve.chord(self.shape()[axis] as isize - 2)?),
            _ => curve.parabolic_ends()?,
        };
        let inside = curve.inside(!spacing.shape().is_empty())?;
        let [first, inside, last] =
            [first, inside, last].map(|part| part.astype(self.mean_dtype()));
        Self::concat([&first?, &inside?, &last?], axis as isize)
    }

    /// The distances between neighbours along `axis`, which broadcast along the others.
    fn steps(&self, axis: usize, spacing: &Operand) -> Result<Self> {
        let extent = self.shape()[axis];
        let steps = match spacing {
            Operand::Scalar(_) => spacing.conform(&[extent - 1], self.dtype().real())?,
            Operand::Array(given) => {
                let given = given.astype(accumulator(given.mean_dtype()))?;
                match given.shape() {
                    [] => given.broadcast_to(&[extent - 1])?,
                    &[len] if len == extent => given.diff(0)?,
                    other => bail!(
                        Shape,
                        "gradient needs one spacing or {extent} coordinates for axis {axis}, \
                         not an array of shape {}",
                        Tuple(other)
                    ),
                }
            }
        };
        let mut lined_up = vec![1; self.ndim()];
        lined_up[axis] = extent - 1;
        steps.reshaped(&lined_up)
    }
}

/// Samples along an axis, with the steps between them.
struct Curve {
    values: Array,
    steps: Array,
    axis: usize,
}

impl Curve {
    /// The slope from one sample to the next.
    fn chord(&self, from: isize) -> Result<Array> {
        let layer = |x: &Array, at: isize| x.slice_along(self.axis, at..at + 1);
        let rise = layer(&self.values, from + 1)?.subtract(layer(&self.values, from)?)?;
        rise.divide(layer(&self.steps, from)?)
    }

    /// The steps before and after each inner sample.
    fn steps_around(&self) -> Result<[Array; 2]> {
        Ok([self.steps.slice_along(self.axis, ..-1)?, self.steps.slice_along(self.axis, 1..)?])
    }

    /// The values before, at and after each inner sample.
    fn values_around(&self) -> Result<[Array; 3]> {
        let part = |index: Index| self.values.slice_along(self.axis, index);
        let inner = self.steps.shape()[self.axis] as isize;
        Ok([part((..-2).into())?, part((1..inner).into())?, part((2..).into())?])
    }

    fn inside(&self, may_be_uneven: bool) -> Result<Array> {
        let ([before, after], [previous, _, next]) = (self.steps_around()?, self.values_around()?);
        let central = next.subtract(previous)?.divide(before.add(after)?)?;
        if !may_be_uneven {
            return Ok(central);
        }
        // On an even grid the middle sample has no weight, and must not matter even if it is NaN.
        let is_even = self.steps.equal(self.steps.slice_along(self.axis, ..1)?)?.all(..)?;
        is_even.r#where(central, self.parabolic(&Array::zeros(&[], self.steps.dtype())?)?)
    }

    fn parabolic_ends(&self) -> Result<(Array, Array)> {
        let [before, after] = self.steps_around()?;
        let first = self.parabolic(&before.negative()?)?.slice_along(self.axis, ..1)?;
        Ok((first, self.parabolic(&after)?.slice_along(self.axis, -1..)?))
    }

    /// The slope of the parabola through each three samples, `offset` past the middle one.
    fn parabolic(&self, offset: &Array) -> Result<Array> {
        let ([before, after], [previous, middle, next]) =
            (self.steps_around()?, self.values_around()?);
        let (span, twice) = (before.add(&after)?, offset.add(offset)?);
        let of_previous = twice.subtract(&after)?.divide(&before)?.divide(&span)?;
        let of_middle =
            after.subtract(&before)?.subtract(&twice)?.divide(&before)?.divide(&after)?;
        let of_next = twice.add(&before)?.divide(&after)?.divide(&span)?;
        let first_two = previous.multiply(of_previous)?.add(middle.multiply(of_middle)?)?;
        first_two.add(next.multiply(of_next)?)
    }
}
