//! Elements chosen by position or by mask.

use outsize::{Array, Index};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::{Positions, Value};

pub const TABLE: &[Builtin] = &[
    Builtin(&["take"], "x|a, indices, axis=", |a| array(a.x()?.take(&indices(a)?, a.get("axis")?))),
    Builtin(&["take_along_axis"], "x|arr, indices, axis=", |a| {
        let (x, axis) = along(a)?;
        array(x.take_along_axis(&indices(a)?, axis))
    }),
    Builtin(&["nonzero"], "x|a", |a| Value::tuple(a.x()?.nonzero()?)),
    Builtin(&["flatnonzero"], "x|a", |a| array(a.x()?.flatnonzero())),
    Builtin(&["argwhere"], "x|a", |a| array(Array::stack(&a.x()?.nonzero()?, 1))),
    Builtin(&["unravel_index"], "indices, shape", |a| {
        Value::tuple(indices(a)?.unravel_index(&a.get::<Vec<_>>("shape")?)?)
    }),
    Builtin(&["ravel_multi_index"], "multi_index, dims", |a| {
        array(Array::ravel_multi_index(&a.get::<Vec<_>>("multi_index")?, &a.get::<Vec<_>>("dims")?))
    }),
    Builtin(&["compress"], "condition, x|a, axis=", |a| {
        array(a.x()?.compress(&a.get("condition")?, a.get("axis")?))
    }),
    Builtin(&["repeat"], "x|a, repeats, axis=", |a| {
        let Positions(counts) = a.get("repeats")?;
        array(a.x()?.repeat(counts, a.get("axis")?))
    }),
    Builtin(&["tile"], "x|A, repetitions|reps", |a| array(a.x()?.tile(&a.get::<Vec<_>>("reps")?))),
    Builtin(&["add_at"], "x|a, indices, b", |a| {
        let (mut x, indices) = (a.x()?, a.convert("indices", Value::spread::<Index>)?);
        x.add_at(&indices, a.get::<outsize::Operand>("b")?)?;
        Ok(x.into())
    }),
];

fn indices(a: &Arguments) -> Result<Array> {
    Ok(a.get::<Positions>("indices")?.0)
}

/// The array and its axis: the last unless one is given, and that of all elements for `None`.
pub fn along(a: &Arguments) -> Result<(Array, isize)> {
    Ok(match a.get("axis")? {
        None if a.is_given("axis") => (a.x()?.ravel()?, 0),
        axis => (a.x()?, axis.unwrap_or(-1)),
    })
}
