//! Why a table could not be read.

use std::io;

use outsize_core::DType;

use super::blocks::decoded;

pub(super) enum Stop {
    /// A cell needs a wider dtype, with which all must be read again.
    Widen(DType),
    Mistake(Mistake),
    Other(io::Error),
}

/// Something wrong in a row. Its line is counted only if it comes to be shown.
pub(super) struct Mistake {
    /// A byte of the row.
    pub at: usize,
    /// As it is to be shown.
    pub column: Option<String>,
    pub cause: String,
}

impl Mistake {
    pub fn in_row(at: usize, cause: impl Into<String>) -> Self {
        Self { at, column: None, cause: cause.into() }
    }

    pub fn on_line(self, line: usize) -> io::Error {
        let column = self.column.map_or(String::new(), |column| format!(", column {column}"));
        io::Error::new(io::ErrorKind::InvalidInput, format!("line {line}{column}: {}", self.cause))
    }
}

impl Stop {
    /// The same, where positions counted from this byte.
    pub fn after(self, offset: usize) -> Self {
        match self {
            Self::Mistake(mistake) => Self::Mistake(Mistake { at: offset + mistake.at, ..mistake }),
            other => other,
        }
    }
}

impl From<Mistake> for Stop {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Other(cause)
    }
}

/// In quotes, and cut short if it is long.
pub(super) fn shown(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let whole = decoded(&text[..text.len().min(8 * LONGEST)]);
    let escaped =
        |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    let start: String = whole.chars().take(LONGEST).map(escaped).collect();
    format!("'{start}{}'", if whole.chars().count() > LONGEST { "..." } else { "" })
}
