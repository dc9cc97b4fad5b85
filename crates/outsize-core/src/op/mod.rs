//! Element-wise operations. Everything here is derived from the rows in `table.rs`.

mod bits;
mod complex;
mod power;
mod real;
mod table;
pub(crate) mod term;
mod trig;

use libm::Libm;

use crate::{Complex, Complex32, Complex64, DType, Element, Kind, Result, bail, error, f16};
pub(crate) use term::Formula;

/// The dtype of an op's result, given the dtype it computes in.
#[derive(Clone, Copy)]
enum Yields {
    Same,
    Bool,
    Real,
    Complex,
}

/// How an op picks the dtype to compute in.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The smallest listed dtype that every operand converts to safely.
    Promote,
    /// `Promote`, for an op that must be exact on any two integers.
    Compare,
    /// `Promote`, but bool alone is refused.
    Numeric,
    /// `Promote`, but integers alone give float64.
    TrueDivide,
    /// As SciPy's special functions: float32 stays, and other real numbers give float64.
    Special,
    /// Operands of any dtype count as true or false.
    Truth,
}

struct Row {
    name: &'static str,
    aliases: &'static [&'static str],
    arity: usize,
    yields: Yields,
    rule: Rule,
    cost: usize,
}

/// Receives an op's Rust function with its types known, to build a loop around it.
pub trait Visitor {
    /// What is built.
    type Output;

    /// For an op of one operand.
    fn unary<T: Element, R: Element>(
        self,
        f: impl Fn(T) -> R + Copy + Send + Sync + 'static,
    ) -> Self::Output;

    /// For an op of two operands.
    fn binary<T: Element, R: Element>(
        self,
        f: impl Fn(T, T) -> R + Copy + Send + Sync + 'static,
    ) -> Self::Output;
}

/// Runs `$body` if `$dtype` belongs to the class, with `T` naming its Rust type.
macro_rules! if_in_class {
    (bool, $($rest:tt)+) => { if_in_class!([bool], $($rest)+) };
    (signed, $($rest:tt)+) => { if_in_class!([i8, i16, i32, i64], $($rest)+) };
    (unsigned, $($rest:tt)+) => { if_in_class!([u8, u16, u32, u64], $($rest)+) };
    (int, $($rest:tt)+) => { if_in_class!([i8, i16, i32, i64, u8, u16, u32, u64], $($rest)+) };
    (uint64, $($rest:tt)+) => { if_in_class!([u64], $($rest)+) };
    (half, $($rest:tt)+) => { if_in_class!([f16], $($rest)+) };
    (float, $($rest:tt)+) => { if_in_class!([f32, f64], $($rest)+) };
    (complex, $($rest:tt)+) => { if_in_class!([Complex32, Complex64], $($rest)+) };
    ([$($type:ty),+], $dtype:expr, $body:expr) => {{
        $({
            type T = $type;
            if $dtype == T::DTYPE {
                $body
            }
        })+
    }};
}

macro_rules! visit {
    ($visitor:ident, ($a:ident), $rust:expr) => {
        $visitor.unary(
            #[inline(always)]
            |$a: T| $rust,
        )
    };
    ($visitor:ident, ($a:ident, $b:ident), $rust:expr) => {
        $visitor.binary(
            #[inline(always)]
            |$a: T, $b: T| $rust,
        )
    };
}

macro_rules! arity {
    (($a:ident)) => {
        1
    };
    (($a:ident, $b:ident)) => {
        2
    };
}

macro_rules! define_ops {
    ($(
        $(@$internal:ident)?
        $(#[$doc:meta])+
        $op:ident $name:ident $operands:tt -> $yields:ident, $rule:ident, cost $cost:literal
        $(, aka [$($alias:ident),+])?
        { $($class:ident: $rust:expr => $c:expr),* $(,)? }
        $([$($formula_class:ident: $formula:path),+])?;
    )+) => {
        /// An element-wise operation.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])+ $op,)+
        }

        impl Op {
            /// Every op.
            pub const ALL: &[Self] = &[$(Self::$op),+];

            fn row(self) -> Row {
                match self {
                    $(Self::$op => Row {
                        name: stringify!($name),
                        aliases: &[$($(stringify!($alias)),+)?],
                        arity: arity!($operands),
                        yields: Yields::$yields,
                        rule: Rule::$rule,
                        cost: $cost,
                    },)+
                }
            }

            /// The C expression for operands `a` and `b` of `dtype`, where the row has one.
            pub fn c_source(self, dtype: DType) -> Option<&'static str> {
                match self {
                    $(Self::$op => { $(if_in_class!($class, dtype, return Some($c));)* })+
                }
                None
            }

            /// Shows `visitor` the Rust function for `dtype`, where the row has one.
            #[allow(unused_variables, clippy::unnecessary_cast)] // One text serves many types.
            pub fn visit<V: Visitor>(self, dtype: DType, visitor: V) -> Option<V::Output> {
                match self {
                    $(Self::$op => {
                        $(if_in_class!($class, dtype, return Some(visit!(visitor, $operands, $rust)));)*
                    })+
                }
                None
            }

            pub(crate) fn formula(self, dtype: DType) -> Option<Formula> {
                match self {
                    $(Self::$op => {
                        $($(if_in_class!($formula_class, dtype, return Some(formula!($operands, $formula)));)+)?
                    })+
                }
                None
            }
        }
    };
}

macro_rules! formula {
    (($a:ident), $function:path) => {
        Formula::Unary($function)
    };
    (($a:ident, $b:ident), $function:path) => {
        Formula::Binary($function)
    };
}

crate::op_table!(define_ops);

impl Op {
    /// The name in the Array API standard.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// NumPy's other names.
    pub fn aliases(self) -> &'static [&'static str] {
        self.row().aliases
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        self.row().arity
    }

    /// Rough time per element of `dtype`, a real addition being 1.
    pub fn cost(self, dtype: DType) -> usize {
        let is_composed = dtype.kind() == Kind::Complex && self.formula(dtype).is_some();
        self.row().cost * if is_composed { 8 } else { 1 }
    }

    /// Whether this is one of `==`, `!=`, `<`, `<=`, `>` and `>=`.
    pub fn is_comparison(self) -> bool {
        self.row().rule == Rule::Compare
    }

    /// The dtype that operands of these dtypes are converted to.
    pub fn operand_dtype(self, operands: &[DType]) -> Result<DType> {
        let common = DType::common(operands);
        match self.row().rule {
            Rule::Truth => return Ok(DType::Bool),
            Rule::TrueDivide if !common.is_inexact() => return Ok(DType::Float64),
            Rule::Special if common != DType::Float32 && common.kind() != Kind::Complex => {
                return Ok(DType::Float64);
            }
            Rule::Numeric if common.kind() == Kind::Bool => bail!(
                Type,
                "{} does not take bool; use a logical function, or astype to an integer",
                self.name()
            ),
            _ => {}
        }
        let serves = |to: &DType| self.computes_in(*to) && operands.iter().all(|d| d.can_cast(*to));
        DType::ALL.iter().copied().skip_while(|&dtype| dtype != common).find(serves).ok_or_else(
            || {
                let names: Vec<_> = operands.iter().map(|dtype| dtype.name()).collect();
                error!(Type, "{} does not take {}", self.name(), names.join(" and "))
            },
        )
    }

    /// The dtype of the result, for operands already converted to `operand`.
    pub fn result_dtype(self, operand: DType) -> DType {
        match self.row().yields {
            Yields::Same => operand,
            Yields::Bool => DType::Bool,
            Yields::Real => operand.real(),
            Yields::Complex => operand.promote(DType::Complex64),
        }
    }

    fn computes_in(self, dtype: DType) -> bool {
        let listed = |dtype| self.c_source(dtype).is_some() || self.formula(dtype).is_some();
        listed(dtype) || (dtype == DType::Float16 && listed(DType::Float32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use DType::*;

    struct Signature;

    impl Visitor for Signature {
        type Output = (usize, DType);

        fn unary<T: Element, R: Element>(self, _: impl Fn(T) -> R) -> Self::Output {
            (1, R::DTYPE)
        }

        fn binary<T: Element, R: Element>(self, _: impl Fn(T, T) -> R) -> Self::Output {
            (2, R::DTYPE)
        }
    }

    #[test]
    fn every_rust_function_returns_what_its_row_declares() {
        for &op in Op::ALL {
            for &dtype in DType::ALL {
                let declared = op.c_source(dtype).map(|_| (op.arity(), op.result_dtype(dtype)));
                assert_eq!(op.visit(dtype, Signature), declared, "{op:?} on {dtype}");
            }
        }
    }

    #[test]
    fn operands_convert_as_in_numpy() {
        assert_eq!(Op::Exp.operand_dtype(&[Int8]), Ok(Float16));
        assert_eq!(Op::Exp.operand_dtype(&[Int32]), Ok(Float64));
        assert_eq!(Op::Hypot.operand_dtype(&[Int8, UInt8]), Ok(Float16));
        assert_eq!(Op::Divide.operand_dtype(&[Int8, Bool]), Ok(Float64));
        assert_eq!(Op::FloorDivide.operand_dtype(&[Bool, Bool]), Ok(Int8));
        assert!(Op::Subtract.operand_dtype(&[Bool, Bool]).is_err());
        assert!(Op::BitwiseAnd.operand_dtype(&[Int64, UInt64]).is_err());
    }
}
