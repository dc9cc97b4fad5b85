//! Numbers as Python writes them: `1_000`, `0x10`, `1e9`, `.5`, `2j`.

use num_bigint::BigInt;
use outsize_core::Complex64;

use super::lexer::word_length;
use crate::diagnostic::{Result, mistake};
use crate::number::{MAX_INT_BITS, Number};

/// The length of the number that `text` starts with, and of any letters stuck to it.
pub fn length(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    text.strip_prefix('.').unwrap_or(text).starts_with(is_digit).then(|| {
        let mut rest = text.trim_start_matches(|c| is_digit(c) || c == '_');
        if let Some(fraction) = rest.strip_prefix('.') {
            rest = fraction.trim_start_matches(|c| is_digit(c) || c == '_');
        }
        let exponent = rest.strip_prefix(['e', 'E']).and_then(|e| e.strip_prefix(['+', '-']));
        rest = exponent.unwrap_or(rest);
        text.len() - rest.len() + word_length(rest)
    })
}

pub fn parse(text: &str) -> Result<Number> {
    let plain = text.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match plain.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, plain.as_str()),
    };
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let significant = digits.trim_start_matches('0');
        if radix == 10 && !significant.is_empty() && significant != digits {
            let help = format!("write {significant}, or 0o{significant} for octal");
            return Err(mistake!("an integer cannot start with 0").help(help));
        }
        let fits = significant.len() as u64 <= MAX_INT_BITS;
        let value = fits.then(|| BigInt::parse_bytes(digits.as_bytes(), radix)).flatten();
        return value.map_or_else(|| Err(Number::too_large()), Number::int);
    }
    if let Ok(value) = plain.parse() {
        return Ok(Number::Float(value));
    }
    if let Some(Ok(value)) = plain.strip_suffix('j').map(str::parse) {
        return Ok(Number::Complex(Complex64::new(0.0, value)));
    }
    let number = text.trim_end_matches(char::is_alphabetic);
    let help = number.parse::<f64>().ok().map(|_| match &text[number.len()..] {
        "i" => format!("an imaginary number is written {number}j"),
        "f" => format!("write float32({number})"),
        name => format!("to multiply, write {number} * {name}"),
    });
    Err(mistake!("'{text}' is not a number").maybe_help(help))
}
