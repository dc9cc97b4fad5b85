//! Arrays from shapes, lists and formulas.

use outsize::{Array, DType, Operand, Scalar};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::Value;

const SHAPED: &str = "shape, dtype=, *, device=";
const LIKE: &str = "x|a, dtype=, *, shape=, device=";
const SPACED: &str = "start, stop, num=, endpoint=, *, dtype=, axis=, device=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["array", "asarray"], "x|a|object, dtype=, *, copy=, device=", convert),
    Builtin(&["astype"], "x, dtype, *, copy=, device=", convert),
    Builtin(&["copy", "ascontiguousarray"], "x|a", convert),
    Builtin(&["zeros", "empty"], SHAPED, |a| placed(a, Array::zeros(&shape(a)?, float(a)?))),
    Builtin(&["ones"], SHAPED, |a| placed(a, Array::ones(&shape(a)?, float(a)?))),
    Builtin(&["full"], "shape, fill_value, dtype=, *, device=", |a| {
        full(a, &shape(a)?, a.get("dtype")?)
    }),
    Builtin(&["zeros_like", "empty_like"], LIKE, |a| {
        like(a).and_then(|(shape, dtype)| placed(a, Array::zeros(&shape, dtype)))
    }),
    Builtin(&["ones_like"], LIKE, |a| {
        like(a).and_then(|(shape, dtype)| placed(a, Array::ones(&shape, dtype)))
    }),
    Builtin(&["full_like"], "x|a, fill_value, dtype=, *, shape=, device=", |a| {
        like(a).and_then(|(shape, dtype)| full(a, &shape, Some(dtype)))
    }),
    Builtin(&["arange"], "start=, stop=, step=, dtype=, *, device=", arange),
    Builtin(&["linspace"], SPACED, |a| spaced(a, Array::linspace)),
    Builtin(&["geomspace"], SPACED, |a| spaced(a, Array::geomspace)),
    Builtin(&["logspace"], "start, stop, num=, endpoint=, base=, *, dtype=, axis=, device=", |a| {
        let base = a.get_or("base", 10.0)?;
        spaced(a, |start, stop, num, endpoint, dtype| {
            Array::logspace(start, stop, num, endpoint, base, dtype)
        })
    }),
    Builtin(&["eye"], "n_rows|N, n_cols|M=, k=, dtype=, *, device=", eye),
    Builtin(&["identity"], "n|N, dtype=", eye),
    Builtin(&["eval"], "*arrays", |a| {
        let arrays: Vec<Array> = a.convert("arrays", Value::spread)?;
        outsize::eval(&arrays)?;
        match a.get("arrays")? {
            Value::Tuple(_) => Value::tuple(arrays),
            _ => Ok(arrays[0].clone().into()),
        }
    }),
];

/// The array, kept on the device that the call names, if it names one.
fn placed(a: &Arguments, made: outsize::Result<Array>) -> Result<Value> {
    match a.get("device")? {
        Some(device) => array(made?.to_device(device)),
        None => array(made),
    }
}

fn convert(a: &Arguments) -> Result<Value> {
    let dtype = a.get("dtype")?;
    placed(a, Ok(a.convert("x", |value| value.to_array(dtype))?))
}

fn shape(a: &Arguments) -> Result<Vec<usize>> {
    a.get("shape")
}

fn float(a: &Arguments) -> Result<DType> {
    a.get_or("dtype", DType::Float64)
}

fn like(a: &Arguments) -> Result<(Vec<usize>, DType)> {
    let x = a.x()?;
    Ok((a.get_or("shape", x.shape().to_vec())?, a.get_or("dtype", x.dtype())?))
}

fn full(a: &Arguments, shape: &[usize], dtype: Option<DType>) -> Result<Value> {
    placed(a, a.convert("fill_value", |value| value.to_array(dtype))?.broadcast_to(shape))
}

fn arange(a: &Arguments) -> Result<Value> {
    let (start, stop) = match a.get::<Option<Scalar>>("stop")? {
        Some(stop) => (a.get_or("start", Scalar::Int(0))?, stop),
        None => (Scalar::Int(0), a.get("start")?),
    };
    placed(a, Array::arange(start, stop, a.get_or("step", Scalar::Int(1))?, a.get("dtype")?))
}

fn spaced(
    a: &Arguments,
    spread: impl Fn(Operand, Operand, usize, bool, Option<DType>) -> outsize::Result<Array>,
) -> Result<Value> {
    let (num, endpoint) = (a.get_or("num", 50)?, a.get_or("endpoint", true)?);
    let values = spread(a.get("start")?, a.get("stop")?, num, endpoint, a.get("dtype")?)?;
    placed(a, values.moveaxis(&[0], &[a.get_or("axis", 0)?]))
}

fn eye(a: &Arguments) -> Result<Value> {
    let rows = a.get("N")?;
    placed(a, Array::eye(rows, a.get_or("M", rows)?, a.get_or("k", 0)?, float(a)?))
}
