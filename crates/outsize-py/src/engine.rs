//! The one way into the engine: without the GIL, open to Ctrl-C, and showing progress.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use outsize::{Device, Error, ErrorKind, Progress, front};
use pyo3::prelude::*;

use crate::settings;

/// Each look takes the GIL, for which a busy interpreter may make it wait 5 ms.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
const QUIET_FOR: Duration = Duration::from_secs(2);

/// How many calls are in the engine, and so may hold its locks.
static INSIDE: AtomicUsize = AtomicUsize::new(0);
static WAS_FORKED_IN_USE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
struct Watch {
    begun: Instant,
    looked: Instant,
    is_shown: bool,
}

thread_local! {
    /// This thread's share of `INSIDE`. It can fork from a function that it is timing.
    static OWN_CALLS: Cell<usize> = const { Cell::new(0) };
    /// That of the present call.
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
    /// What a signal's handler raised.
    static INTERRUPTION: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Calls `work` with the settings in force, on `device`.
pub fn run<T: Send>(
    py: Python<'_>,
    device: Device,
    work: impl FnOnce() -> outsize::Result<T> + Send,
) -> PyResult<T> {
    let config = settings::config_for(py, device)?;
    detach(py, || {
        let _in_force = front::resume(config);
        front::take_back_loans()?;
        work()
    })
}

/// Calls `work` with no settings in force.
pub fn detach<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> outsize::Result<T> + Send,
) -> PyResult<T> {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            INSIDE.fetch_sub(1, SeqCst);
            OWN_CALLS.set(OWN_CALLS.get() - 1);
        }
    }

    if WAS_FORKED_IN_USE.load(SeqCst) {
        let why = "this process was made by fork while another thread was computing, and outsize \
                   cannot be used in it; start processes by spawn or forkserver";
        return Err(raise(py, Error::new(ErrorKind::Device, why)));
    }
    INSIDE.fetch_add(1, SeqCst);
    OWN_CALLS.set(OWN_CALLS.get() + 1);
    let now = Instant::now();
    let (leave, outer) =
        (Leave, WATCH.replace(Some(Watch { begun: now, looked: now, is_shown: false })));
    let outcome = py.detach(move || {
        let _leave = leave;
        work()
    });
    if WATCH.replace(outer).is_some_and(|watch| watch.is_shown) {
        py.import("outsize._progress")?.call_method0("clear")?;
    }
    match (outcome, INTERRUPTION.take()) {
        (_, Some(interruption)) => Err(interruption),
        (outcome, None) => outcome.map_err(|why| raise(py, why)),
    }
}

/// The engine's progress callback.
pub fn watch(progress: &Progress) -> ControlFlow<()> {
    let (now, Some(mut watch)) = (Instant::now(), WATCH.get()) else {
        return ControlFlow::Continue(());
    };
    if now - watch.looked >= LOOK_INTERVAL {
        (watch.looked, watch.is_shown) = (now, now - watch.begun >= QUIET_FOR);
        if let Some(Err(raised)) = Python::try_attach(|py| look(py, progress, watch.is_shown)) {
            INTERRUPTION.set(Some(raised));
        }
    }
    WATCH.set(Some(watch));
    match INTERRUPTION.with_borrow(Option::is_some) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    }
}

fn look(
    py: Python<'_>,
    progress @ Progress { share, rate, device, .. }: &Progress,
    shows: bool,
) -> PyResult<()> {
    py.check_signals()?;
    if shows {
        let left = progress.time_left().map(|left| left.as_secs_f64());
        let line = (share, rate.to_string(), device.to_string(), left);
        py.import("outsize._progress")?.call_method1("show", line)?;
    }
    Ok(())
}

/// The exception that NumPy would raise.
pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let arguments = (format!("{:?}", error.kind()), error.to_string());
    let made =
        py.import("outsize._errors").and_then(|errors| errors.call_method1("exception", arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

#[pyfunction]
pub fn after_fork() {
    if INSIDE.load(SeqCst) > OWN_CALLS.get() {
        WAS_FORKED_IN_USE.store(true, SeqCst);
    } else {
        front::after_fork();
    }
}
