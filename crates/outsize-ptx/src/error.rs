//! What is wrong with a text of PTX.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// PTX that is malformed.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The line of the PTX, from 1; 0 if no line is at fault.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.message),
            line => write!(f, "line {line}: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] on a line from the enclosing function.
macro_rules! refuse {
    ($line:expr, $($message:tt)+) => {
        return Err($crate::Error { line: $line, message: format!($($message)+) })
    };
}
pub(crate) use refuse;
