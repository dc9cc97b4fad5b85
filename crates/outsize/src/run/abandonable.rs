//! Work that may not ask for a long time whether to stop. Its caller can leave without it.

use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{panic, thread};

use outsize_core::{Result, error};

use crate::progress::Request;

const REPORT_INTERVAL: Duration = Duration::from_millis(20);
/// As a main thread has, which libraries expect.
const STACK_BYTES: usize = 8 << 20;

/// Calls `work` on a thread of its own, and reports while it waits. If told to stop it returns at
/// once; `work` keeps its memory until it ends, or next calls the function that it is given.
pub(super) fn run(
    request: &Request,
    work: impl FnOnce(&dyn Fn() -> Result<()>) -> Result<()> + Send + 'static,
) -> Result<()> {
    let (awaited, (finish, finished)) = (Arc::new(()), mpsc::channel::<()>());
    let caller = Arc::downgrade(&awaited);
    let watched = move || {
        let _finish = finish;
        work(&|| caller.upgrade().map(drop).ok_or_else(|| error!(Cancelled, "the job has ended")))
    };
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(watched);
    let worker = worker.map_err(|why| error!(Memory, "a thread could not be started: {why}"))?;
    while finished.recv_timeout(REPORT_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
        request.report()?;
    }
    worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}
