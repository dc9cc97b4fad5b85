//! Element-wise steps.

use outsize::{Array, DType, Elementwise, Operand, Scalar};

use super::graph::{Graph, Id};
use super::leaves::Fill;
use crate::oracle::elementwise::{apply, is_comparison, select};
use crate::oracle::{Tensor, Value, dtypes};

/// An earlier step or a plain number.
#[derive(Clone, Copy)]
pub enum Argument {
    Step(Id),
    Number(Scalar),
}

impl Argument {
    pub fn operand(self, earlier: &[Array]) -> Operand {
        match self {
            Self::Step(id) => (&earlier[id]).into(),
            Self::Number(number) => number.into(),
        }
    }
}

impl std::fmt::Display for Argument {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Step(id) => write!(f, "v{id}"),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

impl Graph {
    /// Every function and every cast of one dtype, on ordinary and special values.
    pub fn of_every_function(dtype: DType) -> Self {
        let mut graph = Self::new(0);
        let [a, b] = [(); 2].map(|()| {
            let parts = [(Fill::Grid, 0), (Fill::Wide, 0), (Fill::Positive, 0), (Fill::Wide, 3000)];
            let parts = parts.map(|(fill, specials)| graph.data(&[1001], dtype, fill, specials));
            let values = parts.iter().flat_map(|&part| graph[part].values.clone()).collect();
            let data = Tensor { shape: vec![4004], dtype, values };
            let array = data.to_array();
            graph.push(format!("data{parts:?}"), data, Box::new(move |_, _| array.clone()))
        });
        for function in Elementwise::all() {
            let (name, operands) = (function.name(), [a, b][..function.arity()].to_vec());
            let other = operands[operands.len() - 1];
            let Some(expected) = apply(name, &graph[a], &graph[other]) else { continue };
            assert!(expected.share(Value::is_known) > 0.6, "little is known of {name} on {dtype}");
            let build = move |earlier: &[Array], _| {
                function
                    .apply(&operands.iter().map(|&id| (&earlier[id]).into()).collect::<Vec<_>>())
            };
            let output = graph.push(name.into(), expected, Box::new(build));
            graph.outputs.push(output);
        }
        let casts: Vec<_> = DType::ALL.iter().map(|&to| graph.astype(a, to).unwrap()).collect();
        graph.outputs.extend(casts);
        graph
    }

    pub fn random_map(&mut self, x: Id) -> Option<Id> {
        let name = match self.rng.u8(..12) {
            0 => return self.random_where(x),
            1 => return self.random_clip(x),
            2 | 3 => {
                let dtype = self.random_dtype();
                return self.astype(x, dtype);
            }
            4..7 => self.pick(&["add", "subtract", "multiply", "divide"]),
            _ => self.pick(&Elementwise::all().collect::<Vec<_>>()).name(),
        };
        let mut arguments = vec![Argument::Step(x)];
        if Elementwise::named(name)?.arity() == 2 {
            arguments.insert(self.pick(&[0, 1, 1]), self.argument_beside(x)?);
        }
        self.call(name, &arguments)
    }

    fn argument_beside(&mut self, x: Id) -> Option<Argument> {
        match self.one_in(3) {
            true => Some(Argument::Number(self.random_scalar(self[x].dtype))),
            false => self.partner(x).map(Argument::Step),
        }
    }

    /// An argument's values, a number taking its dtype from `strong` if it fits.
    pub fn values(&self, argument: Argument, strong: DType) -> Option<Tensor> {
        let number = match argument {
            Argument::Step(id) => return Some(self[id].clone()),
            Argument::Number(number) => number,
        };
        let dtype = dtypes::weak(number, strong);
        let is_beyond = |n| dtype.is_integer() && !dtypes::range(dtype).contains(&n);
        let is_refused = matches!(number, Scalar::Int(n) if is_beyond(n));
        (!is_refused).then(|| Tensor::from_fn(&[], dtype, |_| Value::from(number).cast(dtype)))
    }

    /// The element-wise function `name`, of at least one step.
    pub fn call(&mut self, name: &str, arguments: &[Argument]) -> Option<Id> {
        let strong = arguments.iter().find_map(|argument| match argument {
            Argument::Step(id) => Some(self[*id].dtype),
            Argument::Number(_) => None,
        })?;
        // Integers are compared exactly, even with a number beyond their range.
        let beside = if is_comparison(name) && strong.is_integer() { DType::Int64 } else { strong };
        let [a, b] = [arguments[0], *arguments.last()?].map(|side| self.values(side, beside));
        let (a, b) = (a?, b?);
        let expected = match (name, arguments) {
            ("pow", [_, Argument::Number(Scalar::Int(..0))]) if !strong.is_inexact() => {
                return None;
            }
            // As in NumPy, which matters for -0.0 and -inf.
            ("pow", [_, Argument::Number(Scalar::Float(0.5))]) => {
                let base = a.astype(dtypes::promote(a.dtype, b.dtype));
                apply("sqrt", &base, &base)?
            }
            _ => apply(name, &a, &b)?,
        };
        let (function, arguments) = (Elementwise::named(name)?, arguments.to_vec());
        let shown: Vec<_> = arguments.iter().map(Argument::to_string).collect();
        self.step(format!("{name}({})", shown.join(", ")), expected, move |earlier| {
            function.apply(&arguments.iter().map(|side| side.operand(earlier)).collect::<Vec<_>>())
        })
    }

    pub fn astype(&mut self, x: Id, dtype: DType) -> Option<Id> {
        self.step(format!("astype(v{x})"), self[x].astype(dtype), move |v| v[x].astype(dtype))
    }

    fn random_where(&mut self, x: Id) -> Option<Id> {
        let mut condition = self.partner(x)?;
        if self.rng.bool() {
            condition = self.call("less", &[x, condition].map(Argument::Step))?;
        }
        let mut choices = [Argument::Step(x), self.argument_beside(x)?];
        self.rng.shuffle(&mut choices);
        let ([yes, no], dtype) = (choices, self[x].dtype);
        let expected =
            select(&self[condition], &self.values(yes, dtype)?, &self.values(no, dtype)?)?;
        self.step(format!("where(v{condition}, {yes}, {no})"), expected, move |v| {
            v[condition].r#where(yes.operand(v), no.operand(v))
        })
    }

    fn random_clip(&mut self, x: Id) -> Option<Id> {
        let [low, high] = [(); 2].map(|()| self.argument_beside(x).filter(|_| !self.one_in(4)));
        let mut expected = self[x].clone();
        for (name, bound) in [("maximum", low), ("minimum", high)] {
            if let Some(bound) = bound {
                expected = apply(name, &expected, &self.values(bound, expected.dtype)?)?;
            }
        }
        let shown = [low, high].map(|bound| bound.map_or("None".into(), |bound| bound.to_string()));
        self.step(format!("clip(v{x}, {})", shown.join(", ")), expected, move |v| {
            v[x].clip(low.map(|bound| bound.operand(v)), high.map(|bound| bound.operand(v)))
        })
    }
}
