//! Fourier transforms.

use outsize::fft::{self, Along, Norm, Over};
use outsize::{Array, Axes, DType};

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::{FromValue, Value};

const ALONG: &str = "x|a, n=, axis=, norm=";
const OVER: &str = "x|a, s=, axes=, norm=";
const FREQUENCIES: &str = "n, d=, *, dtype=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["fft"], ALONG, |a| array(fft::fft(&a.x()?, along(a)?))),
    Builtin(&["ifft"], ALONG, |a| array(fft::ifft(&a.x()?, along(a)?))),
    Builtin(&["rfft"], ALONG, |a| array(fft::rfft(&a.x()?, along(a)?))),
    Builtin(&["irfft"], ALONG, |a| array(fft::irfft(&a.x()?, along(a)?))),
    Builtin(&["hfft"], ALONG, |a| array(fft::hfft(&a.x()?, along(a)?))),
    Builtin(&["ihfft"], ALONG, |a| array(fft::ihfft(&a.x()?, along(a)?))),
    Builtin(&["fft2"], OVER, |a| array(fft::fft2(&a.x()?, over(a)?))),
    Builtin(&["ifft2"], OVER, |a| array(fft::ifft2(&a.x()?, over(a)?))),
    Builtin(&["rfft2"], OVER, |a| array(fft::rfft2(&a.x()?, over(a)?))),
    Builtin(&["irfft2"], OVER, |a| array(fft::irfft2(&a.x()?, over(a)?))),
    Builtin(&["fftn"], OVER, |a| array(fft::fftn(&a.x()?, over(a)?))),
    Builtin(&["ifftn"], OVER, |a| array(fft::ifftn(&a.x()?, over(a)?))),
    Builtin(&["rfftn"], OVER, |a| array(fft::rfftn(&a.x()?, over(a)?))),
    Builtin(&["irfftn"], OVER, |a| array(fft::irfftn(&a.x()?, over(a)?))),
    Builtin(&["fftfreq"], FREQUENCIES, |a| frequencies(a, fft::fftfreq)),
    Builtin(&["rfftfreq"], FREQUENCIES, |a| frequencies(a, fft::rfftfreq)),
    Builtin(&["fftshift"], "x, axes=", |a| array(fft::fftshift(&a.x()?, shifted(a)?))),
    Builtin(&["ifftshift"], "x, axes=", |a| array(fft::ifftshift(&a.x()?, shifted(a)?))),
];

impl FromValue for Norm {
    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Str(name) => Ok(name.parse()?),
            _ => Err(value.is_not("'backward', 'ortho' or 'forward'")),
        }
    }
}

fn along(a: &Arguments) -> Result<Along> {
    let along = Along::from(a.get_or("axis", -1)?).norm(a.get_or("norm", Norm::Backward)?);
    Ok(a.get::<Option<usize>>("n")?.into_iter().fold(along, Along::length))
}

fn over(a: &Arguments) -> Result<Over> {
    let axes = a.get::<Option<Vec<isize>>>("axes")?;
    let over = axes.map_or(Over::from(..), |axes| axes.as_slice().into());
    let over = over.norm(a.get_or("norm", Norm::Backward)?);
    let length = |length: isize| match length {
        -1 => Ok(None),
        0.. => Ok(Some(length as usize)),
        _ => Err(mistake!("{length} is no length; -1 takes the whole axis")),
    };
    a.convert("s", |s| match s.to::<Option<Vec<isize>>>()? {
        Some(s) => Ok(over.lengths(&s.into_iter().map(length).collect::<Result<Vec<_>>>()?)),
        None => Ok(over),
    })
}

fn frequencies(
    a: &Arguments,
    list: fn(usize, f64, Option<DType>) -> outsize::Result<Array>,
) -> Result<Value> {
    array(list(a.get("n")?, a.get_or("d", 1.0)?, a.get("dtype")?))
}

fn shifted(a: &Arguments) -> Result<Axes> {
    Ok(a.get::<Option<Vec<isize>>>("axes")?.map_or(Axes::from(..), |axes| axes.as_slice().into()))
}
