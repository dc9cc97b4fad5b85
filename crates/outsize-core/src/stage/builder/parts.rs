//! Keeps a complex number in two real values once it has been taken apart. Joining and splitting
//! them at every step would take the CPU longer than the arithmetic does.

use super::Builder;
use crate::stage::{Expr, Value};
use crate::{Kind, Op};

impl Builder {
    /// Whether this is a complex number whose parts are at hand.
    pub(super) fn has_parts(&self, value: Value) -> bool {
        let (expr, dtype) = &self.exprs[value.0];
        dtype.kind() == Kind::Complex
            && (matches!(expr, Expr::Map(Op::Complex, _))
                || self
                    .known
                    .contains_key(&(Expr::Map(Op::Real, [value][..].into()), dtype.real())))
    }

    pub(super) fn parts(&mut self, value: Value) -> [Value; 2] {
        [Op::Real, Op::Imag].map(|part| self.map(part, &[value]))
    }

    /// The same bits as the table's expression gives, if an operand has parts and the op is simple.
    pub(super) fn map_by_parts(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        if !operands.iter().any(|&operand| self.has_parts(operand)) {
            return None;
        }
        let parts = match (op, &self.exprs[operands[0].0].0) {
            (Op::Real, Expr::Map(Op::Complex, parts)) => return Some(parts[0]),
            (Op::Imag, Expr::Map(Op::Complex, parts)) => return Some(parts[1]),
            (Op::Add | Op::Subtract, _) => {
                let ([a, b], [c, d]) = (self.parts(operands[0]), self.parts(operands[1]));
                [self.map(op, &[a, c]), self.map(op, &[b, d])]
            }
            (Op::Multiply, _) => {
                let ([a, b], [c, d]) = (self.parts(operands[0]), self.parts(operands[1]));
                let [ac, bd, ad, cb] =
                    [[a, c], [b, d], [a, d], [c, b]].map(|pair| self.map(op, &pair));
                [self.map(Op::Subtract, &[ac, bd]), self.map(Op::Add, &[ad, cb])]
            }
            _ => return None,
        };
        Some(self.map(Op::Complex, &parts))
    }
}
