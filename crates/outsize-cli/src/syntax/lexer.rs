//! Text into tokens.

use super::literal;
use crate::diagnostic::{Result, Span, mistake};
use crate::number::Number;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Name,
    Number(Number),
    Str,
    /// Punctuation or a keyword. Some are not in the language, and are here to be explained.
    Symbol,
    Newline,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// Longer ones first. Any other character is a symbol by itself.
const LONG_SYMBOLS: &[&str] = &[
    "...", "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=",
    "*=", "/=", "%=", "@=", "&=", "|=", "^=", ".*", "./", ".^", ".'", "~=", "<>", "&&", "||",
];

const KEYWORDS: &[&str] = &[
    "True", "False", "None", "and", "or", "not", "if", "else", "elif", "for", "while", "in", "is",
    "def", "lambda", "return", "import", "from", "del",
];

/// All the tokens, the last being [`Kind::End`].
pub fn tokenize(source: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut start, mut open_brackets) = (0, 0usize);
    loop {
        start = source.len() - skip_blanks(&source[start..], open_brackets > 0).len();
        let rest = &source[start..];
        let span = |length| Span { start, end: start + length };
        let touches_operand = tokens.last().is_some_and(|last| {
            last.span.end == start && (last.kind == Kind::Name || matches!(last.text, ")" | "]"))
        });
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('\n') => (Kind::Newline, 1),
            Some('\'') if touches_operand => (Kind::Symbol, 1),
            Some(quote @ ('\'' | '"')) => match rest[1..].find([quote, '\n']) {
                Some(inner) if rest[1 + inner..].starts_with(quote) => (Kind::Str, inner + 2),
                _ => return Err(mistake!("this string is never closed").at(span(1))),
            },
            Some(first) if first.is_alphabetic() || first == '_' => {
                let word = &rest[..word_length(rest)];
                (if KEYWORDS.contains(&word) { Kind::Symbol } else { Kind::Name }, word.len())
            }
            Some(first) => match literal::length(rest) {
                Some(length) => {
                    let number = literal::parse(&rest[..length]);
                    (Kind::Number(number.map_err(|error| error.at(span(length)))?), length)
                }
                None => {
                    let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                    (Kind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
                }
            },
        };
        let text = &rest[..length];
        match text {
            "(" | "[" => open_brackets += 1,
            ")" | "]" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        tokens.push(Token { kind, text, span: span(length) });
        if length == 0 {
            return Ok(tokens);
        }
        start += length;
    }
}

/// Whether a PROGRAM can use `text` as the name of a variable.
pub fn is_name(text: &str) -> bool {
    tokenize(text).is_ok_and(|tokens| tokens[0].kind == Kind::Name && tokens[0].text == text)
}

pub fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// Skips spaces, comments and the line ends that do not end a statement.
fn skip_blanks(mut text: &str, in_brackets: bool) -> &str {
    let is_blank = |c: char| c == '\u{feff}' || (c.is_whitespace() && (c != '\n' || in_brackets));
    loop {
        text = text.trim_start_matches(is_blank);
        if text.starts_with('#') {
            text = text.trim_start_matches(|c| c != '\n');
        } else if let Some(rest) = text.strip_prefix("\\\n") {
            text = rest;
        } else {
            return text;
        }
    }
}
