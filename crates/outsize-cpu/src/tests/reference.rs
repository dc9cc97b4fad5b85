//! What a stage means, one element at a time.

use outsize_core::op::Visitor;
use outsize_core::stage::{Expr, Fold, Output, Value};
use outsize_core::{Buffer, DType, Element, Literal, Op, Stage, with_element};

use super::UNTOUCHED;
use crate::item::items;

/// The bytes of each target. Folds go in plain order, so floats must be chosen to add exactly.
pub fn evaluate(stage: &Stage, sources: &[Buffer], lens: &[usize]) -> Vec<Vec<u8>> {
    let Stage { program, bindings } = stage;
    let blank = |(output, len): (usize, &usize)| {
        let is_count = matches!(program.outputs[output], Output::Count { .. });
        vec![if is_count { 0 } else { UNTOUCHED }; len * program.target_dtype(output).itemsize()]
    };
    let mut targets: Vec<_> = lens.iter().enumerate().map(blank).collect();
    for row in 0..bindings.rows() {
        let mut row = Row { stage, sources, first: row * bindings.row_len(), values: Vec::new() };
        for number in 0..program.instructions.len() {
            row.values.push(row.compute(Value(number)));
        }
        program
            .outputs
            .iter()
            .zip(&mut targets)
            .for_each(|(output, bytes)| row.write(output, bytes));
    }
    targets
}

struct Row<'a> {
    stage: &'a Stage,
    sources: &'a [Buffer],
    first: usize,
    /// Each instruction's value for each element.
    values: Vec<Vec<Literal>>,
}

impl Row<'_> {
    fn position(&self, layout: usize, element: usize) -> isize {
        let bindings = &self.stage.bindings;
        bindings.layouts[layout].position(&bindings.extents, self.first + element)
    }

    fn compute(&self, value: Value) -> Vec<Literal> {
        let (instruction, len) = (&self.stage.program[value], self.stage.bindings.row_len());
        if let Expr::Reduce(fold, operand) = instruction.expr {
            return vec![reduce(fold, &self.values[operand.0]); len];
        }
        let read = |source: usize, at: i64| {
            with_element!(instruction.dtype, T => {
                let found = items::<T>(self.sources[source].host().unwrap()).get(at as usize);
                Literal::new(found.map_or(T::default(), |item| item.get()))
            })
        };
        let element = |i: usize| {
            let of = |value: Value| self.values[value.0][i];
            match instruction.expr {
                Expr::Constant(literal) => literal,
                Expr::Scalar(slot) => self.stage.bindings.scalars[slot],
                Expr::Index { layout } => Literal::new(self.position(layout, i) as i64),
                Expr::Negative { layout, within } => Literal::new(
                    self.position(layout, i) < 0 && within.is_none_or(|guard| of(guard).get()),
                ),
                Expr::Load { source, layout, .. } => read(source, self.position(layout, i) as i64),
                Expr::Gather { source, index } => read(source, of(index).get()),
                Expr::Map(op, ref operands) => {
                    apply(op, of(operands[0]), of(operands[op.arity() - 1]))
                }
                Expr::Cast(from) => of(from).astype(instruction.dtype),
                Expr::Select { condition, yes, no } => {
                    of(if of(condition).get() { yes } else { no })
                }
                Expr::Reduce(..) => unreachable!(),
            }
        };
        (0..len).map(element).collect()
    }

    fn write(&self, output: &Output, target: &mut [u8]) {
        let mut so_far = None;
        for (i, &value) in self.values[output.value().0].iter().enumerate() {
            let (at, value) = match *output {
                Output::Store { layout, .. } => (self.position(layout, i) as usize, value),
                Output::Scan { fold, layout, .. } => {
                    let next = so_far.map_or(value, |so_far| reduce(fold, &[so_far, value]));
                    (self.position(layout, i) as usize, *so_far.insert(next))
                }
                Output::Count { .. } => {
                    let bin = value.get::<i64>() as usize;
                    let Some(count) = items::<i64>(target).get(bin) else { continue };
                    (bin, Literal::new(count.get() + 1))
                }
            };
            let bytes = value.bytes();
            target[at * bytes.len()..][..bytes.len()].copy_from_slice(bytes);
        }
    }
}

fn reduce(fold: Fold, row: &[Literal]) -> Literal {
    let by = |op| row.iter().copied().reduce(|a, b| apply(op, a, b)).unwrap();
    let find = |best: Literal| {
        let is_best = |&x: &Literal| apply(Op::Equal, x, best).get() || x.get::<f64>().is_nan();
        Literal::new(row.iter().position(is_best).unwrap() as i64)
    };
    match fold {
        Fold::Sum => by(Op::Add),
        Fold::Prod => by(Op::Multiply),
        Fold::Min => by(Op::Minimum),
        Fold::Max => by(Op::Maximum),
        Fold::ArgMin => find(by(Op::Minimum)),
        Fold::ArgMax => find(by(Op::Maximum)),
        Fold::SquaredDeviations => {
            let wide = || row.iter().map(|x| x.astype(DType::Float64).get::<f64>());
            let mean = wide().sum::<f64>() / row.len() as f64;
            Literal::new(wide().map(|x| (x - mean).powi(2)).sum::<f64>()).astype(row[0].dtype())
        }
    }
}

/// The op table's function. One of a single operand ignores `b`.
pub fn apply(op: Op, a: Literal, b: Literal) -> Literal {
    struct Call(Literal, Literal);

    impl Visitor for Call {
        type Output = Literal;

        fn unary<T: Element, R: Element>(self, f: impl Fn(T) -> R) -> Literal {
            Literal::new(f(read(&self.0)))
        }

        fn binary<T: Element, R: Element>(self, f: impl Fn(T, T) -> R) -> Literal {
            Literal::new(f(read(&self.0), read(&self.1)))
        }
    }

    fn read<T: Element>(literal: &Literal) -> T {
        items(literal.bytes())[0].get()
    }

    op.visit(a.dtype(), Call(a, b)).unwrap()
}
