//! The ways that programs write a number.

use outsize_core::Complex64;

/// In these cases only, since `Na` is sodium and `nA` a current.
const MISSING: [&str; 11] =
    ["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "none"];
/// What may stand between thousands, whatever the decimal mark: an apostrophe or a fixed space.
const SPACERS: [&str; 4] = ["'", "\u{a0}", "\u{202f}", "\u{2009}"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    Bool(bool),
    Integer(i128),
    Real(f64),
    Complex(Complex64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Decimal {
    pub is_comma: bool,
    /// Whether the other mark may stand between thousands.
    pub has_groups: bool,
}

impl Decimal {
    pub const POINT: Self = Self { is_comma: false, has_groups: true };
    pub const COMMA: Self = Self { is_comma: true, has_groups: true };
}

impl Cell {
    pub fn parse(text: &[u8], decimal: Decimal) -> Option<Self> {
        let is = |word: &[u8]| text.eq_ignore_ascii_case(word);
        match real(text, decimal) {
            Some(number) => Some(number),
            None if MISSING.iter().any(|word| word.as_bytes() == text) => Some(Self::Missing),
            None if is(b"true") || is(b"false") => Some(Self::Bool(is(b"true"))),
            None => complex(text, decimal).map(Self::Complex),
        }
    }

    /// Whether it is a number with either decimal mark.
    pub fn is_number(text: &[u8]) -> bool {
        let parses = |decimal| Self::parse(text, decimal).is_some_and(|cell| cell != Self::Missing);
        parses(Decimal::POINT) || parses(Decimal::COMMA)
    }
}

/// Whether the text begins with what a spreadsheet writes for a number that it lacks or cannot
/// fit, such as `#DIV/0!`, `#WERT!` or `#####`, and not with a comment.
pub(super) fn is_error_code(text: &[u8]) -> bool {
    let len = text.iter().position(|byte| b",;\t| ".contains(byte)).unwrap_or(text.len());
    let is_code = |byte: &u8| byte.is_ascii_uppercase() || b"/0".contains(byte);
    match &text[..len] {
        b"#N/A" | b"#NV" => true,
        [b'#', code @ .., b'!' | b'?'] => !code.is_empty() && code.iter().all(is_code),
        hashes @ [_, _, _, _, ..] if hashes.iter().all(|&byte| byte == b'#') => {
            matches!(text[len..], [b',' | b';' | b'\t', b'-' | b'0'..=b'9', ..])
        }
        _ => false,
    }
}

fn real(text: &[u8], decimal: Decimal) -> Option<Cell> {
    let as_it_is = (!decimal.is_comma).then(|| plain(text)).flatten();
    as_it_is.or_else(|| plain(respelled(std::str::from_utf8(text).ok()?, decimal)?.as_bytes()))
}

fn plain(text: &[u8]) -> Option<Cell> {
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let is_whole = digits.iter().all(u8::is_ascii_digit);
    match is_whole.then(|| std::str::from_utf8(text).ok()?.parse().ok()).flatten() {
        Some(0) if text[0] == b'-' => Some(Cell::Real(-0.0)),
        Some(integer) => Some(Cell::Integer(integer)),
        None => fast_float2::parse(text).ok().map(Cell::Real),
    }
}

/// The number as Rust would write it, if it may be one.
fn respelled(text: &str, Decimal { is_comma, has_groups }: Decimal) -> Option<String> {
    let text =
        text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(text).trim();
    let (sign, text) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mark, other) = if is_comma { (',', ".") } else { ('.', ",") };
    let (whole, rest) = text.split_at(text.find([mark, 'e', 'E', 'd', 'D']).unwrap_or(text.len()));
    match rest.get(1..).unwrap_or("").trim_end_matches('0') {
        "#INF" if whole == "1" => return Some(format!("{sign}inf")),
        "#IND" | "#QNAN" | "#SNAN" if whole == "1" => return Some("nan".into()),
        _ if text == "\u{221e}" => return Some(format!("{sign}inf")),
        _ if text.starts_with("nan(") && text.ends_with(')') => return Some("nan".into()),
        _ if text.starts_with(['n', 'N', 'i', 'I']) => return Some(format!("{sign}{text}")),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || c == mark)
            || rest.contains(other) =>
        {
            return None;
        }
        _ => {}
    }
    let mut spacers = SPACERS.into_iter().chain(has_groups.then_some(other));
    let whole = match spacers.find(|spacer| whole.contains(spacer)) {
        Some(spacer) => is_grouped(whole, spacer).then(|| whole.replace(spacer, ""))?,
        None => whole.bytes().all(|byte| byte.is_ascii_digit()).then(|| whole.into())?,
    };
    let mut rest = rest.replace(mark, ".").replace(['d', 'D'], "e").replace('\u{2212}', "-");
    // Fortran drops the letter to make room for a third digit of the exponent.
    if let Some(at) =
        rest.find(['+', '-']).filter(|at| rest.len() - at == 4 && !rest.contains(['e', 'E']))
    {
        rest.insert(at, 'e');
    }
    Some(format!("{sign}{whole}{rest}"))
}

fn is_grouped(whole: &str, spacer: &str) -> bool {
    let fits = |(position, group): (usize, &str)| {
        let is_first = position == 0 && (1..=3).contains(&group.len()) && !group.starts_with('0');
        (is_first || (position > 0 && group.len() == 3))
            && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    whole.split(spacer).enumerate().all(fits)
}

/// `1+2j` and `(1+2j)` as NumPy writes them, and `1+2i` as MATLAB does.
fn complex(text: &[u8], decimal: Decimal) -> Option<Complex64> {
    let text = text.strip_prefix(b"(").and_then(|rest| rest.strip_suffix(b")")).unwrap_or(text);
    let text = text.strip_suffix(b"j").or(text.strip_suffix(b"i"))?;
    let part = |text: &[u8]| match real(text.trim_ascii(), decimal)? {
        Cell::Integer(integer) => Some(integer as f64),
        Cell::Real(real) => Some(real),
        _ => None,
    };
    let is_joint = |&at: &usize| b"+-".contains(&text[at]) && !b"eEdD+".contains(&text[at - 1]);
    let Some(joint) = (1..text.len()).rfind(is_joint) else {
        return Some(Complex64::new(0.0, part(text)?));
    };
    let imaginary = part(&text[joint + 1..])?;
    Some(Complex64::new(
        part(&text[..joint])?,
        if text[joint] == b'-' { -imaginary } else { imaginary },
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_their_writers_meant_them() {
        let (point, comma) = (Decimal::default(), Decimal { is_comma: true, has_groups: false });
        for (text, decimal, want) in [
            ("+18446744073709551615", point, Some(Cell::Integer(u64::MAX.into()))),
            ("1.0D+03", point, Some(Cell::Real(1000.0))),
            ("0.5-100", point, Some(Cell::Real(0.5e-100))),
            ("\u{2212}.5", point, Some(Cell::Real(-0.5))),
            ("-1.#INF00", point, Some(Cell::Real(f64::NEG_INFINITY))),
            ("-Inf", comma, Some(Cell::Real(f64::NEG_INFINITY))),
            ("1,5E-1", comma, Some(Cell::Real(0.15))),
            ("1'234'567", point, Some(Cell::Integer(1_234_567))),
            ("1.234,5", Decimal::COMMA, Some(Cell::Real(1234.5))),
            ("1,234.5", Decimal::POINT, Some(Cell::Real(1234.5))),
            ("(1e+3+-2j)", point, Some(Cell::Complex(Complex64::new(1000.0, -2.0)))),
            ("1 - 2.5i", point, Some(Cell::Complex(Complex64::new(1.0, -2.5)))),
            ("n/a", point, Some(Cell::Missing)),
        ] {
            assert_eq!(Cell::parse(text.as_bytes(), decimal), want, "{text}");
        }
        for text in [
            "1.5.2", "12,34", "0,123", "2024-001", "1 2", "--1", "-", "e5", "i", "1e", "0x10", "5%",
        ] {
            assert_eq!(Cell::parse(text.as_bytes(), Decimal::POINT), None, "{text}");
        }
        assert_eq!([Cell::parse(b"1.234", comma), Cell::parse(b"1,234", point)], [None, None]);
    }
}
