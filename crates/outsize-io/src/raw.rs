//! Numbers with no header, whose dtype and shape the user gives.

use std::io::{self, Write};
use std::sync::Arc;

use outsize_core::shape::Tuple;

use crate::fault::{byte_size, refuse};
use crate::input::Input;
use crate::number::Number;
use crate::{Options, Stored, Values, Writing};

pub(crate) fn read(input: &Arc<Input>, options: &Options) -> io::Result<Stored> {
    let Some(dtype) = options.dtype else {
        refuse!("a shape is for raw numbers, which need a dtype too")
    };
    let (given, offset, len) =
        (options.shape.as_deref().unwrap_or(&[-1]), options.offset, input.len()?);
    let Some(present) = len.checked_sub(offset) else {
        refuse!("the offset is {offset}, and it has only {len} bytes")
    };
    let mut shape: Vec<_> = given.iter().map(|extent| extent.unsigned_abs()).collect();
    let (given, unknown) = (Tuple(given), given.iter().position(|&extent| extent < 0));
    if given.0.iter().filter(|&&extent| extent < 0).any(|&extent| extent != -1)
        || unknown != given.0.iter().rposition(|&extent| extent < 0)
    {
        refuse!("shape {given} may have one -1, and no other length below 0");
    }
    let needed = byte_size(&shape, dtype)?;
    let after = if offset > 0 { " after the offset" } else { "" };
    match unknown {
        Some(axis) if needed > 0 && present % needed == 0 => shape[axis] = present / needed,
        Some(_) => refuse!(
            "shape {given} of {dtype} needs a multiple of {needed} bytes, and it has {present}{after}"
        ),
        None if needed != present => {
            refuse!("shape {given} of {dtype} needs {needed} bytes, and it has {present}{after}")
        }
        None => {}
    }
    let array =
        Stored::dense(input.clone(), offset, Number::new(dtype, options.is_big_endian), shape)?;
    Ok(if options.is_column_major { array.column_major() } else { array })
}

/// In row-major order, and the machine's byte order.
pub(crate) fn write(
    out: &mut dyn Write,
    values: &Values<'_>,
    writing: Writing<'_>,
) -> io::Result<()> {
    values.in_order(writing, |bytes| out.write_all(&bytes))
}
