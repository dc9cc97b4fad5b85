//! Numbers of bytes, as people write them.

use std::fmt;
use std::str::FromStr;

use crate::{Error, bail};

/// Shows as `1.5 GiB`, and parses from `512MiB`, `8GB`, `8g` or `4096`.
#[derive(Clone, Copy, Debug)]
pub struct ByteSize(pub usize);

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.checked_ilog(1024).unwrap_or(0) {
            0 => write!(f, "{} B", self.0),
            power => {
                let unit = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize - 1];
                write!(f, "{:.1} {unit}", self.0 as f64 / 1024f64.powi(power as i32))
            }
        }
    }
}

impl FromStr for ByteSize {
    type Err = Error;

    /// `GB` is a power of 1000. `GiB`, and a bare `g` as in Docker and Java, are powers of 1024.
    fn from_str(text: &str) -> Result<Self, Error> {
        let lowercase = text.trim().to_ascii_lowercase();
        let number = lowercase.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let scale = match &lowercase.as_bytes()[number.len()..] {
            b"" | b"b" => Some(1.0),
            [prefix] | [prefix, b'i'] | [prefix, b'i', b'b'] => power(1024.0, *prefix),
            [prefix, b'b'] => power(1000.0, *prefix),
            _ => None,
        };
        match number.trim_end().parse::<f64>().ok().zip(scale).map(|(n, scale)| n * scale) {
            Some(bytes) if bytes >= 1.0 => Ok(Self(bytes.round() as usize)),
            Some(_) => bail!(Value, "the size '{text}' is less than one byte"),
            None => bail!(Value, "'{text}' is not a size; write it as 512MiB, 8GB, 8g, or bytes"),
        }
    }
}

fn power(base: f64, prefix: u8) -> Option<f64> {
    (1..).zip(b"kmgtp").find(|(_, known)| **known == prefix).map(|(power, _)| base.powi(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_either_base() {
        for (text, bytes) in [
            ("4096", 4096),
            ("512MiB", 512 << 20),
            (" 1.5 gib ", 3 << 29),
            ("8GB", 8_000_000_000),
            ("8g", 8 << 30),
            ("8Gi", 8 << 30),
            ("8e8", 800_000_000),
            ("2 B", 2),
        ] {
            assert_eq!(text.parse::<ByteSize>().unwrap().0, bytes, "{text}");
        }
        for text in ["", "GiB", "0", "-1g", "8 gigs", "1,5GB", "nan", "inf", "8x", "50%"] {
            assert!(text.parse::<ByteSize>().unwrap_err().to_string().contains(text), "{text}");
        }
    }
}
