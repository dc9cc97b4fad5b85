//! Arrays as text, character for character as NumPy 2.3 and later print them.

mod column;
mod decimal;
mod layout;
mod scalar;
#[cfg(test)]
mod tests;

use outsize_core::shape::Tuple;
use outsize_core::{Literal, Result, View, bail, with_element};

use crate::Array;

/// An array with more elements than this is abridged.
const THRESHOLD: usize = 1000;
/// Many short axes abridge nothing, and the text takes far more memory than the array.
const MOST_SHOWN: usize = 1 << 24;
/// How many items are shown at each end of an abridged axis.
const EDGE_ITEMS: usize = 3;

#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    abridged: bool,
}

impl Axis {
    fn shown(self) -> usize {
        if self.abridged { 2 * EDGE_ITEMS } else { self.extent }
    }
}

impl Array {
    /// The values as NumPy's `print` shows them. An array of more than 1000 elements is abridged,
    /// and only the elements shown are computed.
    ///
    /// ```
    /// use outsize::Array;
    ///
    /// assert_eq!(Array::linspace(0, 1, 3, true, None)?.to_text()?, "[0.  0.5 1. ]");
    /// let huge = (Array::arange(0, 1_i64 << 50, 1, None)? % 10)?;
    /// assert_eq!(huge.to_text()?, "[0 1 2 ... 1 2 3]");
    /// # Ok::<(), outsize::Error>(())
    /// ```
    pub fn to_text(&self) -> Result<String> {
        if self.size() == 0 {
            return Ok("[]".into());
        }
        if self.ndim() == 0 {
            return Ok(scalar::text(self.literals()?[0]));
        }
        let is_large = self.size() > THRESHOLD;
        let axis = |&extent| Axis { extent, abridged: is_large && extent > 2 * EDGE_ITEMS };
        let axes: Vec<_> = self.shape().iter().map(axis).collect();
        let shown: usize = axes.iter().map(|axis| axis.shown()).product();
        if shown > MOST_SHOWN {
            let shape = Tuple(self.shape());
            bail!(
                Value,
                "an array of shape {shape} would print {shown} elements; slice or save it"
            );
        }
        let words = column::words(&self.corners(&axes)?.literals()?, self.dtype());
        Ok(layout::text(&words, &axes))
    }

    /// The elements shown, as one view: an abridged axis becomes two, which end and where in it.
    fn corners(&self, axes: &[Axis]) -> Result<Self> {
        let mut walks = Vec::new();
        for (source, axis) in axes.iter().enumerate() {
            if axis.abridged {
                walks.push((2, Some((source, (axis.extent - EDGE_ITEMS) as isize))));
            }
            walks.push((if axis.abridged { EDGE_ITEMS } else { axis.extent }, Some((source, 1))));
        }
        let shape: Vec<_> = walks.iter().map(|(extent, _)| *extent).collect();
        self.view(View::new(vec![0; axes.len()], walks), &shape)
    }

    fn literals(&self) -> Result<Vec<Literal>> {
        with_element!(self.dtype(), T => {
            Ok(self.to_vec::<T>()?.into_iter().map(Literal::new).collect())
        })
    }
}
