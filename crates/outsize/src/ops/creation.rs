//! Arrays from formulas. None takes memory until it is stored.

use outsize_core::{DType, Kind, Literal, Result, bail};

use crate::graph::Operation;
use crate::{Array, Scalar};

impl Array {
    /// `value` everywhere. Without a dtype it is bool, int64, float64 or complex128.
    pub fn full(shape: &[usize], value: impl Into<Scalar>, dtype: Option<DType>) -> Result<Self> {
        let value = value.into();
        Self::constant(value.to_literal(dtype.unwrap_or(value.default_dtype()))?, shape)
    }

    /// Zeros.
    pub fn zeros(shape: &[usize], dtype: DType) -> Result<Self> {
        Self::full(shape, 0, Some(dtype))
    }

    /// Ones.
    pub fn ones(shape: &[usize], dtype: DType) -> Result<Self> {
        Self::full(shape, 1, Some(dtype))
    }

    /// A matrix with ones on the diagonal that lies `k` above the main one, and zeros elsewhere.
    pub fn eye(rows: usize, columns: usize, k: isize, dtype: DType) -> Result<Self> {
        outsize_core::shape::byte_size(&[rows, columns], dtype)?;
        let row = Self::iota(rows)?.expand_dims(1)?;
        Self::iota(columns)?.subtract(row)?.equal(k)?.astype(dtype)
    }

    /// `start`, `start + step`, and so on, up to but not including `stop`. Without a dtype it is
    /// int64 if all three are integers, and float64 otherwise.
    pub fn arange(
        start: impl Into<Scalar>,
        stop: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let (len, first, second) = progression([start.into(), stop.into(), step.into()])?;
        let dtype = match (dtype, first, second) {
            (Some(dtype), ..) => dtype,
            // Unless a narrower dtype was asked for, nothing wraps.
            (None, Scalar::Int(first), Scalar::Int(second)) => {
                let last = first + (second - first) * (len.max(1) as i128 - 1);
                Scalar::Int(last).to_literal(Scalar::Int(first.max(last)).default_dtype())?.dtype()
            }
            (None, ..) => DType::Float64,
        };
        if dtype == DType::Bool && len > 2 {
            bail!(Type, "arange of bool can have at most 2 elements, not {len}");
        }
        if len <= 1 {
            return Self::full(&[len], if len == 0 { 0.into() } else { first }, Some(dtype));
        }
        // As in NumPy, the step is the difference of the first two elements in their own dtype.
        let wide = match dtype.kind() {
            Kind::Float | Kind::Complex => dtype.promote(DType::Float32),
            _ => DType::Int64,
        };
        let [first, second] =
            [first.to_literal(dtype)?, second.to_literal(dtype)?].map(|end| end.astype(wide));
        let step = match wide.real() {
            DType::Int64 => Literal::new(second.get::<i64>().wrapping_sub(first.get())),
            DType::Float32 => Literal::new(second.get::<f32>() - first.get::<f32>()),
            _ => Literal::new(second.get::<f64>() - first.get::<f64>()),
        };
        let steps =
            Self::iota(len)?.astype(wide)?.multiply(Self::constant(step.astype(wide), &[len])?)?;
        steps.add(Self::constant(first, &[len])?)?.astype(dtype)
    }

    pub(crate) fn constant(literal: Literal, shape: &[usize]) -> Result<Self> {
        Self::pending(Operation::Const(literal), [], shape, literal.dtype())
    }

    /// The one value that this array has everywhere, if that is known without computing it.
    pub(crate) fn literal(&self) -> Option<Literal> {
        match self.node.recipe()?.operation {
            Operation::Const(literal) => Some(literal),
            _ => None,
        }
    }

    /// `0..len` as int64.
    pub(crate) fn iota(len: usize) -> Result<Self> {
        Self::pending(Operation::Iota, [], &[len], DType::Int64)
    }
}

/// The length and first two terms of the progression that `arange`'s arguments describe.
fn progression(arguments: [Scalar; 3]) -> Result<(usize, Scalar, Scalar)> {
    let [Some(start), Some(stop), Some(step)] = arguments.map(Scalar::to_f64) else {
        bail!(Type, "arange takes real numbers, not complex ones");
    };
    if step == 0.0 || !((stop - start) / step).is_finite() {
        bail!(Value, "arange from {start:?} to {stop:?} in steps of {step:?} has no length");
    }
    let as_integer = |argument| match argument {
        Scalar::Bool(value) => Some(value.into()),
        Scalar::Int(value) if value.unsigned_abs() < 1 << 100 => Some(value),
        _ => None,
    };
    let (len, first, second) = match arguments.map(as_integer) {
        [Some(start), Some(stop), Some(step)] => {
            ((stop - start + step - step.signum()) / step, start.into(), (start + step).into())
        }
        _ => (((stop - start) / step).ceil() as i128, start.into(), (start + step).into()),
    };
    match usize::try_from(len.max(0)) {
        Ok(len) => Ok((len, first, second)),
        Err(_) => {
            bail!(Overflow, "arange from {start:?} to {stop:?} in steps of {step:?} is too long")
        }
    }
}
