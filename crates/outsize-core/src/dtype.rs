//! Element types and NumPy 2's promotion between them.

use std::fmt;
use std::str::FromStr;

use crate::{Error, error};

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Float16,
    Float32,
    Float64,
    Complex64,
    Complex128,
}

/// A family of dtypes, from the least general to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

impl DType {
    /// Every dtype, each before all those it converts to safely.
    pub const ALL: &[Self] = &[
        Self::Bool,
        Self::Int8,
        Self::UInt8,
        Self::Int16,
        Self::UInt16,
        Self::Int32,
        Self::UInt32,
        Self::Int64,
        Self::UInt64,
        Self::Float16,
        Self::Float32,
        Self::Float64,
        Self::Complex64,
        Self::Complex128,
    ];

    const fn facts(self) -> (&'static str, Kind, usize) {
        match self {
            Self::Bool => ("bool", Kind::Bool, 1),
            Self::Int8 => ("int8", Kind::Signed, 1),
            Self::UInt8 => ("uint8", Kind::Unsigned, 1),
            Self::Int16 => ("int16", Kind::Signed, 2),
            Self::UInt16 => ("uint16", Kind::Unsigned, 2),
            Self::Int32 => ("int32", Kind::Signed, 4),
            Self::UInt32 => ("uint32", Kind::Unsigned, 4),
            Self::Int64 => ("int64", Kind::Signed, 8),
            Self::UInt64 => ("uint64", Kind::Unsigned, 8),
            Self::Float16 => ("float16", Kind::Float, 2),
            Self::Float32 => ("float32", Kind::Float, 4),
            Self::Float64 => ("float64", Kind::Float, 8),
            Self::Complex64 => ("complex64", Kind::Complex, 8),
            Self::Complex128 => ("complex128", Kind::Complex, 16),
        }
    }

    /// NumPy's name, such as `float32`.
    pub const fn name(self) -> &'static str {
        self.facts().0
    }

    /// The family that this dtype belongs to.
    pub const fn kind(self) -> Kind {
        self.facts().1
    }

    /// Bytes per element.
    pub const fn itemsize(self) -> usize {
        self.facts().2
    }

    /// Whether this is a signed or unsigned integer type.
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// Whether this is a real or complex floating-point type.
    pub const fn is_inexact(self) -> bool {
        matches!(self.kind(), Kind::Float | Kind::Complex)
    }

    /// The dtype of the real part.
    pub const fn real(self) -> Self {
        match self {
            Self::Complex64 => Self::Float32,
            Self::Complex128 => Self::Float64,
            real => real,
        }
    }

    /// NumPy's "safe" cast, which by convention lets 64-bit integers become float64.
    pub fn can_cast(self, to: Self) -> bool {
        let (from_size, to_size) = (self.real().itemsize(), to.real().itemsize());
        match (self.kind(), to.kind()) {
            (Kind::Bool, _) => true,
            (from, to) if from > to => false,
            (Kind::Unsigned, Kind::Signed) => from_size < to_size,
            _ if self.is_integer() && to.is_inexact() => from_size < to_size || to_size == 8,
            _ => from_size <= to_size,
        }
    }

    /// The smallest dtype that both convert to safely.
    pub fn promote(self, other: Self) -> Self {
        if self == Self::Bool { other } else { Self::common(&[self, other]) }
    }

    /// The smallest dtype that all of `dtypes` convert to safely.
    pub fn common(dtypes: &[Self]) -> Self {
        if let [first, others @ ..] = dtypes
            && others.iter().all(|other| other == first)
        {
            return *first;
        }
        let holds_all = |to: &Self| dtypes.iter().all(|from| from.can_cast(*to));
        Self::ALL.iter().copied().find(holds_all).unwrap_or(Self::Complex128)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|dtype| dtype.name() == name).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|dtype| dtype.name()).collect();
            error!(Type, "unknown dtype '{name}'; the dtypes are {}", known.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::DType::*;

    #[test]
    fn promotion_is_numpys() {
        for (a, b, want) in [
            (Bool, Bool, Bool),
            (Bool, UInt8, UInt8),
            (Int8, UInt8, Int16),
            (Int32, UInt32, Int64),
            (Int8, UInt64, Float64),
            (UInt8, Float16, Float16),
            (Int16, Float16, Float32),
            (Int32, Float32, Float64),
            (Int16, Complex64, Complex64),
            (Int32, Complex64, Complex128),
            (Float64, Complex64, Complex128),
        ] {
            assert_eq!((a.promote(b), b.promote(a)), (want, want), "{a} with {b}");
        }
    }
}
