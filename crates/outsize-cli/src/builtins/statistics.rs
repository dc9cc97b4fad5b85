//! Summaries and comparisons that take more than axes.

use outsize::{Array, Operand, Tolerance, Variables};

use super::reduce::axes;
use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::Value;

const CLOSE: &str = "x|a, b, rtol=, atol=, equal_nan=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["isclose"], CLOSE, |a| close(a, Array::isclose)),
    Builtin(&["allclose"], CLOSE, |a| close(a, Array::allclose)),
    Builtin(&["array_equal"], "x|a1, a2, equal_nan=", |a| {
        array(a.x()?.array_equal(&a.get("a2")?, a.get_or("equal_nan", false)?))
    }),
    Builtin(&["nan_to_num"], "x, copy=, nan=, posinf=, neginf=", |a| {
        array(a.x()?.nan_to_num(a.get_or("nan", 0.0)?, a.get("posinf")?, a.get("neginf")?))
    }),
    Builtin(&["average"], "x|a, axis=, weights=, returned=, *, keepdims=", |a| {
        let weights: Option<Array> = a.get("weights")?;
        let (mean, total) = a.x()?.average(axes(a)?, weights.as_ref())?;
        if a.get_or("returned", false)? { Value::tuple([mean, total]) } else { Ok(mean.into()) }
    }),
    Builtin(&["logsumexp"], "x|a, axis=, b=, keepdims=, return_sign=", |a| {
        let (x, weights): (_, Option<Array>) = (a.x()?, a.get("b")?);
        match a.get_or("return_sign", false)? {
            true => {
                Value::tuple(<[Array; 2]>::from(x.signed_logsumexp(axes(a)?, weights.as_ref())?))
            }
            false => array(x.logsumexp(axes(a)?, weights.as_ref())),
        }
    }),
    Builtin(&["cov"], "x|m, y=, rowvar=, bias=, ddof=, *, dtype=", |a| {
        let correction = a.get_or("ddof", if a.get_or("bias", false)? { 0.0 } else { 1.0 })?;
        array(a.x()?.cov(variables(a)?, correction))
    }),
    Builtin(&["corrcoef"], "x, y=, rowvar=, *, dtype=", |a| array(a.x()?.corrcoef(variables(a)?))),
];

fn close(
    a: &Arguments,
    compare: fn(&Array, Operand, Tolerance) -> outsize::Result<Array>,
) -> Result<Value> {
    let tolerance = Tolerance::default().equal_nan(a.get_or("equal_nan", false)?);
    let tolerance = a.set("rtol", tolerance, |own, rtol: Operand| own.rtol(rtol))?;
    let tolerance = a.set("atol", tolerance, |own, atol: Operand| own.atol(atol))?;
    array(compare(&a.x()?, a.get("b")?, tolerance))
}

fn variables(a: &Arguments) -> Result<Variables> {
    let variables = a.set("rowvar", Variables::default(), Variables::rowvar)?;
    a.set("dtype", a.set("y", variables, Variables::with)?, Variables::dtype)
}
