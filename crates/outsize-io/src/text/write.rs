//! Writing a table, with the fewest digits that give each number back.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use outsize_core::shape::Tuple;
use outsize_core::{Complex64, DType, Element, Kind, cast, with_element};

use super::check_delimiter;
use crate::fault::refuse;
use crate::format::{extension, is_gzipped};
use crate::number::elements;
use crate::values::in_batches;
use crate::{Values, Writing};

/// The bytes of elements that one thread writes at a time.
const PIECE: usize = 256 << 10;

pub(crate) fn write(
    mut file: &File,
    path: &Path,
    values: &Values<'_>,
    writing: Writing<'_>,
) -> io::Result<()> {
    let width = match values.shape[..] {
        [] | [_] => 1,
        [_, columns] => columns,
        _ => refuse!(
            "text holds a table, and shape {} is none; reshape it, or use another format",
            Tuple(&values.shape)
        ),
    };
    let delimiter = match (writing.style.delimiter, extension(path).as_deref()) {
        (Some(mark @ ('#' | '%')), _) => {
            refuse!("{mark:?} would be read as the start of a comment")
        }
        (Some(given), _) => check_delimiter(given)?,
        (None, Some("csv")) => b',',
        (None, Some("tsv")) => b'\t',
        (None, _) => b' ',
    };
    // Several gzip streams in a row are one, so each thread makes its own.
    let is_gzipped = is_gzipped(path);
    let packed = |text: Vec<u8>| match is_gzipped {
        true => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
            encoder.write_all(&text).and_then(|()| encoder.finish())
        }
        false => Ok(text),
    };
    file.write_all(&packed(header(writing.style.header.as_deref(), width, delimiter)?)?)?;

    let (dtype, mut written) = (values.dtype, 0);
    values.in_order(writing, |bytes| {
        let starts = (written..).step_by(PIECE / dtype.itemsize());
        let pieces: Vec<_> = bytes.chunks(PIECE).zip(starts).collect();
        written += bytes.len() / dtype.itemsize();
        let spell = |&(piece, first): &(&[u8], usize)| {
            let ends =
                (first + 1..).map(|count| if count % width == 0 { b'\n' } else { delimiter });
            packed(with_element!(dtype, T => spelled::<T>(piece, ends)))
        };
        in_batches(&pieces, 4 * PIECE, writing, spell, |text| file.write_all(&text))
    })
}

fn header(names: Option<&[String]>, width: usize, delimiter: u8) -> io::Result<Vec<u8>> {
    let Some(names) = names else { return Ok(Vec::new()) };
    if names.len() != width {
        refuse!("the header has {} names, and the table has {width} columns", names.len());
    }
    let quoted = |name: &String| {
        let is_bare = !name.is_empty()
            && !name.contains(|c: char| c == delimiter.into() || "\"#%/\n\r".contains(c));
        if is_bare { name.clone() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
    };
    let names: Vec<_> = names.iter().map(quoted).collect();
    Ok((names.join(&char::from(delimiter).to_string()) + "\n").into_bytes())
}

/// Each element, with one of `ends` after it.
fn spelled<T: Element>(bytes: &[u8], ends: impl Iterator<Item = u8>) -> Vec<u8> {
    let mut text = Vec::with_capacity(3 * bytes.len());
    for (element, end) in elements::<T>(bytes).zip(ends) {
        let Complex64 { re, im } = cast(element);
        match T::DTYPE.kind() {
            Kind::Bool | Kind::Unsigned => {
                text.extend(itoa::Buffer::new().format(cast::<T, u64>(element)).as_bytes())
            }
            Kind::Signed => {
                text.extend(itoa::Buffer::new().format(cast::<T, i64>(element)).as_bytes())
            }
            Kind::Float => float(re, T::DTYPE, &mut text),
            Kind::Complex => {
                float(re, T::DTYPE.real(), &mut text);
                text.push(if im.is_sign_negative() && !im.is_nan() { b'-' } else { b'+' });
                float(im.abs(), T::DTYPE.real(), &mut text);
                text.push(b'j');
            }
        }
        text.push(end);
    }
    text
}

/// NumPy, MATLAB, R and pandas all read these words.
fn float(value: f64, dtype: DType, text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    text.extend(
        match value {
            _ if value.is_nan() => "NaN",
            f64::INFINITY => "Inf",
            f64::NEG_INFINITY => "-Inf",
            _ if dtype == DType::Float64 => buffer.format_finite(value),
            _ => buffer.format_finite(value as f32),
        }
        .as_bytes(),
    );
}
