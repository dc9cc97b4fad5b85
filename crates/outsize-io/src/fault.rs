//! Errors. Inside a format they are `io::Error`s that give a cause, and get their path on the way out.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use outsize_core::{DType, Error, ErrorKind, shape};

/// Returns an error for which the file is to blame.
macro_rules! fail {
    ($($cause:tt)+) => {
        return Err(std::io::Error::other(format!($($cause)+)))
    };
}

/// Returns an error that another name, option or value would mend.
macro_rules! refuse {
    ($($cause:tt)+) => {
        return Err(std::io::Error::new(std::io::ErrorKind::InvalidInput, format!($($cause)+)))
    };
}

pub(crate) use {fail, refuse};

pub(crate) fn read_error(path: &Path, cause: io::Error) -> Error {
    located("read", path, cause)
}

pub(crate) fn write_error(path: &Path, cause: io::Error) -> Error {
    located("write", path, cause)
}

/// Carries an error that is complete through code that would otherwise add its own path.
pub(crate) fn carried(error: Error) -> io::Error {
    io::Error::other(error)
}

fn located(verb: &str, path: &Path, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause: io::Error| {
        let kind = match cause.kind() {
            _ if cause.raw_os_error().is_some() => ErrorKind::Io,
            io::ErrorKind::InvalidInput => ErrorKind::Value,
            io::ErrorKind::OutOfMemory => ErrorKind::Memory,
            io::ErrorKind::StorageFull => ErrorKind::Capacity,
            _ => ErrorKind::Io,
        };
        Error::new(kind, format!("cannot {verb} {}: {cause}", path.display()))
    })
}

/// The same error, said of a part of the file.
pub(crate) fn within(part: impl std::fmt::Display, cause: io::Error) -> io::Error {
    match cause.downcast::<Error>() {
        Ok(complete) => carried(complete),
        Err(cause) => io::Error::new(cause.kind(), format!("{part}: {cause}")),
    }
}

/// Calls a library, which a damaged file must not be able to make panic.
pub(crate) fn guarded<T, E: std::fmt::Display>(
    call: impl FnOnce() -> Result<T, E>,
) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(outcome) => outcome.map_err(|cause| io::Error::other(cause.to_string())),
        Err(_) => Err(io::Error::other("it is damaged")),
    }
}

/// The bytes of an array whose shape a file has given.
pub(crate) fn byte_size(shape: &[usize], dtype: DType) -> io::Result<usize> {
    shape::byte_size(shape, dtype).map_err(|why| io::Error::other(why.to_string()))
}

/// Some items between commas, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const SHOWN: usize = 24;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
