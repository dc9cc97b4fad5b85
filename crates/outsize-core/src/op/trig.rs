//! Formulas for complex trigonometric and hyperbolic functions. The inverses and `tanh` use the
//! identities of Kahan's "Branch Cuts for Complex Elementary Functions" (1987).

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::complex::{log_length, times};
use super::term::Term;

fn times_i(z: Term<'_>) -> Term<'_> {
    (-z.im()).plus_i(z.re())
}

fn over_i(z: Term<'_>) -> Term<'_> {
    z.im().plus_i(-z.re())
}

/// Whether 1 is lost beside the square of `z`, so that the asymptotic form is exact.
fn is_far(z: Term<'_>) -> Term<'_> {
    z.abs().above(z.by_precision(1e5, 1e10))
}

/// `log|2z|`, the size of every inverse function far from the origin.
fn log_twice(z: Term<'_>) -> Term<'_> {
    log_length(z.re(), z.im()) + LN_2
}

/// `cosh(x) * even` and `sinh(x) * odd`, which overflow only if they must.
fn hyperbolic<'a>(x: Term<'a>, even: Term<'a>, odd: Term<'a>) -> (Term<'a>, Term<'a>) {
    let is_large = x.abs().above(x.by_precision(88.0, 709.0));
    let root = (x.abs() * 0.5).exp();
    let rest = x.constant(1.0).unless(is_large, root * 0.5);
    let (cosh, sinh) =
        (x.cosh().unless(is_large, root), x.sinh().unless(is_large, root.copysign(x)));
    let of_sinh = times(rest, times(sinh, odd)).unless(x.equals(0.0) & odd.isnan(), x);
    (times(rest, times(cosh, even)), of_sinh)
}

pub fn sinh(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    let (im, re) = hyperbolic(x, y.sin(), y.cos());
    re.unless(x.isinf() & !y.isfinite(), x).plus_i(im)
}

pub fn cosh(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    let (re, im) = hyperbolic(x, y.cos(), y.sin());
    re.unless(x.isinf() & !y.isfinite(), x.abs()).plus_i(im)
}

pub fn tanh(z: Term<'_>) -> Term<'_> {
    let (x, y) = z.parts();
    let (t, s) = (y.tan(), x.sinh());
    let beta = t * t + 1.0;
    let denominator = beta * s * s + 1.0;
    let re = (beta * x.cosh() * s / denominator).unless(x.equals(0.0), x);
    let near = re.plus_i((t / denominator).unless(y.equals(0.0), y));
    let fading = (t / beta * 4.0 * (x.abs() * -2.0).exp()).unless(x.isinf(), 0.0);
    let saturated = x.constant(1.0).copysign(x).plus_i(fading);
    let is_saturated = x.abs().above(x.by_precision(10.0, 20.0)) & (x.isinf() | y.isfinite());
    near.unless(is_saturated, saturated)
}

pub fn sin(z: Term<'_>) -> Term<'_> {
    over_i(times_i(z).sinh())
}

pub fn cos(z: Term<'_>) -> Term<'_> {
    times_i(z).cosh()
}

pub fn tan(z: Term<'_>) -> Term<'_> {
    over_i(times_i(z).tanh())
}

/// `sqrt(1 - z)` and `sqrt(1 + z)`.
fn roots(z: Term<'_>) -> (Term<'_>, Term<'_>) {
    let (x, y) = z.parts();
    ((-x + 1.0).plus_i(-y).sqrt(), (x + 1.0).plus_i(y).sqrt())
}

/// The imaginary part of `asin(z)`.
fn asin_height(z: Term<'_>) -> Term<'_> {
    let (minus, plus) = roots(z);
    let near = (minus.re() * plus.im() - minus.im() * plus.re()).asinh();
    near.unless(is_far(z), log_twice(z).copysign(z.im()))
}

pub fn asin(z: Term<'_>) -> Term<'_> {
    let ((x, y), (minus, plus)) = (z.parts(), roots(z));
    let run = (minus.re() * plus.re() - minus.im() * plus.im()).unless(is_far(z), y.abs());
    x.atan2(run).unless(x.equals(0.0), x).plus_i(asin_height(z))
}

pub fn acos(z: Term<'_>) -> Term<'_> {
    let ((x, y), (minus, plus)) = (z.parts(), roots(z));
    let angle = (minus.re().atan2(plus.re()) * 2.0).unless(is_far(z), y.abs().atan2(x));
    angle.unless(x.equals(0.0), FRAC_PI_2).plus_i(-asin_height(z))
}

pub fn asinh(z: Term<'_>) -> Term<'_> {
    over_i(asin(times_i(z)))
}

pub fn acosh(z: Term<'_>) -> Term<'_> {
    let (angle, height) = acos(z).parts();
    height.abs().plus_i(angle.copysign(z.im()))
}

pub fn atanh(z: Term<'_>) -> Term<'_> {
    let (x, y) = (z.re().abs(), z.im());
    let gap = -x + 1.0;
    let distance = gap.hypot(y);
    let beside_pole = ((x + 1.0).hypot(y).log() - distance.log()) * 0.5;
    let re =
        ((x * 4.0 / distance / distance).log1p() * 0.25).unless(distance.below(0.5), beside_pole);
    let re = re.unless(is_far(z), x / distance / distance);
    let re = re.unless(distance.isinf() | x.equals(0.0), 0.0);
    let im = (y * 2.0).atan2(gap * (x + 1.0) - y * y) * 0.5;
    let at_infinity = x.constant(FRAC_PI_2).copysign(y);
    let is_beyond_squaring = distance.above(x.by_precision(1e18, 1e150)) & !y.isnan();
    re.copysign(z.re()).plus_i(im.unless(is_beyond_squaring, at_infinity))
}

pub fn atan(z: Term<'_>) -> Term<'_> {
    over_i(times_i(z).atanh())
}
