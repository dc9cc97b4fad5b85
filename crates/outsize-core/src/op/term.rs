//! A notation for formulas: arithmetic on [`Term`]s appends instructions to a stage.

use std::cell::RefCell;
use std::ops;

use crate::stage::{Builder, Value};
use crate::{DType, Literal, Op};

/// An op written in terms of other ops.
#[derive(Clone, Copy)]
pub(crate) enum Formula {
    Unary(for<'a> fn(Term<'a>) -> Term<'a>),
    Binary(for<'a> fn(Term<'a>, Term<'a>) -> Term<'a>),
}

impl Formula {
    pub(crate) fn expand(self, builder: &mut Builder, operands: &[Value]) -> Value {
        with_terms(builder, operands, |terms| match self {
            Self::Unary(formula) => formula(terms[0]).value,
            Self::Binary(formula) => formula(terms[0], terms[1]).value,
        })
    }
}

/// Calls `write` with a term for each of `values`.
pub(crate) fn with_terms<R>(
    builder: &mut Builder,
    values: &[Value],
    write: impl for<'a> FnOnce(&[Term<'a>]) -> R,
) -> R {
    let builder = RefCell::new(builder);
    write(&values.iter().map(|&value| Term { builder: &builder, value }).collect::<Vec<_>>())
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    builder: &'a RefCell<&'a mut Builder>,
    pub value: Value,
}

/// A term, or a number that takes the dtype of the term beside it.
pub(crate) trait Beside<'a> {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Beside<'a> for Term<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Beside<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        let literal = Literal::new(self).astype(other.dtype());
        other.then(|builder| builder.constant(literal))
    }
}

macro_rules! methods {
    (unary: $($unary:ident $unary_op:ident),+; binary: $($binary:ident $binary_op:ident),+) => {
        $(pub fn $unary(self) -> Self {
            self.then(|builder| builder.map(Op::$unary_op, &[self.value]))
        })+
        $(pub fn $binary(self, other: impl Beside<'a>) -> Self {
            self.with(Op::$binary_op, other)
        })+
    };
}

impl<'a> Term<'a> {
    pub fn then(self, append: impl FnOnce(&mut Builder) -> Value) -> Self {
        Self { builder: self.builder, value: append(&mut self.builder.borrow_mut()) }
    }

    pub fn with(self, op: Op, other: impl Beside<'a>) -> Self {
        let operands = [self.value, other.beside(self).value];
        self.then(|builder| builder.map(op, &operands))
    }

    pub fn dtype(self) -> DType {
        self.builder.borrow().dtype(self.value)
    }

    /// `single` or `double`, whichever suits this term's precision.
    pub fn by_precision(self, single: f64, double: f64) -> f64 {
        if self.dtype().real() == DType::Float32 { single } else { double }
    }

    /// A number of this term's dtype.
    pub fn constant(self, number: f64) -> Self {
        number.beside(self)
    }

    /// `instead` where `condition` holds, and this elsewhere.
    pub fn unless(self, condition: Self, instead: impl Beside<'a>) -> Self {
        let instead = instead.beside(self).value;
        self.then(|builder| builder.select(condition.value, instead, self.value))
    }

    /// The real and imaginary parts.
    pub fn parts(self) -> (Self, Self) {
        (self.re(), self.im())
    }

    methods! {
        unary: abs Abs, asinh Asinh, cos Cos, cosh Cosh, exp Exp, expm1 Expm1, floor Floor, im Imag,
            isfinite IsFinite, isinf IsInf, isnan IsNan, log Log, log1p Log1p, re Real, round Round,
            sin Sin, sinh Sinh, sqrt Sqrt, tan Tan, tanh Tanh, atanh Atanh;
        binary: atan2 Atan2, copysign Copysign, equals Equal, differs NotEqual, fmod Fmod,
            above Greater, below Less, hypot Hypot, max Maximum, min Minimum, plus_i Complex
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),+) => {$(
        impl<'a, Other: Beside<'a>> ops::$trait<Other> for Term<'a> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.with(Op::$op, other)
            }
        }
    )+};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
operators!(BitAnd bitand BitwiseAnd, BitOr bitor BitwiseOr);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.then(|builder| builder.map(Op::Negative, &[self.value]))
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.then(|builder| builder.map(Op::LogicalNot, &[self.value]))
    }
}
