//! The Rust type behind each dtype, and conversion between them.

use std::fmt::Debug;

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::{Complex, Complex32, Complex64, DType, f16};

/// A Rust type that an array can hold: one for each [`DType`].
pub trait Element:
    sealed::Convert + NoUninit + CheckedBitPattern + Default + PartialEq + Debug + Send + Sync
{
    /// The dtype of an array of these.
    const DTYPE: DType;
}

mod sealed {
    /// Holds any element exactly, so that a cast rounds once. It vanishes when inlined.
    #[derive(Clone, Copy)]
    pub enum Exact {
        Signed(i64),
        Unsigned(u64),
        Single(f32, f32),
        Double(f64, f64),
    }

    pub trait Convert {
        fn widen(self) -> Exact;
        fn narrow(value: Exact) -> Self;
    }
}
use sealed::{Convert, Exact::*};

/// Converts as `astype` does.
///
/// Integers wrap, and a complex number loses its imaginary part. A float becomes an integer by
/// truncation, NaN giving 0. Where C leaves that undefined, it saturates to int32 (for int32 and
/// narrower types) or to 64 bits, and then wraps.
#[inline(always)]
pub fn cast<A: Element, B: Element>(value: A) -> B {
    B::narrow(value.widen())
}

macro_rules! element {
    ($type:ty, $dtype:ident, |$value:ident| $widen:expr, { $($from:pat => $narrow:expr,)+ }) => {
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl Convert for $type {
            #[inline(always)]
            fn widen(self) -> sealed::Exact {
                let $value = self;
                $widen
            }

            #[inline(always)]
            fn narrow(value: sealed::Exact) -> Self {
                match value { $($from => $narrow,)+ }
            }
        }
    };
}

macro_rules! real_element {
    ($type:ty, $dtype:ident, $via:ty, |$value:ident| $widen:expr) => {
        element!($type, $dtype, |$value| $widen, {
            Signed(x) => x as Self,
            Unsigned(x) => x as Self,
            Single(x, _) => x as $via as Self,
            Double(x, _) => x as $via as Self,
        });
    };
}

real_element!(i8, Int8, i32, |x| Signed(x.into()));
real_element!(i16, Int16, i32, |x| Signed(x.into()));
real_element!(i32, Int32, i32, |x| Signed(x.into()));
real_element!(i64, Int64, i64, |x| Signed(x));
real_element!(u8, UInt8, i32, |x| Unsigned(x.into()));
real_element!(u16, UInt16, i32, |x| Unsigned(x.into()));
real_element!(u32, UInt32, i64, |x| Unsigned(x.into()));
real_element!(f32, Float32, f32, |x| Single(x, 0.0));
real_element!(f64, Float64, f64, |x| Double(x, 0.0));

element!(u64, UInt64, |x| Unsigned(x), {
    Signed(x) => x as Self,
    Unsigned(x) => x,
    Single(x, _) => if x < 0.0 { x as i64 as Self } else { x as Self },
    Double(x, _) => if x < 0.0 { x as i64 as Self } else { x as Self },
});
element!(bool, Bool, |x| Unsigned(x.into()), {
    Signed(x) => x != 0,
    Unsigned(x) => x != 0,
    Single(re, im) => (re != 0.0) | (im != 0.0),
    Double(re, im) => (re != 0.0) | (im != 0.0),
});
element!(f16, Float16, |x| Single(x.to_f32(), 0.0), {
    Double(x, _) => f16::from_f32(round_to_odd(x)),
    other => f16::from_f32(f32::narrow(other)),
});
element!(Complex32, Complex64, |z| Single(z.re, z.im), {
    Single(re, im) => Complex::new(re, im),
    Double(re, im) => Complex::new(re as f32, im as f32),
    integer => Complex::new(f32::narrow(integer), 0.0),
});
element!(Complex64, Complex128, |z| Double(z.re, z.im), {
    Single(re, im) => Complex::new(re.into(), im.into()),
    Double(re, im) => Complex::new(re, im),
    integer => Complex::new(f64::narrow(integer), 0.0),
});

/// The float32 that rounds to the same float16 as `x` does; the nearest one may not.
fn round_to_odd(x: f64) -> f32 {
    let nearest = x as f32;
    if f64::from(nearest) == x || x.is_nan() {
        return nearest;
    }
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > x.abs());
    f32::from_bits(truncated | 1)
}

/// Evaluates `$body` with `$T` naming the Rust type of a dtype known only at run time.
#[macro_export]
macro_rules! with_element {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::with_element!(@ $dtype, $T, $body,
            Bool bool, Int8 i8, UInt8 u8, Int16 i16, UInt16 u16, Int32 i32, UInt32 u32, Int64 i64,
            UInt64 u64, Float16 $crate::f16, Float32 f32, Float64 f64,
            Complex64 $crate::Complex32, Complex128 $crate::Complex64)
    };
    (@ $dtype:expr, $T:ident, $body:expr, $($name:ident $type:ty),+) => {
        match $dtype {
            $($crate::DType::$name => {
                type $T = $type;
                $body
            })+
            #[allow(unreachable_patterns)]
            _ => unreachable!("every dtype is listed"),
        }
    };
}

/// One value of some dtype. Two are equal when their bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    dtype: DType,
    bytes: [u8; 16],
}

impl Literal {
    /// Wraps a value.
    pub fn new<T: Element>(value: T) -> Self {
        let mut bytes = [0; 16];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        Self { dtype: T::DTYPE, bytes }
    }

    /// The value's dtype.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The value as it lies in memory.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.dtype.itemsize()]
    }

    /// The value, [`cast`] to `T`.
    pub fn get<T: Element>(&self) -> T {
        with_element!(self.dtype, Own => {
            cast::<Own, T>(bytemuck::checked::pod_read_unaligned(self.bytes()))
        })
    }

    /// The value, [`cast`] to `dtype`.
    pub fn astype(&self, dtype: DType) -> Self {
        with_element!(dtype, T => Self::new(self.get::<T>()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float64_rounds_to_float16_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(cast::<f64, f16>(tie), f16::ONE);
        assert_eq!(cast::<f64, f16>(tie + 2f64.powi(-40)), f16::ONE + f16::EPSILON);
        assert_eq!(cast::<f64, f16>(1e300), f16::INFINITY);
    }

    #[test]
    fn floats_out_of_range_have_one_meaning() {
        assert_eq!(cast::<f32, u8>(-1.5), 255);
        assert_eq!(cast::<f64, u8>(300.0), 44);
        assert_eq!(cast::<f64, u64>(-1.0), u64::MAX);
        assert_eq!(cast::<f32, i32>(1e20), i32::MAX);
        assert_eq!(cast::<f64, i64>(f64::NAN), 0);
    }
}
