//! Pending results that are much smaller than what they read, such as a mean or a few rows.
//!
//! A script keeps these, as in a history of losses, and each would keep a whole old array alive or
//! have the next write copy it. So the latest are watched, and computed once that is the cheaper.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use outsize_core::Result;

use crate::graph::{Node, State};
use crate::{Array, place, run};

/// How many times smaller than an operand a result must be.
pub(super) const SHRINKAGE: usize = 16;
const MOST_WATCHED: usize = 32;
/// So many pending at once are taken to come from a loop.
const LOOP: usize = 12;
/// The bytes that summaries alone may keep alive, if the budget is ample.
const MOST_HELD: usize = 64 << 20;
/// How many times larger than an array a step may be, in work that is done to let go of it.
const MOST_GROWTH: usize = 16;

thread_local! {
    static WATCHED: RefCell<Vec<Weak<Node>>> = const { RefCell::new(Vec::new()) };
}

fn pending() -> Vec<Arc<Node>> {
    WATCHED.with_borrow_mut(|watched| {
        watched.retain(|node| node.upgrade().is_some_and(|node| node.recipe().is_some()));
        watched.iter().filter_map(Weak::upgrade).collect()
    })
}

/// Watches a new summary, and computes the earlier ones if they alone hold much memory.
pub(super) fn watch(summary: &Array) -> Result<()> {
    let earlier = pending();
    let is_full = earlier.len() >= MOST_WATCHED;
    WATCHED.with_borrow_mut(|watched| {
        watched.drain(..if is_full { MOST_WATCHED / 2 } else { 0 });
        watched.push(Arc::downgrade(&summary.node));
    });
    let (budget, mut held) = (place::budget().total, Node::held_only_by(&earlier));
    held.retain(|node| match node.state() {
        State::Stored(storage) => !storage.is_input(),
        // The steps of a loop would all be stored at once when their summaries are read.
        State::Pending(_) => earlier.len() >= LOOP && node.bytes() <= budget / 16,
    });
    let bytes: usize = held.iter().map(|node| node.bytes()).sum();
    if bytes == 0 || !(is_full || bytes > MOST_HELD.min(budget / 8)) {
        return Ok(());
    }
    let worthwhile = readers(earlier, &held);
    drop(held);
    compute(worthwhile)
}

/// Computes the summaries of an array that is about to be written in part.
pub(super) fn release(array: &Array) -> Result<()> {
    let readers = readers(pending(), std::slice::from_ref(&array.node));
    let bytes: usize = readers.iter().map(|node| node.bytes()).sum();
    if bytes < array.node.bytes() / 2 { compute(readers) } else { Ok(()) }
}

/// Those of the `summaries` that read one of the `sources`, with no step that is far larger.
fn readers(mut summaries: Vec<Arc<Node>>, sources: &[Arc<Node>]) -> Vec<Arc<Node>> {
    summaries.retain(|summary| {
        let graph = summary.graph();
        let is_computed = |node: &&Arc<Node>| node.recipe().is_some();
        let widest = graph.iter().filter(is_computed).map(|node| node.size()).max().unwrap_or(0);
        let is_read = |source: &Arc<Node>| graph.iter().any(|node| Arc::ptr_eq(node, source));
        sources.iter().any(|source| widest / MOST_GROWTH <= source.size() && is_read(source))
    });
    summaries
}

fn compute(summaries: Vec<Arc<Node>>) -> Result<()> {
    if summaries.is_empty() { Ok(()) } else { run::evaluate_if_room(summaries) }
}
