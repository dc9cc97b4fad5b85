//! The one error type.

use std::fmt;

/// The result of anything that a user's data or machine can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Shapes that do not fit together.
    Shape,
    /// An axis that is out of range or repeated.
    Axis,
    /// An index that is out of range or malformed.
    Index,
    /// A dtype that the operation does not take.
    Type,
    /// Any other bad argument or setting.
    Value,
    /// A size or a number too large for its type.
    Overflow,
    /// A matrix is singular or not positive definite, or its factors do not converge.
    LinAlg,
    /// The system or a device refused memory.
    Memory,
    /// A job does not fit its budgets and the disk.
    Capacity,
    /// The progress callback asked to stop.
    Cancelled,
    /// A device is absent or failed.
    Device,
    /// A user's kernel went wrong as it ran, or did not finish. Checking it may say why.
    Fault,
    /// A file could not be read or written, or is malformed.
    Io,
    /// A bug in outsize.
    Internal,
}

/// A failure, with a message that names its cause and the values involved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of the given kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether there was too little memory or disk.
    #[doc(hidden)]
    pub fn is_shortage(&self) -> bool {
        matches!(self.kind, ErrorKind::Memory | ErrorKind::Capacity)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`] from the name of an [`ErrorKind`] and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`error!`] from the enclosing function.
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}
