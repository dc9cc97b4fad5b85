//! Turns nodes into a stage's values, pushing views down to the leaves, and notes the nodes that
//! must be stored first instead.

use std::ops::Range;
use std::sync::Arc;

use outsize_core::stage::{Builder, Fold, Value};
use outsize_core::{Layout, Literal, Op, View};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::policy::{self, Policy};
use super::space::Space;
use super::table::Table;
use super::{FEW_PARTS, MAX_ARGUMENTS, Need, Needs, Refusal};
use crate::graph::{Node, Operation, Recipe, Reduction, State};
use crate::parts::{self, Room};
use crate::store::Storage;

/// Where a node is read.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    /// From the stage's space to the node's indices.
    at: View,
    /// Where this is false, `at` may leave the node and the value is not used.
    guard: Option<Value>,
}

impl Site {
    fn through(&self, view: &View) -> Self {
        Self { at: self.at.through(view), guard: self.guard }
    }

    fn layout(&self, shape: &[usize]) -> Layout {
        self.at.locate(&Layout::dense(shape))
    }
}

/// How much a stage has read of one node.
#[derive(Clone, Copy, Default)]
struct Readings {
    views: usize,
    /// The shares of its elements that they take in, added up.
    share: f64,
}

/// A stage under construction. It is void once `needs` holds anything.
#[derive(Clone)]
pub(super) struct Lowering {
    pub space: Space,
    pub builder: Builder,
    pub sources: Vec<Arc<Storage>>,
    /// The nodes computed here. Holding their recipes keeps the addresses below unique.
    pub inlined: Vec<(Arc<Node>, Arc<Recipe>)>,
    pub needs: Needs,
    /// A space in which the first reduction that did not fit would have.
    pub better_space: Option<Space>,
    pub takes_reductions: bool,
    policy: Policy,
    /// Whether the root is being stored for having been computed before, as all under it was.
    root_is_recomputed: bool,
    values: FxHashMap<(usize, Option<Site>), Value>,
    readings: FxHashMap<usize, Readings>,
    /// Inside an unrolled reduction, which of its terms is being lowered.
    term: Option<usize>,
    /// What it reads at computed positions. They must all fit at once.
    tables: Vec<Arc<Node>>,
}

impl Lowering {
    pub fn new(space: Space, policy: Policy) -> Self {
        Self {
            space,
            builder: Builder::default(),
            sources: Vec::new(),
            inlined: Vec::new(),
            needs: Vec::new(),
            better_space: None,
            takes_reductions: true,
            policy,
            root_is_recomputed: false,
            values: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            readings: FxHashMap::default(),
            term: None,
            tables: Vec::new(),
        }
    }

    /// The value of a node that this stage must compute itself.
    pub fn root(&mut self, node: &Arc<Node>, at: View) -> Value {
        self.root_is_recomputed = node.first_inlined().is_some();
        self.lower(node, &Site { at, guard: None }, true)
    }

    /// The value of a node that a reduction, a scan or a count consumes.
    pub fn input(&mut self, node: &Arc<Node>, at: View) -> Value {
        self.value(node, &Site { at, guard: None })
    }

    /// The value of a pending node, if this stage has computed it at `at`.
    pub fn computed(&self, node: &Arc<Node>, at: View) -> Option<Value> {
        let key = (Arc::as_ptr(node) as usize, Some(Site { at, guard: None }));
        self.values.get(&key).copied().filter(|_| node.recipe().is_some())
    }

    fn value(&mut self, node: &Arc<Node>, site: &Site) -> Value {
        self.lower(node, site, false)
    }

    fn lower(&mut self, node: &Arc<Node>, site: &Site, is_root: bool) -> Value {
        let (address, state) = (Arc::as_ptr(node) as usize, node.state());
        let is_const = |recipe: &Recipe| matches!(recipe.operation, Operation::Const(_));
        let is_uniform = matches!(&state, State::Pending(recipe) if is_const(recipe));
        let key = (address, (!is_uniform).then(|| site.clone()));
        if let Some(&value) = self.values.get(&key) {
            return value;
        }
        let value = match state {
            State::Stored(storage) => {
                let source = self.source(storage);
                self.builder.load(source, node.dtype, site.layout(&node.shape), site.guard)
            }
            State::Pending(recipe) if is_root => self.compute(node, &recipe, site),
            State::Pending(recipe) => self.compute_or_need(node, &recipe, site),
        };
        self.values.insert(key, value);
        value
    }

    fn compute_or_need(&mut self, node: &Arc<Node>, recipe: &Arc<Recipe>, site: &Site) -> Value {
        if matches!(recipe.operation, Operation::View(_) | Operation::Reshape) {
            return self.compute(node, recipe, site);
        }
        let readings = self.readings.entry(Arc::as_ptr(node) as usize).or_default();
        let earlier = *readings;
        // A guard spares loads, but no arithmetic.
        let read =
            if site.guard.is_some() { self.space.size() } else { self.space.reach(&site.at) };
        readings.share += (read as f64 / node.size() as f64).min(1.0);
        // The length of an unrolled reduction was bounded when it was made.
        let is_counted = self.term.is_none_or(|term| term == 0);
        readings.views += usize::from(is_counted);
        let is_too_often = |times: f64| policy::is_read_too_often(recipe, times);
        let is_repeated = is_too_often(earlier.share);
        if is_counted && is_too_often(earlier.views as f64) && self.is_full() {
            return self.need(node, Refusal::ManyViews);
        }
        let is_recomputed = !self.root_is_recomputed && self.policy.is_recomputed(node, recipe);
        if (is_repeated || is_recomputed) && self.may_store(node) {
            return self
                .need(node, if is_repeated { Refusal::ManyViews } else { Refusal::Recomputed });
        }
        let value = self.compute(node, recipe, site);
        let is_too_deep = policy::is_too_deep(self.builder.sweeps_needed(value));
        if is_too_deep && !self.space.is_per_row(&site.at) && self.may_store(node) {
            return self.need(node, Refusal::ManySweeps);
        }
        value
    }

    /// Whether a kernel could not be passed much more.
    pub fn is_full(&self) -> bool {
        self.builder.arguments() > MAX_ARGUMENTS
    }

    fn may_store(&self, node: &Node) -> bool {
        self.policy.may_store(node, &self.space)
    }

    /// Voids the stage, and returns a stand-in so that lowering can go on to find other needs.
    fn need(&mut self, node: &Arc<Node>, why: Refusal) -> Value {
        self.needs.push(Need { node: node.clone(), why });
        self.builder.constant(Literal::new(false).astype(node.dtype))
    }

    fn source(&mut self, storage: Arc<Storage>) -> usize {
        self.sources.iter().position(|known| Arc::ptr_eq(known, &storage)).unwrap_or_else(|| {
            self.sources.push(storage);
            self.sources.len() - 1
        })
    }

    fn compute(&mut self, node: &Arc<Node>, recipe: &Arc<Recipe>, site: &Site) -> Value {
        let value = self.apply(node, recipe, site);
        self.inlined.push((node.clone(), recipe.clone()));
        value
    }

    fn apply(&mut self, node: &Arc<Node>, recipe: &Recipe, site: &Site) -> Value {
        let inputs = recipe.inputs.as_slice();
        match &recipe.operation {
            Operation::Const(literal) => self.builder.scalar(*literal),
            Operation::Iota => self.builder.index(site.layout(&node.shape)),
            Operation::Map(op) => {
                let operands: Vec<_> = inputs.iter().map(|input| self.value(input, site)).collect();
                self.builder.map(*op, &operands)
            }
            Operation::Cast => {
                let operand = self.value(&inputs[0], site);
                self.builder.cast(operand, node.dtype)
            }
            Operation::Select => {
                let [condition, yes, no] = [0, 1, 2].map(|input| self.value(&inputs[input], site));
                self.builder.select(condition, yes, no)
            }
            Operation::Gather { .. } | Operation::Search { .. } if parts::is_needed(recipe) => {
                self.need(node, Refusal::LargeTable)
            }
            Operation::Gather { .. } | Operation::Search { .. } => self.look_up(node, recipe, site),
            Operation::View(view) => self.view(&inputs[0], view, &node.shape, site),
            Operation::Reshape => self.reshape(node, &inputs[0], site),
            Operation::Concat { axis } => self.concat(node, inputs, *axis, site),
            Operation::Reduce { axes, form: Reduction::Unrolled(op), .. } => {
                self.unroll(&inputs[0], *op, axes, site)
            }
            Operation::Reduce { form: Reduction::OfVectors, .. }
                if self.space.reach(&site.at) >= node.size() / 2 && self.may_store(node) =>
            {
                self.need(node, Refusal::OfVectors)
            }
            Operation::Reduce { fold, axes, .. } => {
                self.reduce(node, &inputs[0], *fold, axes, site)
            }
            Operation::Scan { .. }
            | Operation::Count
            | Operation::MatMul
            | Operation::Routine(_) => self.need(node, Refusal::EndsStage),
        }
    }

    fn look_up(&mut self, node: &Arc<Node>, recipe: &Recipe, site: &Site) -> Value {
        let (table, keys) = (&recipe.inputs[0], &recipe.inputs[1]);
        if !self.tables.iter().any(|known| Arc::ptr_eq(known, table)) {
            let bytes = self.tables.iter().chain([table]).map(|table| table.bytes()).sum();
            if !self.tables.is_empty() && !Room::now().holds_bytes(bytes) {
                return self.need(node, Refusal::LargeTable);
            }
            self.tables.push(table.clone());
        }
        let key = self.view(keys, &View::broadcast(&keys.shape, &node.shape), &node.shape, site);
        let Some(storage) = table.storage() else {
            self.need(table, Refusal::Table);
            return self.builder.constant(Literal::new(false).astype(node.dtype));
        };
        let table = Table { source: self.source(storage), shape: &table.shape, dtype: table.dtype };
        match recipe.operation {
            Operation::Gather { axis } => {
                let chosen = vec![0; node.shape.len() + 1 - table.shape.len()];
                let mut others = View::identity(table.shape).locate(&Layout::dense(table.shape));
                others.strides.splice(axis..=axis, chosen);
                table.gather(&mut self.builder, axis, key, site.at.locate(&others))
            }
            Operation::Search { right } => table.search(&mut self.builder, key, right),
            _ => unreachable!("nothing else reads a table"),
        }
    }

    /// Under a broadcast, the node to store is the topmost one: `std`, not the sum inside it.
    fn view(&mut self, input: &Arc<Node>, view: &View, shape: &[usize], site: &Site) -> Value {
        let (below, needs_before) = (site.through(view), self.needs.len());
        let value = self.value(input, &below);
        let ignored = |site: &Site| self.space.axes_ignored_by(&site.at).count();
        // A part of a concatenation that is one layer thick ignores an axis too.
        let repeats =
            view.walks().iter().zip(shape).any(|(walk, &extent)| walk.is_none() && extent > 1);
        let Some(recipe) = input.recipe().filter(|_| repeats && ignored(&below) > ignored(site))
        else {
            return value;
        };
        let needs_a_sweep = self.builder.sweeps_needed(value) > 0 && !self.space.can_revisit_rows();
        let is_wasteful = policy::is_wasteful(&recipe, &self.space, &below.at);
        if needs_a_sweep
            || ((is_wasteful || self.needs.len() > needs_before) && self.may_store(input))
        {
            self.needs.truncate(needs_before);
            return self
                .need(input, if needs_a_sweep { Refusal::LongRow } else { Refusal::Broadcast });
        }
        value
    }

    fn reshape(&mut self, node: &Node, input: &Arc<Node>, site: &Site) -> Value {
        let Some(last) = input.shape.len().checked_sub(1).filter(|_| input.is_flat()) else {
            return match View::split(&input.shape, &node.shape) {
                Some(split) => self.value(input, &site.through(&split)),
                None => self.need(input, Refusal::MergedAxes),
            };
        };
        // All leaves are dense, so the position can run along the last axis, past its end.
        let Layout { offset, strides } = site.layout(&node.shape);
        let start = (0..=last).map(|axis| if axis == last { offset } else { 0 }).collect();
        let walks = strides.into_iter().map(|step| (step != 0).then_some((last, step)));
        let at = View::new(start, self.space.extents.iter().copied().zip(walks));
        self.value(input, &Site { at, guard: site.guard })
    }

    /// Each part is read under a guard on the position along `axis`.
    fn concat(&mut self, node: &Arc<Node>, parts: &[Arc<Node>], axis: usize, site: &Site) -> Value {
        let strides = (0..node.shape.len()).map(|other| isize::from(other == axis)).collect();
        let along = site.at.locate(&Layout { offset: 0, strides });
        let span = along.span(&self.space.extents);
        let placed = parts.iter().scan(0, |end, part| {
            let start = std::mem::replace(end, *end + part.shape[axis] as isize);
            Some((part, start..*end))
        });
        // Under a guard, the span takes in positions that are never read, and may have wrapped.
        let is_reached = |at: &Range<isize>| at.start <= *span.end() && at.end > *span.start();
        let read: Vec<_> =
            placed.filter(|(_, at)| site.guard.is_some() || is_reached(at)).collect();
        if read.len() > FEW_PARTS {
            return self.need(node, Refusal::ManyParts);
        }

        let (mut remaining, mut choices) = (site.guard, Vec::new());
        let mut value = self.builder.constant(Literal::new(false).astype(node.dtype));
        for (count, (part, range)) in read.iter().enumerate() {
            let at = site.at.shifted(axis, -range.start);
            if count + 1 == read.len() {
                value = self.value(part, &Site { at, guard: remaining });
                break;
            }
            let past_end = Layout { offset: along.offset.wrapping_sub(range.end), ..along.clone() };
            let short_of_end = Layout {
                offset: !past_end.offset,
                strides: past_end.strides.iter().map(|step| step.wrapping_neg()).collect(),
            };
            let is_inside = self.builder.negative(past_end, remaining);
            choices.push((is_inside, self.value(part, &Site { at, guard: Some(is_inside) })));
            remaining = Some(self.builder.negative(short_of_end, remaining));
        }
        choices
            .into_iter()
            .rfold(value, |rest, (picks, part)| self.builder.select(picks, part, rest))
    }

    /// A short reduction, as a tree of ops on its terms. It then fits any space.
    fn unroll(&mut self, input: &Arc<Node>, op: Op, axes: &[bool], site: &Site) -> Value {
        let (outer, needs_before) = (self.term, self.needs.len());
        let mut terms = Vec::new();
        for view in terms_of(&input.shape, axes) {
            self.term = Some(outer.unwrap_or(0) + terms.len());
            terms.push(self.value(input, &site.through(&view)));
            if self.needs.len() > needs_before {
                break;
            }
        }
        self.term = outer;
        // Up to four are taken in order, which gives NumPy's bits.
        while terms.len() > 1 {
            let mut join = |a, &b| self.builder.map(op, &[a, b]);
            terms = terms.chunks(4).map(|few| few[1..].iter().fold(few[0], &mut join)).collect();
        }
        if op != Op::Add || !input.dtype.is_inexact() {
            return terms[0];
        }
        // No sum is negative zero.
        let zero = self.builder.constant(Literal::new(false).astype(input.dtype));
        self.builder.map(op, &[terms[0], zero])
    }

    fn reduce(
        &mut self,
        node: &Arc<Node>,
        input: &Arc<Node>,
        fold: Fold,
        axes: &[bool],
        site: &Site,
    ) -> Value {
        if self.term.is_some() {
            return self.need(node, Refusal::UnderUnrolled);
        }
        if !self.takes_reductions || site.guard.is_some() {
            return self.need(
                node,
                if self.takes_reductions { Refusal::InPart } else { Refusal::UnderScan },
            );
        }
        let Some(at) = self.space.under_reduction(&site.at, &input.shape, axes) else {
            if self.better_space.is_none() {
                self.better_space = self.space.around_reduction(&site.at, &input.shape, axes);
            }
            return self.need(node, Refusal::OtherAxes);
        };
        let operand = self.input(input, at);
        self.builder.reduce(fold, operand)
    }
}

/// For each index along the `reduced` axes of an array, the view of its other axes.
fn terms_of(shape: &[usize], reduced: &[bool]) -> impl Iterator<Item = View> {
    let axes = move |which: bool| (0..shape.len()).filter(move |&axis| reduced[axis] == which);
    (0..axes(true).map(|axis| shape[axis]).product()).map(move |mut flat: usize| {
        let mut start = vec![0; shape.len()];
        for axis in axes(true).rev() {
            (start[axis], flat) = ((flat % shape[axis]) as isize, flat / shape[axis]);
        }
        View::new(start, axes(false).map(|axis| (shape[axis], Some((axis, 1)))))
    })
}
