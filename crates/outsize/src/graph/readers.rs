//! Who is waiting to read a node, so that they can do it before it is overwritten.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Node;

#[derive(Default)]
pub(crate) struct Readers(Mutex<Vec<Weak<Node>>>);

impl Readers {
    pub(super) fn add(&self, reader: &Arc<Node>) {
        let mut readers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if readers.len() == readers.capacity() {
            readers.retain(|reader| reader.strong_count() > 0);
            let live = readers.len();
            readers.reserve(live);
        }
        readers.push(Arc::downgrade(reader));
    }

    /// Those that are still pending.
    pub fn pending(&self) -> Vec<Arc<Node>> {
        let readers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        readers.iter().filter_map(Weak::upgrade).filter(|node| node.recipe().is_some()).collect()
    }
}
