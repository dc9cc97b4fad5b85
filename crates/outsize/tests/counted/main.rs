//! The tests that run one at a time, because they read the process's counters or fill a device.
//!
//! Those that need much memory or time are ignored; `scripts/test --large` runs them.

#[path = "../common/mod.rs"]
mod common;
mod fusion;
mod kernels;
mod memory;
mod size;
mod stored;

use std::any::type_name_of_val;
use std::sync::{Mutex, MutexGuard, PoisonError};

use outsize::{DeviceInfo, Result};

use common::{backends, note, on_backend, on_every_backend};

fn lock() -> MutexGuard<'static, ()> {
    static RUNNING: Mutex<()> = Mutex::new(());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `body` on every backend while no other test runs.
fn alone(body: impl FnMut(&DeviceInfo) -> Result<()>) {
    let _alone = lock();
    on_every_backend(body);
}

/// The same, but only on the devices that can spare `bytes`.
fn alone_with(bytes: usize, mut body: impl FnMut(&DeviceInfo) -> Result<()>) {
    let _alone = lock();
    let test = type_name_of_val(&body).trim_end_matches("::{{closure}}");
    for device in backends() {
        if bytes <= device.memory / 3 * 2 {
            on_backend(device.id, || body(device));
        } else {
            let [needed, present] = [bytes, device.memory].map(|bytes| bytes as f64 / 1e9);
            note(format!(
                "skipped: {test} on {}: {needed:.1} GB is too much of its {present:.1} GB",
                device.id
            ));
        }
    }
}
