//! When to store a node that could be fused, because computing it again would cost more.

use std::sync::Arc;

use outsize_core::View;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::Lowering;
use super::space::Space;
use crate::graph::{Node, Operation, Recipe};

/// Additions per element that cost about as much as storing it and reading it back.
const COST_OF_STORING: usize = 16;
/// Additions per element that one evaluation may spend again before it makes a temporary.
const COST_OF_REPEATING: usize = 64;
/// Below this many elements, another launch costs more than what a broadcast repeats.
const SMALL_STAGE: usize = 1 << 16;
/// From this many, a launch costs less than one more addition for each.
const LARGE_STAGE: usize = 1 << 22;
/// Each sweep computes again all that the earlier ones did.
const MAX_SWEEPS: usize = 3;

/// The rules for one request for values.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// Later requests have larger numbers.
    pub evaluation: u64,
    /// Whether memory has run out, so that nothing is stored by choice.
    pub is_frugal: bool,
}

impl Policy {
    /// Whether a node is cheap to store, and a stage over `space` reads a fair part of it.
    pub(super) fn may_store(self, node: &Node, space: &Space) -> bool {
        !self.is_frugal && node.size() / 4 <= space.size() && node.is_cheap_to_store()
    }

    /// The small nodes that a stage should store beside its `results`, since a later one would take
    /// longer to plan and compute them again. They have other holders, as a loop's state has, and either
    /// await a reduction or have been computed before.
    pub(super) fn kept_in_passing(
        self,
        lowering: &Lowering,
        results: &[Arc<Node>],
    ) -> Vec<Arc<Node>> {
        let size = lowering.space.size();
        let is_small =
            |node: &Node| size < SMALL_STAGE || node.size() < SMALL_STAGE.min(size / 1024);
        let is_worth_it = |node: &Arc<Node>| {
            let value = || lowering.computed(node, lowering.space.holding(&node.shape)?);
            is_small(node)
                && (node.first_inlined().is_some_and(|first| first < self.evaluation)
                    || value().is_some_and(|value| lowering.builder.sweeps_needed(value) > 0))
        };
        let is_result = |node: &Arc<Node>| results.iter().any(|result| Arc::ptr_eq(result, node));
        if self.is_frugal
            || lowering.inlined.iter().all(|(node, _)| is_result(node) || !is_small(node))
        {
            return Vec::new();
        }
        let mut own_holds: FxHashMap<*const Node, usize> = FxHashMap::default();
        let mut hold = |node: &Arc<Node>| *own_holds.entry(Arc::as_ptr(node)).or_default() += 1;
        let mut nodes: Vec<_> = lowering.inlined.iter().inspect(|(node, _)| hold(node)).collect();
        let mut seen = FxHashSet::default();
        nodes.retain(|(node, _)| seen.insert(Arc::as_ptr(node)));
        nodes.iter().flat_map(|(_, recipe)| &recipe.inputs).chain(results).for_each(hold);

        let is_kept = |(node, recipe): &&(Arc<Node>, Arc<Recipe>)| {
            recipe.operation.name().is_some()
                && Arc::strong_count(node) > own_holds[&Arc::as_ptr(node)]
                && is_worth_it(node)
        };
        nodes.into_iter().rev().filter(is_kept).map(|(node, _)| node.clone()).collect()
    }

    /// Whether an earlier stage computed this node, at a cost that should not be paid twice.
    pub(super) fn is_recomputed(self, node: &Node, recipe: &Recipe) -> bool {
        let is_past = |first| first < self.evaluation;
        let bearable = |first| if is_past(first) { COST_OF_STORING } else { COST_OF_REPEATING };
        node.first_inlined().is_some_and(|first| recipe.weight.cost > bearable(first))
    }
}

/// Whether one stage has already read a node so many `times` that another is too many.
pub(super) fn is_read_too_often(recipe: &Recipe, times: f64) -> bool {
    // Each seam of a roll above it doubles the views. What is costly is in its parts, if anywhere.
    let is_passed_on = matches!(recipe.operation, Operation::Concat { .. }) && times < 4.0;
    !is_passed_on && times * recipe.weight.cost as f64 > COST_OF_REPEATING as f64
}

/// Whether reading a node through the broadcast `at` repeats costly work, or any work very often.
pub(super) fn is_wasteful(recipe: &Recipe, space: &Space, at: &View) -> bool {
    let (cost, repeats, size) = (recipe.weight.cost, space.repeats(at), space.size());
    (cost > COST_OF_STORING && repeats >= 8 && size >= SMALL_STAGE)
        || (cost > 1 && repeats >= 256 && size >= LARGE_STAGE)
}

/// Whether a value for each element, which needs this many sweeps, should end its stage.
pub(super) fn is_too_deep(sweeps_needed: usize) -> bool {
    sweeps_needed >= MAX_SWEEPS
}
