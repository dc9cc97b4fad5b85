//! Random numbers. A generator's method is the function of that name, with the generator as seed.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use outsize::{Array, DType, Operand, Rng};
use outsize_core::shape;

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::Value;

/// The methods of a generator.
pub const DISTRIBUTIONS: &[&str] = &["random", "uniform", "normal", "standard_normal"];

/// What `random.` reaches.
pub const RANDOM_MODULE: &[&str] =
    &["default_rng", "random", "uniform", "normal", "standard_normal"];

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
    if matches!(a.get(names[0])?, Value::Tuple(_)) && !a.is_given("size") {
        let [first, second] = names;
        return Err(mistake!("this tuple looks like a shape, but the first parameter is {first}")
            .help(format!(
                "give a shape as size=(3, 4), and several of {first} or {second} as a list"
            )));
    }
    let (first, second) = (a.get_or(names[0], 0.into())?, a.get_or(names[1], 1.into())?);
    let shape_of = |operand: &Operand| match operand {
        Operand::Array(array) => array.shape().to_vec(),
        Operand::Scalar(_) => Vec::new(),
    };
    let shape = a.get_or("shape", shape::broadcast(&shape_of(&first), &shape_of(&second))?)?;
    let dtype = a.get_or("dtype", DType::Float64)?;
    array(draw(&mut generator(a)?.borrow_mut(), first, second, &shape, dtype))
}
