//! What a kernel is passed.

use std::fmt;

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Element, Kind, Literal, Result, bail};

use super::wording::counted;
use crate::graph::Operation;
use crate::{Array, Scalar};

/// The value for one of a kernel's parameters.
///
/// An array reaches the kernel as a dense copy in row-major order, whatever view it is.
#[derive(Clone, Debug)]
pub struct Argument(pub(super) Given);

#[derive(Clone, Debug)]
pub(super) enum Given {
    Buffer(Buffer),
    Typed(Literal),
    Untyped(Scalar),
    Struct { bytes: Vec<u8>, alignment: usize },
    Null,
}

impl Argument {
    /// An array for the kernel to read.
    pub fn input(array: &Array) -> Self {
        Self(Given::Buffer(Buffer::of(array, false)))
    }

    /// A new array for the kernel to write. What it never writes is zero, and a check reports that.
    pub fn output(shape: &[usize], dtype: DType) -> Self {
        Self(Given::Buffer(Buffer { shape: shape.into(), dtype, contents: None, is_result: true }))
    }

    /// A copy of an array, for the kernel to read and write.
    pub fn inout(array: &Array) -> Self {
        Self(Given::Buffer(Buffer::of(array, true)))
    }

    /// A number that must have the parameter's type.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self(Given::Typed(Literal::new(value)))
    }

    /// The same for a dtype that is known only at run time. Fails if the value does not fit it.
    pub fn scalar_of(value: impl Into<Scalar>, dtype: DType) -> Result<Self> {
        fitted(value.into(), dtype).map(|literal| Self(Given::Typed(literal)))
    }

    /// A number that takes the parameter's type, if it fits. A float never becomes an integer.
    pub fn number(value: impl Into<Scalar>) -> Self {
        Self(Given::Untyped(value.into()))
    }

    /// A struct by value, laid out by C's rules. Each field is a typed scalar, a struct or null.
    pub fn fields(fields: impl IntoIterator<Item = Self>) -> Result<Self> {
        let (mut bytes, mut widest) = (Vec::new(), 1);
        for Self(field) in fields {
            let (own, alignment) = match &field {
                // CUDA's complex types are float2 and double2, which are aligned as wholes.
                Given::Typed(literal) => (literal.bytes(), literal.dtype().itemsize()),
                Given::Struct { bytes, alignment } => (&bytes[..], *alignment),
                Given::Null => (&NULL[..], NULL.len()),
                _ => bail!(Type, "a struct's field must be a scalar with a type, not {field}"),
            };
            bytes.resize(bytes.len().next_multiple_of(alignment), 0);
            bytes.extend(own);
            widest = widest.max(alignment);
        }
        // In C++, even an empty struct takes a byte.
        bytes.resize(bytes.len().max(1).next_multiple_of(widest), 0);
        Ok(Self(Given::Struct { bytes, alignment: widest }))
    }

    /// A struct by value, as it lies in memory.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Given::Struct { bytes: bytes.into(), alignment: 1 })
    }

    /// A null pointer.
    pub fn null() -> Self {
        Self(Given::Null)
    }
}

pub(super) const NULL: [u8; 8] = [0; 8];

/// A number in `dtype`, changed by no more than the rounding of a float.
pub(super) fn fitted(value: Scalar, dtype: DType) -> Result<Literal> {
    let literal = value.to_literal(dtype)?;
    let Some(real) = value.to_f64() else { return Ok(literal) };
    let kept = literal.get::<f64>();
    match dtype.kind() {
        Kind::Bool if kept != real => bail!(Overflow, "{value} is not a bool; use 0 or 1"),
        Kind::Signed | Kind::Unsigned if real.fract() != 0.0 => {
            bail!(Type, "{value} is not a whole number, as {dtype} needs")
        }
        _ if real.is_finite() && !kept.is_finite() => {
            bail!(Overflow, "the number {value} is out of bounds for {dtype}")
        }
        _ => Ok(literal),
    }
}

/// Says what it is, as `an out buffer of float32`.
impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer(buffer) => write!(f, "an {} buffer of {}", buffer.role(), buffer.dtype),
            Self::Typed(literal) => write!(f, "a scalar of type {}", literal.dtype()),
            Self::Untyped(number) => write!(f, "the number {number}"),
            Self::Struct { bytes, .. } => write!(f, "a struct of {}", counted(bytes.len(), "byte")),
            Self::Null => f.write_str("a null pointer"),
        }
    }
}

/// Memory that a kernel is given a pointer to. It is always the launch's own.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub shape: Vec<usize>,
    pub dtype: DType,
    /// What it is filled with.
    pub contents: Option<Array>,
    /// Whether it is returned.
    pub is_result: bool,
}

impl Buffer {
    fn of(array: &Array, is_result: bool) -> Self {
        let (shape, dtype) = (array.shape().into(), array.dtype());
        Self { shape, dtype, contents: Some(array.clone()), is_result }
    }

    pub fn role(&self) -> &'static str {
        match (&self.contents, self.is_result) {
            (None, _) => "out",
            (Some(_), false) => "in",
            (Some(_), true) => "inout",
        }
    }

    pub fn bytes(&self) -> Result<usize> {
        shape::byte_size(&self.shape, self.dtype)
    }

    /// What must be copied in, since it is not known to be all zeros.
    pub fn to_copy(&self) -> Option<&Array> {
        let is_zeros = |array: &Array| {
            array.node.recipe().is_some_and(|recipe| match recipe.operation {
                Operation::Const(value) => value.bytes().iter().all(|&byte| byte == 0),
                _ => false,
            })
        };
        self.contents.as_ref().filter(|array| array.size() > 0 && !is_zeros(array))
    }

    /// The array that is returned, given a way to `make` one of some dtype from the kernel's bytes.
    pub fn result(&self, make: impl FnOnce(DType) -> Result<Array>) -> Result<Array> {
        // A bool must be 0 or 1, and a kernel may have stored any byte.
        make(if self.dtype == DType::Bool { DType::UInt8 } else { self.dtype })?.astype(self.dtype)
    }
}

/// Shows as `float32 of shape (2, 3)`.
impl fmt::Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of shape {}", self.dtype, Tuple(&self.shape))
    }
}
