//! The axes, lengths and scaling of a transform.

use std::ops::RangeFull;
use std::str::FromStr;

use outsize_core::{Error, Result, bail};

/// Which direction of a transform is divided by the number of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by its square root, so that the sum of squares is kept.
    Ortho,
    /// The forward one.
    Forward,
}

impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "backward" => Self::Backward,
            "ortho" => Self::Ortho,
            "forward" => Self::Forward,
            _ => {
                bail!(Value, "a transform's norm is 'backward', 'ortho' or 'forward', not '{name}'")
            }
        })
    }
}

/// How a transform along one axis is taken. An axis alone converts to one.
#[derive(Clone, Debug)]
pub struct Along(pub(super) Over);

impl Along {
    /// The length of the signal. The input is cut, or padded with zeros, to suit it.
    #[must_use]
    pub fn length(self, length: usize) -> Self {
        Self(self.0.lengths(&[Some(length)]))
    }

    /// How the result is scaled.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self(self.0.norm(norm))
    }
}

impl From<isize> for Along {
    fn from(axis: isize) -> Self {
        Self([axis].into())
    }
}

/// How a transform over several axes is taken. A list of distinct axes converts to one, and so
/// does `..` for all of them, or for as many last ones as there are lengths.
#[derive(Clone, Debug)]
pub struct Over {
    pub(super) axes: Option<Vec<isize>>,
    pub(super) lengths: Option<Vec<Option<usize>>>,
    pub(super) norm: Norm,
}

impl Over {
    /// The length of the signal along each axis, or `None` for the extent of the input. That is
    /// cut, or padded with zeros, to suit them.
    #[must_use]
    pub fn lengths(self, lengths: &[Option<usize>]) -> Self {
        Self { lengths: Some(lengths.to_vec()), ..self }
    }

    /// How the result is scaled.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    pub(super) fn or_last_two(self) -> Self {
        Self { axes: self.axes.or_else(|| Some(vec![-2, -1])), ..self }
    }

    /// With the scaling of the opposite direction.
    pub(super) fn reversed(self) -> Self {
        match self.norm {
            Norm::Backward => self.norm(Norm::Forward),
            Norm::Ortho => self,
            Norm::Forward => self.norm(Norm::Backward),
        }
    }
}

impl From<RangeFull> for Over {
    fn from(_: RangeFull) -> Self {
        Self { axes: None, lengths: None, norm: Norm::default() }
    }
}

impl From<&[isize]> for Over {
    fn from(axes: &[isize]) -> Self {
        Self { axes: Some(axes.to_vec()), ..Self::from(..) }
    }
}

impl<const N: usize> From<[isize; N]> for Over {
    fn from(axes: [isize; N]) -> Self {
        axes.as_slice().into()
    }
}
