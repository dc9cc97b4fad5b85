//! Turns nodes into a stage's values, pushing views down to the leaves, and decides which nodes
//! must be stored first instead.

use std::collections::HashMap;
use std::sync::Arc;

use outsize_core::stage::{Builder, Fold, Value};
use outsize_core::{Layout, Literal, Op, View};

use super::space::Space;
use super::{FEW_PARTS, MAX_ARGUMENTS};
use crate::graph::{Node, Operation, Recipe, State};
use crate::store::Storage;

/// Additions per element that cost about as much as storing it and reading it back.
const COST_OF_STORING: usize = 16;
/// Additions per element that may be spent again because a node is read through several views.
const COST_OF_REPEATING: usize = 64;
/// Below this many elements, another launch costs more than any repeated work.
const SMALL_STAGE: usize = 1 << 16;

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
    /// Nodes to store before trying again.
    pub needs: Vec<Arc<Node>>,
    /// A space in which the first reduction that did not fit would have.
    pub better_space: Option<Space>,
    pub takes_reductions: bool,
    evaluation: u64,
    /// Whether the root is being stored for having been computed before, as all under it was.
    root_is_recomputed: bool,
    values: HashMap<(usize, Option<Site>), Value>,
    sites: HashMap<usize, usize>,
}

impl Lowering {
    pub fn new(space: Space, evaluation: u64) -> Self {
        Self {
            space,
            builder: Builder::default(),
            sources: Vec::new(),
            inlined: Vec::new(),
            needs: Vec::new(),
            better_space: None,
            takes_reductions: true,
            evaluation,
            root_is_recomputed: false,
            values: HashMap::new(),
            sites: HashMap::new(),
        }
    }

    /// The value of a node that this stage must compute itself.
    pub fn root(&mut self, node: &Arc<Node>, at: View) -> Value {
        self.root_is_recomputed = node.was_inlined_before(self.evaluation);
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
        let is_uniform = matches!(&state, State::Pending(recipe) if matches!(recipe.operation, Operation::Const(_)));
        let key = (address, (!is_uniform).then(|| site.clone()));
        if let Some(&value) = self.values.get(&key) {
            return value;
        }
        let value = match state {
            State::Stored(storage) => {
                let source = self.source(storage);
                self.builder.load(source, node.dtype, site.layout(&node.shape), site.guard)
            }
            State::Pending(recipe) => {
                let sites = self.sites.entry(address).or_default();
                let earlier_sites = std::mem::replace(sites, *sites + 1);
                if !is_root && self.is_better_stored(node, &recipe, earlier_sites) {
                    self.need(node)
                } else {
                    self.inlined.push((node.clone(), recipe.clone()));
                    self.compute(node, &recipe, site)
                }
            }
        };
        self.values.insert(key, value);
        value
    }

    /// Whether storing a node beats computing it again, in this stage or after an earlier one.
    fn is_better_stored(&self, node: &Node, recipe: &Recipe, earlier_sites: usize) -> bool {
        let cost = recipe.weight.cost;
        if matches!(recipe.operation, Operation::View(_) | Operation::Reshape) {
            return false;
        }
        let is_repeated = earlier_sites.saturating_mul(cost) > COST_OF_REPEATING;
        let is_recomputed = cost > COST_OF_STORING
            && !self.root_is_recomputed
            && node.was_inlined_before(self.evaluation);
        (is_repeated && self.builder.arguments() > MAX_ARGUMENTS)
            || ((is_repeated || is_recomputed) && self.may_store(node))
    }

    /// Whether a node is cheap to store, and this stage reads a fair part of it.
    fn may_store(&self, node: &Node) -> bool {
        node.size() / 4 <= self.space.size() && node.is_cheap_to_store()
    }

    /// Voids the stage, and returns a stand-in so that lowering can go on to find other needs.
    fn need(&mut self, node: &Arc<Node>) -> Value {
        self.needs.push(node.clone());
        self.builder.constant(Literal::new(false).astype(node.dtype))
    }

    fn source(&mut self, storage: Arc<Storage>) -> usize {
        self.sources.iter().position(|known| Arc::ptr_eq(known, &storage)).unwrap_or_else(|| {
            self.sources.push(storage);
            self.sources.len() - 1
        })
    }

    fn compute(&mut self, node: &Arc<Node>, recipe: &Recipe, site: &Site) -> Value {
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
            Operation::Gather => {
                let index = self.value(&inputs[1], site);
                let Some(table) = inputs[0].storage() else { return self.need(&inputs[0]) };
                let source = self.source(table);
                self.builder.gather(source, node.dtype, index)
            }
            Operation::View(view) => self.view(&inputs[0], view, site),
            Operation::Reshape => self.reshape(node, &inputs[0], site),
            Operation::Concat { axis } => self.concat(node, inputs, *axis, site),
            Operation::Reduce { fold, axes } => self.reduce(node, &inputs[0], *fold, axes, site),
            Operation::Scan { .. } | Operation::Count | Operation::MatMul => self.need(node),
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
        let needs_a_sweep = self.builder.awaits_reduction(value) && !self.space.can_revisit_rows();
        let is_wasteful = recipe.weight.cost > COST_OF_STORING
            && self.space.repeats(&below.at) >= 8
            && self.space.size() >= SMALL_STAGE;
        if needs_a_sweep
            || ((is_wasteful || self.needs.len() > needs_before) && self.may_store(input))
        {
            self.needs.truncate(needs_before);
            return self.need(input);
        }
        value
    }

    fn reshape(&mut self, node: &Node, input: &Arc<Node>, site: &Site) -> Value {
        let Some(last) = input.shape.len().checked_sub(1).filter(|_| input.is_flat()) else {
            return match View::split(&input.shape, &node.shape) {
                Some(split) => self.value(input, &site.through(&split)),
                None => self.need(input),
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
        let read: Vec<_> =
            placed.filter(|(_, at)| at.start <= *span.end() && at.end > *span.start()).collect();
        if read.len() > FEW_PARTS {
            return self.need(node);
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
            return self.need(node);
        }
        let Some(at) = self.space.under_reduction(&site.at, &input.shape, axes) else {
            if self.better_space.is_none() {
                self.better_space = self.space.around_reduction(&site.at, &input.shape, axes);
            }
            return self.need(node);
        };
        let operand = self.input(input, at);
        self.builder.reduce(fold, operand)
    }
}
