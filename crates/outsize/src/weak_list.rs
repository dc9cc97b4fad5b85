//! A list that keeps nothing alive, and does not grow with what has died.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub(crate) struct WeakList<T>(Mutex<Vec<Weak<T>>>);

impl<T> WeakList<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn add(&self, item: &Arc<T>) {
        let mut items = self.0.lock();
        if items.len() == items.capacity() {
            items.retain(|item| item.strong_count() > 0);
            let live = items.len();
            items.reserve(live);
        }
        items.push(Arc::downgrade(item));
    }

    pub fn live(&self) -> Vec<Arc<T>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }
}
