//! Why a node is stored, and not computed inside the stage that reads it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::graph::Node;

/// A node to store before trying again.
#[derive(Clone)]
pub(crate) struct Need {
    pub node: Arc<Node>,
    pub why: Refusal,
}

pub(crate) type Needs = Vec<Need>;

/// Leaves out the nodes that may have had too many views only because one above them had.
pub(super) fn topmost(mut needs: Needs) -> Needs {
    let is_repeated = |need: &Need| matches!(need.why, Refusal::ManyViews);
    let recipes =
        needs.iter().filter(|need| is_repeated(need)).filter_map(|need| need.node.recipe());
    let inputs: Vec<_> = recipes.flat_map(|recipe| recipe.inputs.clone()).collect();
    let below: FxHashSet<_> = Node::graph_of(&inputs).iter().map(Arc::as_ptr).collect();
    needs.retain(|need| !(is_repeated(need) && below.contains(&Arc::as_ptr(&need.node))));
    needs
}

#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// Its reader is only another shape for the same bytes.
    None,
    EndsStage,
    Factor,
    Item,
    Table,
    LargeTable,
    MergedAxes,
    ManyParts,
    OtherAxes,
    OfVectors,
    UnderUnrolled,
    UnderScan,
    InPart,
    LongRow,
    Broadcast,
    ManyViews,
    Recomputed,
    ManySweeps,
}

impl Refusal {
    pub fn explanation(self) -> Option<&'static str> {
        Some(match self {
            Self::None => return None,
            Self::EndsStage => {
                "a running total, a count, a product, a sort or a transform ends its stage"
            }
            Self::Factor => "a matrix product reads stored factors with contiguous rows or columns",
            Self::Item => "a sort, selection, transform or factorisation reads stored lines",
            Self::LargeTable => "it reads a table that is too large to keep beside the tiles",
            Self::Table => "it is a table that is read at computed positions",
            Self::MergedAxes => "a reshape merges its axes, which a view cannot do",
            Self::ManyParts => "it joins too many parts to choose between for each element",
            Self::OtherAxes => "it reduces other axes than the stage that reads it",
            Self::OfVectors => "its components are reduced side by side, to share their work",
            Self::UnderUnrolled => "it is a reduction inside a short one, which is unrolled",
            Self::UnderScan => "a reduction cannot share a stage with a running total",
            Self::InPart => "it is a reduction inside one part of a concatenation",
            Self::LongRow => "its rows would leave the cache before they were read again",
            Self::Broadcast => {
                "each element has many readers, and would be computed again for each"
            }
            Self::ManyViews => "it is read through several views, and would be computed for each",
            Self::Recomputed => "an earlier stage computed it too, and it is costly",
            Self::ManySweeps => "its reader would pass over each row more than three times",
        })
    }
}
