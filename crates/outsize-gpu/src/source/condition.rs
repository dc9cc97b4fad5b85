//! The arithmetic of `#if`.

use super::lexer::Token;

const MAX_DEPTH: usize = 200;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||", "or"],
    &["&&", "and"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Whether a condition holds, once its macros have been expanded. A malformed one does not.
pub(super) fn holds(tokens: &[Token]) -> bool {
    Reader { rest: tokens }.choice(0).is_some_and(|value| value != 0)
}

struct Reader<'a> {
    rest: &'a [Token],
}

impl Reader<'_> {
    fn eat(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.split_first().filter(|(next, _)| next.is(text))?.1;
        Some(())
    }

    fn choice(&mut self, depth: usize) -> Option<i128> {
        let condition = self.binary(0, depth)?;
        if self.eat("?").is_none() {
            return Some(condition);
        }
        let (yes, (), no) = (self.choice(depth + 1)?, self.eat(":")?, self.choice(depth + 1)?);
        Some(if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, loosest: usize, depth: usize) -> Option<i128> {
        let mut value = self.unary(depth)?;
        while let Some((sign, rest)) = self.rest.split_first()
            && let Some(level) = (loosest..LEVELS.len()).find(|&level| sign.is_any(LEVELS[level]))
        {
            self.rest = rest;
            value = apply(&sign.text, value, self.binary(level + 1, depth + 1)?);
        }
        Some(value)
    }

    fn unary(&mut self, depth: usize) -> Option<i128> {
        let (token, rest) = self.rest.split_first().filter(|_| depth < MAX_DEPTH)?;
        self.rest = rest;
        Some(match &*token.text {
            "(" => (self.choice(depth + 1)?, self.eat(")")?).0,
            "!" | "not" => (self.unary(depth + 1)? == 0).into(),
            "-" => self.unary(depth + 1)?.wrapping_neg(),
            "+" => self.unary(depth + 1)?,
            "~" => !self.unary(depth + 1)?,
            word if token.is_word() => (word == "true").into(),
            literal => number(literal)?,
        })
    }
}

fn apply(sign: &str, left: i128, right: i128) -> i128 {
    match sign {
        "||" | "or" => (left != 0 || right != 0).into(),
        "&&" | "and" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}

fn number(literal: &str) -> Option<i128> {
    if let [b'\'', character, b'\''] = *literal.as_bytes() {
        return Some(character.into());
    }
    let digits = literal.to_ascii_lowercase().replace(['\'', 'u', 'l'], "");
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, &*digits),
    };
    i128::from_str_radix(digits, radix).ok()
}

#[cfg(test)]
mod tests {
    use super::super::lexer::tokens;
    use super::*;

    #[test]
    fn conditions_follow_the_rules_of_c() {
        let truths =
            ["1 + 2 * 3 == 7", "8 - 4 - 2 == 2", "0x10UL >> 1 == 010", "!UNKNOWN", "'a' == 97"];
        let falsehoods =
            ["1 ? 0 : 1", "0 && 1 / 0", "-1 > 0 || (2 & 1)", "(1", &"(".repeat(100_000)];
        truths.iter().for_each(|text| assert!(holds(&tokens(text)), "{text}"));
        falsehoods.iter().for_each(|text| assert!(!holds(&tokens(text)), "{text}"));
    }
}
