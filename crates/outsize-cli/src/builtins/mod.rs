//! The names that every PROGRAM starts with. Each function only hands its arguments to the library.

mod arguments;
mod creation;
mod fft;
mod habits;
mod histogram;
mod linalg;
mod maths;
mod namespace;
mod order;
mod pick;
mod polynomials;
mod products;
mod random;
mod reduce;
mod signal;
mod statistics;
mod views;

use std::collections::HashMap;
use std::f64::consts::{E, PI};
use std::sync::LazyLock;

use outsize::{Array, DType, Elementwise, Operand};

use crate::diagnostic::Result;
use crate::number::Number;
use crate::value::Value;
use arguments::Arguments;
pub use arguments::Given;
pub use habits::advice;
pub use namespace::{member, members};
pub use random::DISTRIBUTIONS;

/// A function's names, its parameters and its body. See [`Arguments`] for the parameters' syntax.
pub struct Builtin(&'static [&'static str], &'static str, fn(&Arguments) -> Result<Value>);

/// A function, under the name that it was reached by.
#[derive(Clone, Copy)]
pub enum Function {
    Builtin(&'static str, &'static Builtin),
    Elementwise(&'static str, Elementwise),
}

const TABLES: &[&[Builtin]] = &[
    creation::TABLE,
    fft::TABLE,
    histogram::TABLE,
    linalg::TABLE,
    maths::TABLE,
    order::TABLE,
    pick::TABLE,
    polynomials::TABLE,
    products::TABLE,
    random::TABLE,
    reduce::TABLE,
    signal::TABLE,
    statistics::TABLE,
    views::TABLE,
];

static FUNCTIONS: LazyLock<HashMap<&str, Function>> = LazyLock::new(|| {
    let elementwise = Elementwise::all().flat_map(|function| {
        let names = std::iter::once(function.name()).chain(function.aliases().iter().copied());
        names.map(move |name| Function::Elementwise(name, function))
    });
    let builtins = (TABLES.iter().copied().flatten())
        .flat_map(|builtin| builtin.0.iter().map(move |name| Function::Builtin(name, builtin)));
    elementwise.chain(builtins).map(|function| (function.name(), function)).collect()
});

fn constants() -> impl Iterator<Item = (&'static str, Value)> {
    let float = |value| Value::Number(Number::Float(value));
    let named = [
        ("newaxis", Value::None),
        ("pi", float(PI)),
        ("e", float(E)),
        ("inf", float(f64::INFINITY)),
        ("nan", float(f64::NAN)),
        ("bool", Value::PythonType(DType::Bool)),
        ("int", Value::PythonType(DType::Int64)),
        ("float", Value::PythonType(DType::Float64)),
        ("complex", Value::PythonType(DType::Complex128)),
        ("bool_", Value::DType(DType::Bool)),
    ];
    let dtypes = DType::ALL.iter().map(|&dtype| (dtype.name(), Value::DType(dtype)));
    let modules = namespace::MODULES.iter().map(|&name| (name, Value::Namespace(name)));
    named.into_iter().chain(dtypes).chain(modules)
}

pub fn lookup(name: &str) -> Option<Value> {
    let constant = || constants().find(|(own, _)| *own == name).map(|(_, value)| value);
    Function::named(name).map(Value::Function).or_else(constant)
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.keys().copied().chain(constants().map(|(name, _)| name)).map(|name| name as &str)
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        FUNCTIONS.get(name).copied()
    }

    pub fn name(self) -> &'static str {
        let (Self::Builtin(name, _) | Self::Elementwise(name, _)) = self;
        name
    }

    /// Whether the argument at this position is a dtype.
    pub fn takes_dtype_at(self, position: usize) -> bool {
        let Self::Builtin(_, Builtin(_, parameters, _)) = self else { return false };
        parameters.split(", ").nth(position).is_some_and(|name| name.starts_with("dtype"))
    }

    pub fn call(self, given: Vec<Given>) -> Result<Value> {
        match self {
            Self::Builtin(name, Builtin(_, parameters, body)) => {
                body(&Arguments::bind(name, parameters, given)?)
            }
            Self::Elementwise(name, function) => {
                let names = if function.arity() == 1 { "x" } else { "x1, x2" };
                let arguments = Arguments::bind(name, names, given)?;
                let operands = names.split(", ").map(|name| arguments.get::<Operand>(name));
                array(function.apply(&operands.collect::<Result<Vec<_>>>()?))
            }
        }
    }
}

fn array(result: outsize::Result<Array>) -> Result<Value> {
    Ok(Value::Array(result?))
}
