//! Runs one test body on every usable backend.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod stand_in;

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{LazyLock, Mutex};
use std::{env, io};

use outsize::{Config, Device, DeviceInfo, Result, stats};

/// Says something once, past the test harness's capture of output.
pub fn note(text: impl Into<String>) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let text = text.into();
    if SAID.lock().unwrap().insert(text.clone()) {
        let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
    }
}

/// The devices to test: the one that `OUTSIZE_DEVICE` names, or else all that can be used.
pub fn backends() -> &'static [DeviceInfo] {
    static BACKENDS: LazyLock<Vec<DeviceInfo>> = LazyLock::new(find_backends);
    assert!(!BACKENDS.is_empty(), "the device that OUTSIZE_DEVICE names is not listed");
    &BACKENDS
}

/// The same, and a stand-in for a GPU unless a real one is among them.
pub fn backends_and_stand_in() -> Vec<DeviceInfo> {
    let has_gpu = backends().iter().any(|device| device.id != Device::Cpu);
    backends().iter().cloned().chain((!has_gpu).then(stand_in::install)).collect()
}

fn find_backends() -> Vec<DeviceInfo> {
    let _ = Config::new().apply().expect("OUTSIZE_DEVICE must name a usable device");
    let named = env::var("OUTSIZE_DEVICE").ok().and_then(|name| name.parse::<Device>().ok());
    let named = named.filter(|device| *device != Device::Auto);
    let mut devices = outsize::devices();
    if devices.iter().all(|device| device.id == Device::Cpu) {
        note("skipped: every test on cuda, since this machine has no NVIDIA GPU");
    }
    devices.retain(|device| {
        let unwanted = named.filter(|named| *named != device.id);
        let why = unwanted.map(|named| format!("OUTSIZE_DEVICE is {named}"));
        let why = why.or(device.problem.clone());
        why.inspect(|why| note(format!("skipped: every test on {}: {why}", device.id))).is_none()
    });
    devices
}

/// Runs `body` with `device` in force, and asserts that the device did some work.
pub fn on_backend(device: Device, body: impl FnOnce() -> Result<()>) {
    let launches = || match (device, stats()) {
        (Device::Cpu, stats) => stats.launches - stats.gpu_launches,
        (_, stats) => stats.gpu_launches,
    };
    // Captured, and so shown only beside a failure.
    println!("on {device}");
    let _in_force = Config::new().device(device).apply().unwrap();
    let before = launches();
    body().unwrap_or_else(|error| panic!("{:?} error on {device}: {error}", error.kind()));
    assert!(launches() > before, "nothing was launched on {device}");
}

/// Runs `body` once with each backend in force.
pub fn on_every_backend(mut body: impl FnMut(&DeviceInfo) -> Result<()>) {
    backends().iter().for_each(|device| on_backend(device.id, || body(device)));
}
