//! One element, and what is certain about it.

use std::fmt;

use outsize::{Complex, DType, Kind, Scalar};

use super::dtypes::{precision, range, round};

pub type Number = Complex<f64>;

/// An error past this share of a value (or of 1) would make a comparison mean little.
const USEFUL_ERROR: f64 = 1.0 / 16.0;

#[derive(Clone, Copy)]
pub enum Value {
    /// An integer or a bool.
    Int(i128),
    /// A real or complex number, and how far off each finite part may be. With an error of 0 every
    /// bit is certain, but for those that tell NaNs apart.
    Float(Number, f64),
    Unknown,
}

impl Value {
    /// The value of `dtype` that is nearest to `z`.
    pub fn rounded(z: impl Into<Number>, dtype: DType) -> Self {
        let z = z.into();
        let im = if dtype.kind() == Kind::Complex { round(z.im, dtype) } else { 0.0 };
        Self::Float(Number::new(round(z.re, dtype), im), 0.0)
    }

    /// What comes of rounding to `dtype` any number within `error` of `z`.
    pub fn near(z: Number, error: f64, dtype: DType) -> Self {
        let limits = precision(dtype);
        let settle = |x: f64| match [x - error, x + error].map(|end| round(end, dtype)) {
            _ if !x.is_finite() => Some(x),
            [low, high] if low.is_finite() && high.is_finite() => Some(x),
            [low, high] => (low == high).then_some(low),
        };
        let im = if dtype.kind() == Kind::Complex { settle(z.im) } else { Some(0.0) };
        let (Some(re), Some(im)) = (settle(z.re), im) else { return Self::Unknown };
        if !re.is_finite() && dtype.kind() == Kind::Float {
            return Self::Float(re.into(), 0.0);
        }
        let size = finite_size(Number::new(re, im));
        let error = error + limits.epsilon * size + limits.tiny;
        let is_useful = error <= USEFUL_ERROR * size.max(1.0);
        if is_useful { Self::Float(Number::new(re, im), error) } else { Self::Unknown }
    }

    /// The low bits of `n`; for bool, whether it is nonzero.
    pub fn wrapped(n: i128, dtype: DType) -> Self {
        let (low, high) = range(dtype).into_inner();
        Self::Int(match dtype {
            DType::Bool => (n != 0).into(),
            _ => (n.wrapping_sub(low) & (high - low)) + low,
        })
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn is_nan(&self) -> bool {
        matches!(self, Self::Float(z, _) if z.is_nan())
    }

    pub fn error(self) -> f64 {
        match self {
            Self::Int(_) => 0.0,
            Self::Float(_, error) => error,
            Self::Unknown => f64::INFINITY,
        }
    }

    /// The best guess at the value.
    pub fn number(self) -> Number {
        match self {
            Self::Int(n) => (n as f64).into(),
            Self::Float(z, _) => z,
            Self::Unknown => f64::NAN.into(),
        }
    }

    /// The best guess, the corners of what is possible, and the special points between them.
    pub fn samples(self, is_complex: bool) -> Vec<Number> {
        let (z, error) = (self.number(), self.error());
        let along = |x: f64| {
            let whole = [x.round(), 0.0, -0.0].into_iter().filter(move |n| (x - n).abs() <= error);
            [x, x - error, x + error].into_iter().chain(whole).take(if error > 0.0 { 6 } else { 1 })
        };
        let ims = || along(z.im).take(if is_complex { 6 } else { 1 });
        along(z.re).flat_map(|re| ims().map(move |im| Number::new(re, im))).collect()
    }

    /// As `astype` is documented.
    pub fn cast(self, to: DType) -> Self {
        match (self, to.kind()) {
            (Self::Unknown, _) => self,
            (Self::Int(n), _) if to.real() == DType::Float32 => Self::rounded(n as f32 as f64, to),
            (Self::Int(n), Kind::Float | Kind::Complex) => Self::rounded(n as f64, to),
            (Self::Int(n), _) => Self::wrapped(n, to),
            (Self::Float(z, 0.0), Kind::Float | Kind::Complex) => Self::rounded(z, to),
            (Self::Float(z, error), Kind::Float) => Self::near(z.re.into(), error, to),
            (Self::Float(z, error), Kind::Complex) => Self::near(z, error, to),
            (Self::Float(z, error), Kind::Bool) => match z.re.abs() <= error && z.im.abs() <= error
            {
                true if error > 0.0 => Self::Unknown,
                is_zero => Self::Int((!is_zero).into()),
            },
            (Self::Float(z, error), _) => {
                let [low, high] = [z.re - error, z.re + error].map(|end| truncate(end, to));
                if low == high { Self::wrapped(low, to) } else { Self::Unknown }
            }
        }
    }

    /// Whether a device may give `actual`, which has no error.
    pub fn allows(self, actual: Self) -> bool {
        match (self, actual) {
            (Self::Int(want), Self::Int(got)) => want == got,
            (Self::Float(want, error), Self::Float(got, _)) => {
                let part = |want: f64, got: f64| {
                    want.to_bits() == got.to_bits()
                        || (want.is_nan() && got.is_nan())
                        || (error > 0.0 && (want - got).abs() <= error)
                };
                part(want.re, got.re) && part(want.im, got.im)
            }
            _ => !self.is_known(),
        }
    }
}

/// The size of the larger finite part.
pub fn finite_size(z: Number) -> f64 {
    [z.re, z.im].into_iter().filter(|x| x.is_finite()).map(f64::abs).fold(0.0, f64::max)
}

/// The whole part of `x`, saturated as on its way to the integer dtype `to`.
fn truncate(x: f64, to: DType) -> i128 {
    match to {
        DType::UInt64 => (x as i128).clamp(i64::MIN.into(), u64::MAX.into()),
        DType::Int64 | DType::UInt32 => (x as i64).into(),
        _ => (x as i32).into(),
    }
}

impl From<Scalar> for Value {
    fn from(number: Scalar) -> Self {
        match number {
            Scalar::Bool(truth) => Self::Int(truth.into()),
            Scalar::Int(n) => Self::Int(n),
            Scalar::Float(x) => Self::Float(x.into(), 0.0),
            Scalar::Complex(z) => Self::Float(z, 0.0),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(n) => write!(f, "{n}")?,
            Self::Float(z, _) if z.im.to_bits() == 0 => write!(f, "{:?}", z.re)?,
            Self::Float(z, _) => write!(f, "{:?}{:+?}j", z.re, z.im)?,
            Self::Unknown => return f.write_str("unknown"),
        }
        if self.error() > 0.0 { write!(f, " ± {:.1e}", self.error()) } else { Ok(()) }
    }
}
