//! Assembles a [`Stage`], one value at a time.

mod parts;

use rustc_hash::FxHashMap;

use super::{Bindings, Expr, Fold, Instruction, Output, Program, Stage, Value, axes};
use crate::{DType, Layout, Literal, Op};

/// A stage under construction. Asking twice for the same value computes it once.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    exprs: Vec<(Expr, DType)>,
    sweeps_needed: Vec<usize>,
    known: FxHashMap<(Expr, DType), Value>,
    outputs: Vec<Output>,
    layouts: Vec<Layout>,
    scalars: Vec<Literal>,
}

impl Builder {
    fn push(&mut self, expr: Expr, dtype: DType) -> Value {
        *self.known.entry((expr, dtype)).or_insert_with_key(|key| {
            let ready = key.0.operands().iter().map(|value| self.sweeps_needed[value.0]).max();
            let own_sweep = usize::from(matches!(key.0, Expr::Reduce(..)));
            self.sweeps_needed.push(ready.unwrap_or(0) + own_sweep);
            self.exprs.push(key.clone());
            Value(self.exprs.len() - 1)
        })
    }

    // Slots are never shared by value, or a coincidence of sizes would make a new program.
    fn layout_slot(&mut self, layout: Layout) -> usize {
        self.layouts.push(layout);
        self.layouts.len() - 1
    }

    /// The dtype of a value.
    pub fn dtype(&self, value: Value) -> DType {
        self.exprs[value.0].1
    }

    /// How many sweeps must end before a value can be computed: 0 if it awaits no reduction.
    pub fn sweeps_needed(&self, value: Value) -> usize {
        self.sweeps_needed[value.0]
    }

    /// At most how many 64-bit numbers its layouts and scalars would add to a kernel's arguments.
    pub fn arguments(&self) -> usize {
        let moving = |layout: &Layout| layout.strides.iter().filter(|&&step| step != 0).count();
        let of_layouts: usize = self.layouts.iter().map(|layout| 2 + moving(layout)).sum();
        of_layouts
            + self.scalars.iter().map(|scalar| scalar.bytes().len().div_ceil(8)).sum::<usize>()
    }

    /// See [`Expr::Constant`].
    pub fn constant(&mut self, literal: Literal) -> Value {
        self.push(Expr::Constant(literal), literal.dtype())
    }

    /// See [`Expr::Scalar`].
    pub fn scalar(&mut self, literal: Literal) -> Value {
        self.scalars.push(literal);
        self.push(Expr::Scalar(self.scalars.len() - 1), literal.dtype())
    }

    /// See [`Expr::Index`].
    pub fn index(&mut self, layout: Layout) -> Value {
        let layout = self.layout_slot(layout);
        self.push(Expr::Index { layout }, DType::Int64)
    }

    /// See [`Expr::Negative`].
    pub fn negative(&mut self, layout: Layout, within: Option<Value>) -> Value {
        let layout = self.layout_slot(layout);
        self.push(Expr::Negative { layout, within }, DType::Bool)
    }

    /// See [`Expr::Load`].
    pub fn load(&mut self, source: usize, dtype: DType, at: Layout, guard: Option<Value>) -> Value {
        let layout = self.layout_slot(at);
        self.push(Expr::Load { source, layout, guard }, dtype)
    }

    /// See [`Expr::Gather`].
    pub fn gather(&mut self, source: usize, dtype: DType, index: Value) -> Value {
        self.push(Expr::Gather { source, index }, dtype)
    }

    /// Applies `op` to operands that have its [`Op::operand_dtype`]. Formulas are expanded and
    /// float16 is widened here, so that no backend meets either.
    pub fn map(&mut self, op: Op, operands: &[Value]) -> Value {
        let dtype = self.dtype(operands[0]);
        if let Some(formula) = op.formula(dtype) {
            formula.expand(self, operands)
        } else if let Some(value) = self.map_by_parts(op, operands) {
            value
        } else if dtype == DType::Float16 && op.c_source(dtype).is_none() {
            let wide: Vec<_> = operands.iter().map(|&x| self.cast(x, DType::Float32)).collect();
            let result = self.map(op, &wide);
            self.cast(result, op.result_dtype(dtype))
        } else {
            self.push(Expr::Map(op, operands.into()), op.result_dtype(dtype))
        }
    }

    /// See [`Expr::Cast`].
    pub fn cast(&mut self, value: Value, dtype: DType) -> Value {
        if self.dtype(value) == dtype { value } else { self.push(Expr::Cast(value), dtype) }
    }

    /// See [`Expr::Select`].
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        if self.has_parts(yes) || self.has_parts(no) {
            let ([a, b], [c, d]) = (self.parts(yes), self.parts(no));
            let parts = [self.select(condition, a, c), self.select(condition, b, d)];
            return self.map(Op::Complex, &parts);
        }
        self.push(Expr::Select { condition, yes, no }, self.dtype(yes))
    }

    /// See [`Expr::Reduce`].
    pub fn reduce(&mut self, fold: Fold, value: Value) -> Value {
        self.push(Expr::Reduce(fold, value), fold.result_dtype(self.dtype(value)))
    }

    /// See [`Output::Store`]. It is written once per row if `at` ignores the inner axes.
    pub fn store(&mut self, value: Value, at: Layout) {
        let layout = self.layout_slot(at);
        self.outputs.push(Output::Store { value, layout });
    }

    /// See [`Output::Scan`].
    pub fn scan(&mut self, fold: Fold, value: Value, at: Layout) {
        let layout = self.layout_slot(at);
        self.outputs.push(Output::Scan { fold, value, layout });
    }

    /// See [`Output::Count`].
    pub fn count(&mut self, value: Value) {
        self.outputs.push(Output::Count { value });
    }

    /// The stage over `extents`, none of them zero, whose rows run along the axes marked `inner`.
    pub fn finish(self, extents: &[usize], inner: &[bool]) -> Stage {
        let order = self.axis_order(extents, inner);
        let (extents, outer_rank, layouts) = axes::merge(&order, extents, inner, &self.layouts);
        let moves = |slot: usize| layouts[slot].strides[outer_rank..].iter().any(|&step| step != 0);

        let mut instructions: Vec<Instruction> = Vec::with_capacity(self.exprs.len());
        for (expr, dtype) in self.exprs {
            let inherits = expr.operands().iter().any(|value| instructions[value.0].per_element);
            let per_element =
                !matches!(expr, Expr::Reduce(..)) && (inherits || expr.layout().is_some_and(moves));
            instructions.push(Instruction { expr, dtype, per_element });
        }
        let is_per_element = |output: &Output| match *output {
            Output::Store { layout, .. } => moves(layout),
            Output::Scan { .. } | Output::Count { .. } => true,
        };
        let program =
            Program::schedule(instructions, &self.sweeps_needed, self.outputs, is_per_element);
        let (scalars, adds_counts) = (self.scalars, false);
        Stage { program, bindings: Bindings { extents, outer_rank, layouts, scalars, adds_counts } }
    }

    /// Outer axes, then inner ones, each from the longest stride to the shortest: that of the
    /// outputs where they are written per element, else that of all memory touched.
    fn axis_order(&self, extents: &[usize], inner: &[bool]) -> Vec<usize> {
        let mut slots: Vec<usize> = self.outputs.iter().filter_map(Output::layout).collect();
        let moves = |&slot: &usize| {
            self.layouts[slot].strides.iter().zip(inner).any(|(&step, &inner)| inner && step != 0)
        };
        if !slots.iter().any(moves) {
            let loads = self.exprs.iter().filter(|(expr, _)| matches!(expr, Expr::Load { .. }));
            slots.extend(loads.filter_map(|(expr, _)| expr.layout()));
        }
        let is_positional =
            |(expr, _): &(Expr, _)| matches!(expr, Expr::Reduce(fold, _) if fold.is_positional());
        let keeps_inner_order = self.exprs.iter().any(is_positional);
        let reach = |axis: usize| -> u128 {
            if inner[axis] && keeps_inner_order {
                return 0;
            }
            slots.iter().map(|&slot| self.layouts[slot].strides[axis].unsigned_abs() as u128).sum()
        };
        let mut order: Vec<usize> = (0..extents.len()).filter(|&axis| extents[axis] > 1).collect();
        order.sort_by_key(|&axis| (inner[axis], std::cmp::Reverse(reach(axis))));
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dense_map_is_one_row_of_one_axis() {
        let shape = [4, 1, 5, 6];
        let mut builder = Builder::default();
        let x = builder.load(0, DType::Float32, Layout::dense(&shape), None);
        builder.store(x, Layout::dense(&shape));
        let Stage { bindings, .. } = builder.finish(&shape, &[true; 4]);
        assert_eq!((bindings.outer(), bindings.inner()), (&[][..], &[120][..]));
    }

    #[test]
    fn using_a_reduction_on_its_own_row_takes_a_second_sweep() {
        let shape = [4, 5];
        let mut builder = Builder::default();
        let x = builder.load(0, DType::Float32, Layout::dense(&shape), None);
        let peak = builder.reduce(Fold::Max, x);
        let scale = builder.map(Op::Exp, &[peak]);
        let scaled = builder.map(Op::Divide, &[x, scale]);
        builder.store(scaled, Layout::dense(&shape));
        builder.store(peak, Layout { offset: 0, strides: vec![1, 0] });
        let Program { sweeps, row_outputs, .. } = builder.finish(&shape, &[false, true]).program;
        assert_eq!((&sweeps[0].body, &sweeps[0].reductions), (&vec![x], &vec![peak]));
        assert_eq!((&sweeps[1].before, &sweeps[1].body), (&vec![scale], &vec![x, scaled]));
        assert_eq!((&sweeps[1].outputs, row_outputs), (&vec![0], vec![1]));
    }
}
