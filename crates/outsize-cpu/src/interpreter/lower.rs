//! Turns a job into a [`Plan`]: picks each instruction's loop and gives its value a register.

use outsize_core::stage::{Expr, Fold, Instruction, Output, Program, Sweep, Value};
use outsize_core::{Buffer, Layout, Op, Result, Stage, error};

use super::counts::Counts;
use super::plan::{Action, Folding, Pass, Plan, Register, Step, Store};
use super::target::Target;
use super::tiling::Tiling;
use crate::simd::Level;
use crate::{fold, kernel, memory};

pub fn lower<'a>(
    stage: &'a Stage,
    sources: &[&'a Buffer],
    buffers: Vec<&'a mut Buffer>,
    level: Level,
) -> Result<Plan<'a>> {
    let Stage { program, bindings } = stage;
    let mut lowering = Lowering::new(stage, sources, level);
    let passes = program.sweeps.iter().map(|sweep| lowering.pass(sweep)).collect::<Result<_>>()?;
    let after = lowering.row_steps(&program.after)?;
    let row_store = |&output: &usize| Store {
        from: lowering.slots[program.outputs[output].value().0].row,
        output,
    };
    let row_stores = program.row_outputs.iter().map(row_store).collect();

    let (mut targets, mut counts) = (Vec::with_capacity(buffers.len()), None);
    for (output, buffer) in program.outputs.iter().zip(buffers) {
        let (bytes, dtype) = (memory::bytes_mut(buffer)?, program[output.value()].dtype);
        targets.push(match output.layout() {
            Some(slot) => Some(Target::new(bytes, dtype.itemsize(), &bindings.layouts[slot])),
            None => {
                counts = Some(Counts::new(bytes, dtype, bindings.extents.iter().product())?);
                None
            }
        });
    }
    let Lowering { registers, setup, .. } = lowering;
    let tiling = Tiling::new(stage);
    Ok(Plan { level, tiling, registers, setup, passes, after, row_stores, targets, counts })
}

/// The product of floats that a value is the sum of, if it is one.
fn summed_product(program: &Program, value: Value) -> Option<Value> {
    let Expr::Reduce(Fold::Sum, term) = program[value].expr else { return None };
    let Instruction { expr, dtype, .. } = &program[term];
    (matches!(expr, Expr::Map(Op::Multiply, _)) && dtype.is_inexact()).then_some(term)
}

/// Whether every row reads the same memory for a value, as it does the vector beside a matrix.
fn is_shared_by_rows(Stage { program, bindings }: &Stage, value: Value) -> bool {
    let Expr::Load { layout, guard: None, .. } = program[value].expr else { return false };
    bindings.layouts[layout].strides[..bindings.outer_rank].iter().all(|&stride| stride == 0)
}

/// Where one value is.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// Whether it is the same for every element of every row.
    is_uniform: bool,
    /// Its register for steps on rows.
    row: Register,
    /// Its register for steps on blocks.
    block: Option<Register>,
    /// How many reads of it remain in this pass, if its register can then be reused.
    reads_left: Option<usize>,
}

struct Lowering<'a, 'b> {
    stage: &'a Stage,
    sources: &'b [&'a Buffer],
    level: Level,
    slots: Vec<Slot>,
    registers: usize,
    /// Registers whose values are dead, the warmest last.
    free: Vec<Register>,
    setup: Vec<Step<'a>>,
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(stage: &'a Stage, sources: &'b [&'a Buffer], level: Level) -> Self {
        let slots = vec![Slot::default(); stage.program.instructions.len()];
        Self { stage, sources, level, slots, registers: 0, free: Vec::new(), setup: Vec::new() }
    }

    fn fresh(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    fn instruction(&self, value: Value) -> &'a Instruction {
        &self.stage.program[value]
    }

    fn layout(&self, value: Value) -> Option<&'a Layout> {
        self.instruction(value).expr.layout().map(|slot| &self.stage.bindings.layouts[slot])
    }

    /// The steps for per-row values, but for uniform ones, which join the setup.
    fn row_steps(&mut self, values: &[Value]) -> Result<Vec<Step<'a>>> {
        let mut steps = Vec::new();
        for &value in values {
            let operands = self.instruction(value).expr.operands();
            let is_uniform = operands.iter().all(|operand| self.slots[operand.0].is_uniform)
                && self.layout(value).is_none_or(|at| at.strides.iter().all(|&step| step == 0));
            let row = self.fresh();
            let block = is_uniform.then_some(row);
            self.slots[value.0] = Slot { is_uniform, row, block, reads_left: None };
            let action = self.action(value, |operand| self.slots[operand.0].row)?;
            let step = self.step(value, action, row);
            if is_uniform { &mut self.setup } else { &mut steps }.push(step);
        }
        Ok(steps)
    }

    fn pass(&mut self, sweep: &Sweep) -> Result<Pass<'a>> {
        let program = &self.stage.program;
        let mut pass = Pass { before: self.row_steps(&sweep.before)?, ..Pass::default() };

        let readers = sweep.body.iter().chain(&sweep.reductions);
        let written = sweep.outputs.iter().map(|&output| program.outputs[output].value());
        let reads = readers.flat_map(|&value| program[value].expr.operands()).chain(written);
        let mut is_spread = vec![false; self.slots.len()];
        sweep.body.iter().for_each(|value| self.slots[value.0].reads_left = Some(0));
        for value in reads {
            let Slot { is_uniform, row, reads_left, .. } = self.slots[value.0];
            if let Some(reads) = reads_left {
                self.slots[value.0].reads_left = Some(reads + 1);
            } else if !is_uniform && !std::mem::replace(&mut is_spread[value.0], true) {
                let into = self.slots[value.0].block.unwrap_or_else(|| self.fresh());
                self.slots[value.0].block = Some(into);
                let spread = self.step(value, Action::Spread(row), into);
                pass.body.push(Step { is_kept: true, ..spread });
            }
        }

        // A product that only a sum reads is left to that, and its factors keep their registers.
        let summed = sweep.reductions.iter().filter_map(|&value| summed_product(program, value));
        let is_read_once = |product: &Value| self.slots[product.0].reads_left == Some(1);
        let products: Vec<Value> = summed.filter(is_read_once).collect();
        for &value in sweep.body.iter().filter(|value| !products.contains(value)) {
            pass.body.push(self.block_step(value, sweep)?);
        }
        for &value in &sweep.reductions {
            if let Expr::Reduce(fold, operand) = program[value].expr {
                let folding = match program[operand].expr {
                    Expr::Map(_, ref factors) if products.contains(&operand) => {
                        let mut factors = [factors[0], factors[1]];
                        factors.sort_by_key(|&factor| is_shared_by_rows(self.stage, factor));
                        Folding {
                            factor: Some(self.in_block(factors[1])),
                            shares_factor: is_shared_by_rows(self.stage, factors[1]),
                            ..self.folding(fold, factors[0])?
                        }
                    }
                    _ => self.folding(fold, operand)?,
                };
                self.slots[value.0].row = folding.into;
                pass.folds.push(folding);
            }
        }
        for &output in &sweep.outputs {
            match program.outputs[output] {
                Output::Store { value, .. } => {
                    pass.stores.push(Store { from: self.in_block(value), output })
                }
                Output::Count { value } => {
                    pass.count = Some((self.in_block(value), program[value].dtype.itemsize()))
                }
                Output::Scan { fold, value, .. } => {
                    let folding = self.folding(fold, value)?;
                    pass.scan = Some(Store { from: folding.into, output });
                    pass.folds.push(folding);
                }
            }
        }
        Ok(pass)
    }

    fn in_block(&self, value: Value) -> Register {
        self.slots[value.0].block.expect("a value is computed before it is read")
    }

    fn block_step(&mut self, value: Value, sweep: &Sweep) -> Result<Step<'a>> {
        let action = self.action(value, |operand| self.in_block(operand))?;
        let is_kept = match action {
            Action::Load { layout, guard: None, .. } | Action::Index(layout) => {
                layout.strides.contains(&0)
            }
            _ => false,
        };
        let reused = if is_kept { None } else { self.free.pop() };
        let into = reused.unwrap_or_else(|| self.fresh());
        let slot = &mut self.slots[value.0];
        (slot.block, slot.reads_left) = (Some(into), slot.reads_left.filter(|_| !is_kept));

        for operand in self.instruction(value).expr.operands() {
            if let Some(reads) = &mut self.slots[operand.0].reads_left {
                *reads -= 1;
                if *reads == 0 {
                    self.free.push(self.in_block(operand));
                }
            }
        }
        let stores_it = |&output: &usize| matches!(self.stage.program.outputs[output], Output::Store { value: v, .. } if v == value);
        let home = sweep.outputs.iter().copied().find(stores_it).filter(|_| !is_kept);
        Ok(Step { home, is_kept, ..self.step(value, action, into) })
    }

    fn step(&self, value: Value, action: Action<'a>, into: Register) -> Step<'a> {
        let itemsize = self.instruction(value).dtype.itemsize();
        Step { action, into, itemsize, home: None, is_kept: false }
    }

    fn action(&self, value: Value, register: impl Fn(Value) -> Register) -> Result<Action<'a>> {
        let Instruction { expr, dtype, .. } = self.instruction(value);
        let dtype_of = |value: Value| self.instruction(value).dtype;
        let compute = |kernel, values: &[Value]| {
            let operands = std::array::from_fn(|i| register(values[i.min(values.len() - 1)]));
            Action::Compute { kernel, operands }
        };
        let bindings = &self.stage.bindings;
        Ok(match *expr {
            Expr::Constant(literal) => Action::Fill(literal),
            Expr::Scalar(slot) => Action::Fill(bindings.scalars[slot]),
            Expr::Index { layout } => Action::Index(&bindings.layouts[layout]),
            Expr::Negative { layout, within } => Action::Negative {
                layout: &bindings.layouts[layout],
                within: within.map(&register),
            },
            Expr::Load { source, layout, guard } => Action::Load {
                source: memory::bytes(self.sources[source])?,
                layout: &bindings.layouts[layout],
                guard: guard.map(&register),
            },
            Expr::Gather { source, index } => Action::Gather {
                kernel: kernel::gather(dtype_of(index), dtype.itemsize()),
                index: register(index),
                table: memory::bytes(self.sources[source])?,
            },
            Expr::Map(op, ref operands) => {
                let dtype = dtype_of(operands[0]);
                let missing =
                    || error!(Internal, "no {op:?} of {dtype} on the CPU, which is a bug");
                compute(kernel::operation(op, dtype, self.level).ok_or_else(missing)?, operands)
            }
            Expr::Cast(from) => compute(kernel::conversion(dtype_of(from), *dtype), &[from]),
            Expr::Select { condition, yes, no } => {
                let operands = [condition, yes, no].map(&register);
                Action::Select { kernel: kernel::select(dtype.itemsize()), operands }
            }
            Expr::Reduce(..) => unreachable!("a reduction is listed only as one"),
        })
    }

    fn folding(&mut self, fold: Fold, operand: Value) -> Result<Folding> {
        let dtype = self.instruction(operand).dtype;
        let missing = || error!(Internal, "no {fold:?} of {dtype} on the CPU, which is a bug");
        Ok(Folding {
            factory: fold::factory(fold, dtype).ok_or_else(missing)?,
            from: self.in_block(operand),
            factor: None,
            shares_factor: false,
            from_size: dtype.itemsize(),
            into: self.fresh(),
            into_size: fold.result_dtype(dtype).itemsize(),
        })
    }
}
