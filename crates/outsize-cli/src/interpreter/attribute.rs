//! What follows a dot.

use outsize::Array;

use crate::builtins::{self, DISTRIBUTIONS, Function};
use crate::diagnostic::{Result, did_you_mean, mistake};
use crate::value::Value;

const PROPERTIES: &[&str] =
    &["T", "mT", "shape", "size", "ndim", "dtype", "real", "imag", "itemsize", "nbytes"];

/// The functions that are also methods of an array, as in NumPy.
#[rustfmt::skip]
const METHODS: &[&str] = &[
    "all", "any", "argmax", "argmin", "argsort", "astype", "clip", "conj", "conjugate", "copy",
    "cumprod", "cumsum", "diagonal", "dot", "flatten", "item", "max", "mean", "min", "nonzero",
    "prod", "ravel", "repeat", "reshape", "round", "searchsorted", "squeeze", "std", "sum",
    "swapaxes", "take", "trace", "transpose", "var",
];

pub fn attribute(owner: Value, name: &str) -> Result<Value> {
    let listed = |names: &[&str]| Function::named(name).filter(|_| names.contains(&name));
    let missing = |owner: &Value, names: &mut dyn Iterator<Item = &str>| {
        mistake!("{} has no attribute '{name}'", owner.describe())
            .maybe_help(builtins::advice(name))
            .maybe_help(Function::named(name).map(|_| format!("it is a function: {name}(...)")))
            .maybe_help(did_you_mean(name, names))
    };
    let module = match &owner {
        Value::Namespace(module) => module,
        Value::Function(function) => function.name(),
        _ => "",
    };
    if let Some(members) = builtins::members(module) {
        let found = builtins::member(module, name).filter(|_| members.contains(&name));
        return found.ok_or_else(|| missing(&owner, &mut members.into_iter()));
    }
    let (found, names): (_, &[&[&str]]) = match &owner {
        Value::Tuple(items) => {
            let field = items.fields.iter().position(|&field| field == name);
            (field.map(|position| items[position].clone()), &[items.fields])
        }
        Value::Generator(_) => (method(listed(DISTRIBUTIONS), &owner), &[DISTRIBUTIONS]),
        Value::Array(_) | Value::Number(_) | Value::List(_) => {
            let found = property(&owner.to()?, name)?.or_else(|| method(listed(METHODS), &owner));
            (found, &[PROPERTIES, METHODS])
        }
        _ => (None, &[]),
    };
    found.ok_or_else(|| missing(&owner, &mut names.concat().into_iter()))
}

fn method(function: Option<Function>, owner: &Value) -> Option<Value> {
    function.map(|function| Value::Method(function, Box::new(owner.clone())))
}

fn property(x: &Array, name: &str) -> Result<Option<Value>> {
    Ok(Some(match name {
        "T" => x.transpose()?.into(),
        "mT" => x.matrix_transpose()?.into(),
        "real" => x.real()?.into(),
        "imag" => x.imag()?.into(),
        "shape" => Value::tuple(x.shape().to_vec())?,
        "size" => x.size().into(),
        "ndim" => x.ndim().into(),
        "dtype" => Value::DType(x.dtype()),
        "itemsize" => x.dtype().itemsize().into(),
        "nbytes" => (x.size() * x.dtype().itemsize()).into(),
        _ => return Ok(None),
    }))
}
