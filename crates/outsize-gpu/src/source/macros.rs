//! Macros and their expansion.

use std::collections::HashMap;
use std::rc::Rc;

use super::lexer::{self, Token};

/// Past these, macros are left unexpanded. No real file comes near them.
const MAX_DEPTH: usize = 200;
const MAX_TOKENS: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<Rc<str>, Rc<Macro>>,
    tokens_made: usize,
}

struct Macro {
    /// `None` if it is called without parentheses.
    parameters: Option<Vec<Rc<str>>>,
    is_variadic: bool,
    body: Vec<Token>,
}

/// A token that is yet to be scanned, and the macros that it came from, which it may not call.
#[derive(Clone)]
struct Pending {
    token: Token,
    within: Rc<[Rc<str>]>,
}

impl Macros {
    /// Takes what follows `#define`.
    pub fn define(&mut self, line: &[Token]) {
        let Some((name, rest)) = line.split_first() else { return };
        let has_list = rest.first().is_some_and(|token| token.is("(") && !token.follows_space);
        let (list, body) = rest.split_at(if has_list { lexer::past_group(rest, 0) } else { 0 });
        let words = list.iter().filter(|token| token.is_word());
        let mut parameters: Vec<_> = words.map(|token| token.text.clone()).collect();
        let dots = list.windows(2).find(|pair| pair[1].is("..."));
        if dots.is_some_and(|pair| !pair[0].is_word()) {
            parameters.push("__VA_ARGS__".into());
        }
        let (parameters, is_variadic) = (has_list.then_some(parameters), dots.is_some());
        let definition = Macro { parameters, is_variadic, body: body.to_vec() };
        self.defined.insert(name.text.clone(), Rc::new(definition));
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Vec<Token> {
        let within: Rc<[_]> = Rc::new([]);
        let pending = tokens.into_iter().map(|token| Pending { token, within: within.clone() });
        self.scan(pending.collect(), 0).into_iter().map(|done| done.token).collect()
    }

    fn scan(&mut self, mut stack: Vec<Pending>, depth: usize) -> Vec<Pending> {
        let mut done = Vec::new();
        stack.reverse();
        while let Some(next) = stack.pop() {
            match self.call(&next, &mut stack, depth) {
                Some(expansion) => stack.extend(expansion.into_iter().rev()),
                None => done.push(next),
            }
        }
        done
    }

    /// The expansion, if `name` calls a macro. Its arguments are taken off the stack.
    fn call(
        &mut self,
        name: &Pending,
        stack: &mut Vec<Pending>,
        depth: usize,
    ) -> Option<Vec<Pending>> {
        let called = self.defined.get(&name.token.text)?.clone();
        let is_spent = depth + name.within.len() > MAX_DEPTH || self.tokens_made > MAX_TOKENS;
        if is_spent || name.within.contains(&name.token.text) {
            return None;
        }
        let (mut origin, mut arguments) = (name.token.origin.clone(), Vec::new());
        if let Some(parameters) = &called.parameters {
            let most = if called.is_variadic { parameters.len() } else { usize::MAX };
            (arguments, origin.bytes.end) = take_arguments(stack, most)?;
            self.tokens_made += arguments.iter().map(Vec::len).sum::<usize>();
            arguments.resize(parameters.len(), Vec::new());
        }
        let within: Rc<[_]> = name.within.iter().chain([&name.token.text]).cloned().collect();
        let mut expansion = self.substitute(&called, &arguments, depth);
        if let Some(first) = expansion.first_mut() {
            first.follows_space = name.token.follows_space;
        }
        let place = |token| Pending {
            token: Token { origin: origin.clone(), ..token },
            within: within.clone(),
        };
        Some(expansion.into_iter().map(place).collect())
    }

    fn substitute(
        &mut self,
        called: &Macro,
        arguments: &[Vec<Pending>],
        depth: usize,
    ) -> Vec<Token> {
        let argument = |token: &Token| {
            let index = called.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            arguments.get(index)
        };
        let bare = |list: &[Pending]| list.iter().map(|one| one.token.clone()).collect::<Vec<_>>();
        let (mut result, mut body) = (Vec::<Token>::new(), called.body.iter().peekable());
        let (mut is_pasted, mut has_left_side) = (false, false);
        while let Some(token) = body.next() {
            if token.is("##") {
                is_pasted = true;
                continue;
            }
            let quoted = body.next_if(|next| token.is("#") && argument(next).is_some());
            let is_verbatim = is_pasted || body.peek().is_some_and(|next| next.is("##"));
            let mut piece = match (quoted.and_then(argument), argument(token)) {
                (Some(list), _) => lexer::tokens(&format!("{:?}", lexer::spell(&bare(list)))),
                (_, Some(list)) if is_verbatim => bare(list),
                (_, Some(list)) => bare(&self.scan(list.clone(), depth + 1)),
                _ => vec![token.clone()],
            };
            if let Some(first) = piece.first_mut() {
                first.follows_space = token.follows_space;
            }
            let is_empty = piece.is_empty();
            if let Some(left) = result.last_mut().filter(|_| is_pasted && has_left_side) {
                match (left.is(","), is_empty) {
                    // GNU's `, ## __VA_ARGS__` drops the comma before no arguments.
                    (true, true) => drop(result.pop()),
                    (false, false) => {
                        left.text = format!("{}{}", left.text, piece.remove(0).text).into()
                    }
                    _ => {}
                }
            }
            (has_left_side, is_pasted) = (!is_empty || (is_pasted && has_left_side), false);
            // Text counts too, since pasting can double a token's length at each step.
            self.tokens_made += piece.len() + result.last().map_or(0, |last| last.text.len() / 16);
            result.extend(piece);
            if self.tokens_made > MAX_TOKENS {
                break;
            }
        }
        result
    }
}

/// Pops a call's arguments, at most `most` of them, and gives the offset where the call ends.
fn take_arguments(stack: &mut Vec<Pending>, most: usize) -> Option<(Vec<Vec<Pending>>, usize)> {
    stack.last().filter(|next| next.token.is("("))?;
    let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
    for (index, next) in stack.iter().enumerate().rev().skip(1) {
        if depth == 0 && next.token.is(")") {
            let end = next.token.origin.bytes.end;
            arguments.push(argument);
            stack.truncate(index);
            return Some((arguments, end));
        } else if depth == 0 && next.token.is(",") && arguments.len() + 1 < most {
            arguments.push(std::mem::take(&mut argument));
        } else {
            depth += i64::from(next.token.is("(")) - i64::from(next.token.is(")"));
            argument.push(next.clone());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(definitions: &[&str], text: &str) -> String {
        let mut macros = Macros::default();
        definitions.iter().for_each(|line| macros.define(&lexer::tokens(line)));
        lexer::spell(&macros.expand(lexer::tokens(text)))
    }

    #[test]
    fn macros_expand_as_in_c() {
        let definitions = [
            "N (4)",
            "SELF SELF + N",
            "JOIN(a, b) a##b",
            "QUOTE(a) #a",
            "TWICE(a) QUOTE(a) a",
            "LOG(format, ...) log(format, ##__VA_ARGS__)",
            "ALIAS JOIN",
        ];
        for (text, expected) in [
            ("SELF", "SELF + (4)"),
            ("JOIN(k_, N) JOIN(, N) JOIN", "k_N (4) JOIN"),
            ("QUOTE(N \"x\") TWICE(N)", r#""N \"x\"" "(4)" (4)"#),
            ("LOG(a) LOG(a, (b, c), d)", "log(a) log(a,(b, c), d)"),
            ("ALIAS(x, y) TWICE(TWICE(1))", r#"xy "\"1\" 1" "1" 1"#),
        ] {
            assert_eq!(expand(&definitions, text), expected);
        }
    }

    #[test]
    fn nesting_without_end_is_cut_short() {
        let text = format!("{}1{}", "F(".repeat(1000), ")".repeat(1000));
        assert!(expand(&["F(x) x"], &text).starts_with("F(F("));
    }
}
