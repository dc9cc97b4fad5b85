//! Formulas on real numbers.

use std::f64::consts::LN_2;

use super::term::Term;

pub fn square(x: Term<'_>) -> Term<'_> {
    x * x
}

/// Whether C's remainder `rest` has the wrong sign for Python's.
fn overshoots<'a>(rest: Term<'a>, divisor: Term<'a>) -> Term<'a> {
    rest.differs(0.0) & rest.below(0.0).differs(divisor.below(0.0))
}

pub fn remainder<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let rest = a.fmod(b);
    rest.unless(overshoots(rest, b), rest + b)
}

pub fn float_remainder<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    remainder(a, b).copysign(b)
}

/// Consistent with the remainder, which `floor(a / b)` is not: `1 // 0.1` is 9.
pub fn floor_divide<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let (rest, plain) = (a.fmod(b), a / b);
    let nearly_whole = (a - rest) / b;
    let nearly_whole = nearly_whole.unless(overshoots(rest, b), nearly_whole - 1.0);
    let below = nearly_whole.floor();
    let whole = below.unless((nearly_whole - below).above(0.5), below + 1.0);
    whole.copysign(plain).unless(b.equals(0.0), plain)
}

/// The exponential is never over 1, so it cannot overflow.
pub fn expit(x: Term<'_>) -> Term<'_> {
    let small = (-x.abs()).exp();
    x.constant(1.0).unless(x.below(0.0), small) / (small + 1.0)
}

pub fn logaddexp<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    // Equal infinities have no difference.
    (a.max(b) + (-(a - b).abs()).exp().log1p()).unless(a.equals(b), a + LN_2)
}
