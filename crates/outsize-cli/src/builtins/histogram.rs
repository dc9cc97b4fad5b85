//! Counts of values, and sums of their weights.

use outsize::{Array, Bins, Counting};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::{FromValue, Value};

pub const TABLE: &[Builtin] = &[
    Builtin(&["bincount"], "x, weights=, minlength=", |a| {
        let (x, minlength) = (a.x()?, a.get_or("minlength", 0)?);
        array(match a.get("weights")? {
            Some(weights) => x.weighted_bincount(&weights, minlength),
            None => x.bincount(minlength),
        })
    }),
    Builtin(&["histogram"], "x|a, bins=, range=, density=, weights=", |a| {
        let range = a.get("range")?;
        let bins = a.convert("bins", |value| bins(value, range))?;
        Value::tuple(<[Array; 2]>::from(a.x()?.histogram_with(bins, counting(a)?)?))
    }),
    Builtin(&["histogram2d"], "x, y, bins=, range=, density=, weights=", histogram2d),
    Builtin(&["digitize"], "x, bins, right=", |a| {
        array(a.x()?.digitize(&a.get("bins")?, a.get_or("right", false)?))
    }),
];

#[derive(Clone, Copy)]
struct Range(f64, f64);

impl FromValue for Range {
    fn from_value(value: &Value) -> Result<Self> {
        match value.to::<Vec<f64>>()?[..] {
            [low, high] => Ok(Self(low, high)),
            _ => Err(value.is_not("a range, (low, high)")),
        }
    }
}

fn bins(value: &Value, range: Option<Range>) -> Result<Bins> {
    let range = range.map(|Range(low, high)| (low, high));
    Ok(match value {
        Value::None => Bins::Equal { count: 10, range },
        Value::Str(_) => return Err(value.is_not("a number of bins, or their edges")),
        _ if len(value).is_some() => Bins::Edges(value.to()?),
        _ => Bins::Equal { count: value.to()?, range },
    })
}

fn len(value: &Value) -> Option<usize> {
    match value {
        Value::Array(array) => array.shape().first().copied(),
        _ => value.as_sequence().map(|items| items.len()),
    }
}

fn counting(a: &Arguments) -> Result<Counting> {
    a.set("weights", a.set("density", Counting::default(), Counting::density)?, Counting::weights)
}

fn histogram2d(a: &Arguments) -> Result<Value> {
    let ranges = a.convert("range", |value| match value.to::<Option<Vec<_>>>()?.as_deref() {
        None => Ok([None; 2]),
        Some(&[of_x, of_y]) => Ok([of_x, of_y]),
        Some(_) => Err(value.is_not("two ranges, ((low, high), (low, high))")),
    })?;
    let bins = a.convert("bins", |value| {
        let each: Vec<Value> =
            if len(value) == Some(2) { value.to()? } else { vec![value.clone(); 2] };
        Ok([bins(&each[0], ranges[0])?, bins(&each[1], ranges[1])?])
    })?;
    let (totals, [x_edges, y_edges]) = a.x()?.histogram2d(&a.get("y")?, bins, counting(a)?)?;
    Value::tuple([totals, x_edges, y_edges])
}
