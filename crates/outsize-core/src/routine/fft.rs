//! Fourier transforms, as a backend takes them.

use super::Port;
use crate::DType;

/// A transform along all axes of an item, in single or double precision. It is never scaled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fft {
    /// Which.
    pub transform: Transform,
    /// The one to three extents of the signal. That of a half spectrum ends in `last / 2 + 1`.
    pub shape: Vec<usize>,
}

/// From what to what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    /// A complex signal to its spectrum.
    Forward,
    /// A spectrum to its complex signal.
    Inverse,
    /// A real signal to its half spectrum.
    FromReal,
    /// A half spectrum to a real signal. As in NumPy, the leading axes are inverted first, and then
    /// the imaginary parts that a real line cannot have are ignored.
    ToReal,
}

impl Fft {
    /// The input, whose dtype is `dtype`, and the output.
    pub(super) fn ports(&self, dtype: DType) -> [Port; 2] {
        let (len, last) = (self.shape.iter().product(), self.shape[self.shape.len() - 1]);
        let complex = dtype.promote(DType::Complex64);
        let (signal, half) =
            (Port::new(dtype.real(), len), Port::new(complex, len / last * (last / 2 + 1)));
        match self.transform {
            Transform::Forward | Transform::Inverse => [Port::new(complex, len); 2],
            Transform::FromReal => [signal, half],
            Transform::ToReal => [half, signal],
        }
    }
}
