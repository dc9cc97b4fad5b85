//! Sorting, searching, distinct values and quantiles.

use outsize::{Array, Axes, Interpolation, Operand, Order, Side, Unique};

use super::pick::along;
use super::reduce::axes;
use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::{Positions, Value};

/// Every sort is stable, so `kind` and `stable` change nothing.
const SORT: &str = "x|a, axis=, kind=, *, descending=, stable=";
const MEDIAN: &str = "x|a, axis=, *, keepdims=";
const QUANTILE: &str = "x|a, q, axis=, *, method=, keepdims=";
const UNIQUE: &str = "x|ar, return_index=, return_inverse=, return_counts=, *, equal_nan=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["sort"], SORT, |a| sorted(a, Array::sort)),
    Builtin(&["argsort"], SORT, |a| sorted(a, Array::argsort)),
    Builtin(&["top_k"], "x|a, k, *, axis=, largest=", |a| {
        let (x, axis) = along(a)?;
        let order = Order::from(axis).descending(a.get_or("largest", true)?);
        Value::tuple(<[Array; 2]>::from(x.top_k(a.get("k")?, order)?))
    }),
    Builtin(&["searchsorted"], "x|x1|a, x2|v, side=, sorter=", searchsorted),
    Builtin(&["isin"], "x|x1|element, x2|test_elements, assume_unique=, invert=", |a| {
        let found = a.x()?.isin(a.get::<Operand>("x2")?)?;
        array(if a.get_or("invert", false)? { found.logical_not() } else { Ok(found) })
    }),
    Builtin(&["unique"], UNIQUE, |a| {
        let asked = |name| a.get_or(name, false);
        let wanted = [asked("return_index")?, asked("return_inverse")?, asked("return_counts")?];
        unique(a, a.get_or("equal_nan", true)?, wanted)
    }),
    Builtin(&["unique_values"], "x", |a| unique(a, false, [false; 3])),
    Builtin(&["unique_inverse"], "x", |a| unique(a, false, [false, true, false])),
    Builtin(&["unique_counts"], "x", |a| unique(a, false, [false, false, true])),
    Builtin(&["unique_all"], "x", |a| unique(a, false, [true; 3])),
    Builtin(&["median"], MEDIAN, |a| array(a.x()?.median(axes(a)?))),
    Builtin(&["nanmedian"], MEDIAN, |a| array(a.x()?.nanmedian(axes(a)?))),
    Builtin(&["quantile"], QUANTILE, |a| quantile(a, 1.0, Array::quantile)),
    Builtin(&["nanquantile"], QUANTILE, |a| quantile(a, 1.0, Array::nanquantile)),
    Builtin(&["percentile"], QUANTILE, |a| quantile(a, 100.0, Array::quantile)),
    Builtin(&["nanpercentile"], QUANTILE, |a| quantile(a, 100.0, Array::nanquantile)),
];

type Computed = outsize::Result<Array>;

fn sorted(a: &Arguments, sort: fn(&Array, Order) -> Computed) -> Result<Value> {
    let (x, axis) = along(a)?;
    array(sort(&x, Order::from(axis).descending(a.get_or("descending", false)?)))
}

fn searchsorted(a: &Arguments) -> Result<Value> {
    let side = a.convert("side", |side| match side {
        Value::None => Ok(Side::Left),
        Value::Str(name) if &**name == "left" => Ok(Side::Left),
        Value::Str(name) if &**name == "right" => Ok(Side::Right),
        _ => Err(side.is_not("'left' or 'right'")),
    })?;
    let sorted = match a.get("sorter")? {
        Some(Positions(sorter)) => a.x()?.take(&sorter, Some(0))?,
        None => a.x()?,
    };
    array(sorted.searchsorted(a.get::<Operand>("x2")?, side))
}

/// The values, and whichever of their indices, inverse and counts are `wanted`.
fn unique(a: &Arguments, equal_nan: bool, wanted: [bool; 3]) -> Result<Value> {
    let unique = a.x()?.unique(equal_nan)?;
    if wanted == [false; 3] {
        return array(unique.values());
    }
    let all = [Unique::values, Unique::indices, Unique::inverse_indices, Unique::counts];
    let answers = all.iter().zip([true].iter().chain(&wanted)).filter(|(_, wanted)| **wanted);
    Value::tuple(answers.map(|(answer, _)| answer(&unique)).collect::<Result<Vec<_>, _>>()?)
}

/// `q` is given in parts of `whole`.
fn quantile(
    a: &Arguments,
    whole: f64,
    find: fn(&Array, Operand, Axes, Interpolation) -> Computed,
) -> Result<Value> {
    let method = a.convert("method", |method| match method {
        Value::None => Ok(Interpolation::default()),
        Value::Str(name) => Ok(name.parse()?),
        _ => Err(method.is_not("a method, such as 'linear'")),
    })?;
    let q = match a.get("q")? {
        Operand::Array(q) => q.divide(whole)?.into(),
        Operand::Scalar(_) => (a.get::<f64>("q")? / whole).into(),
    };
    array(find(&a.x()?, q, axes(a)?, method))
}
