//! Which format a file has, by its name or by its first bytes.

use std::path::Path;

use outsize_core::Result;

use crate::output::Output;
use crate::write_error;

/// A format that arrays can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// NumPy's `.npy`.
    Npy,
}

impl Format {
    /// The format that the extension names. A name with none, such as `/dev/stdout`, gets `.npy`.
    pub fn for_writing(path: &Path) -> Result<Self> {
        match path.extension() {
            Some(extension) if !extension.eq_ignore_ascii_case("npy") => Err(write_error(
                path,
                format_args!(
                    "this version writes only .npy files, not .{}; name it {}",
                    extension.display(),
                    path.with_extension("npy").display()
                ),
            )),
            _ => Ok(Self::Npy),
        }
    }
}

/// Fails now if an array could not be written to `path` later. Changes nothing.
pub fn check_destination(path: &Path) -> Result<()> {
    Format::for_writing(path)?;
    Output::probe(path).map_err(|cause| write_error(path, cause))
}

/// What a file that begins with `start` appears to be, for an error message.
pub(crate) fn describe(start: &[u8]) -> String {
    const SIGNATURES: &[(&[u8], &str)] = &[
        (b"PK\x03\x04", "a zip archive, such as .npz"),
        (b"PK\x05\x06", "a zip archive, such as .npz"),
        (b"MATLAB", "a MATLAB file"),
        (b"\x89HDF", "an HDF5 file"),
        (b"\x1f\x8b", "compressed with gzip"),
        (b"\x80", "a Python pickle"),
        (b"version ", "a Git LFS pointer, or other text"),
        (b"\xef\xbb\xbf", "text"),
        (b"\xff\xfe", "text"),
    ];
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    match SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        Some((_, description)) => format!("it is {description}"),
        None if start.is_empty() => "it is empty".into(),
        None if start.iter().all(is_text) => {
            format!("it is text that begins \"{}\"", start.escape_ascii())
        }
        None => format!("it begins \"{}\"", start.escape_ascii()),
    }
}
