//! Random numbers. A generator's method is the function of that name, with the generator as seed.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use outsize::{Array, Choosing, DType, Operand, Rng};
use outsize_core::shape;

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::Value;

/// The methods of a generator.
pub const DISTRIBUTIONS: &[&str] = RANDOM_MODULE.split_at(1).1;

/// What `random.` reaches.
#[rustfmt::skip]
pub const RANDOM_MODULE: &[&str] = &[
    "default_rng", "random", "uniform", "normal", "standard_normal", "exponential", "integers",
    "choice", "permutation",
];

const PLAIN: &str = "shape|size=, dtype=, *, seed=";

pub const TABLE: &[Builtin] = &[
    Builtin(&["default_rng"], "seed=", |a| generator(a).map(Value::Generator)),
    Builtin(&["random"], PLAIN, |a| plain(a, Rng::random)),
    Builtin(&["standard_normal"], PLAIN, |a| plain(a, Rng::standard_normal)),
    Builtin(&["uniform"], "low=, high=, shape|size=, dtype=, *, seed=", |a| {
        with_parameters(a, ["low", "high"], Rng::uniform)
    }),
    Builtin(&["normal"], "loc=, scale=, shape|size=, dtype=, *, seed=", |a| {
        with_parameters(a, ["loc", "scale"], Rng::normal)
    }),
    Builtin(&["exponential"], "scale=, shape|size=, dtype=, *, seed=", |a| {
        refuse_shape_as(a, "scale")?;
        let (scale, dtype) = (a.get_or("scale", 1.into())?, a.get_or("dtype", DType::Float64)?);
        let shape = shape_for(a, &[&scale])?;
        array(generator(a)?.borrow_mut().exponential(scale, &shape, dtype))
    }),
    Builtin(&["integers"], "low, high=, shape|size=, dtype=, endpoint=, *, seed=", integers),
    Builtin(&["choice"], "x|a, shape|size=, replace=, p=, axis=, shuffle=, *, seed=", choice),
    Builtin(&["permutation"], "x, axis=, *, seed=", |a| {
        let (population, axis) = (a.get::<Operand>("x")?, a.get_or("axis", 0)?);
        array(generator(a)?.borrow_mut().permutation(population, axis))
    }),
];

type Drawn = outsize::Result<Array>;

fn generator(a: &Arguments) -> Result<Rc<RefCell<Rng>>> {
    let seed = match a.get("seed")? {
        Value::Generator(generator) => return Ok(generator),
        // The standard library keys its hashers from the system's entropy.
        Value::None => RandomState::new().hash_one(()),
        _ => a.get::<usize>("seed")? as u64,
    };
    Ok(Rc::new(RefCell::new(Rng::new(seed))))
}

fn plain(a: &Arguments, draw: fn(&mut Rng, &[usize], DType) -> Drawn) -> Result<Value> {
    let (shape, dtype) = (a.get_or("shape", Vec::new())?, a.get_or("dtype", DType::Float64)?);
    array(draw(&mut generator(a)?.borrow_mut(), &shape, dtype))
}

fn with_parameters(
    a: &Arguments,
    names: [&str; 2],
    draw: fn(&mut Rng, Operand, Operand, &[usize], DType) -> Drawn,
) -> Result<Value> {
    refuse_shape_as(a, names[0])?;
    let (first, second) = (a.get_or(names[0], 0.into())?, a.get_or(names[1], 1.into())?);
    let (shape, dtype) = (shape_for(a, &[&first, &second])?, a.get_or("dtype", DType::Float64)?);
    array(draw(&mut generator(a)?.borrow_mut(), first, second, &shape, dtype))
}

fn integers(a: &Arguments) -> Result<Value> {
    let (low, high): (Operand, Operand) = match a.get("high")? {
        Some(high) => (a.get("low")?, high),
        None => (0.into(), a.get("low")?),
    };
    let (shape, dtype) = (shape_for(a, &[&low, &high])?, a.get_or("dtype", DType::Int64)?);
    let endpoint = a.get_or("endpoint", false)?;
    array(generator(a)?.borrow_mut().integers(low, high, endpoint, &shape, dtype))
}

fn choice(a: &Arguments) -> Result<Value> {
    let choosing = a.set("replace", Choosing::default(), Choosing::replace)?;
    let choosing = a.set("axis", a.set("p", choosing, Choosing::probabilities)?, Choosing::axis)?;
    let (population, shape) = (a.get::<Operand>("x")?, shape_for(a, &[])?);
    array(generator(a)?.borrow_mut().choice(population, &shape, choosing))
}

fn refuse_shape_as(a: &Arguments, first: &str) -> Result<()> {
    if matches!(a.get(first)?, Value::Tuple(_)) && !a.is_given("size") {
        return Err(mistake!("this tuple looks like a shape, but the first parameter is {first}")
            .help(format!("give a shape as size=(3, 4), and several of {first} as a list")));
    }
    Ok(())
}

/// The shape that is asked for, or else that of a distribution's parameters.
fn shape_for(a: &Arguments, parameters: &[&Operand]) -> Result<Vec<usize>> {
    let common = parameters.iter().try_fold(Vec::new(), |common, parameter| match parameter {
        Operand::Array(array) => shape::broadcast(&common, array.shape()),
        Operand::Scalar(_) => Ok(common),
    })?;
    a.get_or("shape", common)
}
