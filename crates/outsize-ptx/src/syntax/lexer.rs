//! Cuts PTX into tokens, and steps through them.

use super::Operand;
use crate::Error;
use crate::error::{Result, refuse};

/// A name, directive, number, quoted string or mark.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: u32,
}

pub(super) struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let mut rest = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let (mut tokens, mut line) = (Vec::new(), 1_u32);
        while let Some(first) = rest.chars().next() {
            let is_blank =
                first.is_whitespace() || rest.starts_with("//") || rest.starts_with("/*");
            let len = match first {
                '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                '/' if is_blank => match rest[2..].find("*/") {
                    Some(end) => end + 4,
                    None => refuse!(line, "this comment is never closed"),
                },
                _ if is_blank => first.len_utf8(),
                '"' => match rest[1..].find(['"', '\n']) {
                    Some(end) if rest[1 + end..].starts_with('"') => end + 2,
                    _ => refuse!(line, "this string is never closed"),
                },
                '0'..='9' => number_len(rest),
                'a'..='z' | 'A'..='Z' | '_' | '$' | '%' | '.' => word_len(rest),
                _ if "{}[]()<>,;:+-=@!|".contains(first) => 1,
                _ => refuse!(line, "{first:?} has no meaning in PTX"),
            };
            let (text, after) = rest.split_at(len);
            if is_blank {
                line = line.saturating_add(text.matches('\n').count() as u32);
            } else {
                tokens.push(Token { text, line });
            }
            rest = after;
        }
        Ok(Self { tokens, next: 0 })
    }

    /// The next token, or "" at the end.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    pub fn line(&self) -> u32 {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.next += 1;
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        let message = match self.peek() {
            "" => format!("expected {wanted}, but the text ends; is it cut short?"),
            found => format!("expected {wanted}, found '{found:.60}'"),
        };
        Error { line: self.line(), message }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("'{text}'"))) }
    }

    /// The tokens before the next `end`, which is passed too.
    pub fn until(&mut self, end: &str) -> Result<Vec<&'a str>> {
        let mut passed = Vec::new();
        while self.peek() != end && !self.peek().is_empty() {
            passed.push(self.advance());
        }
        self.expect(end).map(|()| passed)
    }

    /// One or more items with commas between.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of them, and the `end` that closes the list.
    pub fn list_to<T>(
        &mut self,
        end: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = if self.peek() == end { Vec::new() } else { self.list(item)? };
        self.expect(end).map(|()| items)
    }

    pub fn is_name(&self) -> bool {
        self.peek().starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first))
    }

    pub fn name(&mut self) -> Result<String> {
        if self.is_name() { Ok(self.advance().into()) } else { Err(self.unexpected("a name")) }
    }

    pub fn string(&mut self) -> Result<String> {
        if !self.peek().starts_with('"') {
            return Err(self.unexpected("a string"));
        }
        Ok(self.advance().trim_matches('"').replace("\\\\", "\\"))
    }

    pub fn integer(&mut self) -> Result<u64> {
        let Some(Operand::Integer(integer)) = literal(self.peek()) else {
            return Err(self.unexpected("an integer"));
        };
        self.advance();
        Ok(integer)
    }

    /// A literal, which may be negated.
    pub fn number(&mut self) -> Result<Operand> {
        let is_negated = self.eat("-");
        let number = literal(self.peek()).ok_or_else(|| self.unexpected("an operand"))?;
        self.advance();
        Ok(match number {
            Operand::Integer(bits) if is_negated => Operand::Integer(bits.wrapping_neg()),
            Operand::Single(bits) if is_negated => Operand::Single(bits ^ 1 << 31),
            Operand::Double(value) if is_negated => Operand::Double(-value),
            number => number,
        })
    }

    /// What follows a name as `+4`, `+-4` or `-4`, or else 0.
    pub fn offset(&mut self) -> Result<i64> {
        if !self.eat("+") && self.peek() != "-" {
            return Ok(0);
        }
        let is_negated = self.eat("-");
        let offset = self.integer()? as i64;
        Ok(if is_negated { offset.wrapping_neg() } else { offset })
    }
}

/// An opcode is one word with all its dots, but each directive is a word of its own.
fn word_len(text: &str) -> usize {
    let (bytes, mut len) = (text.as_bytes(), 1);
    loop {
        match bytes[len..] {
            [b':', b':', ..] => len += 2,
            [b'.', ..] if bytes[0] != b'.' => len += 1,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$', ..] => len += 1,
            _ => return len,
        }
    }
}

fn number_len(text: &str) -> usize {
    let is_decimal =
        !matches!(text.as_bytes(), [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]);
    let goes_on = |pair: &[u8]| match pair {
        [b'e' | b'E', b'+' | b'-'] => is_decimal,
        _ => pair[1].is_ascii_alphanumeric() || pair[1] == b'.',
    };
    1 + text.as_bytes().windows(2).take_while(|pair| goes_on(pair)).count()
}

fn literal(text: &str) -> Option<Operand> {
    let digits = |from, radix| u64::from_str_radix(text[from..].trim_end_matches('U'), radix).ok();
    Some(match text.as_bytes() {
        [b'0', b'f' | b'F', ..] if text.len() == 10 => Operand::Single(digits(2, 16)? as u32),
        [b'0', b'd' | b'D', ..] if text.len() == 18 => {
            Operand::Double(f64::from_bits(digits(2, 16)?))
        }
        [b'0', b'x' | b'X', ..] => Operand::Integer(digits(2, 16)?),
        [b'0', b'b' | b'B', ..] => Operand::Integer(digits(2, 2)?),
        [b'0'..=b'9', ..] if text.contains(['.', 'e', 'E']) => Operand::Double(text.parse().ok()?),
        [b'0', ..] => Operand::Integer(digits(0, 8)?),
        [b'1'..=b'9', ..] => Operand::Integer(digits(0, 10)?),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_read_in_every_spelling() {
        let mut tokens = Tokens::of("0 017 0x1eU 0b101 -2 0f3F800000 -0d3FF0000000000000 1.5e-1");
        let numbers: Vec<_> = (0..8).map(|_| tokens.as_mut().unwrap().number().unwrap()).collect();
        let integers = [0, 15, 30, 5, -2_i64].map(|integer| Operand::Integer(integer as u64));
        let floats = [Operand::Single(0x3f80_0000), Operand::Double(-1.0), Operand::Double(0.15)];
        assert_eq!(numbers, [&integers[..], &floats].concat());
    }

    #[test]
    fn opcodes_keep_their_dots_and_directives_do_not() {
        let mut tokens =
            Tokens::of(".reg.b32 /* a\nb */ top: ld.L1::evict_last.u8 %tid.x;").unwrap();
        let words = [".reg", ".b32", "top", ":", "ld.L1::evict_last.u8", "%tid.x"];
        assert_eq!((tokens.until(";").unwrap(), tokens.line()), (words.to_vec(), 2));
    }
}
