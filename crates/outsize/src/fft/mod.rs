//! Discrete Fourier transforms: the Array API standard's `fft` extension, and NumPy's 2-d forms.
//!
//! Transforms are lazy, and the axes that they leave alone are a batch of any size. Single precision
//! stays single, and bools and integers become double.
//!
//! ```
//! use outsize::Array;
//! use outsize::fft::{self, Along, Norm};
//!
//! let signal = Array::from_slice(&[0.0, 1.0, 0.0, -1.0], &[4])?;
//! let amplitudes = fft::rfft(&signal, Along::from(0).norm(Norm::Forward))?.abs()?;
//! assert_eq!(amplitudes.to_vec::<f64>()?, [0.0, 0.5, 0.0]);
//! assert_eq!(fft::rfftfreq(4, 0.125, None)?.to_vec::<f64>()?, [0.0, 2.0, 4.0]);
//! # Ok::<(), outsize::Error>(())
//! ```

mod frequencies;
mod options;
mod transform;

use outsize_core::Result;
use outsize_core::routine::Transform::{Forward, FromReal, Inverse, ToReal};

use crate::Array;
pub use frequencies::{fftfreq, fftshift, ifftshift, rfftfreq};
pub use options::{Along, Norm, Over};
use transform::transform;

/// The spectrum along one axis.
pub fn fft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("fft", Forward, x, along.into().0)
}

/// The inverse of [`fft`].
pub fn ifft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("ifft", Inverse, x, along.into().0)
}

/// The first `n / 2 + 1` terms of the spectrum of a real signal. The rest are their conjugates.
pub fn rfft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("rfft", FromReal, x, along.into().0)
}

/// The inverse of [`rfft`]. Unless its length is given, `m` terms make a signal of `2 (m - 1)`.
pub fn irfft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("irfft", ToReal, x, along.into().0)
}

/// The real spectrum of a Hermitian signal, from its first half. Its length is as for [`irfft`].
pub fn hfft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("hfft", ToReal, &x.conjugated()?, along.into().0.reversed())
}

/// The inverse of [`hfft`].
pub fn ihfft(x: &Array, along: impl Into<Along>) -> Result<Array> {
    transform("ihfft", FromReal, x, along.into().0.reversed())?.conj()
}

/// The spectrum over several axes.
pub fn fftn(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("fftn", Forward, x, over.into())
}

/// The inverse of [`fftn`].
pub fn ifftn(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("ifftn", Inverse, x, over.into())
}

/// [`rfft`] along the last of several axes, and then [`fft`] along the others.
pub fn rfftn(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("rfftn", FromReal, x, over.into())
}

/// The inverse of [`rfftn`]. The length of the last axis is as for [`irfft`].
pub fn irfftn(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("irfftn", ToReal, x, over.into())
}

/// [`fftn`], where `..` means the last two axes.
pub fn fft2(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("fft2", Forward, x, over.into().or_last_two())
}

/// [`ifftn`], where `..` means the last two axes.
pub fn ifft2(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("ifft2", Inverse, x, over.into().or_last_two())
}

/// [`rfftn`], where `..` means the last two axes.
pub fn rfft2(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("rfft2", FromReal, x, over.into().or_last_two())
}

/// [`irfftn`], where `..` means the last two axes.
pub fn irfft2(x: &Array, over: impl Into<Over>) -> Result<Array> {
    transform("irfft2", ToReal, x, over.into().or_last_two())
}
