//! Rust's operators on arrays. Each returns a `Result`, since shapes or dtypes may not fit.

use std::ops;

use outsize_core::{Op, Result};

use super::elementwise::apply;
use crate::{Array, Operand};

macro_rules! binary {
    ($($trait:ident $method:ident $op:ident),+) => {$(
        binary!(@ $trait $method $op, [Right: Into<Operand>] Array, Right);
        binary!(@ $trait $method $op, [Right: Into<Operand>] &Array, Right);
        binary!(@ $trait $method $op, [] f64, Array);
        binary!(@ $trait $method $op, [] f64, &Array);
        binary!(@ $trait $method $op, [] i64, Array);
        binary!(@ $trait $method $op, [] i64, &Array);
    )+};
    (@ $trait:ident $method:ident $op:ident, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> ops::$trait<$right> for $left {
            type Output = Result<Array>;

            fn $method(self, right: $right) -> Result<Array> {
                apply(Op::$op, &[self.into(), right.into()])
            }
        }
    };
}

binary!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder);
binary!(BitAnd bitand BitwiseAnd, BitOr bitor BitwiseOr, BitXor bitxor BitwiseXor);
binary!(Shl shl BitwiseLeftShift, Shr shr BitwiseRightShift);

macro_rules! unary {
    ($($trait:ident $method:ident $op:ident for $type:ty),+) => {$(
        impl ops::$trait for $type {
            type Output = Result<Array>;

            fn $method(self) -> Result<Array> {
                apply(Op::$op, &[self.into()])
            }
        }
    )+};
}

unary!(Neg neg Negative for Array, Neg neg Negative for &Array);
unary!(Not not BitwiseInvert for Array, Not not BitwiseInvert for &Array);
