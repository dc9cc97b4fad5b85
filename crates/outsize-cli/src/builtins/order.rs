//! Sorting, searching, distinct values and quantiles.

use outsize::{Array, Axes, Interpolation, Operand, Order, Side, Unique};
use outsize_core::shape::Tuple;

use super::pick::along;
use super::reduce::axes;
use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::{Positions, Value};

/// Every sort is stable, so `kind` and `stable` change nothing.
const SORT: &str = "x|a, axis=, kind=, *, descending=, stable=";
const MEDIAN: &str = "x|a, axis=, *, keepdims=";
const QUANTILE: &str = "x|a, q, axis=, *, method=, keepdims=";
const UNIQUE: &str = "x|ar, return_index=, return_inverse=, return_counts=, axis=, *, equal_nan=";
const PARTITION: &str = "x|a, kth, axis=, kind=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["sort"], SORT, |a| sorted(a, Array::sort)),
    Builtin(&["argsort"], SORT, |a| sorted(a, Array::argsort)),
    Builtin(&["lexsort"], "keys, axis=", |a| {
        array(Array::lexsort(&a.get::<Vec<_>>("keys")?, a.get_or::<isize>("axis", -1)?))
    }),
    Builtin(&["partition"], PARTITION, |a| partitioned(a, Array::partition)),
    Builtin(&["argpartition"], PARTITION, |a| partitioned(a, Array::argpartition)),
    Builtin(&["top_k"], "x|a, k, *, axis=, largest=", |a| {
        let (x, axis) = along(a)?;
        let order = Order::from(axis).descending(a.get_or("largest", true)?);
        Value::record(&["values", "indices"], x.top_k(a.get("k")?, order)?.into())
    }),
    Builtin(&["searchsorted"], "x|x1|a, x2|v, side=, sorter=", searchsorted),
    Builtin(&["isin"], "x|x1|element, x2|test_elements, assume_unique=, invert=", |a| {
        let found = a.x()?.isin(a.get::<Operand>("x2")?)?;
        array(if a.get_or("invert", false)? { found.logical_not() } else { Ok(found) })
    }),
    Builtin(&["unique"], UNIQUE, unique),
    Builtin(&["unique_values"], "x", |a| array(a.x()?.unique_values())),
    Builtin(&["unique_inverse"], "x", |a| {
        let all = a.x()?.unique(false)?;
        Value::record(&["values", "inverse_indices"], [all.values()?, all.inverse_indices()?])
    }),
    Builtin(&["unique_counts"], "x", |a| {
        let all = a.x()?.unique(false)?;
        Value::record(&["values", "counts"], [all.values()?, all.counts()?])
    }),
    Builtin(&["unique_all"], "x", |a| {
        let all = a.x()?.unique(false)?;
        let answers = [all.values()?, all.indices()?, all.inverse_indices()?, all.counts()?];
        Value::record(&["values", "indices", "inverse_indices", "counts"], answers)
    }),
    Builtin(&["union1d"], "x|ar1, ar2", |a| array(a.x()?.union1d(&a.get("ar2")?))),
    Builtin(&["intersect1d"], "x|ar1, ar2, assume_unique=, return_indices=", |a| {
        let (x, y) = (a.x()?, a.get("ar2")?);
        let shared = x.intersect1d(&y)?;
        match a.get_or("return_indices", false)? {
            true => Value::tuple([shared, x.intersect1d_indices(&y)?, y.intersect1d_indices(&x)?]),
            false => Ok(shared.into()),
        }
    }),
    Builtin(&["setdiff1d"], "x|ar1, ar2, assume_unique=", |a| {
        array(a.x()?.setdiff1d(&a.get("ar2")?, a.get_or("assume_unique", false)?))
    }),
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

fn partitioned(a: &Arguments, partition: fn(&Array, &[isize], isize) -> Computed) -> Result<Value> {
    let (x, axis) = along(a)?;
    array(partition(&x, &a.get::<Vec<_>>("kth")?, axis))
}

fn searchsorted(a: &Arguments) -> Result<Value> {
    let side = a.convert("side", |side| match side {
        Value::None => Ok(Side::Left),
        Value::Str(name) if &**name == "left" => Ok(Side::Left),
        Value::Str(name) if &**name == "right" => Ok(Side::Right),
        _ => Err(side.is_not("'left' or 'right'")),
    })?;
    let sorted = match a.get("sorter")? {
        Some(Positions(sorter)) if sorter.shape() != a.x()?.shape() => {
            let x = a.x()?;
            let (given, own) = (Tuple(sorter.shape()), Tuple(x.shape()));
            return Err(mistake!("a sorter of shape {given} does not fit an array of shape {own}"));
        }
        Some(Positions(sorter)) => a.x()?.take(&sorter, Some(0))?,
        None => a.x()?,
    };
    array(sorted.searchsorted(a.get::<Operand>("x2")?, side))
}

/// The values, and whichever of their indices, inverse and counts are asked for.
fn unique(a: &Arguments) -> Result<Value> {
    let asked = |name| a.get_or(name, false);
    let wanted = [asked("return_index")?, asked("return_inverse")?, asked("return_counts")?];
    let (x, equal_nan) = (a.x()?, a.get_or("equal_nan", true)?);
    let unique = match a.get("axis")? {
        Some(axis) => x.unique_along(axis, equal_nan)?,
        None => x.unique(equal_nan)?,
    };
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
