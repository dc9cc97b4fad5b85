//! Results as JSON. All is computed first, so that only a failing disk can end a document half way.

use std::cell::RefCell;
use std::io::{self, Write};

use outsize::{Array, DType, Element, Scalar, s};
use outsize_core::with_element;

/// How many elements are held at a time.
const PAGE: usize = 1 << 18;

/// Gives the element at a position, if asked for each in order.
type Reader = dyn Fn(usize) -> io::Result<Scalar>;

pub enum Json {
    Array { shape: Vec<usize>, dtype: DType, element: Box<Reader> },
    DType(DType),
    List(Vec<Json>),
}

fn reader<T: Element + Into<Scalar>>(array: &Array) -> outsize::Result<Box<Reader>> {
    let flat = array.eval()?.ravel()?;
    let page_at =
        move |start: usize| flat.slice(s![start as isize..(start + PAGE) as isize])?.to_vec::<T>();
    let page = RefCell::new(page_at(0)?);
    Ok(Box::new(move |position| {
        if position > 0 && position % PAGE == 0 {
            page.replace(page_at(position).map_err(io::Error::other)?);
        }
        Ok(page.borrow()[position % PAGE].into())
    }))
}

impl Json {
    pub fn array(array: &Array) -> outsize::Result<Self> {
        let element = with_element!(array.dtype(), T => reader::<T>(array)?);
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
fn nested(out: &mut dyn Write, shape: &[usize], part: usize, element: &Reader) -> io::Result<()> {
    if let [len, inner @ ..] = shape {
        return list(out, *len, |out, position| nested(out, inner, part * len + position, element));
    }
    match element(part)? {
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
