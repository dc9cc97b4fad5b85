//! Type strings such as `<f4`: a byte order, a kind and a size.

use outsize_core::{DType, Kind};

use crate::number::Number;

const NATIVE: char = if cfg!(target_endian = "little") { '<' } else { '>' };

fn code(dtype: DType) -> String {
    let kind = match dtype.kind() {
        Kind::Bool => 'b',
        Kind::Unsigned => 'u',
        Kind::Signed => 'i',
        Kind::Float => 'f',
        Kind::Complex => 'c',
    };
    format!("{kind}{}", dtype.itemsize())
}

pub(crate) fn format(dtype: DType) -> String {
    format!("{}{}", if dtype.itemsize() == 1 { '|' } else { NATIVE }, code(dtype))
}

pub(crate) fn parse(descr: &str) -> Result<Number, String> {
    // C's `long` is left out, since its size depends on the machine that wrote the file.
    const LETTERS: [&str; 14] =
        ["?", "b", "B", "h", "H", "i", "I", "q", "Q", "e", "f", "d", "F", "D"];
    let name = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let is_swapped = descr.starts_with(['<', '>']) && !descr.starts_with(NATIVE);
    for (&dtype, letter) in DType::ALL.iter().zip(LETTERS) {
        if [&code(dtype), dtype.name(), letter].contains(&name) {
            return Ok(Number { dtype, is_swapped });
        }
    }
    let what = match name.as_bytes() {
        b"f12" | b"f16" | b"g" => "long doubles; save it with astype('float64')",
        b"c24" | b"c32" | b"G" => "complex long doubles; save it with astype('complex128')",
        [b'O', ..] => "pickled Python objects, which are never loaded",
        [b'S' | b'U' | b'a', ..] => "strings; save an array of numbers",
        [b'M' | b'm', ..] => "dates or durations; save it with astype('int64')",
        [b'V', ..] => "raw records; save each field as an array of its own",
        _ => return Err(format!("its dtype '{}' is unknown", descr.escape_debug())),
    };
    Err(format!("its dtype '{}' holds {what}", descr.escape_debug()))
}
