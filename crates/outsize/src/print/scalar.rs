//! One number by itself, with all the digits that identify it.

use outsize_core::{Complex64, DType, Kind, Literal};

use super::decimal::Decimal;

pub(super) fn text(value: Literal) -> String {
    let dtype = value.dtype().real();
    match value.dtype().kind() {
        Kind::Bool => (if value.get() { "True" } else { "False" }).into(),
        Kind::Unsigned => value.get::<u64>().to_string(),
        Kind::Signed => value.get::<i64>().to_string(),
        Kind::Float => float(value.get(), dtype, "", ".0"),
        Kind::Complex => match value.get() {
            Complex64 { re, im } if re.to_bits() == 0 => float(im, dtype, "", "") + "j",
            Complex64 { re, im } => {
                format!("({}{}j)", float(re, dtype, "", ""), float(im, dtype, "+", ""))
            }
        },
    }
}

/// What goes before the digits of `x`: a minus sign, or else `plus`.
pub(super) fn sign(x: f64, plus: &'static str) -> &'static str {
    if x.is_sign_negative() && !x.is_nan() { "-" } else { plus }
}

pub(super) fn non_finite(x: f64, plus: &'static str) -> String {
    format!("{}{}", sign(x, plus), if x.is_nan() { "nan" } else { "inf" })
}

fn float(x: f64, dtype: DType, plus: &'static str, no_fraction: &str) -> String {
    if !x.is_finite() {
        return non_finite(x, plus);
    }
    let positional_below = match dtype {
        DType::Float16 => 1e3,
        DType::Float32 => 1e6,
        _ => 1e16,
    };
    let (sign, decimal) = (sign(x, plus), Decimal::shortest(x, dtype));
    if x == 0.0 || (1e-4..positional_below).contains(&x.abs()) {
        match decimal.positional() {
            (whole, fraction) if fraction.is_empty() => format!("{sign}{whole}{no_fraction}"),
            (whole, fraction) => format!("{sign}{whole}.{fraction}"),
        }
    } else {
        let (first, rest) = decimal.scientific();
        let point = if rest.is_empty() { "" } else { "." };
        format!("{sign}{first}{point}{rest}e{:+03}", decimal.exponent)
    }
}
