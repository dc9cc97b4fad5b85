//! Turns nodes into a stage's values, pushing views down to the leaves, and notes the nodes that
//! must be stored first instead.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use outsize_core::stage::{Builder, Fold, Value};
use outsize_core::{Layout, Literal, Op, View};

use super::policy::{self, Policy};
use super::space::Space;
use super::table::Table;
use super::{FEW_PARTS, MAX_ARGUMENTS, Need, Needs, Refusal};
use crate::graph::{Node, Operation, Recipe, State};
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
    values: HashMap<(usize, Option<Site>), Value>,
    /// How many views each node has been read through.
    views: HashMap<usize, usize>,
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
            values: HashMap::new(),
            views: HashMap::new(),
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
        let views = self.views.entry(Arc::as_ptr(node) as usize).or_default();
        let is_repeated = policy::is_read_too_often(recipe, std::mem::replace(views, *views + 1));
        let is_recomputed = !self.root_is_recomputed && self.policy.is_recomputed(node, recipe);
        if (is_repeated && self.is_full())
            || ((is_repeated || is_recomputed) && self.may_store(node))
        {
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
            Operation::View(view) => self.view(&inputs[0], view, site),
            Operation::Reshape => self.reshape(node, &inputs[0], site),
            Operation::Concat { axis } => self.concat(node, inputs, *axis, site),
            Operation::Reduce { fold, axes } => self.reduce(node, &inputs[0], *fold, axes, site),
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
        let key = self.view(keys, &View::broadcast(&keys.shape, &node.shape), site);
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
    fn view(&mut self, input: &Arc<Node>, view: &View, site: &Site) -> Value {
        let (below, needs_before) = (site.through(view), self.needs.len());
        let value = self.value(input, &below);
        let ignored = |site: &Site| self.space.axes_ignored_by(&site.at).count();
        let Some(recipe) = input.recipe().filter(|_| ignored(&below) > ignored(site)) else {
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

        let position = (read.len() > 1).then(|| self.builder.index(along));
        let (mut remaining, mut choices) = (site.guard, Vec::new());
        let mut value = self.builder.constant(Literal::new(false).astype(node.dtype));
        for (count, (part, range)) in read.iter().enumerate() {
            let at = site.at.shifted(axis, -range.start);
            let Some(position) = position.filter(|_| count + 1 < read.len()) else {
                value = self.value(part, &Site { at, guard: remaining });
                break;
            };
            let end = self.builder.scalar(Literal::new(range.end as i64));
            let is_before = self.builder.map(Op::Less, &[position, end]);
            let is_after = self.builder.map(Op::LogicalNot, &[is_before]);
            let guard = Some(self.both(remaining, is_before));
            choices.push((is_before, self.value(part, &Site { at, guard })));
            remaining = Some(self.both(remaining, is_after));
        }
        choices
            .into_iter()
            .rfold(value, |rest, (picks, part)| self.builder.select(picks, part, rest))
    }

    fn both(&mut self, guard: Option<Value>, condition: Value) -> Value {
        guard.map_or(condition, |guard| self.builder.map(Op::LogicalAnd, &[guard, condition]))
    }

    fn reduce(
        &mut self,
        node: &Arc<Node>,
        input: &Arc<Node>,
        fold: Fold,
        axes: &[bool],
        site: &Site,
    ) -> Value {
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
