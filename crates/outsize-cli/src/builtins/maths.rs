//! The element-wise functions that take more than operands.

use outsize::{Array, Operand};

use super::{Builtin, array};
use crate::value::Value;

pub const TABLE: &[Builtin] = &[
    Builtin(&["where"], "condition, x1|x=, x2|y=", |a| {
        if !(a.is_given("x1") || a.is_given("x2")) {
            return Value::tuple(a.get::<Array>("condition")?.nonzero()?);
        }
        let (yes, no): (Operand, Operand) = (a.get("x1")?, a.get("x2")?);
        array(a.get::<Array>("condition")?.r#where(yes, no))
    }),
    Builtin(&["clip"], "x|a, min|a_min=, max|a_max=", |a| {
        array(a.x()?.clip(a.get("min")?, a.get("max")?))
    }),
    Builtin(&["round", "around"], "x|a, decimals=", |a| {
        array(a.x()?.round_to(a.get_or("decimals", 0)?))
    }),
];
