//! Results as JSON. All is computed first, so that an error never follows half a document.

use std::io::{self, Write};

use outsize::{Array, DType, Scalar};
use outsize_core::with_element;

pub enum Json {
    Array { shape: Vec<usize>, dtype: DType, element: Box<dyn Fn(usize) -> Scalar> },
    DType(DType),
    List(Vec<Json>),
}

impl Json {
    pub fn array(array: &Array) -> outsize::Result<Self> {
        let element: Box<dyn Fn(usize) -> Scalar> = with_element!(array.dtype(), T => {
            let values = array.to_vec::<T>()?;
            Box::new(move |position| values[position].into())
        });
        Ok(Self::Array { shape: array.shape().to_vec(), dtype: array.dtype(), element })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Array { shape, dtype, element } => {
                write!(out, r#"{{"shape": {shape:?}, "dtype": "{dtype}", "data": "#)?;
                nested(out, shape, 0, element)?;
                write!(out, "}}")
            }
            Self::DType(dtype) => write!(out, r#""{dtype}""#),
            Self::List(items) => list(out, items.len(), |out, position| items[position].write(out)),
        }
    }
}

fn list(
    out: &mut dyn Write,
    len: usize,
    item: impl Fn(&mut dyn Write, usize) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for position in 0..len {
        out.write_all(if position == 0 { b"" } else { b", " })?;
        item(out, position)?;
    }
    out.write_all(b"]")
}

/// The part of the array that has `shape` and is number `part` in row-major order.
fn nested(
    out: &mut dyn Write,
    shape: &[usize],
    part: usize,
    element: &dyn Fn(usize) -> Scalar,
) -> io::Result<()> {
    if let [len, inner @ ..] = shape {
        return list(out, *len, |out, position| nested(out, inner, part * len + position, element));
    }
    match element(part) {
        Scalar::Bool(value) => write!(out, "{value}"),
        Scalar::Int(value) => write!(out, "{value}"),
        Scalar::Float(value) => float(out, value),
        Scalar::Complex(z) => list(out, 2, |out, position| float(out, [z.re, z.im][position])),
    }
}

fn float(out: &mut dyn Write, value: f64) -> io::Result<()> {
    match value {
        _ if value.is_nan() => write!(out, r#""nan""#),
        _ if value.is_infinite() => write!(out, r#""{value}""#),
        _ => write!(out, "{value:?}"),
    }
}
