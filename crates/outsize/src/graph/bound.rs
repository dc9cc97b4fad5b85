//! Keeps the graph small as it is built, so that a loop that never reads its results still runs
//! in constant memory and makes kernels of a sensible size.
//!
//! This also bounds every graph's depth, which is what lets the engine walk and drop graphs by
//! plain recursion.

use std::sync::Arc;

use outsize_core::Result;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Node, Operation, Reduction, State};
use crate::store::Storage;
use crate::{place, run};

/// Past these, whatever is cheap to store is evaluated.
const SOFT_OPS: usize = 128;
const SOFT_BUFFERS: usize = 16;
/// Past these, a new node's inputs are evaluated whatever their size.
const HARD_OPS: usize = 2048;
const HARD_DEPTH: usize = 384;
const HARD_BUFFERS: usize = 64;
/// The share of a device's budget that may be held by pending work alone.
const HELD_SHARE: f64 = 0.25;
/// The most nodes stored at a soft limit. A long program may keep a name for every step.
const LOOP_STATES: usize = 4;
/// How many of the nodes that have handles are considered for that.
const NEAREST: usize = 8;
/// Storing a node with so few ops would not shorten the graph.
const TRIVIAL_OPS: usize = 4;

/// Upper bounds on what a pending node stands on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Weight {
    ops: usize,
    depth: usize,
    buffers: usize,
    /// The share of their devices' budgets that the buffers take.
    share: f64,
    largest_buffer: usize,
    /// Additions per element, if nothing is shared.
    pub cost: usize,
    /// The instructions for one element, if nothing is shared.
    pub code: usize,
    /// The most elements that any one leaf has a share in. Far fewer than the node's own mean that
    /// it is made by broadcasting, as a table of all pairs is.
    pub reach: usize,
    /// The most results of any pending reduction that takes a loop.
    pub largest_fold: usize,
}

impl Weight {
    pub(super) fn of(node: &Node) -> Self {
        match &*node.lock() {
            State::Pending(recipe) => recipe.weight,
            State::Stored(storage) => Self::stored(node, storage),
        }
    }

    fn stored(node: &Node, storage: &Storage) -> Self {
        let held = if storage.is_input() { 0 } else { storage.len };
        Self {
            ops: 0,
            depth: 0,
            buffers: 1,
            share: held as f64 / storage.home().latest_budget() as f64,
            largest_buffer: storage.len,
            cost: 1,
            code: 1,
            reach: node.size(),
            largest_fold: 0,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            ops: self.ops + other.ops,
            depth: self.depth.max(other.depth),
            buffers: self.buffers + other.buffers,
            share: self.share + other.share,
            largest_buffer: self.largest_buffer.max(other.largest_buffer),
            cost: self.cost.saturating_add(other.cost),
            code: self.code.saturating_add(other.code),
            reach: self.reach.max(other.reach),
            largest_fold: self.largest_fold.max(other.largest_fold),
        }
    }

    /// The weight of a node, given that of its inputs together.
    pub(super) fn with(self, operation: &Operation, inputs: &[Arc<Node>], shape: &[usize]) -> Self {
        let Self { cost: below, code, reach, largest_fold, .. } = sum_of(inputs);
        let (size, ops) = (shape.iter().product::<usize>(), ops(operation, inputs));
        let cost = match operation {
            Operation::Const(_) | Operation::Reshape => below,
            // What is costly under a broadcast is computed once, and shared by all its readers.
            Operation::View(_) => below.div_ceil((size / inputs[0].size().max(1)).max(1)),
            Operation::Map(op) => below.saturating_add(op.cost(inputs[0].dtype)),
            Operation::Reduce { axes, .. } => {
                let reduced = inputs[0].shape.iter().zip(axes).filter(|(_, reduced)| **reduced);
                below.saturating_add(1).saturating_mul(reduced.map(|(extent, _)| extent).product())
            }
            // These are always stored before they are read.
            Operation::Scan { .. }
            | Operation::Count
            | Operation::MatMul
            | Operation::Routine(_) => 1,
            // So is a table.
            Operation::Gather { .. } | Operation::Search { .. } => {
                Self::of(&inputs[1]).cost.saturating_add(2 * ops)
            }
            _ => below.saturating_add(1),
        };
        let (code, reach) = match operation {
            Operation::Const(_) => (0, 1),
            Operation::View(_) | Operation::Reshape => (code, reach.min(size)),
            Operation::Map(_) | Operation::Cast | Operation::Select => {
                (code.saturating_add(ops), reach)
            }
            Operation::Reduce { form: Reduction::Unrolled(_), .. } => {
                (code.saturating_add(1).saturating_mul(inputs[0].size() / size), reach.min(size))
            }
            Operation::Concat { .. } | Operation::Gather { .. } | Operation::Search { .. } => {
                (code.saturating_add(ops), size)
            }
            _ => (1, size),
        };
        let largest_fold = match operation {
            Operation::Reduce { form: Reduction::Looped | Reduction::OfVectors, .. } => size,
            Operation::Scan { .. }
            | Operation::Count
            | Operation::MatMul
            | Operation::Routine(_) => 0,
            _ => largest_fold,
        };
        Self { ops: self.ops + ops, depth: self.depth + 1, cost, code, reach, largest_fold, ..self }
    }

    fn is_light(&self) -> bool {
        !self.exceeds(SOFT_OPS, SOFT_BUFFERS) && self.share <= HELD_SHARE
    }

    fn is_at_hard_limit(&self) -> bool {
        self.exceeds(HARD_OPS, HARD_BUFFERS) || self.depth >= HARD_DEPTH
    }

    fn exceeds(&self, ops: usize, buffers: usize) -> bool {
        self.ops >= ops || self.buffers > buffers
    }
}

/// This counts shared nodes twice, but costs no walk.
fn sum_of(inputs: &[Arc<Node>]) -> Weight {
    inputs.iter().map(|input| Weight::of(input)).fold(Weight::default(), Weight::plus)
}

/// How many ops a node counts as. A costly one makes much code, and kernels compile slowly.
fn ops(operation: &Operation, inputs: &[Arc<Node>]) -> usize {
    match operation {
        Operation::Map(op) => 1 + op.cost(inputs[0].dtype) / 16,
        Operation::Search { .. } => 2 * (1 + inputs[0].size().ilog2() as usize),
        _ => 1,
    }
}

impl Node {
    /// Whether the engine may store this node of its own accord: it is not much larger than what
    /// it is computed from, or is small beside the device's budget.
    pub fn is_cheap_to_store(&self) -> bool {
        let largest_input = Weight::of(self).largest_buffer;
        self.bytes() <= largest_input.saturating_mul(2).max(place::budget().total / 16)
    }
}

/// Every node that `roots` stand on, nearest first, with whether anything outside that graph refers to it.
pub(super) fn reachable(roots: &[Arc<Node>]) -> Vec<(Arc<Node>, bool)> {
    let mut edges: FxHashMap<*const Node, usize> = FxHashMap::default();
    let mut nodes: Vec<Arc<Node>> = Vec::new();
    let mut visit = |nodes: &mut Vec<_>, node: &Arc<Node>, edge: usize| {
        *edges.entry(Arc::as_ptr(node)).or_insert_with(|| {
            nodes.push(node.clone());
            1 // The reference in `nodes`.
        }) += edge;
    };
    roots.iter().for_each(|root| visit(&mut nodes, root, 0));
    let mut next = 0;
    while let Some(node) = nodes.get(next) {
        let recipe = node.recipe();
        recipe
            .iter()
            .flat_map(|recipe| &recipe.inputs)
            .for_each(|input| visit(&mut nodes, input, 1));
        next += 1;
    }
    let is_live = |node: &Arc<Node>| Arc::strong_count(node) > edges[&Arc::as_ptr(node)];
    let live: Vec<bool> = nodes.iter().map(is_live).collect();
    nodes.into_iter().zip(live).collect()
}

/// The exact weight of `roots`, were the nodes of a `cut` stored. Only its depth may be too great,
/// since nodes may have been stored since that was noted.
fn weigh<'a>(roots: impl IntoIterator<Item = &'a Arc<Node>>, cut: &[Arc<Node>]) -> Weight {
    fn visit(node: &Arc<Node>, seen: &mut FxHashSet<*const Node>, total: &mut Weight) {
        if !seen.insert(Arc::as_ptr(node)) {
            return;
        }
        match &*node.lock() {
            State::Pending(recipe) => {
                total.ops += ops(&recipe.operation, &recipe.inputs);
                total.depth = total.depth.max(recipe.weight.depth);
                recipe.inputs.iter().for_each(|input| visit(input, seen, total));
            }
            State::Stored(storage) => *total = total.plus(Weight::stored(node, storage)),
        }
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(SOFT_OPS + SOFT_BUFFERS, FxBuildHasher);
    seen.extend(cut.iter().map(Arc::as_ptr));
    let mut total = Weight { buffers: seen.len(), ..Weight::default() };
    roots.into_iter().for_each(|root| visit(root, &mut seen, &mut total));
    total
}

/// The node to store so that `node` stands on little else, unless it already does. Never a view,
/// which may be a broadcast.
fn storable(node: &Arc<Node>) -> Option<Arc<Node>> {
    let recipe = node.recipe()?;
    match recipe.operation {
        Operation::View(_) => storable(&recipe.inputs[0]),
        _ => recipe.weight.exceeds(TRIVIAL_OPS, 2).then(|| node.clone()),
    }
}

/// The weight of `inputs` together, after evaluating what it takes to keep that within bounds.
pub(super) fn limit(inputs: &[Arc<Node>]) -> Result<Weight> {
    let sum = sum_of(inputs);
    let weight = if sum.is_light() { sum } else { weigh(inputs, &[]) };
    if weight.is_light() {
        return Ok(weight);
    }
    let cut = choose_cut(inputs, weight);
    if cut.is_empty() && !weight.is_at_hard_limit() {
        return Ok(weight);
    }
    run::evaluate_if_room(cut)?;
    if weigh(inputs, &[]).is_at_hard_limit() {
        run::evaluate(inputs.iter().filter_map(storable).collect())?;
    }
    Ok(weigh(inputs, &[]))
}

/// The oldest of the `live` nodes, given nearest first, that leave the rest and `inputs` light once
/// they are stored. That is a loop's state, without the temporaries of the step under way, so each
/// stage is a number of whole steps and the next can use the same kernel.
fn loop_state(inputs: &[Arc<Node>], live: Vec<Arc<Node>>) -> Vec<Arc<Node>> {
    let mut kept = live.clone();
    for node in &live {
        let others: Vec<_> =
            kept.iter().filter(|other| !Arc::ptr_eq(other, node)).cloned().collect();
        let left = weigh(inputs.iter().chain(&live), &others);
        if !left.exceeds(SOFT_OPS * 3 / 4, SOFT_BUFFERS * 3 / 4) {
            kept = others;
        }
    }
    kept
}

/// The nodes to evaluate under `inputs`, whose `weight` is past a soft limit.
fn choose_cut(inputs: &[Arc<Node>], weight: Weight) -> Vec<Arc<Node>> {
    let graph = reachable(inputs);
    let candidates =
        graph.iter().filter(|(_, is_live)| *is_live).filter_map(|(node, _)| storable(node));
    let candidates = candidates.filter(|node| node.is_cheap_to_store()).take(NEAREST).collect();
    let is_heavy = weight.exceeds(SOFT_OPS, SOFT_BUFFERS);
    let mut cut = if is_heavy { loop_state(inputs, candidates) } else { candidates };
    cut.truncate(LOOP_STATES);

    if is_heavy {
        return cut;
    }

    let held = graph.iter().filter(|(_, is_live)| !is_live).map(|(node, _)| node);
    let stored: Vec<_> = held.filter(|node| node.storage().is_some()).collect();
    let freed: usize = stored.iter().map(|node| node.bytes()).sum();
    let taken = cut.iter().map(|node| node.bytes()).fold(0, usize::saturating_add);
    if weigh(stored, &[]).share > HELD_SHARE && taken < freed / 2 { cut } else { Vec::new() }
}
