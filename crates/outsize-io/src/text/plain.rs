//! Rows of nothing but everyday numbers, which are read in one pass and never cut into cells.

use super::dialect::Dialect;

/// Above this, not every integer is a float64.
pub(super) const EXACT: f64 = (1_u64 << 53) as f64;
/// So many digits are always exact in a float64, as are these powers of ten.
const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Reads a row of so many numbers, and returns what follows it.
#[inline(always)]
pub(super) fn row<'a>(
    mut text: &'a [u8],
    (dialect, width): (Dialect<'_>, usize),
    out: &mut Vec<u8>,
    number: impl Fn(&[u8]) -> Option<([u8; 8], usize)>,
) -> Option<&'a [u8]> {
    // One comparison tells most bytes from a blank.
    let unpadded = |text: &'a [u8]| match text {
        [b'!'..=0xff, ..] => text,
        _ => dialect.skip_blanks(text),
    };
    for column in 0..width {
        let mut start = unpadded(text);
        match dialect.delimiter {
            _ if column == 0 => {}
            Some(delimiter) => start = unpadded(start.strip_prefix(&[delimiter])?),
            None if start.len() == text.len() => return None,
            None => {}
        }
        let (bytes, len) = number(start)?;
        out.extend_from_slice(&bytes);
        text = &start[len..];
    }
    let is_end = |rest: &&[u8]| matches!(rest, [] | [b'\n' | b'\r', ..]);
    Some(text).filter(is_end).or_else(|| Some(dialect.skip_blanks(text)).filter(is_end))
}

/// A float64 and the length of its text, unless it is an integer that might be rounded.
#[inline(always)]
pub(super) fn float(text: &[u8]) -> Option<([u8; 8], usize)> {
    let (value, len): (f64, _) = fast_float2::parse_partial(text).ok()?;
    let may_be_rounded = value.abs() >= EXACT && text[1..len].iter().all(u8::is_ascii_digit);
    (!may_be_rounded).then_some((value.to_ne_bytes(), len))
}

/// The same, a third quicker for a few digits and no exponent: the sign, which is often as good
/// as random, takes no branch.
#[inline(always)]
pub(super) fn short_float(text: &[u8]) -> Option<([u8; 8], usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let (whole, point) = digits(text, sign, 0);
    if text.get(point) == Some(&b'.') {
        let (all, end) = digits(text, point + 1, whole);
        if (1..POWERS.len()).contains(&(end - sign - 1))
            && !matches!(text.get(end), Some(b'e' | b'E'))
        {
            let size = all as i64 as f64 / POWERS[end - point - 1];
            return Some(((size.to_bits() | (sign as u64) << 63).to_ne_bytes(), end));
        }
    }
    float(text)
}

/// Whether a cell is of the kind that [`short_float`] is for.
pub(super) fn is_short(cell: &[u8]) -> bool {
    cell.len() <= POWERS.len() && !cell.iter().any(u8::is_ascii_alphabetic)
}

/// An int64 of up to 18 digits, and the length of its text. `-0` is a float.
#[inline(always)]
pub(super) fn integer(text: &[u8]) -> Option<([u8; 8], usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let (size, end) = digits(text, sign, 0);
    let value = (size as i64).wrapping_mul(1 - 2 * sign as i64);
    ((1..=18).contains(&(end - sign)) && size >= sign as u64).then_some((value.to_ne_bytes(), end))
}

/// `value` with the digits from `at` on after its own, and where those end.
#[inline(always)]
fn digits(text: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    while let Some(digit @ 0..10) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        (value, at) = (value.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
    }
    (value, at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_gives_what_the_long_way_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let mut text: Vec<_> = (0..rng.usize(..20)).map(|_| rng.u8(b'0'..=b'9')).collect();
            text.insert(rng.usize(..=text.len()), b'.');
            text.splice(..0, rng.bool().then_some(b'-'));
            text.extend(rng.choice(["", ",1", "e3", "E-2", ".5"]).unwrap().bytes());
            assert_eq!(short_float(&text), float(&text), "{}", text.escape_ascii());
        }
    }
}
