//! Shapes, and the same elements in other arrangements.

use outsize::{Array, Index};
use outsize_core::shape::{self, Tuple};

use super::reduce::axes;
use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::Value;

pub const TABLE: &[Builtin] = &[
    Builtin(&["shape"], "x|a", |a| Value::tuple(a.x()?.shape().to_vec())),
    Builtin(&["ndim"], "x|a", |a| Ok(a.x()?.ndim().into())),
    Builtin(&["size"], "x|a, axis=", |a| {
        let x = a.x()?;
        Ok(match a.get("axis")? {
            Some(axis) => x.shape()[shape::axis(axis, x.ndim())?].into(),
            None => x.size().into(),
        })
    }),
    Builtin(&["item"], "x", |a| a.get("x").map(Value::Number)),
    Builtin(&["len"], "x", |a| {
        a.convert("x", |x| match x {
            Value::List(items) | Value::Tuple(items) => Ok(items.len().into()),
            Value::Array(array) if array.ndim() > 0 => Ok(array.shape()[0].into()),
            _ => Err(x.is_not("something with a length")),
        })
    }),
    Builtin(&["reshape"], "x|a, *shape, copy=", |a| {
        array(a.x()?.reshape(&a.get::<Vec<_>>("shape")?))
    }),
    Builtin(&["ravel", "flatten"], "x|a", |a| array(a.x()?.ravel())),
    Builtin(&["transpose", "permute_dims"], "x|a, *axes=", |a| {
        array(match a.get::<Option<Vec<_>>>("axes")? {
            Some(axes) => a.x()?.permute_dims(&axes),
            None => a.x()?.transpose(),
        })
    }),
    Builtin(&["matrix_transpose"], "x", |a| array(a.x()?.matrix_transpose())),
    Builtin(&["swapaxes"], "x|a, axis1, axis2", |a| {
        array(a.x()?.swapaxes(a.get("axis1")?, a.get("axis2")?))
    }),
    Builtin(&["moveaxis"], "x|a, source, destination", |a| {
        array(a.x()?.moveaxis(&a.get::<Vec<_>>("source")?, &a.get::<Vec<_>>("destination")?))
    }),
    Builtin(&["expand_dims"], "x|a, axis=", expand_dims),
    Builtin(&["squeeze"], "x|a, axis=", |a| array(a.x()?.squeeze(axes(a)?))),
    Builtin(&["broadcast_to"], "x|array, shape", |a| {
        array(a.x()?.broadcast_to(&a.get::<Vec<_>>("shape")?))
    }),
    Builtin(&["broadcast_arrays"], "*arrays", broadcast_arrays),
    Builtin(&["sliding_window_view"], "x, window_shape, axis=", sliding_window_view),
    Builtin(&["flip"], "x|m, axis=", |a| array(a.x()?.flip(axes(a)?))),
    Builtin(&["flipud"], "x|m", |a| array(a.x()?.flip(0))),
    Builtin(&["fliplr"], "x|m", |a| array(a.x()?.flip(1))),
    Builtin(&["roll"], "x|a, shift, axis=", roll),
    Builtin(&["concat", "concatenate"], "arrays, axis=", |a| match join_axis(a)? {
        None if a.is_given("axis") => join(&parts(a, Array::ravel)?, 0),
        axis => join(&a.get::<Vec<_>>("arrays")?, axis.unwrap_or(0)),
    }),
    Builtin(&["stack"], "arrays, axis=", |a| {
        array(Array::stack(&a.get::<Vec<_>>("arrays")?, join_axis(a)?.unwrap_or(0)))
    }),
    Builtin(&["vstack"], "arrays|tup", |a| join(&parts(a, |x| with_axes(x, 2))?, 0)),
    Builtin(&["hstack"], "arrays|tup", |a| {
        let parts = parts(a, |x| with_axes(x, 1))?;
        join(&parts, parts.first().is_some_and(|first| first.ndim() > 1).into())
    }),
    Builtin(&["unstack"], "x, *, axis=", |a| {
        let layers = a.x()?.moveaxis(&[a.get_or("axis", 0)?], &[0])?;
        Value::tuple(Value::Array(layers).to::<Vec<Array>>()?)
    }),
];

fn parts(a: &Arguments, prepare: fn(&Array) -> outsize::Result<Array>) -> Result<Vec<Array>> {
    a.get::<Vec<Array>>("arrays")?.iter().map(|part| Ok(prepare(part)?)).collect()
}

fn join_axis(a: &Arguments) -> Result<Option<isize>> {
    a.get("axis")
        .map_err(|mistake| mistake.help("the arrays go in one list, before the axis: [a, b]"))
}

fn join(parts: &[Array], axis: isize) -> Result<Value> {
    array(Array::concat(parts, axis))
}

/// With leading axes of extent 1 added, to make at least `count`.
fn with_axes(x: &Array, count: usize) -> outsize::Result<Array> {
    x.slice(&vec![Index::NewAxis; count.saturating_sub(x.ndim())])
}

fn expand_dims(a: &Arguments) -> Result<Value> {
    let (x, axes) = (a.x()?, a.get_or("axis", vec![0])?);
    let mut axes = shape::axes(&axes, x.ndim() + axes.len())?;
    axes.sort_unstable();
    array(axes.into_iter().try_fold(x, |x, axis| x.expand_dims(axis as isize)))
}

fn broadcast_arrays(a: &Arguments) -> Result<Value> {
    let arrays: Vec<Array> = a.convert("arrays", Value::spread)?;
    let shape =
        arrays.iter().try_fold(Vec::new(), |shape, x| shape::broadcast(&shape, x.shape()))?;
    Value::tuple(arrays.iter().map(|x| x.broadcast_to(&shape)).collect::<Result<Vec<_>, _>>()?)
}

fn sliding_window_view(a: &Arguments) -> Result<Value> {
    let (x, lens): (_, Vec<usize>) = (a.x()?, a.get("window_shape")?);
    let (rank, axes) = (x.ndim(), a.get_or("axis", (0..x.ndim() as isize).collect::<Vec<_>>())?);
    if lens.len() != axes.len() {
        return Err(mistake!("windows {} do not pair with axes {}", Tuple(&lens), Tuple(&axes)));
    }
    array(
        lens.into_iter().zip(axes).try_fold(x, |x, (len, axis)| {
            x.sliding_windows(len, shape::axis(axis, rank)? as isize)
        }),
    )
}

fn roll(a: &Arguments) -> Result<Value> {
    let (shifts, axes): (Vec<isize>, Option<Vec<isize>>) = (a.get("shift")?, a.get("axis")?);
    let listed = axes.as_deref().unwrap_or(&[0]);
    let Ok(&[count]) = shape::broadcast(&[shifts.len()], &[listed.len()]).as_deref() else {
        return Err(mistake!("shifts {} do not pair with axes {}", Tuple(&shifts), Tuple(listed)));
    };
    let mut moves = shifts.iter().cycle().zip(listed.iter().cycle()).take(count);
    array(
        moves.try_fold(a.x()?, |x, (&shift, &axis)| x.roll(shift, axes.is_some().then_some(axis))),
    )
}
