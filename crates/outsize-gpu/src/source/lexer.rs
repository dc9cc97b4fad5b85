//! Splits C++ into tokens. It takes any text: what is wrong with it is for the compiler to say.

use std::ops::Range;
use std::rc::Rc;

/// Where a token stands in the user's files. A macro's expansion stands where it was called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub file: usize,
    pub bytes: Range<usize>,
}

impl Origin {
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.bytes, &other.bytes);
        self.file == other.file && ours.start < theirs.end && theirs.start < ours.end
    }
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: Rc<str>,
    pub origin: Origin,
    pub follows_space: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    /// Whether it is an identifier or a keyword.
    pub fn is_word(&self) -> bool {
        !self.text.starts_with(|c: char| c.is_ascii_digit()) && self.text.chars().all(is_in_word)
    }
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The tokens of each line that has any. Comments and backslashes join lines.
pub(super) fn lines(text: &str, file: usize) -> Vec<Vec<Token>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    let (mut at, mut follows_space) = (0, true);
    while at < text.len() {
        let rest = &text[at..];
        if rest.starts_with('\n') && !line.is_empty() {
            lines.push(std::mem::take(&mut line));
        }
        let space = space_length(rest);
        let bytes = at..at + space.unwrap_or_else(|| token_length(rest));
        at = bytes.end;
        if space.is_none() {
            let text = text[bytes.clone()].into();
            line.push(Token { text, origin: Origin { file, bytes }, follows_space });
        }
        follows_space = space.is_some();
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

/// The tokens of a text that is in no file.
pub(super) fn tokens(text: &str) -> Vec<Token> {
    lines(text, usize::MAX).concat()
}

/// Tokens as text, spaced as they were.
pub(super) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        text += if token.follows_space && !text.is_empty() { " " } else { "" };
        text += &token.text;
    }
    text
}

/// The index just past the bracket that closes the one at `open`, or else the number of tokens.
pub(super) fn past_group(tokens: &[Token], open: usize) -> usize {
    let (opener, closer) = match tokens.get(open).map(|token| &*token.text) {
        Some("(") => ("(", ")"),
        Some("[") => ("[", "]"),
        Some("{") => ("{", "}"),
        _ => return tokens.len().min(open + 1),
    };
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i64::from(token.is(opener)) - i64::from(token.is(closer));
        depth == 0
    };
    tokens[open..].iter().position(closes).map_or(tokens.len(), |length| open + length + 1)
}

fn space_length(text: &str) -> Option<usize> {
    if let Some(comment) = text.strip_prefix("/*") {
        return Some(comment.find("*/").map_or(text.len(), |end| end + 4));
    }
    if text.starts_with("//") {
        let mut ends = text.match_indices('\n').map(|(end, _)| end);
        return Some(ends.find(|&end| !text[..end].ends_with('\\')).unwrap_or(text.len()));
    }
    if text.starts_with("\\\n") {
        return Some(2);
    }
    text.chars().next().filter(|c| c.is_whitespace()).map(char::len_utf8)
}

fn token_length(text: &str) -> usize {
    const SIGNS: [&str; 27] = [
        "<<<", "<<=", ">>=", "...", "->*", "::", "->", "##", "<<", ">>", "<=", ">=", "==", "!=",
        "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*",
    ];
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        return number_length(text.as_bytes());
    }
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    let literal = match word {
        "R" | "LR" | "uR" | "UR" | "u8R" => raw_string_length(rest),
        "" | "L" | "u" | "U" | "u8" => quoted_length(rest.as_bytes()),
        _ => None,
    };
    match word.len() + literal.unwrap_or(0) {
        0 => match SIGNS.iter().find(|&sign| text.starts_with(sign)) {
            Some(sign) => sign.len(),
            None => text.chars().next().map_or(1, char::len_utf8),
        },
        length => length,
    }
}

fn number_length(text: &[u8]) -> usize {
    let continues = |&at: &usize| match text[at] {
        b'+' | b'-' => b"eEpP".contains(&text[at - 1]),
        b'\'' => text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte.is_ascii_alphanumeric() || b"._".contains(&byte),
    };
    1 + (1..text.len()).take_while(continues).count()
}

/// A quote that is not closed on its line, as in `#error don't`, begins no literal.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let (quote, mut at) = (*text.first().filter(|byte| b"\"'".contains(byte))?, 1);
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let (delimiter, _) = text.strip_prefix('"')?.split_once('(')?;
    let end = format!("){delimiter}\"");
    Some(text.find(&end)? + end.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_comments_hide_what_is_in_them() {
        let text = "a/*}\n*/'}' \"\\\"}\" // \\\n}\nR\"x()\"})x\" 1'000e-3f<<<é don't";
        let texts = |line: &Vec<Token>| line.iter().map(|t| &*t.text).collect::<Vec<_>>().join("|");
        let lines: Vec<_> = lines(text, 0).iter().map(texts).collect();
        assert_eq!(lines, ["a|'}'|\"\\\"}\"", "R\"x()\"})x\"|1'000e-3f|<<<|é|don|'|t"]);
    }
}
