//! When to store a node that could be fused, because computing it again would cost more.

use outsize_core::View;

use super::space::Space;
use crate::graph::{Node, Recipe};

/// Additions per element that cost about as much as storing it and reading it back.
const COST_OF_STORING: usize = 16;
/// Additions per element that one evaluation may spend again before it makes a temporary.
const COST_OF_REPEATING: usize = 64;
/// Below this many elements, another launch costs more than what a broadcast repeats.
const SMALL_STAGE: usize = 1 << 16;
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

    /// Whether an earlier stage computed this node, at a cost that should not be paid twice.
    pub(super) fn is_recomputed(self, node: &Node, recipe: &Recipe) -> bool {
        let is_past = |first| first < self.evaluation;
        let bearable = |first| if is_past(first) { COST_OF_STORING } else { COST_OF_REPEATING };
        node.first_inlined().is_some_and(|first| recipe.weight.cost > bearable(first))
    }
}

/// Whether one stage has already read a node through so many views that another is too many.
pub(super) fn is_read_too_often(recipe: &Recipe, earlier_views: usize) -> bool {
    earlier_views.saturating_mul(recipe.weight.cost) > COST_OF_REPEATING
}

/// Whether reading a node through the broadcast `at` repeats costly work.
pub(super) fn is_wasteful(recipe: &Recipe, space: &Space, at: &View) -> bool {
    recipe.weight.cost > COST_OF_STORING && space.repeats(at) >= 8 && space.size() >= SMALL_STAGE
}

/// Whether a value for each element, which needs this many sweeps, should end its stage.
pub(super) fn is_too_deep(sweeps_needed: usize) -> bool {
    sweeps_needed >= MAX_SWEEPS
}
