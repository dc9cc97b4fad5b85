//! Collects what the engine says of each pass. Unless notes are being taken, these calls do nothing.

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
    /// The stages before this one must not take in later passes.
    first_open: usize,
    refusals: Vec<(Weak<Node>, &'static str)>,
}

thread_local! {
    static NOTES: RefCell<Option<Notes>> = const { RefCell::new(None) };
}

/// What `job` returns, and the passes that it makes.
pub(super) fn taken<R>(job: impl FnOnce() -> R) -> (R, Vec<ExplainedStage>) {
    let outer = NOTES.replace(Some(Notes::default()));
    (job(), NOTES.replace(outer).unwrap_or_default().ended)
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

/// Gives the reasons for storing `node` to the one that is stored in its place.
pub(crate) fn pass_on_need(node: &Arc<Node>, same: &Arc<Node>) {
    note(|notes| {
        let own = notes.refusals.iter_mut().filter(|(own, _)| own.as_ptr() == Arc::as_ptr(node));
        own.for_each(|(own, _)| *own = Arc::downgrade(same));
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
        next.operations =
            distinct.filter_map(|node| node.recipe()?.operation.name()).map(String::from).collect();
        let is_result =
            |node: &Weak<Node>| results.iter().any(|own| Arc::as_ptr(own) == node.as_ptr());
        next.refusals = refusals
            .extract_if(.., |(node, _)| is_result(node))
            .map(|(_, why)| why.into())
            .collect();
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

pub(crate) fn note_moved(bytes: usize) {
    note(|Notes { next, .. }| next.bytes_moved = next.bytes_moved.saturating_add(bytes));
}

pub(crate) fn note_spilled(bytes: usize) {
    note(|Notes { next, .. }| next.bytes_spilled = next.bytes_spilled.saturating_add(bytes));
}

/// `tiles` gives their number, and the bytes that they move.
pub(crate) fn end_pass(tier: &Tier, tiles: impl FnOnce() -> (usize, f64)) {
    note(|Notes { ended, next, first_open, .. }| {
        let (new, device, (tiles, streamed)) = (std::mem::take(next), tier.device(), tiles());
        let is_alike = |old: &ExplainedStage| {
            (&old.results, &old.operations, &old.refusals, old.device)
                == (&new.results, &new.operations, &new.refusals, device)
        };
        let position = (*first_open..ended.len()).find(|&at| is_alike(&ended[at]));
        let (moved, spilled) =
            (new.bytes_moved.saturating_add(streamed as usize), new.bytes_spilled);
        let position = position.unwrap_or_else(|| {
            ended.push(ExplainedStage { device, bytes_moved: 0, bytes_spilled: 0, ..new });
            ended.len() - 1
        });
        let stage = &mut ended[position];
        stage.passes = stage.passes.saturating_add(1);
        stage.tiles = stage.tiles.saturating_add(tiles);
        stage.bytes_moved = stage.bytes_moved.saturating_add(moved);
        stage.bytes_spilled = stage.bytes_spilled.saturating_add(spilled);
    });
}

/// Counts the passes of `job` as if it ran so many times, the last of them only in part.
pub(crate) fn repeated(times: f64, job: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut first = 0;
    note(|notes| (first, notes.first_open) = (notes.ended.len(), notes.ended.len()));
    job()?;
    note(|notes| {
        for stage in &mut notes.ended[first..] {
            stage.passes = stage.passes.saturating_mul(times.ceil() as usize);
            stage.tiles = stage.tiles.saturating_mul(times.ceil() as usize);
            stage.bytes_moved = (stage.bytes_moved as f64 * times) as usize;
        }
    });
    Ok(())
}
