//! A mistake in a PROGRAM: what, where, and what to write instead.

use std::fmt::Write;

use outsize::{Error, ErrorKind};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A range of bytes of the PROGRAM.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

#[derive(Debug)]
pub struct Diagnostic {
    kind: ErrorKind,
    message: String,
    span: Option<Span>,
    help: Option<String>,
}

/// Makes a [`Diagnostic`] from a format string.
macro_rules! mistake {
    ($($message:tt)+) => {
        $crate::diagnostic::Diagnostic::new(format!($($message)+))
    };
}
pub(crate) use mistake;

/// How many characters of a long line are shown on each side of the place.
const CONTEXT: usize = 60;

impl Diagnostic {
    pub fn new(message: String) -> Self {
        Self { kind: ErrorKind::Value, message, span: None, help: None }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Places it, unless it has a place: the first one given is the most exact.
    pub fn at(mut self, span: Span) -> Self {
        self.span.get_or_insert(span);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds a suggestion, unless it has one.
    pub fn maybe_help(mut self, help: Option<impl Into<String>>) -> Self {
        self.help = self.help.or(help.map(Into::into));
        self
    }

    pub fn render(&self, source: &str) -> String {
        let mut text = format!("error: {}\n", self.message);
        if let Some(span) = self.span {
            text += &excerpt(source, span);
        }
        if let Some(help) = &self.help {
            let _ = writeln!(text, "help: {help}");
        }
        text
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self::new(error.to_string()).of_kind(error.kind())
    }
}

/// For a caller that has no PROGRAM to point into.
impl From<Diagnostic> for Error {
    fn from(Diagnostic { kind, message, help, .. }: Diagnostic) -> Self {
        Self::new(kind, help.into_iter().fold(message, |text, help| format!("{text}; {help}")))
    }
}

/// The line that `span` starts on, and carets under it.
fn excerpt(source: &str, span: Span) -> String {
    let source = source.trim_end();
    let (before, after) = source.split_at(span.start.min(source.len()));
    let number = before.matches('\n').count() + 1;
    let gutter = if source.contains('\n') { format!("  {number} | ") } else { "  ".into() };

    let nearest = |side: &mut dyn Iterator<Item = char>| {
        let mut line = side.take_while(|&c| c != '\n');
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let mut shown: Vec<_> = line.by_ref().take(CONTEXT).map(printable).collect();
        shown.extend(line.next().map_or("", |_| "...").chars());
        shown
    };
    let left: String = nearest(&mut before.chars().rev()).iter().rev().collect();
    let right: String = nearest(&mut after.chars()).iter().collect();
    let marked = right.char_indices().take_while(|&(at, _)| at < span.end - span.start).count();
    let indent = " ".repeat(gutter.len() + left.chars().count());
    format!("{gutter}{left}{right}\n{indent}{}\n", "^".repeat(marked.max(1)))
}

/// A suggestion of the candidate that `name` is a likely misspelling of.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let lowercase = name.to_lowercase();
    let distance = |other: &str| strsim::osa_distance(&lowercase, &other.to_lowercase());
    // Of equally near names, the one that starts alike is the likelier.
    let shared = |other: &str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    (candidates.into_iter())
        .map(|candidate| (distance(candidate), std::cmp::Reverse(shared(candidate)), candidate))
        .filter(|&(distance, ..)| distance <= name.len() / 3)
        .min()
        .map(|(.., best)| format!("did you mean '{best}'?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(source: &str, place: &str) -> String {
        let start = source.find(place).unwrap();
        mistake!("bad").at(Span { start, end: start + place.len() }).render(source)
    }

    #[test]
    fn carets_count_characters_on_the_right_line() {
        assert_eq!(render("é + bad", "bad"), "error: bad\n  é + bad\n      ^^^\n");
        assert_eq!(render("a\n\tb(\nc)", "b(\nc)"), "error: bad\n  2 |  b(\n       ^^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_place() {
        let text = render(&format!("{0}?{0}", "x".repeat(1000)), "?");
        let side = "x".repeat(CONTEXT);
        let caret = " ".repeat(CONTEXT + 3);
        assert_eq!(text, format!("error: bad\n  ...{side}?{}...\n  {caret}^\n", &side[1..]));
    }
}
