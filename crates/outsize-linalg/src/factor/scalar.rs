//! The two types that matrices are worked on in.

use bytemuck::Pod;
use faer::traits::ComplexField;
use outsize_core::{Complex32, Complex64, Element};

use super::eig::Eig;

/// A number in double precision.
pub trait Scalar: ComplexField<Real = f64> + Element + Pod + Eig {
    /// The same in single precision.
    type Single: Element + Pod;
}

impl Scalar for f64 {
    type Single = f32;
}

impl Scalar for Complex64 {
    type Single = Complex32;
}
