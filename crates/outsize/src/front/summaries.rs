//! Pending results that are much smaller than what they read, such as a mean or a few rows.
//!
//! A script keeps these, as in a history of losses, and each would keep a whole old array alive or
//! have the next write copy it. So the latest are watched, and computed once that is the cheaper.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use outsize_core::Result;

use crate::graph::{Node, Operation, State};
use crate::{Array, place, run};

/// How many times smaller than an operand a result must be.
pub(super) const SHRINKAGE: usize = 16;
const MOST_WATCHED: usize = 32;
/// So many pending at once are taken to come from a loop.
const LOOP: usize = 8;
/// The bytes that summaries alone may keep alive, if the budget is ample.
const MOST_HELD: usize = 64 << 20;
/// The additions that may be spent to free a byte, or to spare copying it.
const WORK_PER_BYTE: usize = 64;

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
        // In a loop, these would all be stored at once, when the graph reaches its bound.
        State::Pending(recipe) => {
            earlier.len() >= LOOP
                && node.bytes() <= budget / 16
                && matches!(
                    recipe.operation,
                    Operation::Scan { .. } | Operation::MatMul | Operation::Routine(_)
                )
        }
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

/// Those of the `summaries` that read one of the `sources`, and take little work beside its size.
fn readers(mut summaries: Vec<Arc<Node>>, sources: &[Arc<Node>]) -> Vec<Arc<Node>> {
    summaries.retain(|summary| {
        let work = summary.recipe().map_or(0, |own| own.weight.cost).saturating_mul(summary.size());
        sources.iter().any(|source| work / WORK_PER_BYTE <= source.bytes() && summary.reads(source))
    });
    summaries
}

fn compute(summaries: Vec<Arc<Node>>) -> Result<()> {
    match summaries.is_empty() {
        true => Ok(()),
        // Nobody has asked for these values.
        false => run::evaluate(summaries)
            .or_else(|why| if why.is_shortage() { Ok(()) } else { Err(why) }),
    }
}
