//! Times a function whose work may be [quick](super::quick), or left pending by a write.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use outsize_core::Result;

use super::Handle;
use super::cell::{Cell, Content};
use crate::{Config, Timing, config, eval, timing};

/// What one call has written.
#[derive(Default)]
struct Writes {
    /// By address. A temporary that was written is gone by the end, and needs no computing.
    cells: HashMap<usize, Weak<Cell>>,
    /// Those of the latest write through the engine.
    settings: Option<Rc<Config>>,
    is_any_quick: bool,
}

thread_local! {
    static WRITES: RefCell<Option<Writes>> = const { RefCell::new(None) };
}

pub(super) fn note_write(cell: &Arc<Cell>) {
    WRITES.with_borrow_mut(|writes| {
        if let Some(writes) = writes {
            writes.cells.insert(Arc::as_ptr(cell).addr(), Arc::downgrade(cell));
            writes.settings = config::current().ok();
        }
    });
}

pub(super) fn note_quick_write() {
    WRITES.with_borrow_mut(|writes| writes.iter_mut().for_each(|all| all.is_any_quick = true));
}

impl Writes {
    fn compute(self) -> Result<()> {
        let Some(settings) = self.settings else { return Ok(()) };
        let (_in_force, mut values) = (config::resume(Config::clone(&settings)), Vec::new());
        for cell in self.cells.values().filter_map(Weak::upgrade) {
            if let Content::Value(value) = &cell.lock()?.content {
                values.push(value.clone());
            }
        }
        eval(&values)
    }
}

impl Handle {
    /// Whether its values were computed at once, and the engine has not seen them.
    pub fn is_quick(&self) -> bool {
        self.cell.try_lock().is_some_and(|state| matches!(state.content, Content::Small(_)))
    }
}

/// As [`timeit`](crate::timeit), and each call lasts until what it wrote is computed too.
///
/// `job` computes its own results, and says whether any of them [is quick](Handle::is_quick).
pub fn timeit(mut job: impl FnMut() -> Result<bool>) -> Result<Timing> {
    timing::measure(timing::USUAL_TIME, || {
        let outer = WRITES.replace(Some(Writes::default()));
        let outcome = job();
        let writes = WRITES.replace(outer).unwrap_or_default();
        // A user's kernel is no pass either, and shows only by its writes.
        let works_unseen = outcome? || writes.is_any_quick || !writes.cells.is_empty();
        writes.compute().map(|()| works_unseen)
    })
}
