//! Reductions and running totals.

use outsize::{Array, Axes, DType, Running};

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::Value;

const PLAIN: &str = "x|a, axis=, *, keepdims=";
const TYPED: &str = "x|a, axis=, dtype=, *, keepdims=";
const SPREAD: &str = "x|a, axis=, dtype=, *, correction|ddof=, keepdims=";
const RUNNING: &str = "x, *, axis=, dtype=, include_initial=";
const NUMPY_RUNNING: &str = "x|a, axis=, dtype=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["sum"], TYPED, |a| total(a, Array::sum, Array::sum_as)),
    Builtin(&["prod"], TYPED, |a| total(a, Array::prod, Array::prod_as)),
    Builtin(&["min", "amin"], PLAIN, |a| extreme(a, Array::min, "minimum")),
    Builtin(&["max", "amax"], PLAIN, |a| extreme(a, Array::max, "maximum")),
    Builtin(&["argmin"], PLAIN, |a| array(a.x()?.argmin(axes(a)?))),
    Builtin(&["argmax"], PLAIN, |a| array(a.x()?.argmax(axes(a)?))),
    Builtin(&["any"], PLAIN, |a| array(a.x()?.any(axes(a)?))),
    Builtin(&["all"], PLAIN, |a| array(a.x()?.all(axes(a)?))),
    Builtin(&["count_nonzero"], PLAIN, |a| array(a.x()?.count_nonzero(axes(a)?))),
    Builtin(&["mean"], TYPED, |a| array(inexact(a)?.mean(axes(a)?))),
    Builtin(&["var"], SPREAD, |a| array(inexact(a)?.var(axes(a)?, a.get_or("ddof", 0.0)?))),
    Builtin(&["std"], SPREAD, |a| array(inexact(a)?.std(axes(a)?, a.get_or("ddof", 0.0)?))),
    Builtin(&["cumulative_sum"], RUNNING, |a| running(a, vector(a)?, Array::cumulative_sum)),
    Builtin(&["cumulative_prod"], RUNNING, |a| running(a, vector(a)?, Array::cumulative_prod)),
    Builtin(&["cumsum"], NUMPY_RUNNING, |a| running(a, a.x()?, Array::cumulative_sum)),
    Builtin(&["cumprod"], NUMPY_RUNNING, |a| running(a, a.x()?, Array::cumulative_prod)),
    Builtin(&["ptp"], PLAIN, |a| array(a.x()?.ptp(axes(a)?))),
    Builtin(&["nansum"], TYPED, |a| total(a, Array::nansum, Array::nansum_as)),
    Builtin(&["nanprod"], TYPED, |a| total(a, Array::nanprod, Array::nanprod_as)),
    Builtin(&["nanmin"], PLAIN, |a| array(a.x()?.nanmin(axes(a)?))),
    Builtin(&["nanmax"], PLAIN, |a| array(a.x()?.nanmax(axes(a)?))),
    Builtin(&["nanargmin"], PLAIN, |a| array(a.x()?.nanargmin(axes(a)?))),
    Builtin(&["nanargmax"], PLAIN, |a| array(a.x()?.nanargmax(axes(a)?))),
    Builtin(&["nanmean"], TYPED, |a| array(inexact(a)?.nanmean(axes(a)?))),
    Builtin(&["nanvar"], SPREAD, |a| array(inexact(a)?.nanvar(axes(a)?, a.get_or("ddof", 0.0)?))),
    Builtin(&["nanstd"], SPREAD, |a| array(inexact(a)?.nanstd(axes(a)?, a.get_or("ddof", 0.0)?))),
    Builtin(&["nancumsum"], NUMPY_RUNNING, |a| running(a, a.x()?, Array::nancumsum)),
    Builtin(&["nancumprod"], NUMPY_RUNNING, |a| running(a, a.x()?, Array::nancumprod)),
];

type Reduced = outsize::Result<Array>;

/// The arguments `axis` and `keepdims`.
pub fn axes(a: &Arguments) -> Result<Axes> {
    let listed = a.convert("axis", |axis| match axis {
        Value::Array(_) => Ok(Some(vec![axis.to()?])),
        Value::Str(_) => Err(axis.is_not("an axis").help("leave it out to take all axes")),
        _ => axis.to::<Option<Vec<isize>>>(),
    })?;
    let axes = listed.map_or(Axes::from(..), |listed| listed.as_slice().into());
    Ok(axes.keepdims(a.get_or("keepdims", false)?))
}

fn total(
    a: &Arguments,
    natural: fn(&Array, Axes) -> Reduced,
    typed: fn(&Array, Axes, DType) -> Reduced,
) -> Result<Value> {
    array(match a.get("dtype")? {
        Some(dtype) => typed(&a.x()?, axes(a)?, dtype),
        None => natural(&a.x()?, axes(a)?),
    })
}

fn extreme(a: &Arguments, reduce: fn(&Array, Axes) -> Reduced, pairwise: &str) -> Result<Value> {
    let x = a.x()?;
    axes(a).and_then(|axes| array(reduce(&x, axes))).map_err(|mistake| {
        let help = format!("the second argument is an axis; {pairwise}(a, b) compares two values");
        if a.is_positional("axis") { mistake.help(help) } else { mistake }
    })
}

/// The array in the dtype that its mean or spread is asked in.
fn inexact(a: &Arguments) -> Result<Array> {
    let x = a.x()?;
    a.convert("dtype", |value| match value.to::<Option<DType>>()? {
        None => Ok(x),
        Some(dtype) if dtype.is_inexact() && dtype.kind() >= x.dtype().kind() => {
            Ok(x.astype(dtype)?)
        }
        Some(dtype) => Err(mistake!("an average of {} cannot be taken in {dtype}", x.dtype())),
    })
}

/// The standard wants an axis for anything but a vector, where NumPy's older names flatten.
fn vector(a: &Arguments) -> Result<Array> {
    let x = a.x()?;
    if x.ndim() > 1 && a.get::<Option<isize>>("axis")?.is_none() {
        return Err(mistake!("an array of {} axes needs axis= for a running total", x.ndim()));
    }
    Ok(x)
}

fn running(a: &Arguments, x: Array, scan: fn(&Array, Running) -> Reduced) -> Result<Value> {
    let axis = a.get::<Option<isize>>("axis")?;
    let x = if axis.is_none() || x.ndim() == 0 { x.ravel()? } else { x };
    let along =
        Running::from(axis.unwrap_or(0)).include_initial(a.get_or("include_initial", false)?);
    array(scan(&x, a.get::<Option<DType>>("dtype")?.map_or(along, |dtype| along.dtype(dtype))))
}
