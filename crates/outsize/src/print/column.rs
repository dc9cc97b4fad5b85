//! The elements of an array as words of one width, with their points aligned.

use outsize_core::{Complex64, DType, Kind, Literal};

use super::decimal::Decimal;
use super::scalar::{self, non_finite, sign};

/// Most digits after the point.
const PRECISION: usize = 8;

pub(super) fn words(values: &[Literal], dtype: DType) -> Vec<String> {
    let part = |part: fn(Complex64) -> f64, plus| {
        let parts: Vec<_> = values.iter().map(|value| part(value.get())).collect();
        floats(&parts, dtype.real(), plus)
    };
    match dtype.kind() {
        Kind::Float => part(|z| z.re, ""),
        Kind::Complex => std::iter::zip(part(|z| z.re, ""), part(|z| z.im, "+"))
            .map(|(re, im)| format!("{re}{:<1$}", format!("{}j", im.trim_end()), im.len() + 1))
            .collect(),
        kind => {
            let words: Vec<_> = values.iter().map(|&value| scalar::text(value)).collect();
            let width = if kind == Kind::Bool { "False".len() } else { widest(&words) };
            words.iter().map(|word| format!("{word:>width$}")).collect()
        }
    }
}

fn widest(words: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    words.into_iter().map(|word| word.as_ref().len()).max().unwrap_or(0)
}

fn floats(values: &[f64], dtype: DType, plus: &'static str) -> Vec<String> {
    let finite: Vec<_> = values.iter().copied().filter(|x| x.is_finite()).collect();
    let halves = if needs_exponents(&finite, dtype) {
        scientific(&finite, dtype)
    } else {
        finite.iter().map(|&x| positional(x, dtype)).collect()
    };
    let right = widest(halves.iter().map(|(_, fraction)| fraction));
    let mut finite_words = std::iter::zip(finite, halves)
        .map(|(x, (whole, fraction))| format!("{}{whole}.{fraction:<right$}", sign(x, plus)));
    let words: Vec<_> = (values.iter())
        .filter_map(
            |&x| if x.is_finite() { finite_words.next() } else { Some(non_finite(x, plus)) },
        )
        .collect();
    let width = widest(&words);
    words.iter().map(|word| format!("{word:>width$}")).collect()
}

fn needs_exponents(finite: &[f64], dtype: DType) -> bool {
    let magnitudes = finite.iter().map(|x| x.abs()).filter(|&x| x != 0.0);
    let (min, max) =
        magnitudes.fold((f64::INFINITY, 0.0), |(min, max), x| (x.min(min), x.max(max)));
    let too_large = match dtype {
        DType::Float16 => 1e3,
        DType::Float32 => 1e6,
        _ => 1e8,
    };
    // NumPy works this out in the array's own precision.
    let narrow = |x: f64| Literal::new(x).astype(dtype).get::<f64>();
    max >= too_large || min < narrow(1e-4) || narrow(max / min) > 1e3
}

/// What goes before the point, and what after.
fn positional(x: f64, dtype: DType) -> (String, String) {
    let (whole, fraction) = Decimal::shortest(x, dtype).positional();
    if fraction.len() <= PRECISION {
        return (whole, fraction);
    }
    let rounded = format!("{:.PRECISION$}", x.abs());
    let (whole, fraction) = rounded.split_at(rounded.len() - PRECISION - 1);
    (whole.into(), fraction[1..].trim_end_matches('0').into())
}

/// The same for numbers that all get as many digits as the longest needs.
fn scientific(finite: &[f64], dtype: DType) -> Vec<(String, String)> {
    let places = |decimal: &Decimal| decimal.scientific().1.trim_end_matches('0').len();
    let decimals: Vec<_> = (finite.iter())
        .map(|&x| match Decimal::shortest(x, dtype) {
            long if places(&long) > PRECISION => Decimal::rounded(x, PRECISION),
            short => short,
        })
        .collect();
    let most = decimals.iter().map(places).max().unwrap_or(0);
    let exponent_width = if decimals.iter().any(|d| d.exponent.abs() >= 100) { 4 } else { 3 };
    std::iter::zip(finite, decimals)
        .map(|(&x, own)| {
            let decimal = if places(&own) == most { own } else { Decimal::rounded(x, most) };
            let (first, rest) = decimal.scientific();
            (first.into(), format!("{}e{:+0exponent_width$}", &rest[..most], decimal.exponent))
        })
        .collect()
}
