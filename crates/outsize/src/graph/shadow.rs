//! Copies a graph, so that a rehearsal can store nodes without changing the user's.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Node, Recipe, State, bound};
use crate::store::rehearsal::{self, Shadows};

/// The shadows of `roots`, and those of the other nodes that have handles and so stay alive. What
/// only the graph holds is taken out of `storages`, so that it is freed once it has been read.
pub(crate) fn of(roots: &[Arc<Node>], storages: &mut Shadows) -> [Vec<Arc<Node>>; 2] {
    let (graph, mut nodes) = (bound::reachable(roots), HashMap::new());
    let mut shadow = |real: &Arc<Node>| copy(real, storages, &mut nodes);
    let live = graph.iter().filter(|(_, is_live)| *is_live).map(|(node, _)| shadow(node)).collect();
    let roots = roots.iter().map(shadow).collect();
    for storage in graph.iter().filter_map(|(node, _)| node.storage()) {
        // One reference is the node's, and one is this loop's.
        if Arc::strong_count(&storage) == 2 {
            storages.remove(&Arc::as_ptr(&storage));
        }
    }
    [roots, live]
}

fn copy(
    real: &Arc<Node>,
    storages: &Shadows,
    nodes: &mut HashMap<*const Node, Arc<Node>>,
) -> Arc<Node> {
    if let Some(known) = nodes.get(&Arc::as_ptr(real)) {
        return known.clone();
    }
    let state = match real.state() {
        // Another thread may have stored it just now.
        State::Stored(real) => State::Stored(
            storages
                .get(&Arc::as_ptr(&real))
                .map_or_else(|| rehearsal::shadow(&real), |(_, known)| known.clone()),
        ),
        State::Pending(recipe) => {
            let inputs = recipe.inputs.iter().map(|input| copy(input, storages, nodes)).collect();
            State::Pending(Arc::new(Recipe {
                operation: recipe.operation.clone(),
                inputs,
                ..*recipe
            }))
        }
    };
    let shadow = Node::new(&real.shape, real.dtype, state);
    shadow.first_inlined.store(real.first_inlined.load(Relaxed), Relaxed);
    nodes.entry(Arc::as_ptr(real)).or_insert(shadow).clone()
}
