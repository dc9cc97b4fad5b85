//! Products, diagonals and triangles.

use outsize::{Array, PairedAxes};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::{FromValue, Value};

pub const TABLE: &[Builtin] = &[
    Builtin(&["matmul"], "x1, x2", |a| array(a.get::<Array>("x1")?.matmul(&a.get("x2")?))),
    Builtin(&["dot"], "a, b", |a| of_two(a, Array::dot)),
    Builtin(&["inner"], "a, b", |a| of_two(a, Array::inner)),
    Builtin(&["vdot"], "a, b", |a| of_two(a, Array::vdot)),
    Builtin(&["outer"], "a, b", |a| of_two(a, Array::outer)),
    Builtin(&["kron"], "a, b", |a| of_two(a, Array::kron)),
    Builtin(&["vecdot"], "x1, x2, *, axis=", |a| {
        array(a.get::<Array>("x1")?.vecdot(&a.get("x2")?, a.get_or("axis", -1)?))
    }),
    Builtin(&["tensordot"], "x1|a, x2|b, axes=", |a| {
        let axes = a.get_or("axes", PairedAxes::from(2))?;
        array(a.get::<Array>("x1")?.tensordot(&a.get("x2")?, axes))
    }),
    // The order of the products is always chosen, so `optimize` has nothing to change.
    Builtin(&["einsum"], "subscripts, *operands, optimize=", |a| {
        let subscripts = a.convert("subscripts", |value| match value {
            Value::Str(text) => Ok(text.clone()),
            _ => Err(value.is_not("subscripts, such as 'ij,jk->ik'")),
        })?;
        array(Array::einsum(&subscripts, &a.convert("operands", Value::spread::<Array>)?))
    }),
    Builtin(&["diagonal"], "x|a, offset=, axis1=, axis2=", |a| {
        array(a.x()?.diagonal(a.get_or("offset", 0)?, plane(a)?))
    }),
    Builtin(&["trace"], "x|a, offset=, axis1=, axis2=, dtype=", |a| {
        array(a.x()?.trace(a.get_or("offset", 0)?, plane(a)?, a.get("dtype")?))
    }),
    Builtin(&["diag"], "x|v, k=", |a| array(a.x()?.diag(a.get_or("k", 0)?))),
    Builtin(&["tril"], "x|m, k=", |a| array(a.x()?.tril(a.get_or("k", 0)?))),
    Builtin(&["triu"], "x|m, k=", |a| array(a.x()?.triu(a.get_or("k", 0)?))),
];

impl FromValue for PairedAxes {
    fn from_value(value: &Value) -> Result<Self> {
        match value.as_sequence().map(|items| &items[..]) {
            None => value.to::<usize>().map(Self::from),
            Some([first, second]) => {
                Ok((&first.to::<Vec<isize>>()?[..], &second.to::<Vec<isize>>()?[..]).into())
            }
            Some(_) => Err(value.is_not("a number of axes, or the axes of each array")),
        }
    }
}

fn of_two(a: &Arguments, product: fn(&Array, &Array) -> outsize::Result<Array>) -> Result<Value> {
    array(product(&a.get("a")?, &a.get("b")?))
}

fn plane(a: &Arguments) -> Result<[isize; 2]> {
    Ok([a.get_or("axis1", 0)?, a.get_or("axis2", 1)?])
}
