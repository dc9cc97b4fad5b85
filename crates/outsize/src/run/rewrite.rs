//! Makes the stage for one tile out of parts of the stage for the whole.

use outsize_core::stage::{Builder, Expr, Fold, Output, Program, Stretch, Value};
use outsize_core::{DType, Layout, Literal, Op, Result, Stage};
use rustc_hash::FxHashMap;

use super::pipeline::Seat;
use crate::store::{Block, Tier};
use crate::tile::Tile;

/// What a fold carries from tile to tile: a few buffers, each with an element for every row.
pub(super) type State = Vec<(Block, DType)>;

/// All that `roots` are computed from, in order, looking no further than a value that `is_known`.
pub(super) fn needed(
    program: &Program,
    roots: impl IntoIterator<Item = Value>,
    is_known: impl Fn(Value) -> bool,
) -> Vec<Value> {
    let mut is_needed = vec![false; program.instructions.len()];
    roots.into_iter().for_each(|root| is_needed[root.0] = true);
    for value in (0..is_needed.len()).rev().map(Value) {
        if is_needed[value.0] && !is_known(value) {
            program[value].expr.operands().iter().for_each(|operand| is_needed[operand.0] = true);
        }
    }
    (0..is_needed.len()).filter(|&position| is_needed[position]).map(Value).collect()
}

/// A tile's stage under construction. Its first axis is that of the bins, and has one index.
pub(super) struct Rewrite<'a> {
    stage: &'a Stage,
    tile: Tile,
    seats: &'a [Option<Seat>],
    loads: &'a FxHashMap<Value, usize>,
    /// Where rows are cut, the states that stand in for reductions.
    states: Option<&'a FxHashMap<Value, State>>,
    builder: Builder,
    /// The new value for each old one.
    values: Vec<Option<Value>>,
    sources: Vec<&'a Block>,
    targets: Vec<&'a Block>,
    /// States to store after the outputs.
    carried: Vec<(Value, Vec<Value>)>,
    adds_counts: bool,
}

impl<'a> Rewrite<'a> {
    pub fn new(
        stage: &'a Stage,
        mut tile: Tile,
        seats: &'a [Option<Seat>],
        loads: &'a FxHashMap<Value, usize>,
        states: Option<&'a FxHashMap<Value, State>>,
    ) -> Self {
        tile.extents[0] = 1;
        Self {
            stage,
            tile,
            seats,
            loads,
            states,
            builder: Builder::default(),
            values: vec![None; stage.program.instructions.len()],
            sources: Vec::new(),
            targets: Vec::new(),
            carried: Vec::new(),
            adds_counts: false,
        }
    }

    /// Adds some of the whole stage's outputs. A scan goes on from its state if given a `stretch`.
    pub fn write(&mut self, outputs: &[usize], stretch: Option<Stretch<'_>>) {
        for &number in outputs {
            let (output, seat) = (self.stage.program.outputs[number], self.seat(number));
            let mut value = self.value(output.value());
            self.targets.push(&seat.block);
            match output {
                Output::Store { .. } => self.builder.store(value, seat.layout.clone()),
                Output::Scan { fold, value: name, .. } => {
                    if let Some(stretch) = stretch {
                        let state = self.state(name);
                        value = fold.resume(&mut self.builder, &state, value, stretch);
                    }
                    self.builder.scan(fold, value, seat.layout.clone());
                }
                Output::Count { .. } => {
                    if self.tile.start[0] > 0 {
                        let first_bin =
                            self.builder.scalar(Literal::new(self.tile.start[0] as i64));
                        let wide = self.builder.cast(value, DType::Int64);
                        value = self.builder.map(Op::Subtract, &[wide, first_bin]);
                    }
                    self.builder.count(value);
                    self.adds_counts = seat.continues;
                }
            }
        }
    }

    /// Begins the state of a fold, in a tile with one element to a row.
    pub fn open(&mut self, name: Value, fold: Fold, operand: Value) {
        let first = self.value(operand);
        self.carried.push((name, fold.open(&mut self.builder, first)));
    }

    /// Takes the tile into the state of a fold.
    pub fn advance(&mut self, name: Value, fold: Fold, operand: Value, stretch: Stretch<'_>) {
        let (state, x) = (self.state(name), self.value(operand));
        self.carried.push((name, fold.advance(&mut self.builder, &state, x, stretch)));
    }

    /// Runs it, unless it writes nothing, and returns the new states.
    pub fn launch(mut self, tier: &'static Tier) -> Result<Vec<(Value, State)>> {
        let (rows, per_row) = (self.outer().iter().product::<usize>(), self.per_row());
        let mut states = Vec::new();
        for (name, values) in self.carried {
            let store = |value| {
                let dtype = self.builder.dtype(value);
                self.builder.store(value, per_row.clone());
                Ok((tier.scratch(rows * dtype.itemsize())?, dtype))
            };
            states.push((name, values.into_iter().map(store).collect::<Result<State>>()?));
        }
        let carried = states.iter().flat_map(|(_, state)| state).map(|(block, _)| block);
        let targets: Vec<_> = self.targets.into_iter().chain(carried).collect();
        if !targets.is_empty() {
            let is_inner = |axis| axis > self.stage.bindings.outer_rank;
            let inner: Vec<_> = (0..self.tile.extents.len()).map(is_inner).collect();
            let mut stage = self.builder.finish(&self.tile.extents, &inner);
            stage.bindings.adds_counts = self.adds_counts;
            tier.launch(&stage, &self.sources, &targets)?;
        }
        Ok(states)
    }

    fn outer(&self) -> &[usize] {
        &self.tile.extents[..=self.stage.bindings.outer_rank]
    }

    /// Where each row's element of a state lies.
    fn per_row(&self) -> Layout {
        let mut layout = Layout::dense(self.outer());
        layout.strides.resize(self.tile.extents.len(), 0);
        layout
    }

    /// One of the whole stage's layouts, over the tile.
    fn rebased(&self, slot: usize) -> Layout {
        let mut layout = self.stage.bindings.layouts[slot].clone();
        layout.strides.insert(0, 0);
        self.tile.rebase(&layout)
    }

    fn seat(&self, access: usize) -> &'a Seat {
        self.seats[access].as_ref().expect("a step has seats for its phase")
    }

    fn source(&mut self, block: &'a Block) -> usize {
        self.sources.iter().position(|known| std::ptr::eq(*known, block)).unwrap_or_else(|| {
            self.sources.push(block);
            self.sources.len() - 1
        })
    }

    fn state(&mut self, name: Value) -> Vec<Value> {
        let state = &self.states.expect("only cut rows have states")[&name];
        let load = |(block, dtype): &'a (Block, DType)| {
            let (source, per_row) = (self.source(block), self.per_row());
            self.builder.load(source, *dtype, per_row, None)
        };
        state.iter().map(load).collect()
    }

    fn value(&mut self, root: Value) -> Value {
        let program = &self.stage.program;
        let is_carried =
            |value| self.states.is_some() && matches!(program[value].expr, Expr::Reduce(..));
        for old in
            needed(program, [root], |value| self.values[value.0].is_some() || is_carried(value))
        {
            self.values[old.0] = self.values[old.0].or_else(|| Some(self.translate(old)));
        }
        self.values[root.0].expect("it was just translated")
    }

    /// The new value for one whose operands have theirs.
    fn translate(&mut self, old: Value) -> Value {
        let Stage { program, bindings } = self.stage;
        let (expr, dtype) = (&program[old].expr, program[old].dtype);
        let operands: Vec<_> =
            expr.operands().iter().filter_map(|operand| self.values[operand.0]).collect();
        match *expr {
            Expr::Constant(literal) => self.builder.constant(literal),
            Expr::Scalar(slot) => self.builder.scalar(bindings.scalars[slot]),
            Expr::Index { layout } => self.builder.index(self.rebased(layout)),
            Expr::Negative { layout, .. } => {
                self.builder.negative(self.rebased(layout), operands.first().copied())
            }
            Expr::Load { .. } => {
                let seat = self.seat(self.loads[&old]);
                let source = self.source(&seat.block);
                self.builder.load(source, dtype, seat.layout.clone(), operands.first().copied())
            }
            Expr::Gather { .. } => {
                let source = self.source(&self.seat(self.loads[&old]).block);
                self.builder.gather(source, dtype, operands[0])
            }
            Expr::Map(op, _) => self.builder.map(op, &operands),
            Expr::Cast(_) => self.builder.cast(operands[0], dtype),
            Expr::Select { .. } => self.builder.select(operands[0], operands[1], operands[2]),
            Expr::Reduce(fold, _) if self.states.is_some() => {
                let state = self.state(old);
                fold.close(&mut self.builder, &state)
            }
            Expr::Reduce(fold, _) => self.builder.reduce(fold, operands[0]),
        }
    }
}
