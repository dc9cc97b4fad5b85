//! A window on the engine for this project's own tests. It may change in any release.

use std::cell::RefCell;

use outsize_core::Stage;

thread_local! {
    static RECORDED: RefCell<Option<Vec<Stage>>> = const { RefCell::new(None) };
}

/// Calls `body`, and also returns the fused stages that it ran on this thread.
pub fn record_stages<R>(body: impl FnOnce() -> R) -> (R, Vec<Stage>) {
    let outer = RECORDED.replace(Some(Vec::new()));
    let result = body();
    (result, RECORDED.replace(outer).unwrap_or_default())
}

pub(crate) fn note(stage: &Stage) {
    RECORDED.with_borrow_mut(|recorded| {
        if let Some(stages) = recorded {
            stages.push(stage.clone());
        }
    });
}
