//! The loop nest that backends interpret or compile.

use smallvec::{SmallVec, smallvec};

use crate::{DType, Literal, Op};

/// The result of an instruction, by its position in [`Program::instructions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub usize);

/// A way to combine the elements of a row. None takes float16.
///
/// The order of combination may depend on the sizes and the device, never on timing or on the
/// number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// Of numbers. Integers wrap; a float's error does not grow with the length.
    Sum,
    /// Of numbers. Integers wrap.
    Prod,
    /// Of bools or reals. NaN wins.
    Min,
    /// Of bools or reals. NaN wins.
    Max,
    /// The int64 position in the row of the first minimum, or of the first NaN.
    ArgMin,
    /// The int64 position in the row of the first maximum, or of the first NaN.
    ArgMax,
    /// `sum((x - mean(x))²)` of real floats, stable on a large mean.
    SquaredDeviations,
}

impl Fold {
    /// Whether the result is a position, so that the order of the inner axes matters.
    pub fn is_positional(self) -> bool {
        matches!(self, Self::ArgMin | Self::ArgMax)
    }

    /// The op that gives the same from a few terms, in any order.
    pub fn joining_op(self) -> Option<Op> {
        match self {
            Self::Sum => Some(Op::Add),
            Self::Min => Some(Op::Minimum),
            Self::Max => Some(Op::Maximum),
            // A product that overflows on the way depends on its order.
            Self::Prod | Self::ArgMin | Self::ArgMax | Self::SquaredDeviations => None,
        }
    }

    /// The dtype of the result.
    pub fn result_dtype(self, operand: DType) -> DType {
        if self.is_positional() { DType::Int64 } else { operand }
    }
}

/// What an instruction computes. `source` numbers a [`Job`](super::Job)'s buffers, and `layout`
/// and scalar slots number those of the [`Bindings`](super::Bindings).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Expr {
    /// A number that is part of a formula.
    Constant(Literal),
    /// A number that may change from run to run.
    Scalar(usize),
    /// The position that a layout gives, as int64.
    Index { layout: usize },
    /// Whether the position that a layout gives is negative, and the bool `within` holds. This is
    /// how a guard is made: a backend can tell it from the coordinates alone.
    Negative { layout: usize, within: Option<Value> },
    /// An element of a buffer. Where the bool `guard` is false the position may lie outside the
    /// buffer, and the result is unspecified.
    Load { source: usize, layout: usize, guard: Option<Value> },
    /// The element of a buffer at an integer `index`, or zero if that lies outside it.
    Gather { source: usize, index: Value },
    /// An op on operands of one dtype, for which its row has a Rust and a C expression.
    Map(Op, SmallVec<[Value; 2]>),
    /// A conversion, as [`cast`](crate::cast) defines it.
    Cast(Value),
    /// `yes` where the bool `condition` holds, else `no`.
    Select { condition: Value, yes: Value, no: Value },
    /// A value folded over the row, even if it is the same for every element.
    Reduce(Fold, Value),
}

impl Expr {
    /// The values that this reads.
    pub fn operands(&self) -> SmallVec<[Value; 3]> {
        match *self {
            Self::Constant(_) | Self::Scalar(_) | Self::Index { .. } => smallvec![],
            Self::Load { guard, .. } | Self::Negative { within: guard, .. } => {
                guard.into_iter().collect()
            }
            Self::Gather { index: value, .. } | Self::Cast(value) | Self::Reduce(_, value) => {
                smallvec![value]
            }
            Self::Map(_, ref operands) => SmallVec::from_slice(operands),
            Self::Select { condition, yes, no } => smallvec![condition, yes, no],
        }
    }

    /// The slot of the layout that this follows.
    pub fn layout(&self) -> Option<usize> {
        match *self {
            Self::Index { layout } | Self::Negative { layout, .. } | Self::Load { layout, .. } => {
                Some(layout)
            }
            _ => None,
        }
    }
}

/// One step of a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it computes.
    pub expr: Expr,
    /// The dtype of its result.
    pub dtype: DType,
    /// Whether the result differs from element to element, rather than only from row to row.
    pub per_element: bool,
}

/// What a program writes. Output `i` goes to the job's target `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Output {
    /// The value, at the layout's positions. The rest of the target keeps its contents.
    Store { value: Value, layout: usize },
    /// The running [`Fold::Sum`] or [`Fold::Prod`] along the row, up to and including each
    /// element. A program with a scan has one inner axis, no reduction and no other output.
    Scan { fold: Fold, value: Value, layout: usize },
    /// Fills the target with int64 counts of how often the integer `value` is each position in
    /// it, over all rows. Other values are skipped. A program has at most one.
    Count { value: Value },
}

impl Output {
    /// The value that this consumes.
    pub fn value(&self) -> Value {
        let (Self::Store { value, .. } | Self::Scan { value, .. } | Self::Count { value }) = *self;
        value
    }

    /// The slot of the layout that this follows.
    pub fn layout(&self) -> Option<usize> {
        match *self {
            Self::Store { layout, .. } | Self::Scan { layout, .. } => Some(layout),
            Self::Count { .. } => None,
        }
    }
}

/// One loop over a row's elements. Its lists of values are in the order to compute them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sweep {
    /// Per-row values to compute first. They stay valid to the end of the row.
    pub before: Vec<Value>,
    /// Per-element values. One that two sweeps need is listed, and computed, in both.
    pub body: Vec<Value>,
    /// The [`Expr::Reduce`]s that this sweep completes. They appear in no other list.
    pub reductions: Vec<Value>,
    /// The outputs written for each element, though their values may be per-row.
    pub outputs: Vec<usize>,
}

/// A loop nest with no sizes or user's values in it, and so the key to a compiled kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// Each reads only those before it.
    pub instructions: Vec<Instruction>,
    /// What is written.
    pub outputs: Vec<Output>,
    /// At least one. A backend need not share a row among workers when there are more.
    pub sweeps: Vec<Sweep>,
    /// Per-row values to compute after the last sweep.
    pub after: Vec<Value>,
    /// The [`Output::Store`]s written once per row, at the end.
    pub row_outputs: Vec<usize>,
}

impl std::ops::Index<Value> for Program {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.0]
    }
}

impl Program {
    /// Orders the work into as few sweeps as its reductions allow.
    pub(super) fn schedule(
        instructions: Vec<Instruction>,
        sweeps_needed: &[usize],
        outputs: Vec<Output>,
        is_per_element: impl Fn(&Output) -> bool,
    ) -> Self {
        let mut sweeps = vec![Sweep::default()];
        let mut row_outputs = Vec::new();
        for (position, Instruction { expr, .. }) in instructions.iter().enumerate() {
            if let Expr::Reduce(_, operand) = expr {
                nth(&mut sweeps, sweeps_needed[operand.0]).reductions.push(Value(position));
            }
        }
        for (position, output) in outputs.iter().enumerate() {
            if is_per_element(output) {
                nth(&mut sweeps, sweeps_needed[output.value().0]).outputs.push(position);
            } else {
                row_outputs.push(position);
            }
        }

        let mut known = vec![false; instructions.len()];
        for sweep in &mut sweeps {
            let folded = sweep.reductions.iter().flat_map(|v| instructions[v.0].expr.operands());
            let written = sweep.outputs.iter().map(|&position| outputs[position].value());
            (sweep.body, sweep.before) =
                unknown_inputs(&instructions, &known, folded.chain(written))
                    .partition(|value| instructions[value.0].per_element);
            for value in sweep.before.iter().chain(&sweep.reductions) {
                known[value.0] = true;
            }
        }
        let written = row_outputs.iter().map(|&position| outputs[position].value());
        let after = unknown_inputs(&instructions, &known, written).collect();
        Self { instructions, outputs, sweeps, after, row_outputs }
    }

    /// The dtype of the elements of an output's target.
    pub fn target_dtype(&self, output: usize) -> DType {
        match self.outputs[output] {
            Output::Count { .. } => DType::Int64,
            output => self[output.value()].dtype,
        }
    }

    /// Which output is the [`Output::Count`], if there is one.
    pub fn count_output(&self) -> Option<usize> {
        self.outputs.iter().position(|output| matches!(output, Output::Count { .. }))
    }

    /// Rough time per element, an addition being 1.
    pub fn cost(&self) -> usize {
        let cost = |value: &Value| match self[*value].expr {
            Expr::Map(op, ref operands) => op.cost(self[operands[0]].dtype),
            _ => 1,
        };
        let of_sweep = |sweep: &Sweep| sweep.body.iter().map(cost).sum::<usize>() + 1;
        self.sweeps.iter().map(of_sweep).sum()
    }
}

fn nth(sweeps: &mut Vec<Sweep>, position: usize) -> &mut Sweep {
    sweeps.resize_with(sweeps.len().max(position + 1), Sweep::default);
    &mut sweeps[position]
}

/// What must still be computed to have `wanted`, in order.
fn unknown_inputs<Wanted: Iterator<Item = Value>>(
    instructions: &[Instruction],
    known: &[bool],
    wanted: Wanted,
) -> impl Iterator<Item = Value> + use<Wanted> {
    let mut needed = vec![false; instructions.len()];
    wanted.for_each(|value| needed[value.0] = true);
    for (position, instruction) in instructions.iter().enumerate().rev() {
        needed[position] &= !known[position];
        if needed[position] {
            instruction.expr.operands().iter().for_each(|operand| needed[operand.0] = true);
        }
    }
    (0..needed.len()).filter(move |&position| needed[position]).map(Value)
}
