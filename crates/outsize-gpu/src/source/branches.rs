//! Follows nested `#if`s, and knows which condition to blame for each line that is skipped.

use super::lexer::Origin;

/// How far an `#if` has got, with the directive that decided it.
enum Branch {
    Sought(Origin),
    Taken(Origin),
    Past(Origin),
}

pub(super) struct Branches {
    open: Vec<Branch>,
    /// The condition that skipped the `#include` of the whole file.
    outer: Option<Origin>,
}

impl Branches {
    pub fn new(outer: Option<Origin>) -> Self {
        Self { open: Vec::new(), outer }
    }

    /// The condition that causes the present line to be skipped, if it is.
    pub fn blame(&self) -> Option<&Origin> {
        match self.open.last() {
            Some(Branch::Sought(condition) | Branch::Past(condition)) => Some(condition),
            Some(Branch::Taken(_)) => None,
            None => self.outer.as_ref(),
        }
    }

    /// `#if`. `holds` is asked only if it matters.
    pub fn begin(&mut self, directive: Origin, holds: impl FnOnce() -> bool) {
        self.open.push(match self.blame() {
            Some(outer) => Branch::Past(outer.clone()),
            None if holds() => Branch::Taken(directive),
            None => Branch::Sought(directive),
        });
    }

    /// `#elif` or `#else`.
    pub fn go_on(&mut self, directive: Origin, holds: impl FnOnce() -> bool) {
        match self.open.pop() {
            Some(Branch::Sought(_)) => self.begin(directive, holds),
            Some(Branch::Taken(one) | Branch::Past(one)) => self.open.push(Branch::Past(one)),
            None => {}
        }
    }

    /// `#endif`.
    pub fn end(&mut self) {
        self.open.pop();
    }
}
