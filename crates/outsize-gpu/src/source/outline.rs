//! Cuts a program into declarations, and says which side each is for.

use std::ops::Range;
use std::rc::Rc;

use super::kernel::Kernel;
use super::lexer::{self, Token, past_group};
use super::preprocess::PRAGMA;
use super::shape::{ATTRIBUTES, Shape};

const MAX_DEPTH: usize = 64;
const DEVICE_WORDS: [&str; 5] =
    ["__global__", "__device__", "__constant__", "__shared__", "__managed__"];
const NEUTRAL_WORDS: [&str; 6] =
    ["typedef", "using", "namespace", "static_assert", "constexpr", "consteval"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// It is always kept, and an error in it is the user's.
    Device,
    /// A function or variable that device code may not use.
    Host,
    /// A type, a constant or the like. It is kept if it compiles.
    Either,
}

pub(super) struct Declaration {
    pub tokens: Range<usize>,
    pub side: Side,
    /// What it declares, and perhaps a few words more.
    names: Vec<Rc<str>>,
    pub is_function: bool,
}

impl Declaration {
    pub fn declares(&self, name: &str) -> bool {
        self.names.iter().any(|declared| **declared == *name)
    }
}

#[derive(Default)]
pub(super) struct Outline {
    /// A class comes before its members. Those that decide its layout are not listed apart from it,
    /// since it would be wrong to keep the class without them.
    pub declarations: Vec<Declaration>,
    pub kernels: Vec<Kernel>,
    /// Functions declared for the device, whose definitions need not say so again.
    promised: Vec<Rc<str>>,
}

impl Outline {
    pub fn of(tokens: &[Token]) -> Self {
        let (mut outline, mut scopes, mut at) = (Self::default(), Vec::new(), 0);
        while let Some(token) = tokens.get(at) {
            if let Some((scope, inside)) = scope_opened(tokens, at) {
                scopes.push(scope);
                at = inside;
            } else if token.is_any(&["}", ";", PRAGMA]) {
                // A stray brace is left for the compiler: it may have cut a kernel short.
                scopes.truncate(scopes.len().saturating_sub(token.is("}").into()));
                at += 1;
            } else {
                let shape = Shape::read(&tokens[..unknown_macro_end(tokens, at)], at);
                outline.kernels.extend(Kernel::read(tokens, &shape, &scopes));
                outline.add(tokens, at, &shape);
                at = shape.end;
            }
        }
        outline
    }

    /// The innermost declaration that holds a token.
    pub fn holder(&self, token: usize) -> Option<usize> {
        self.declarations.iter().rposition(|declaration| declaration.tokens.contains(&token))
    }

    fn add(&mut self, tokens: &[Token], start: usize, shape: &Shape) {
        let has = |words: &[&str]| shape.has(tokens, words);
        let is_promised =
            shape.function_name(tokens).is_some_and(|name| self.promised.contains(&name.text));
        let is_type = shape.parameters.is_none() && has(&["struct", "class", "union", "enum"]);
        // `const int n(4);` looks like a function's declaration.
        let is_constant =
            has(&["const"]) && !shape.has_body && (shape.parameters.is_none() || !has(&["*", "&"]));
        let side = if tokens[start..shape.end].iter().any(|token| token.is("__global__")) {
            // If it is not the kernel itself, it lacks a brace or a semicolon.
            Side::Device
        } else if has(&DEVICE_WORDS) {
            device_side(&tokens[start..shape.end])
        } else if has(&NEUTRAL_WORDS)
            || is_type
            || is_constant
            || is_promised
            || shape.members.is_some()
        {
            Side::Either
        } else {
            Side::Host
        };
        self.push(tokens, start, shape, side);
        if let Some(members) = shape.members.clone().filter(|_| !has(&["enum"])) {
            // Without a specialisation, the general template would quietly take its place.
            if shape.template.is_some()
                && tokens[members.start - 2].is_any(&[">", ">>"])
                && !has(&[":"])
            {
                let tokens = members.clone();
                self.declarations.push(Declaration {
                    tokens,
                    side: Side::Device,
                    names: Vec::new(),
                    is_function: false,
                });
            }
            self.add_members(&tokens[..members.end], members.start, 0);
        }
    }

    fn add_members(&mut self, tokens: &[Token], mut at: usize, depth: usize) {
        while let Some(token) = tokens.get(at) {
            if token.is_any(&["public", "protected", "private", ":", ";", "}", PRAGMA]) {
                at += 1;
                continue;
            }
            let shape = Shape::read(tokens, at);
            let has = |words: &[&str]| shape.has(tokens, words);
            if has(&DEVICE_WORDS) {
                self.push(tokens, at, &shape, device_side(&tokens[at..shape.end]));
            } else if shape.parameters.is_some()
                || has(&NEUTRAL_WORDS)
                || has(&["static", "friend"])
            {
                self.push(tokens, at, &shape, Side::Either);
            }
            if let Some(members) =
                shape.members.clone().filter(|_| depth < MAX_DEPTH && !has(&["enum"]))
            {
                self.add_members(&tokens[..members.end], members.start, depth + 1);
            }
            at = shape.end;
        }
    }

    fn push(&mut self, tokens: &[Token], start: usize, shape: &Shape, side: Side) {
        let function = shape.function_name(tokens).map(|name| name.text.clone());
        if !shape.has_body && shape.has(tokens, &["__device__"]) {
            self.promised.extend(function);
        }
        let ends_name = |at: usize| tokens[at].is_any(&["(", "[", "{", "=", ",", ":", ";"]);
        let declared = shape.outer.windows(2).filter(|pair| ends_name(pair[1])).map(|pair| pair[0]);
        let enumerators = shape.members.clone().filter(|_| shape.has(tokens, &["enum"]));
        let names = declared.chain(enumerators.unwrap_or_default()).map(|at| &tokens[at]);
        self.declarations.push(Declaration {
            tokens: start..shape.end,
            side,
            names: names.filter(|name| name.is_word()).map(|name| name.text.clone()).collect(),
            is_function: shape.has_body,
        });
    }
}

/// A `__host__ __device__` function that uses Thrust or streams is there for host code to call.
fn device_side(tokens: &[Token]) -> Side {
    let has = |words: &[&str]| tokens.iter().any(|token| token.is_any(words));
    let is_for_host = has(&["__host__"]) && has(&["thrust", "cout", "cerr", "ostream"]);
    if is_for_host { Side::Either } else { Side::Device }
}

/// If a namespace or an `extern "C"` block opens at `at`: its name, if any, and its first token.
fn scope_opened(tokens: &[Token], at: usize) -> Option<(String, usize)> {
    let at = at + usize::from(tokens[at].is("inline"));
    match &tokens[at..] {
        [word, _, brace, ..] if word.is("extern") && brace.is("{") => Some((String::new(), at + 3)),
        [word, rest @ ..] if word.is("namespace") => {
            let length = rest.iter().position(|token| !token.is_word() && !token.is("::"))?;
            rest[length]
                .is("{")
                .then(|| (lexer::spell(&rest[..length]).replace(' ', ""), at + length + 2))
        }
        _ => None,
    }
}

/// A call such as `REGISTER(x)`, of a macro from a missing header, may have no semicolon to end it.
fn unknown_macro_end(tokens: &[Token], at: usize) -> usize {
    let is_call = tokens[at].is_word() && tokens.get(at + 1).is_some_and(|next| next.is("("));
    let end = if is_call && !tokens[at].is_any(&ATTRIBUTES) {
        past_group(tokens, at + 1)
    } else {
        tokens.len()
    };
    if tokens.get(end).is_some_and(Token::is_word) { end } else { tokens.len() }
}
