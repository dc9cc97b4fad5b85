//! Looks ahead at nodes that are still to be computed: whether they fit, and how long they take.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

use outsize_core::shape::Tuple;
use outsize_core::{ByteSize, Result, bail};
use outsize_io::spill;
use rustc_hash::FxHashSet;

use super::gemm;
use crate::graph::{Node, Operation};
use crate::place;
use crate::profile::Work;
use crate::progress::{Request, WORK_PER_BYTE};
use crate::store::Tier;

/// So few additions show on no progress bar.
const BRIEF: f64 = 1e6;

/// Refuses nodes that could not all be stored, even on disk.
pub(crate) fn check_room<'a>(
    nodes: impl Iterator<Item = &'a Arc<Node>>,
    request: &Request,
) -> Result<()> {
    let is_reshape =
        |node: &Node| node.recipe().map(|recipe| matches!(recipe.operation, Operation::Reshape));
    let nodes: Vec<_> = nodes.filter(|node| is_reshape(node) == Some(false)).collect();
    let Some(largest) = nodes.iter().max_by_key(|node| node.bytes()) else { return Ok(()) };
    let needed = nodes.iter().map(|node| node.bytes()).fold(0, usize::saturating_add);
    let free = |tier: &Tier| tier.budget(&request.settings).usable.saturating_sub(tier.claimed());
    let in_ram = free(Tier::host());
    if needed <= in_ram {
        return Ok(());
    }
    let folder = request.settings.spill_folder();
    let Some(on_disk) = spill::free_space(folder).filter(|free| needed > in_ram + free) else {
        return Ok(());
    };
    let in_memory = in_ram + place::free_on_a_gpu(request);
    if needed <= in_memory + on_disk {
        return Ok(());
    }
    bail!(
        Capacity,
        "cannot store an array of shape {} and dtype {}: {} {} ({needed} bytes), but only {} is \
         free in memory and {} ({on_disk} bytes) on the disk of {}",
        Tuple(&largest.shape),
        largest.dtype,
        if needed > largest.bytes() {
            "with the arrays kept beside it, it needs"
        } else {
            "it needs"
        },
        ByteSize(needed),
        ByteSize(in_memory),
        ByteSize(on_disk),
        folder.display()
    )
}

/// How a node's values are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Whole,
    InPart,
    /// Whole, but in a file that already has its space.
    Saved,
}

/// Refuses a graph in which any node that must be stored could not be, however late its turn.
pub(super) fn check_stage_ends(
    roots: &[Arc<Node>],
    wanted: Wanted,
    request: &Request,
) -> Result<()> {
    let mut stack: Vec<_> = roots.iter().map(|root| (root.clone(), wanted)).collect();
    let mut seen = FxHashSet::default();
    while let Some((node, wanted)) = stack.pop() {
        let is_new = node.size() > 0 && seen.insert(Arc::as_ptr(&node));
        let Some(recipe) = node.recipe().filter(|_| is_new) else { continue };
        let below = match (&recipe.operation, wanted) {
            // Some of its parts may never be reached.
            (Operation::Concat { .. }, Wanted::InPart) => continue,
            (Operation::View(_), _) => Wanted::InPart,
            (Operation::Reshape, _) => wanted,
            (_, Wanted::Saved) => Wanted::Whole,
            (
                Operation::Scan { .. }
                | Operation::Count
                | Operation::MatMul
                | Operation::Routine(_),
                _,
            ) => {
                check_room([&node].into_iter(), request)?;
                Wanted::Whole
            }
            _ => wanted,
        };
        stack.extend(recipe.inputs.iter().map(|input| (input.clone(), below)));
    }
    Ok(())
}

/// The nodes whose passes are still to begin, kept only if somebody watches the progress.
#[derive(Default)]
pub(super) struct Awaited {
    nodes: RefCell<Vec<(Weak<Node>, f64)>>,
    /// The work of the parts of a concatenation that have no node here yet.
    parts: Cell<f64>,
}

impl Awaited {
    pub fn add(&self, nodes: &[Arc<Node>], request: &Request) {
        let mut awaited = self.nodes.borrow_mut();
        for node in nodes.iter().filter(|_| request.is_watched()) {
            if !awaited.iter().any(|(known, _)| known.as_ptr() == Arc::as_ptr(node)) {
                awaited.push((Arc::downgrade(node), estimate(node)));
            }
        }
    }

    /// Does the `job` of a part, which is to be followed by so many `times` as much work.
    pub fn during(
        &self,
        part: &Arc<Node>,
        times: f64,
        request: &Request,
        job: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let more = if request.is_watched() { estimate(part) * times } else { 0.0 };
        let before = self.parts.replace(self.parts.get() + more);
        job().map(|()| self.parts.set(before))
    }

    /// Notes that the pass for `nodes` begins, and tells the request what follows it.
    pub fn begin(&self, nodes: &[Arc<Node>], request: &Request) {
        let is_to_come = |node: Arc<Node>| {
            node.recipe().is_some() && !nodes.iter().any(|own| Arc::ptr_eq(own, &node))
        };
        let mut awaited = self.nodes.borrow_mut();
        awaited.retain(|(node, _)| node.upgrade().is_some_and(is_to_come));
        request
            .after_next
            .set(self.parts.get() + awaited.iter().map(|(_, work)| work).sum::<f64>());
    }
}

/// The work of a node's own pass, in additions.
fn estimate(node: &Arc<Node>) -> f64 {
    let Some(recipe) = node.recipe() else { return 0.0 };
    let of_each =
        |node: &Node| node.size() as f64 * node.recipe().map_or(1, |own| own.weight.cost) as f64;
    let arithmetic = match recipe.operation {
        Operation::Reshape => return 0.0,
        Operation::MatMul => gemm::work(node, &recipe.inputs),
        Operation::Routine(ref task) => Work::Routine(task).nominal(),
        Operation::Scan { .. } | Operation::Count => of_each(&recipe.inputs[0]),
        _ => of_each(node),
    };
    // It is not worth a walk through the graph.
    if arithmetic < BRIEF {
        return arithmetic;
    }
    let budget = place::budget().usable;
    let is_streamed = |&(len, is_input): &(usize, bool)| is_input || len > budget;
    let arrays = node.sources().into_iter().map(|source| (source.len, source.is_input()));
    let streamed =
        arrays.chain([(node.bytes(), false)]).filter(is_streamed).map(|(len, _)| len as f64);
    // A slice reads little more of a large array than it computes.
    arithmetic + streamed.sum::<f64>().min(16.0 * arithmetic) * WORK_PER_BYTE
}
