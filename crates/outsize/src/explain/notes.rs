//! Collects what the engine says of each pass. Outside a rehearsal these calls do nothing.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use outsize_core::Result;

use super::{Estimate, ExplainedStage};
use crate::fuse::Need;
use crate::graph::{Node, Operation};
use crate::place::Bid;
use crate::store::Tier;

#[derive(Default)]
struct Notes {
    ended: Vec<ExplainedStage>,
    next: ExplainedStage,
    refusals: Vec<(Weak<Node>, &'static str)>,
}

thread_local! {
    static NOTES: RefCell<Option<Notes>> = const { RefCell::new(None) };
}

/// The passes that `job` makes.
pub(super) fn taken(job: impl FnOnce() -> Result<()>) -> Result<Vec<ExplainedStage>> {
    NOTES.set(Some(Notes::default()));
    let (outcome, notes) = (job(), NOTES.take());
    outcome.map(|()| notes.unwrap_or_default().ended)
}

fn note(write: impl FnOnce(&mut Notes)) {
    NOTES.with_borrow_mut(|notes| notes.as_mut().map(write));
}

pub(crate) fn note_need(Need { node, why }: &Need) {
    note(|notes| {
        let mut node = node.clone();
        // A reshape is stored by storing what is under it.
        while let Some(recipe) =
            node.recipe().filter(|own| matches!(own.operation, Operation::Reshape))
        {
            node = recipe.inputs[0].clone();
        }
        notes.refusals.extend(why.explanation().map(|why| (Arc::downgrade(&node), why)));
    });
}

pub(crate) fn begin_pass<'a>(
    results: &[Arc<Node>],
    computed: impl IntoIterator<Item = &'a Arc<Node>>,
) {
    note(|Notes { next, refusals, .. }| {
        next.results = results.iter().map(|node| (node.shape.clone(), node.dtype)).collect();
        let mut seen = HashSet::new();
        let distinct = computed.into_iter().filter(|node| seen.insert(Arc::as_ptr(node)));
        next.operations = distinct.filter_map(|node| node.recipe()?.operation.name()).collect();
        let is_result =
            |node: &Weak<Node>| results.iter().any(|own| Arc::as_ptr(own) == node.as_ptr());
        next.refusals =
            refusals.extract_if(.., |(node, _)| is_result(node)).map(|(_, why)| why).collect();
        next.refusals.sort_unstable();
        next.refusals.dedup();
    });
}

pub(crate) fn note_choice(choice: impl FnOnce() -> (Vec<Bid>, String)) {
    note(|Notes { next, .. }| {
        let (bids, reason) = choice();
        (next.estimates, next.reason) = (bids.iter().map(estimate).collect(), reason);
    });
}

fn estimate(bid: &Bid) -> Estimate {
    let [compute, transfer, setup, charged] =
        [bid.compute, bid.streaming + bid.moving, bid.setup, bid.charged()]
            .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    Estimate { device: bid.device, compute, transfer, setup, charged, is_measured: bid.is_measured }
}

pub(crate) fn note_fallback(reason: impl FnOnce() -> String) {
    note(|notes| notes.next.reason = reason());
}

pub(crate) fn note_moved(bytes: f64) {
    note(|Notes { next, .. }| next.bytes_moved = next.bytes_moved.saturating_add(bytes as usize));
}

pub(crate) fn end_pass(tier: &Tier, tiles: usize) {
    note(|Notes { ended, next, .. }| {
        ended.push(ExplainedStage { device: tier.device(), tiles, ..std::mem::take(next) });
    });
}
