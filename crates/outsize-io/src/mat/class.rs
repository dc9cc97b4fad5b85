//! MATLAB's classes, and the codes that its files have for them.

use std::io;

use outsize_core::DType;

use crate::Stored;
use crate::fault::fail;
use crate::member::other_kind;

pub(super) struct Class {
    pub name: &'static str,
    pub dtype: DType,
    /// Among an array's flags.
    pub code: u8,
    /// In the tag of numbers of this type.
    pub data_code: u32,
}

const fn class(name: &'static str, dtype: DType, code: u8, data_code: u32) -> Class {
    Class { name, dtype, code, data_code }
}

/// A logical array has the codes of `uint8`, and a flag.
pub(super) const NUMERIC: [Class; 11] = [
    class("double", DType::Float64, 6, 9),
    class("single", DType::Float32, 7, 7),
    class("int8", DType::Int8, 8, 1),
    class("uint8", DType::UInt8, 9, 2),
    class("int16", DType::Int16, 10, 3),
    class("uint16", DType::UInt16, 11, 4),
    class("int32", DType::Int32, 12, 5),
    class("uint32", DType::UInt32, 13, 6),
    class("int64", DType::Int64, 14, 12),
    class("uint64", DType::UInt64, 15, 13),
    class("logical", DType::Bool, 9, 2),
];

pub(super) const CELL: u8 = 1;
pub(super) const STRUCT: u8 = 2;
pub(super) const CHAR: u8 = 4;
pub(super) const SPARSE: u8 = 5;
pub(super) const FUNCTION: u8 = 16;
/// A string, a table, a date, or any other object of a `classdef`.
pub(super) const OPAQUE: u8 = 17;

impl Class {
    /// The class that holds the parts of this dtype.
    pub fn of(dtype: DType) -> &'static Self {
        NUMERIC.iter().find(|class| class.dtype == dtype.real()).expect("float16 is widened first")
    }

    /// There are no complex integers here, so those are widened.
    pub fn dtype(&self, is_complex: bool) -> DType {
        match (is_complex, self.dtype) {
            (false, real) => real,
            (true, DType::Float32) => DType::Complex64,
            (true, _) => DType::Complex128,
        }
    }
}

/// Why a variable of the class of this name cannot be loaded.
pub(super) fn refusal(class: &str) -> io::Result<Stored> {
    match class {
        "sparse" => fail!("it is a sparse matrix; save it with full()"),
        "char" => other_kind("a char array"),
        "cell" => other_kind("a cell array"),
        "struct" => other_kind("a struct array"),
        "function_handle" => other_kind("a function handle"),
        "" => other_kind("an object"),
        _ => other_kind(format_args!("an object of class {class}")),
    }
}
