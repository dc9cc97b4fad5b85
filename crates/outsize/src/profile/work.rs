//! The arithmetic of a pass: how much there is, and what a device must have to do it.

use outsize_core::routine::{Routine, Task};
use outsize_core::stage::{Expr, Fold, Output, Value};
use outsize_core::{DType, GpuLimits, Op, Stage};

use super::{Curve, Profile, routine};

/// A product takes as long as if its sides were multiples of this.
const PRODUCT_GRAIN: usize = 16;
/// Fewer elements than this do not fill a vector.
const SHORT_AXIS: usize = 16;
/// Additions that take as long as beginning and ending a row.
const ROW: f64 = 24.0;

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Stage(&'a Stage),
    /// `batch` products, with these `m`, `n` and `k`.
    Product {
        batch: usize,
        sides: [usize; 3],
        dtype: DType,
    },
    Routine(&'a Task),
    /// That of stages which are not yet made.
    Rough {
        additions: f64,
        dtype: DType,
    },
}

/// Work on the scale of one of a profile's curves.
pub(super) struct Effort<'a> {
    pub curve: &'a Curve,
    /// The amount by which a backend shares it among threads.
    pub nominal: f64,
    /// The amount that would take as long.
    pub weighed: f64,
}

impl Work<'_> {
    /// Its additions, or the multiply-adds of a product.
    pub fn nominal(self) -> f64 {
        match self {
            Self::Stage(stage) => elements(stage) * stage.program.cost() as f64,
            Self::Product { batch, sides, .. } => batch as f64 * volume(sides),
            Self::Routine(task) => routine::additions(task),
            Self::Rough { additions, .. } => additions,
        }
    }

    /// The seconds that a GPU takes however wide it is.
    pub fn serial_seconds(self) -> f64 {
        if let Self::Routine(task) = self { routine::serial_seconds(task) } else { 0.0 }
    }

    /// Its floating-point operations, a function such as `exp` counting as one.
    pub fn flops(self) -> f64 {
        match self {
            Self::Stage(stage) => total(stage, |value| match &stage.program[value].expr {
                expr @ (Expr::Map(..) | Expr::Reduce(..)) => {
                    f64::from(stage.program[expr.operands()[0]].dtype.is_inexact())
                }
                _ => 0.0,
            }),
            Self::Product { dtype, .. } => 2.0 * self.nominal() * real_products(dtype),
            Self::Routine(_) | Self::Rough { .. } => 0.0,
        }
    }

    /// What a device with these limits would need, to do it in full precision.
    pub fn lack(self, limits: &GpuLimits) -> Option<&'static str> {
        let of_dtype = |dtype: DType| {
            (!limits.has_float64 && dtype.real() == DType::Float64).then_some("float64")
        };
        match self {
            Self::Routine(task) => match (&task.routine, limits.compute_capability) {
                (Routine::Fft(_), None) => Some("a library of Fourier transforms"),
                (Routine::Factor { .. }, None) => Some("a library of factorisations"),
                _ => of_dtype(task.dtype),
            },
            _ if limits.has_float64 && limits.has_exact_division => None,
            Self::Product { dtype, .. } | Self::Rough { dtype, .. } => of_dtype(dtype),
            Self::Stage(stage) => stage.program.instructions.iter().find_map(|instruction| {
                let divides = matches!(
                    instruction.expr,
                    Expr::Map(Op::Divide | Op::Reciprocal | Op::Sqrt | Op::FloorDivide, _)
                );
                let is_inexact =
                    divides && instruction.dtype == DType::Float32 && !limits.has_exact_division;
                of_dtype(instruction.dtype).or(is_inexact.then_some("exact float32 division"))
            }),
        }
    }

    pub(super) fn effort(self, profile: &Profile) -> Effort<'_> {
        let (curve, weighed) = match self {
            Self::Stage(stage) => (&profile.arithmetic, weigh(stage, profile)),
            Self::Routine(_) => (&profile.arithmetic, self.nominal()),
            Self::Rough { additions, dtype } => {
                (&profile.arithmetic, additions * profile.addition(dtype))
            }
            Self::Product { batch, sides, dtype } => {
                let padded = volume(sides.map(|side| side.next_multiple_of(PRODUCT_GRAIN)));
                let is_double = dtype.real() == DType::Float64;
                let slowdown = if is_double { profile.double_product_slowdown } else { 1.0 };
                (&profile.products, batch as f64 * padded * real_products(dtype) * slowdown)
            }
        };
        Effort { curve, nominal: self.nominal(), weighed }
    }
}

fn volume(sides: [usize; 3]) -> f64 {
    sides.iter().map(|&side| side as f64).product()
}

fn real_products(dtype: DType) -> f64 {
    if dtype == dtype.real() { 1.0 } else { 4.0 }
}

fn elements(stage: &Stage) -> f64 {
    stage.bindings.extents.iter().map(|&extent| extent as f64).product()
}

/// The sum of `amount` over every time that a value is computed.
fn total(stage @ Stage { program, bindings }: &Stage, amount: impl Fn(Value) -> f64) -> f64 {
    let sum = |values: &[Value]| values.iter().map(|&value| amount(value)).sum::<f64>();
    let sweeps = program.sweeps.iter();
    let per_element: f64 = sweeps.clone().map(|one| sum(&one.body) + sum(&one.reductions)).sum();
    let per_row = sweeps.map(|one| sum(&one.before)).sum::<f64>() + sum(&program.after);
    per_element * elements(stage) + per_row * bindings.rows() as f64
}

/// The stage in float32 additions. The numbers are the CPU's: where a GPU's differ, it is far
/// ahead anyway.
fn weigh(stage @ Stage { program, bindings }: &Stage, profile: &Profile) -> f64 {
    let last = bindings.extents.len() - 1;
    let of_load = |slot: usize| match bindings.layouts[slot].strides[last] {
        1 if last == 0 => 0.0,
        _ if bindings.extents[last] < SHORT_AXIS => 6.0,
        1 => 1.0,
        _ => 3.0,
    };
    let of_value = |value: Value| {
        let additions = |count: f64| count * profile.addition(program[value].dtype);
        match program[value].expr {
            Expr::Constant(_) | Expr::Scalar(_) => 0.0,
            Expr::Map(op, ref operands) => profile.weight(op, program[operands[0]].dtype),
            Expr::Load { layout, .. } => additions(of_load(layout)),
            Expr::Cast(_) | Expr::Select { .. } | Expr::Index { .. } => additions(2.0),
            Expr::Reduce(Fold::SquaredDeviations, _) => additions(6.0),
            Expr::Reduce(..) => additions(1.5),
            Expr::Negative { .. } => 0.5,
            Expr::Gather { .. } => 8.0,
        }
    };
    let of_output = |output: &Output| match output {
        Output::Store { .. } => 0.0,
        Output::Scan { .. } => 20.0,
        Output::Count { .. } => 10.0,
    };
    total(stage, of_value)
        + program.outputs.iter().map(of_output).sum::<f64>() * elements(stage)
        + ROW * bindings.rows() as f64
}
