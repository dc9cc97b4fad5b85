//! Counts, and the element-wise functions that take more than operands.

use outsize::{Array, Operand};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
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
    Builtin(&["histogram"], "x|a, bins=, range=", histogram),
    Builtin(&["bincount"], "x, *, minlength=", |a| {
        array(a.x()?.bincount(a.get_or("minlength", 0)?))
    }),
];

fn histogram(a: &Arguments) -> Result<Value> {
    let range = a.convert("range", |range| match range.to::<Option<Vec<f64>>>()?.as_deref() {
        None => Ok(None),
        Some(&[low, high]) => Ok(Some((low, high))),
        Some(_) => Err(range.is_not("a range, (low, high)")),
    })?;
    let bins = a.get_or("bins", 10).map_err(|mistake| {
        mistake.help("give the number of equal bins, and their extent as range=(low, high)")
    })?;
    Value::tuple(<[Array; 2]>::from(a.x()?.histogram(bins, range)?))
}
