//! Finds where a declaration ends and what its parts are, without knowing what any name means.

use std::ops::Range;

use super::lexer::{Token, past_group};

/// Words whose parentheses are not a function's.
pub(super) const ATTRIBUTES: [&str; 15] = [
    "_Pragma",
    "__align__",
    "__attribute__",
    "__builtin_align__",
    "__cluster_dims__",
    "__declspec",
    "__launch_bounds__",
    "__maxnreg__",
    "alignas",
    "alignof",
    "decltype",
    "noexcept",
    "sizeof",
    "throw",
    "typeof",
];

/// The parts of a declaration, as indices of tokens.
#[derive(Default)]
pub(super) struct Shape {
    pub end: usize,
    /// What is outside all brackets and initialisers: specifiers, types and declared names.
    pub outer: Vec<usize>,
    /// What is between the angle brackets after `template`.
    pub template: Option<Range<usize>>,
    /// What is between a function's parentheses.
    pub parameters: Option<Range<usize>>,
    /// What is between the braces of a class or an enum.
    pub members: Option<Range<usize>>,
    pub has_body: bool,
}

impl Shape {
    /// Reads the declaration that begins at `start`.
    pub fn read(tokens: &[Token], start: usize) -> Self {
        let (mut shape, mut at) = (Self::default(), start);
        let is =
            |at: usize, texts: &[&str]| tokens.get(at).is_some_and(|token| token.is_any(texts));
        let (mut is_type, mut in_initializer, mut in_member_initializers) = (false, false, false);
        while let Some(token) = tokens.get(at).filter(|token| !token.is("}")) {
            let mut next = past_group(tokens, at);
            let inside = at + 1..(next - 1).max(at + 1);
            let follows_name = at > start && (tokens[at - 1].is_word() || is(at - 1, &[">", ">>"]));
            match &*token.text {
                ";" => {
                    shape.outer.push(at);
                    at = next;
                    break;
                }
                "," => {
                    in_initializer = false;
                    shape.outer.push(at);
                }
                _ if in_initializer => {}
                "<" if follows_name => {
                    next = past_angles(tokens, at);
                    if is(at - 1, &["template"]) {
                        shape.template = Some(at + 1..(next - 1).max(at + 1));
                    }
                }
                "operator" => {
                    shape.outer.push(at);
                    next = past_group(tokens, next);
                }
                "{" if in_member_initializers && follows_name => {}
                "{" if shape.parameters.is_some() || at == start => {
                    shape.has_body = true;
                    if !is(next, &["catch", "else"]) {
                        at = next;
                        break;
                    }
                }
                _ if token.is_any(&ATTRIBUTES) && is(next, &["("]) => {
                    next = past_group(tokens, next)
                }
                text => {
                    shape.outer.push(at);
                    match text {
                        "=" => in_initializer = true,
                        ":" => in_member_initializers = shape.parameters.is_some(),
                        "struct" | "class" | "union" | "enum" => is_type = true,
                        "{" if is_type => drop(shape.members.get_or_insert(inside)),
                        // `(*name)` is a pointer, and the parentheses after it are its type's.
                        "(" if is(at + 1, &["*", "&"]) && is(next, &["("]) => {
                            next = past_group(tokens, next)
                        }
                        "(" if is(at + 1, &["*", "&"]) && is(next, &["["]) => {}
                        "(" => drop(shape.parameters.get_or_insert(inside)),
                        _ => {}
                    }
                }
            }
            at = next;
        }
        shape.end = at;
        shape
    }

    /// Whether any of these words is outside all its brackets.
    pub fn has(&self, tokens: &[Token], words: &[&str]) -> bool {
        self.outer.iter().any(|&at| tokens[at].is_any(words))
    }

    pub fn function_name<'a>(&self, tokens: &'a [Token]) -> Option<&'a Token> {
        let parenthesis = self.parameters.as_ref()?.start - 1;
        self.outer.iter().rfind(|&&at| at < parenthesis).map(|&at| &tokens[at])
    }
}

/// The index just past the `>` that closes the `<` at `open`. If none does, it was a comparison.
pub(super) fn past_angles(tokens: &[Token], open: usize) -> usize {
    let (mut at, mut depth) = (open, 0);
    while let Some(token) = tokens.get(at).filter(|token| !token.is_any(&[";", "{", "}"])) {
        match &*token.text {
            "<" => depth += 1,
            ">" | ">>" => depth -= token.text.len() as i64,
            _ => {}
        }
        at = past_group(tokens, at);
        if depth <= 0 {
            return at;
        }
    }
    open + 1
}

/// Splits a list at the commas that are outside all brackets.
pub(super) fn split_list(tokens: &[Token]) -> Vec<&[Token]> {
    let (mut items, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(token) = tokens.get(at) {
        if token.is(",") {
            items.push(&tokens[start..at]);
            start = at + 1;
        }
        at = if token.is("<") { past_angles(tokens, at) } else { past_group(tokens, at) };
    }
    items.extend((start < at).then(|| &tokens[start..]));
    items
}
