//! Functions of samples on a grid.

use std::f64::consts::TAU;
use std::str::FromStr;

use outsize::{Array, Beyond, Differences, Mesh, Operand, Overlap, Padding, Scalar};
use outsize_core::shape;

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::{FromValue, Value};

pub const TABLE: &[Builtin] = &[
    Builtin(&["pad"], "x|array, pad_width, mode=, *, constant_values=", pad),
    Builtin(&["diff"], "x|a, n=, axis=, prepend=, append=", |a| {
        let along = a.set("n", Differences::from(a.get_or("axis", -1)?), Differences::order)?;
        let along = a.set("prepend", along, Differences::prepend)?;
        array(a.x()?.diff(a.set("append", along, Differences::append)?))
    }),
    Builtin(&["ediff1d"], "x|ary, to_end=, to_begin=", |a| {
        let (before, after): (Option<Array>, Option<Array>) =
            (a.get("to_begin")?, a.get("to_end")?);
        array(a.x()?.ediff1d(before.as_ref(), after.as_ref()))
    }),
    Builtin(&["trapezoid"], "y, x=, dx=, axis=", |a| {
        let (y, axis) = (a.get::<Array>("y")?, a.get_or("axis", -1)?);
        array(match a.get("x")? {
            Some(points) => y.trapezoid_at(axis, &points),
            None => y.trapezoid(axis, a.get_or("dx", Operand::from(1.0))?),
        })
    }),
    Builtin(&["unwrap"], "x|p, discont=, axis=, *, period=", |a| {
        let period = a.get_or("period", Scalar::Float(TAU))?;
        array(a.x()?.unwrapped(a.get_or("axis", -1)?, period, a.get_or("discont", 0.0)?))
    }),
    Builtin(&["hanning"], "M", |a| array(Array::hanning(a.get("M")?))),
    Builtin(&["hamming"], "M", |a| array(Array::hamming(a.get("M")?))),
    Builtin(&["blackman"], "M", |a| array(Array::blackman(a.get("M")?))),
    Builtin(&["bartlett"], "M", |a| array(Array::bartlett(a.get("M")?))),
    Builtin(&["kaiser"], "M, beta", |a| array(Array::kaiser(a.get("M")?, a.get("beta")?))),
    Builtin(&["gradient"], "x|f, *spacings=, axis=, edge_order=", gradient),
    Builtin(&["convolve"], "x|a, v, mode=", |a| {
        array(a.x()?.convolve(&a.get("v")?, mode(a, Overlap::Full)?))
    }),
    Builtin(&["correlate"], "x|a, v, mode=", |a| {
        array(a.x()?.correlate(&a.get("v")?, mode(a, Overlap::Valid)?))
    }),
    Builtin(&["interp"], "x, xp, fp, left=, right=, period=", |a| {
        let constant = Beyond::Constant { left: a.get("left")?, right: a.get("right")? };
        let beyond = a.get::<Option<f64>>("period")?.map_or(constant, Beyond::Periodic);
        array(a.x()?.interp(&a.get("xp")?, &a.get("fp")?, beyond))
    }),
    Builtin(&["meshgrid"], "*arrays=, copy=, sparse=, indexing=", meshgrid),
];

/// The argument `mode`, which the library knows by name.
fn mode<T: FromStr<Err = outsize::Error>>(a: &Arguments, default: T) -> Result<T> {
    a.convert("mode", |mode| match mode {
        Value::None => Ok(default),
        Value::Str(name) => Ok(name.parse()?),
        _ => Err(mode.is_not("the name of a mode")),
    })
}

fn pad(a: &Arguments) -> Result<Value> {
    let padding = match (mode(a, Padding::from(0))?, a.is_given("constant_values")) {
        (padding, false) => padding,
        (Padding::Constant(_), true) => Padding::Constant(a.convert("constant_values", pairs)?),
        _ => return Err(mistake!("constant_values go only with mode='constant'")),
    };
    array(a.x()?.pad(&a.convert("pad_width", pairs)?, padding))
}

/// What goes before and after: one item for both, a pair, or one of those for each axis.
fn pairs<T: FromValue + Copy>(value: &Value) -> Result<Vec<[T; 2]>> {
    let rows = value.to::<Vec<T>>().map(|row| vec![row]).or_else(|_| value.to::<Vec<Vec<T>>>())?;
    let pair = |row: Vec<T>| match row[..] {
        [both] => Ok([both; 2]),
        [before, after] => Ok([before, after]),
        _ => Err(value.is_not("a number, a pair (before, after), or a pair for each axis")),
    };
    rows.into_iter().map(pair).collect()
}

fn gradient(a: &Arguments) -> Result<Value> {
    let (x, edge_order) = (a.x()?, a.get_or("edge_order", 1)?);
    let axes =
        shape::axes(&a.get_or("axis", (0..x.ndim() as isize).collect::<Vec<_>>())?, x.ndim())?;
    let spacings: Vec<Operand> = a.convert("spacings", |value| match value {
        Value::None => Ok(vec![1.into()]),
        // A tuple of coordinates for the only axis is not several spacings.
        Value::Tuple(_) if axes.len() == 1 => Ok(vec![value.to()?]),
        _ => value.spread(),
    })?;
    let serves_all = match &spacings[..] {
        [Operand::Array(only)] => only.ndim() == 0,
        others => others.len() == 1,
    };
    if !serves_all && spacings.len() != axes.len() {
        let (given, wanted) = (spacings.len(), axes.len());
        return Err(mistake!("gradient is given {given} spacing(s) for {wanted} axes"));
    }
    let along =
        |(&axis, spacing): (&usize, Operand)| x.gradient(axis as isize, spacing, edge_order);
    let slopes = axes.iter().zip(spacings.into_iter().cycle()).map(along);
    match <[Array; 1]>::try_from(slopes.collect::<Result<Vec<_>, _>>()?) {
        Ok([only]) => Ok(only.into()),
        Err(several) => Value::tuple(several),
    }
}

fn meshgrid(a: &Arguments) -> Result<Value> {
    let mesh = a.convert("indexing", |indexing| match indexing {
        Value::None => Ok(Mesh::default()),
        Value::Str(name) if matches!(&**name, "xy" | "ij") => {
            Ok(Mesh::default().matrix_indexing(&**name == "ij"))
        }
        _ => Err(indexing.is_not("'xy' or 'ij'")),
    })?;
    let vectors = if a.is_given("arrays") { a.convert("arrays", Value::spread)? } else { vec![] };
    Value::tuple(Array::meshgrid(&vectors, a.set("sparse", mesh, Mesh::sparse)?)?)
}
