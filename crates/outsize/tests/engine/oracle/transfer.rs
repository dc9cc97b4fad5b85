//! Between the evaluator's arrays and the engine's.

use outsize::{Array, Complex, Element, Result, Scalar, f16};
use outsize_core::with_element;

use super::{Tensor, Value};

trait FromValue: Element + Into<Scalar> {
    /// `value` is one that this type holds exactly.
    fn from_value(value: Value) -> Self;
}

macro_rules! from_value {
    ($($($type:ty),+ => |$value:pat_param| $element:expr;)+) => {$($(
        impl FromValue for $type {
            fn from_value(value: Value) -> Self {
                let $value = value else { panic!("{value} is no {}", Self::DTYPE) };
                $element
            }
        }
    )+)+};
}

from_value! {
    bool => |Value::Int(n)| n != 0;
    i8, i16, i32, i64, u8, u16, u32, u64 => |Value::Int(n)| n as Self;
    f16 => |Value::Float(z, 0.0)| Self::from_f64(z.re);
    f32, f64 => |Value::Float(z, 0.0)| z.re as Self;
    Complex<f32>, Complex<f64> => |Value::Float(z, 0.0)| Self::new(z.re as _, z.im as _);
}

impl Tensor {
    pub fn to_array(&self) -> Result<Array> {
        with_element!(self.dtype, T => {
            Array::from_vec(self.values.iter().copied().map(T::from_value).collect(), &self.shape)
        })
    }

    pub fn from_array(array: &Array) -> Result<Self> {
        let values = with_element!(array.dtype(), T => {
            array.to_vec::<T>()?.into_iter().map(|element| Scalar::from(element).into()).collect()
        });
        Ok(Self { shape: array.shape().to_vec(), dtype: array.dtype(), values })
    }

    /// How `actual` departs from these values, if it does.
    pub fn difference(&self, actual: &Self) -> Option<String> {
        if (&self.shape, self.dtype) != (&actual.shape, actual.dtype) {
            return Some(format!("is {} of shape {:?}", actual.dtype, actual.shape));
        }
        let pairs = self.values.iter().zip(&actual.values).enumerate();
        let wrong: Vec<_> = pairs.filter(|(_, (want, got))| !want.allows(**got)).collect();
        let shown =
            wrong.iter().take(4).map(|(at, (want, got))| format!("[{at}] {got}, not {want}"));
        let shown = shown.collect::<Vec<_>>().join("; ");
        (!wrong.is_empty()).then(|| format!("has {} wrong elements: {shown}", wrong.len()))
    }
}
