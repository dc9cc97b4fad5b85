//! A kernel's real parameter types. PTX shows every pointer as `.u64`, so the templates in
//! `c/signature.h` have the compiler spell the types out in the mangled name of a variable.

use outsize_core::DType;

/// One of a kernel's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in the source, or "argument 3" if it has none.
    pub name: String,
    /// Its type in the source, such as "const float *".
    pub written: String,
    /// What it takes.
    pub passing: Passing,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A pointer or a reference.
    Pointer {
        /// What it points at.
        pointee: Pointee,
        /// Whether that is `const`.
        is_const: bool,
    },
    /// A number, or an enum as its underlying type.
    Number(DType),
    /// A struct or a vector by value. The PTX gives its size.
    Other,
}

/// What a pointer points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointee {
    /// A number, or a vector, array or complex pair of them.
    Numbers {
        /// The type of each. Plain `char` is `Int8`.
        dtype: DType,
        /// 1 for `float`, 4 for `float4`, 8 for `float[8]`.
        count: usize,
    },
    /// `void`.
    Void,
    /// A struct, a pointer, or a number with no dtype.
    Other {
        /// Its `alignof`, or 8 if the type is incomplete.
        alignment: usize,
    },
}

/// The expression whose mangled name [`read`] takes.
pub(super) fn probe(kernel: &str) -> String {
    format!("&__outsize::signature<decltype(__outsize::codes_of({kernel}))>")
}

/// Each code is mangled as `Ly`, its digits and `E`.
pub(super) fn read(mangled: &str) -> Vec<Passing> {
    let codes = mangled.split("Ly").filter_map(|rest| rest.split('E').next()?.parse().ok());
    codes.map(decode).collect()
}

fn decode(code: u64) -> Passing {
    let [kind, size, flags, ..] = code.to_le_bytes();
    let (is_pointer, is_const, count) = (flags & 1 != 0, flags & 2 != 0, (code >> 24) as usize);
    let pointer = |pointee| Passing::Pointer { pointee, is_const };
    match dtype(kind, size) {
        Some(dtype) if is_pointer => pointer(Pointee::Numbers { dtype, count }),
        Some(dtype) if count == 1 => Passing::Number(dtype),
        _ if kind == b'v' => pointer(Pointee::Void),
        _ if is_pointer => pointer(Pointee::Other { alignment: size.into() }),
        _ => Passing::Other,
    }
}

fn dtype(kind: u8, size: u8) -> Option<DType> {
    Some(match (kind, size) {
        (b'b', 1) => DType::Bool,
        (b'i', 1) => DType::Int8,
        (b'i', 2) => DType::Int16,
        (b'i', 4) => DType::Int32,
        (b'i', 8) => DType::Int64,
        (b'u', 1) => DType::UInt8,
        (b'u', 2) => DType::UInt16,
        (b'u', 4) => DType::UInt32,
        (b'u', 8) => DType::UInt64,
        (b'f', 2) => DType::Float16,
        (b'f', 4) => DType::Float32,
        (b'f', 8) => DType::Float64,
        _ => return None,
    })
}
