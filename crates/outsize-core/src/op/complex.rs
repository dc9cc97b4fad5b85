//! Formulas for complex arithmetic, powers and logarithms. Branch cuts follow signed zeros.

use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

use super::term::Term;

/// A product in which a zero `factor` stays zero, even against an infinity or NaN.
pub fn times<'a>(size: Term<'a>, factor: Term<'a>) -> Term<'a> {
    (size * factor).unless(factor.equals(0.0) & !size.isfinite(), factor)
}

/// Whether a sum of a few numbers this large could overflow.
fn is_near_overflow(x: Term<'_>) -> Term<'_> {
    x.above(x.by_precision(1e37, 1e307))
}

pub fn abs(z: Term<'_>) -> Term<'_> {
    z.re().hypot(z.im())
}

pub fn round(z: Term<'_>) -> Term<'_> {
    z.re().round().plus_i(z.im().round())
}

pub fn sign<'a>(z: Term<'a>) -> Term<'a> {
    let ((x, y), length) = (z.parts(), z.abs());
    let unit = |part: Term<'a>| {
        let finite = (part / length).unless(length.equals(0.0) | length.isinf(), 0.0);
        let infinite = x.constant(1.0).copysign(part).unless(x.isinf() & y.isinf(), f64::NAN);
        finite.unless(part.isinf(), infinite)
    };
    unit(x).plus_i(unit(y))
}

/// Smith's method, which does not square the divisor.
pub fn divide<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let ((ar, ai), (br, bi)) = (a.parts(), b.parts());
    let swap = bi.abs().above(br.abs());
    let (major, minor) = (br.unless(swap, bi), bi.unless(swap, br));
    let ratio = minor / major;
    let scale = major + minor * ratio;
    let re = (ar + ai * ratio).unless(swap, ar * ratio + ai) / scale;
    let im = (ai - ar * ratio).unless(swap, ai * ratio - ar) / scale;
    re.plus_i(im).unless(b.equals(0.0), (ar / 0.0).plus_i(ai / 0.0))
}

pub fn reciprocal(z: Term<'_>) -> Term<'_> {
    z.constant(1.0) / z
}

pub fn sqrt(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    let largest = x.abs().max(y.abs());
    let is_tiny = largest.below(x.by_precision(1e-30, 1e-290));
    let root_scale =
        x.constant(1.0).unless(is_near_overflow(largest), 0.5).unless(is_tiny, 2f64.powi(30));
    let (sx, sy) = (x * root_scale * root_scale, y * root_scale * root_scale);
    let major = ((sx.abs() + sx.hypot(sy)) * 0.5).sqrt() / root_scale;
    let minor = (y.abs() / (major * 2.0)).unless(largest.equals(0.0), 0.0);
    let is_left = x.below(0.0);
    let root = major.unless(is_left, minor).plus_i(minor.unless(is_left, major).copysign(y));
    root.unless(y.isinf(), y.abs().plus_i(y))
}

pub fn exp(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    // In two factors where exp(x) overflows and the result may not.
    let is_large = x.above(x.by_precision(88.0, 709.0));
    let first = x.unless(is_large, x * 0.5).exp();
    let second = x.constant(1.0).unless(is_large, first);
    let scaled = |factor| times(second, times(first, factor));
    let has_no_angle = x.isinf() & !y.isfinite();
    let limit = first.plus_i(first * 0.0);
    scaled(y.cos()).plus_i(scaled(y.sin())).unless(has_no_angle, limit)
}

pub fn exp2(z: Term<'_>) -> Term<'_> {
    (z.re() * LN_2).plus_i(z.im() * LN_2).exp()
}

pub fn expm1(z: Term<'_>) -> Term<'_> {
    let ((x, y), plain) = (z.parts(), z.exp());
    let half_sine = (y * 0.5).sin();
    let near_zero = x.expm1() * y.cos() - half_sine * half_sine * 2.0;
    (plain.re() - 1.0).unless(x.abs().below(1.0), near_zero).plus_i(plain.im())
}

/// `log(hypot(x, y))`, accurate near the unit circle and near overflow.
pub fn log_length<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (major, minor) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
    let is_huge = is_near_overflow(major);
    let scale = x.constant(1.0).unless(is_huge, 0.5);
    let length = (x * scale).hypot(y * scale);
    let near_one = ((major - 1.0) * (major + 1.0) + minor * minor).log1p() * 0.5;
    let plain = length.log() + x.constant(0.0).unless(is_huge, LN_2);
    plain.unless(length.above(0.7) & length.below(1.4), near_one)
}

pub fn log(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    log_length(x, y).plus_i(y.atan2(x))
}

pub fn log1p(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    let near_zero = (x * (x + 2.0) + y * y).log1p() * 0.5;
    let is_small = x.abs().max(y.abs()).below(0.5);
    log_length(x + 1.0, y).unless(is_small, near_zero).plus_i(y.atan2(x + 1.0))
}

pub fn log2(z: Term<'_>) -> Term<'_> {
    let (re, im) = z.log().parts();
    (re * LOG2_E).plus_i(im * LOG2_E)
}

pub fn log10(z: Term<'_>) -> Term<'_> {
    let (re, im) = z.log().parts();
    (re * LOG10_E).plus_i(im * LOG10_E)
}

pub fn pow<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let nan = a.re().constant(f64::NAN);
    let of_zero = nan.plus_i(nan).unless(b.re().above(0.0), 0.0);
    (b * a.log()).exp().unless(a.equals(0.0), of_zero).unless(b.equals(0.0), 1.0)
}
