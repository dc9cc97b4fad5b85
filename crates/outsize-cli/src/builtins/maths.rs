//! The element-wise functions that are not in the library's op table.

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
    Builtin(&["angle"], "x|z, deg=", |a| {
        let radians = a.x()?.angle()?;
        array(if a.get_or("deg", false)? { radians.rad2deg() } else { Ok(radians) })
    }),
    Builtin(&["deg2rad", "radians"], "x", |a| array(a.x()?.deg2rad())),
    Builtin(&["rad2deg", "degrees"], "x", |a| array(a.x()?.rad2deg())),
    Builtin(&["cbrt"], "x", |a| array(a.x()?.cbrt())),
    Builtin(&["rint"], "x", |a| array(a.x()?.rint())),
    Builtin(&["fabs"], "x", |a| array(a.x()?.fabs())),
    Builtin(&["sinc"], "x", |a| array(a.x()?.sinc())),
    Builtin(&["isposinf"], "x", |a| array(a.x()?.isposinf())),
    Builtin(&["isneginf"], "x", |a| array(a.x()?.isneginf())),
    Builtin(&["isreal"], "x", |a| array(a.x()?.isreal())),
    Builtin(&["iscomplex"], "x", |a| array(a.x()?.iscomplex())),
    Builtin(&["modf"], "x", |a| Value::tuple(<[Array; 2]>::from(a.x()?.modf()?))),
    Builtin(&["fmax"], "x1, x2", |a| array(of_two(a, Array::fmax)?)),
    Builtin(&["fmin"], "x1, x2", |a| array(of_two(a, Array::fmin)?)),
    Builtin(&["gcd"], "x1, x2", |a| array(of_two(a, Array::gcd)?)),
    Builtin(&["lcm"], "x1, x2", |a| array(of_two(a, Array::lcm)?)),
    Builtin(&["heaviside"], "x1, x2", |a| array(of_two(a, Array::heaviside)?)),
    Builtin(&["float_power"], "x|x1, x2", |a| array(a.x()?.float_power(a.get::<Operand>("x2")?))),
    Builtin(&["divmod"], "x1, x2", |a| {
        Value::tuple(<[Array; 2]>::from(of_two(a, Array::divmod)??))
    }),
];

/// Calls a method of the first operand, which may be a plain number too.
fn of_two<T>(a: &Arguments, method: fn(&Array, Operand) -> T) -> Result<T> {
    let (first, second): (Operand, Operand) = (a.get("x1")?, a.get("x2")?);
    Ok(method(&first.to_array_beside(&second)?, second))
}
