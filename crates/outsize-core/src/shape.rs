//! Checked arithmetic on shapes and axes.

use std::fmt;

use crate::{DType, Result, bail, error};

/// Shows a shape as Python does: `(3,)`, `(2, 3)`.
pub struct Tuple<'a, T>(pub &'a [T]);

impl<T: fmt::Display> fmt::Display for Tuple<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(T::to_string).collect();
        write!(f, "({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }
}

/// The bytes of a dense array. Once this succeeds, no stride or offset into it can overflow.
pub fn byte_size(shape: &[usize], dtype: DType) -> Result<usize> {
    let bytes = (shape.iter().filter(|&&extent| extent > 0))
        .try_fold(dtype.itemsize(), |bytes, &extent| bytes.checked_mul(extent));
    match bytes {
        Some(bytes) if isize::try_from(bytes).is_ok() => {
            Ok(if shape.contains(&0) { 0 } else { bytes })
        }
        _ => bail!(
            Overflow,
            "shape {} is too large: an array of {dtype} must take fewer than 2^63 bytes",
            Tuple(shape)
        ),
    }
}

/// The shape that two shapes broadcast to.
pub fn broadcast(a: &[usize], b: &[usize]) -> Result<Vec<usize>> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = long.to_vec();
    for (extent, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            bail!(Shape, "shapes {} and {} cannot be broadcast together", Tuple(a), Tuple(b));
        }
    }
    Ok(shape)
}

/// A position in `0..len`, counted from the end when negative.
pub fn position(index: isize, len: usize) -> Option<usize> {
    let position = if index < 0 { len.checked_add_signed(index)? } else { index as usize };
    (position < len).then_some(position)
}

/// An axis of an array with `rank` axes, counted from the end when negative.
pub fn axis(axis: isize, rank: usize) -> Result<usize> {
    position(axis, rank).ok_or_else(|| {
        error!(Axis, "axis {axis} is out of bounds for an array of dimension {rank}")
    })
}

/// Several distinct axes, in the order given.
pub fn axes(axes: &[isize], rank: usize) -> Result<Vec<usize>> {
    let mut resolved = Vec::with_capacity(axes.len());
    for &given in axes {
        let next = axis(given, rank)?;
        if resolved.contains(&next) {
            bail!(Axis, "axis {given} is repeated in {}", Tuple(axes));
        }
        resolved.push(next);
    }
    Ok(resolved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_that_wraps_to_something_small_is_refused() {
        assert!(byte_size(&[(1 << 62) + 1, 4], DType::Bool).is_err());
        assert!(byte_size(&[0, 1 << 62, 4], DType::Bool).is_err());
        assert_eq!(byte_size(&[0, 1 << 40], DType::Int64), Ok(0));
    }

    #[test]
    fn broadcasting_stretches_only_ones() {
        assert_eq!(broadcast(&[3, 1], &[2, 1, 0]), Ok(vec![2, 3, 0]));
        let message = broadcast(&[3], &[2, 4]).unwrap_err().to_string();
        assert_eq!(message, "shapes (3,) and (2, 4) cannot be broadcast together");
    }
}
