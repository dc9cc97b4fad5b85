//! Vector forms of the transcendental functions, which a compiler cannot vectorise.

use elem_simd_math::{f32x, f64x};
use fearless_simd::{Simd, SimdBase};
use outsize_core::{DType, Element, Op, cast};

use super::{Kernel, Operands, zip};
use crate::item::items;
use crate::simd::{Level, vectorized};

/// The bytes of the widest vector.
const VECTOR: usize = 64;

/// A loop over a whole number of the widest vectors.
type Vectors = fn(Level, &[u8], &[u8], &mut [u8]);

/// The magnitudes, beside zero, for which a vector function is as good as the scalar one.
#[derive(Clone, Copy)]
struct Domain {
    least: f64,
    most: f64,
}

/// A faster kernel than the table's `scalar` one, if there is one.
pub fn accelerate(op: Op, dtype: DType, level: Level, scalar: Kernel) -> Kernel {
    if cfg!(not(target_arch = "aarch64")) && matches!(level, Level::Portable) {
        return scalar;
    }
    match (vector_form(op, dtype), dtype) {
        (Some(vectors), DType::Float32) => combine::<f32>(op, vectors, scalar),
        (Some(vectors), _) => combine::<f64>(op, vectors, scalar),
        (None, _) => scalar,
    }
}

fn domain(op: Op, dtype: DType) -> Option<Domain> {
    let by_precision = |single, double| if dtype == DType::Float32 { single } else { double };
    // Halving the least subnormal number loses it, and its sign.
    let tiny = by_precision(1e-37, 1e-307);
    let (least, most) = match op {
        Op::Sinh | Op::Cosh => (0.0, by_precision(88.0, 709.0)),
        Op::Asinh | Op::Acosh => (tiny, by_precision(1e19, 1e154)),
        Op::Erf | Op::Log1p | Op::Tan => (tiny, by_precision(1e37, 1e306)),
        Op::Atan2 => (by_precision(1e-18, 1e-150), by_precision(1e18, 1e150)),
        _ => return None,
    };
    Some(Domain { least, most })
}

/// Runs `vectors` on every element, then `scalar` on those outside its domain.
fn combine<T: Element + PartialOrd>(op: Op, vectors: Vectors, scalar: Kernel) -> Kernel {
    let (arity, domain) = (op.arity(), domain(op, T::DTYPE));
    Box::new(move |level, operands: Operands<'_>, out| {
        let (a, b) = (&operands[0][..out.len()], &operands[arity - 1][..out.len()]);
        run_padded(vectors, level, a, b, out);
        let Some(domain) = domain else { return };
        for operand in &[a, b][..arity] {
            let mut any_outside = false;
            let found = &mut any_outside;
            let is_outside = outside::<T>(domain);
            vectorized!(level, {
                *found = items(operand).iter().fold(false, |any, x| any | is_outside(x.get()))
            });
            if any_outside {
                for (i, _) in items(operand).iter().enumerate().filter(|(_, x)| is_outside(x.get()))
                {
                    let at = i * size_of::<T>();
                    scalar(level, [&a[at..], &b[at..], &[]], &mut out[at..][..size_of::<T>()]);
                }
            }
        }
    })
}

#[inline(always)]
fn outside<T: Element + PartialOrd>(Domain { least, most }: Domain) -> impl Fn(T) -> bool + Copy {
    let [lowest, low, high, highest] = [-most, -least, least, most].map(cast::<f64, T>);
    #[inline(always)]
    move |x| !((lowest <= x) & (x <= highest)) | ((low < x) & (x < high) & (x != T::default()))
}

/// Pads the last few elements to a vector, so that no result depends on where its element lies.
fn run_padded(vectors: Vectors, level: Level, a: &[u8], b: &[u8], out: &mut [u8]) {
    let (whole, rest) = out.split_at_mut(out.len() / VECTOR * VECTOR);
    vectors(level, a, b, whole);
    if !rest.is_empty() {
        let [a, b] = [a, b].map(|operand| {
            let mut padded = [0; VECTOR];
            padded[..rest.len()].copy_from_slice(&operand[whole.len()..]);
            padded
        });
        let mut padded = [0; VECTOR];
        vectors(level, &a, &b, &mut padded);
        rest.copy_from_slice(&padded[..rest.len()]);
    }
}

#[inline(always)]
fn each_vector<S: Simd, V: SimdBase<S, Element: Element>>(
    simd: S,
    [a, b]: [&[u8]; 2],
    out: &mut [u8],
    f: impl Fn(V, V) -> V,
) {
    let width = size_of::<V>();
    let operands = a.chunks_exact(width).zip(b.chunks_exact(width));
    for (out, (a, b)) in out.chunks_exact_mut(width).zip(operands) {
        let (a, b) = (items::<V::Element>(a), items::<V::Element>(b));
        let result = f(V::from_fn(simd, |i| a[i].get()), V::from_fn(simd, |i| b[i].get()));
        out.copy_from_slice(bytemuck::cast_slice(result.as_slice()));
    }
}

/// The [`Vectors`] loop around one of the library's functions.
macro_rules! vectors {
    ($module:ident $tier:ident $function:ident($($operand:ident),+) of $a:ident $b:ident) => {{
        #[inline(always)]
        #[allow(unused_variables)] // A function of one operand ignores the second.
        fn run<S: Simd>(simd: S, operands: [&[u8]; 2], out: &mut [u8]) {
            simd.vectorize(#[inline(always)] move || {
                each_vector(simd, operands, out, #[inline(always)] |$a, $b| {
                    $module::$tier::$function(simd, $($operand),+)
                })
            })
        }
        |level, a, b, out| match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => run(simd, [a, b], out),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => run(simd, [a, b], out),
            #[cfg(target_arch = "aarch64")]
            Level::Portable => {
                let neon = fearless_simd::Level::new().as_neon();
                run(neon.expect("every 64-bit Arm has Neon"), [a, b], out)
            }
            #[cfg(not(target_arch = "aarch64"))]
            Level::Portable => unreachable!("the portable level keeps the scalar kernel"),
        }
    }};
}

/// The [`Vectors`] loop for `hypot`, which is right to an ulp and several times as fast as the
/// library's. Sides outside the range are scaled by a power of two, so that their squares fit.
macro_rules! hypot {
    ($type:ty, $low:literal..$high:literal, $bits:literal) => {
        |level, a, b, out| {
            let (up, down) = (<$type>::powi(2.0, $bits), <$type>::powi(0.5, $bits));
            vectorized!(
                level,
                zip(
                    a,
                    b,
                    out,
                    #[inline(always)]
                    |a: $type, b: $type| {
                        let (a, b) = (a.abs(), b.abs());
                        let (most, least) = if a > b { (a, b) } else { (b, a) };
                        let (scale, back) = if most > $high {
                            (down, up)
                        } else if most < $low {
                            (up, down)
                        } else {
                            (1.0, 1.0)
                        };
                        let (most, least) = (most * scale, least * scale);
                        let length = most.mul_add(most, least * least).sqrt() * back;
                        if (a == <$type>::INFINITY) | (b == <$type>::INFINITY) {
                            <$type>::INFINITY
                        } else {
                            length
                        }
                    }
                )
            )
        }
    };
}

fn vector_form(op: Op, dtype: DType) -> Option<Vectors> {
    match (op, dtype) {
        (Op::Hypot, DType::Float32) => return Some(hypot!(f32, 1e-12..1e18, 90)),
        (Op::Hypot, DType::Float64) => return Some(hypot!(f64, 1e-140..1e150, 600)),
        _ => {}
    }
    macro_rules! forms {
        (|$a:ident, $b:ident| $($op:ident => $tier:ident::$function:ident $operands:tt,)+) => {
            Some(match (op, dtype) {
                $((Op::$op, DType::Float32) => vectors!(f32x $tier $function $operands of $a $b),)+
                $((Op::$op, DType::Float64) => vectors!(f64x $tier $function $operands of $a $b),)+
                _ => return None,
            })
        };
    }
    // The plain sine, cosine and tangent choose their method by the whole vector.
    forms! { |a, b|
        Acos => u10::acos(a),
        Acosh => u10::acosh(a),
        Asin => u10::asin(a),
        Asinh => u10::asinh(a),
        Atan => u10::atan(a),
        Atan2 => u10::atan2(a, b),
        Atanh => u10::atanh(a),
        Cos => u10::cos_deterministic(a),
        Cosh => u10::cosh(a),
        Erf => u10::erf(a),
        Erfc => u15::erfc(a),
        Exp => u10::exp(a),
        Exp2 => u10::exp2(a),
        Expm1 => u10::expm1(a),
        Log => u10::log(a),
        Log1p => u10::log1p(a),
        Log2 => u10::log2(a),
        Log10 => u10::log10(a),
        Sin => u10::sin_deterministic(a),
        Sinh => u10::sinh(a),
        Tan => u10::tan_deterministic(a),
        Tanh => u10::tanh(a),
    }
}
