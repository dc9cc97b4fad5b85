//! Keeps the graph small as it is built, so that a loop that never reads its results still runs
//! in constant memory and makes kernels of a sensible size.
//!
//! This also bounds every graph's depth, which is what lets the engine walk and drop graphs by
//! plain recursion.

use std::collections::HashMap;
use std::sync::Arc;

use outsize_core::Result;

use super::{Node, Operation, State};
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
}

impl Weight {
    fn of(node: &Node) -> Self {
        match node.state() {
            State::Pending(recipe) => recipe.weight,
            State::Stored(storage) => {
                let held = if storage.is_input() { 0 } else { storage.len };
                let share = held as f64 / storage.home().latest_budget() as f64;
                Self { ops: 0, depth: 0, buffers: 1, share, largest_buffer: storage.len, cost: 1 }
            }
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            ops: self.ops + other.ops,
            depth: self.depth.max(other.depth),
            buffers: self.buffers + other.buffers,
            share: self.share + other.share,
            largest_buffer: self.largest_buffer.max(other.largest_buffer),
            cost: 0,
        }
    }

    /// The weight of a node, given that of its inputs together.
    pub(super) fn with(self, operation: &Operation, inputs: &[Arc<Node>], shape: &[usize]) -> Self {
        let below = inputs.iter().map(|input| Self::of(input).cost).fold(0, usize::saturating_add);
        let cost = match operation {
            Operation::Const(_) | Operation::Reshape => below,
            // What is costly under a broadcast is computed once, and shared by all its readers.
            Operation::View(_) => {
                below.div_ceil((shape.iter().product::<usize>() / inputs[0].size().max(1)).max(1))
            }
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
                Self::of(&inputs[1]).cost.saturating_add(2 * ops(operation, inputs))
            }
            _ => below.saturating_add(1),
        };
        Self { ops: self.ops + ops(operation, inputs), depth: self.depth + 1, cost, ..self }
    }

    fn is_at_hard_limit(&self) -> bool {
        self.exceeds(HARD_OPS, HARD_BUFFERS) || self.depth >= HARD_DEPTH
    }

    fn exceeds(&self, ops: usize, buffers: usize) -> bool {
        self.ops >= ops || self.buffers > buffers
    }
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
    let mut edges: HashMap<*const Node, usize> = HashMap::new();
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

/// The exact weight of a graph, but for its depth, which nodes stored since may have lessened.
fn weigh(graph: &[(Arc<Node>, bool)]) -> Weight {
    let own = |node: &Node| match node.state() {
        State::Pending(recipe) => Weight {
            ops: ops(&recipe.operation, &recipe.inputs),
            depth: recipe.weight.depth,
            ..Weight::default()
        },
        State::Stored(_) => Weight::of(node),
    };
    graph.iter().map(|(node, _)| own(node)).fold(Weight::default(), Weight::plus)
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
    // The sum counts shared nodes twice, but costs no walk.
    let sum = inputs.iter().map(|input| Weight::of(input)).fold(Weight::default(), Weight::plus);
    if !sum.exceeds(SOFT_OPS, SOFT_BUFFERS) && sum.share <= HELD_SHARE {
        return Ok(sum);
    }
    let (weight, cut) = survey(inputs);
    if cut.is_empty() && !weight.is_at_hard_limit() {
        return Ok(weight);
    }
    match run::evaluate(cut) {
        // The user has not asked for these values, and may need only a reduction of them.
        Err(error) if error.is_shortage() => {}
        result => result?,
    }
    if weigh(&reachable(inputs)).is_at_hard_limit() {
        run::evaluate(inputs.iter().filter_map(storable).collect())?;
    }
    Ok(weigh(&reachable(inputs)))
}

/// The exact weight of `inputs`, and the nodes to evaluate if that is past a soft limit.
fn survey(inputs: &[Arc<Node>]) -> (Weight, Vec<Arc<Node>>) {
    let graph = reachable(inputs);
    let weight = weigh(&graph);
    let (live, held): (Vec<_>, Vec<_>) = graph.into_iter().partition(|(_, is_live)| *is_live);

    // The nearest live nodes are a loop's state. Storing them in one pass starts each chain afresh.
    let mut cut: Vec<_> = live.iter().filter_map(|(node, _)| storable(node)).collect();
    cut.retain(|node| node.is_cheap_to_store());
    cut.truncate(LOOP_STATES);

    let stored = held.iter().filter_map(|(node, _)| node.storage());
    let freed: usize = stored.map(|storage| storage.len).sum();
    let taken = cut.iter().map(|node| node.bytes()).fold(0, usize::saturating_add);
    let frees_memory = weigh(&held).share > HELD_SHARE && taken < freed / 2;
    if !(frees_memory || weight.exceeds(SOFT_OPS, SOFT_BUFFERS)) {
        cut.clear();
    }
    (weight, cut)
}
