//! Ranges, precisions and NumPy 2's promotion.

use std::ops::RangeInclusive;

use outsize::{DType, Kind, Scalar};

/// The narrowest dtype of a kind with at least `bytes` in each part.
fn narrowest(kind: Kind, bytes: usize) -> Option<DType> {
    let fits = |dtype: &DType| dtype.kind() == kind && dtype.real().itemsize() >= bytes;
    DType::ALL.iter().copied().find(fits)
}

/// The float or complex dtype that holds the values of `dtype`.
pub fn inexact(dtype: DType) -> DType {
    match dtype.is_inexact() {
        true => dtype,
        false => narrowest(Kind::Float, 2 * dtype.itemsize()).unwrap_or(DType::Float64),
    }
}

pub fn promote(a: DType, b: DType) -> DType {
    let (low, high) = if a.kind() <= b.kind() { (a, b) } else { (b, a) };
    let needed = match (low.kind(), high.kind()) {
        (Kind::Unsigned, Kind::Signed) => 2 * low.itemsize(),
        (_, Kind::Float | Kind::Complex) => inexact(low).real().itemsize(),
        _ => low.itemsize(),
    };
    narrowest(high.kind(), needed.max(high.real().itemsize())).unwrap_or(DType::Float64)
}

/// The dtype of a plain number beside an array of `strong`.
pub fn weak(number: Scalar, strong: DType) -> DType {
    match (number, strong.kind()) {
        (Scalar::Int(_), Kind::Bool) => DType::Int64,
        (Scalar::Float(_), kind) if kind < Kind::Float => DType::Float64,
        (Scalar::Complex(_), kind) if kind < Kind::Float => DType::Complex128,
        (Scalar::Complex(_), _) => promote(strong, DType::Complex64),
        _ => strong,
    }
}

/// The dtype of sums and products.
pub fn total(dtype: DType) -> DType {
    match dtype.kind() {
        Kind::Bool | Kind::Signed => DType::Int64,
        Kind::Unsigned => DType::UInt64,
        _ => dtype,
    }
}

/// The dtype that arithmetic is done in.
pub fn working(dtype: DType) -> DType {
    if dtype == DType::Float16 { DType::Float32 } else { dtype }
}

/// The values of bool or of an integer dtype.
pub fn range(dtype: DType) -> RangeInclusive<i128> {
    let count = 1_i128 << (8 * dtype.itemsize());
    match dtype.kind() {
        Kind::Bool => 0..=1,
        Kind::Unsigned => 0..=count - 1,
        _ => -count / 2..=count / 2 - 1,
    }
}

/// The limits of a float dtype, or of the parts of a complex one.
pub struct Precision {
    pub epsilon: f64,
    /// The least positive value, a subnormal.
    pub tiny: f64,
    pub max: f64,
}

pub fn precision(dtype: DType) -> Precision {
    let (epsilon, least_normal, max) = match dtype.real() {
        DType::Float16 => (1.0 / 1024.0, 1.0 / 16384.0, 65504.0),
        DType::Float32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => return Precision { epsilon: f64::EPSILON, tiny: 5e-324, max: f64::MAX },
    };
    Precision { epsilon, tiny: least_normal * epsilon, max }
}

/// The nearest value of a float dtype.
pub fn round(x: f64, dtype: DType) -> f64 {
    match dtype.real() {
        DType::Float32 => f64::from(x as f32),
        DType::Float16 if x.is_finite() => {
            let Precision { epsilon, tiny, max } = precision(dtype);
            let binade = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
            let spacing = (binade * epsilon).max(tiny);
            let nearest = (x / spacing).round_ties_even() * spacing;
            if nearest.abs() > max { x * f64::INFINITY } else { nearest }
        }
        _ => x,
    }
}
