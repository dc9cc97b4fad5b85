//! Cuts the graph into stages.
//!
//! Each function here either returns a stage or names the nodes that must be stored first.

mod lower;
mod policy;
mod refusal;
mod space;
mod table;

use std::sync::Arc;

use outsize_core::{Layout, Stage, View};

use crate::graph::{Node, Operation, Recipe};
use crate::place;
use crate::store::Storage;
use lower::Lowering;
pub(crate) use policy::Policy;
pub(crate) use refusal::{Need, Needs, Refusal};
use space::Space;

/// The most parts of a concatenation that one stage chooses between.
const FEW_PARTS: usize = 8;
/// How many results may share a pass.
pub(crate) const MAX_OUTPUTS: usize = 8;
/// How many numbers a stage may be passed before it stops growing by choice. Older GPUs take 512.
const MAX_ARGUMENTS: usize = 320;

/// A stage that is ready to run.
pub(crate) struct Fused {
    pub stage: Stage,
    pub sources: Vec<Arc<Storage>>,
    /// The node that each output computes.
    pub results: Vec<Arc<Node>>,
    /// The nodes that it computes, whole or in part, each after those that it reads.
    pub computed: Vec<Arc<Node>>,
}

impl Fused {
    pub fn computed_whole(&self) -> impl Iterator<Item = &Arc<Node>> {
        let size: usize = self.stage.bindings.extents.iter().product();
        self.computed.iter().filter(move |node| node.size() / 2 <= size)
    }
}

/// Whether to store a concatenation with a stage for each part: if they are many, or are so large
/// and so nearly contiguous that choosing for each element costs more than the launches. A thin
/// rim of plain copies around one part costs next to nothing.
pub(crate) fn is_written_by_parts(node: &Node, recipe: &Recipe, axis: usize) -> bool {
    let line: usize = node.shape[axis..].iter().product();
    let has_rim = || {
        let is_thin_copy =
            |part: &&Arc<Node>| part.size() <= node.size() / 32 && part.weight().cost <= 1;
        recipe.inputs.iter().filter(is_thin_copy).count() + 1 == recipe.inputs.len()
            && node.bytes() <= place::budget().spare()
    };
    recipe.inputs.len() > FEW_PARTS || (node.size() >= 1 << 22 && line >= 1 << 10 && !has_rim())
}

/// A stage that writes the elements of `node` to the positions that `target` gives.
pub(crate) fn write(node: &Arc<Node>, target: &Layout, policy: Policy) -> Result<Fused, Needs> {
    Draft::storing(node, target, policy).map(Draft::finish)
}

/// One stage that computes as many of `roots` as can share a pass. Neither they nor the list are
/// empty. It also takes those of the nodes wanted `later` that it computes anyway.
pub(crate) fn compute(
    roots: &[(Arc<Node>, Arc<Recipe>)],
    later: &[Arc<Node>],
    policy: Policy,
) -> Result<Fused, Needs> {
    let ((node, recipe), others) = roots.split_first().expect("there is a root");
    let first = Draft::computing(node, recipe, policy);
    // Most often they all fit the first one's stage, and none need be lowered twice.
    let mut draft = match first {
        Ok(first) => {
            match others.iter().try_fold(first, |draft, (node, recipe)| draft.joined(node, recipe))
            {
                Some(all) => all,
                None => best_draft(roots, Draft::computing(node, recipe, policy), policy)?,
            }
        }
        needs => best_draft(roots, needs, policy)?,
    };
    for node in later.iter().chain(&policy.kept_in_passing(&draft.lowering, &draft.results)) {
        draft.keep(node);
    }
    Ok(draft.finish())
}

/// The stage of the root that can hold most others, with those that fit. That of the `first` has
/// been tried.
fn best_draft(
    roots: &[(Arc<Node>, Arc<Recipe>)],
    first: Result<Draft, Needs>,
    policy: Policy,
) -> Result<Draft, Needs> {
    let others = roots[1..].iter().map(|(node, recipe)| Draft::computing(node, recipe, policy));
    let (mut drafts, mut needs) = (Vec::new(), Vec::new());
    for (root, draft) in roots.iter().zip(std::iter::once(first).chain(others)) {
        match draft {
            Ok(draft) => drafts.push((root, draft)),
            Err(more) => needs.extend(more),
        }
    }
    if !needs.is_empty() {
        return Err(needs);
    }
    // A reduction's space can hold a map or a histogram, but not the other way round.
    drafts.sort_by_key(|(_, draft)| !draft.has_reduction);
    let mut drafts = drafts.into_iter();
    let (_, best) = drafts.next().expect("there is a root");
    Ok(drafts.fold(best, |draft, ((node, recipe), _)| {
        draft.clone().joined(node, recipe).unwrap_or(draft)
    }))
}

/// A stage that may yet gain outputs.
#[derive(Clone)]
struct Draft {
    lowering: Lowering,
    results: Vec<Arc<Node>>,
    has_reduction: bool,
    has_count: bool,
}

impl Draft {
    fn new(space: Space, policy: Policy) -> Self {
        let lowering = Lowering::new(space, policy);
        Self { lowering, results: Vec::new(), has_reduction: false, has_count: false }
    }

    /// Tries the node's own shape as the space, then the one that its first reduction asks for.
    fn storing(node: &Arc<Node>, target: &Layout, policy: Policy) -> Result<Self, Needs> {
        let mut draft = Self::new(Space::one_row(&node.shape), policy);
        draft.add_store(node, target).expect("a node fits its own shape");
        if let Some(space) = draft.lowering.better_space.take() {
            let mut better = Self::new(space, policy);
            better.add_store(node, target).expect("that space holds the same result");
            // A space that suits a reduction further down may not suit the node's own.
            if !better.lowering.needs.iter().any(|need| Arc::ptr_eq(&need.node, node)) {
                draft = better;
            }
        }
        draft.checked()
    }

    fn computing(node: &Arc<Node>, recipe: &Arc<Recipe>, policy: Policy) -> Result<Self, Needs> {
        match recipe.operation {
            Operation::Scan { fold, axis } => {
                let inner = (0..node.shape.len()).map(|other| other == axis).collect();
                let mut draft = Self::new(Space { extents: node.shape.clone(), inner }, policy);
                draft.lowering.takes_reductions = false;
                let at = View::identity(&node.shape);
                let value = draft.lowering.input(&recipe.inputs[0], at);
                draft.lowering.builder.scan(fold, value, Layout::dense(&node.shape));
                draft.add_result(node, recipe);
                draft.checked()
            }
            Operation::Count => {
                let mut draft = Self::new(Space::one_row(&recipe.inputs[0].shape), policy);
                draft.add_count(node, recipe).expect("a node fits its own shape");
                draft.checked()
            }
            _ => Self::storing(node, &Layout::dense(&node.shape), policy),
        }
    }

    /// Makes a result of a node, if this stage computes all of it anyway.
    fn keep(&mut self, node: &Arc<Node>) {
        let has_room = self.results.len() < MAX_OUTPUTS && self.lowering.takes_reductions;
        let is_new = !self.results.iter().any(|result| Arc::ptr_eq(result, node));
        let at = self.lowering.space.holding(&node.shape);
        if has_room && is_new && at.is_some_and(|at| self.lowering.computed(node, at).is_some()) {
            self.add_store(node, &Layout::dense(&node.shape));
        }
    }

    /// This stage with one more output, if it fits the space and needs nothing else.
    fn joined(mut self, node: &Arc<Node>, recipe: &Arc<Recipe>) -> Option<Self> {
        let is_scan = !self.lowering.takes_reductions;
        if is_scan || self.lowering.is_full() {
            return None;
        }
        match recipe.operation {
            Operation::Count if self.has_count => return None,
            Operation::Count => self.add_count(node, recipe)?,
            _ => self.add_store(node, &Layout::dense(&node.shape))?,
        }
        self.lowering.needs.is_empty().then_some(self)
    }

    /// Returns `None` if the node's shape does not fit the space.
    fn add_store(&mut self, node: &Arc<Node>, target: &Layout) -> Option<()> {
        let at = self.lowering.space.holding(&node.shape)?;
        let layout = at.locate(target);
        let value = self.lowering.root(node, at);
        self.lowering.builder.store(value, layout);
        self.has_reduction |= self.lowering.builder.sweeps_needed(value) > 0;
        self.results.push(node.clone());
        Some(())
    }

    /// Returns `None` if the shape of what is counted does not fit the space.
    fn add_count(&mut self, node: &Arc<Node>, recipe: &Arc<Recipe>) -> Option<()> {
        let bins = &recipe.inputs[0];
        let at = self.lowering.space.per_element(&bins.shape)?;
        let value = self.lowering.input(bins, at);
        self.lowering.builder.count(value);
        self.has_count = true;
        self.add_result(node, recipe);
        Some(())
    }

    /// Notes a result that is no value of the stage.
    fn add_result(&mut self, node: &Arc<Node>, recipe: &Arc<Recipe>) {
        self.lowering.inlined.push((node.clone(), recipe.clone()));
        self.results.push(node.clone());
    }

    fn checked(self) -> Result<Self, Needs> {
        if self.lowering.needs.is_empty() {
            Ok(self)
        } else {
            Err(refusal::topmost(self.lowering.needs))
        }
    }

    fn finish(self) -> Fused {
        let Lowering { space, builder, sources, inlined, .. } = self.lowering;
        Fused {
            stage: builder.finish(&space.extents, &space.inner),
            sources,
            results: self.results,
            computed: inlined.into_iter().map(|(node, _)| node).collect(),
        }
    }
}
