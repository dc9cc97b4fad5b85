//! Where placement meets the world.

use std::io::{self, Write};

use outsize_core::{Backend, Device, DeviceInfo, Result};

use crate::profile::{self, Profile};

/// The drivers, the cache and the user, for which a test can stand in.
pub trait Hardware: Sync {
    /// Every device but the CPU. This takes the drivers a good part of a second.
    fn list(&self) -> Vec<DeviceInfo> {
        outsize_gpu::describe(&outsize_cpu::display_vendors())
    }

    /// Starts one of them.
    fn start(&self, device: Device) -> Result<&'static dyn Backend> {
        outsize_gpu::backend(device)
    }

    /// The profile from an earlier process.
    fn recall(&self, device: &DeviceInfo) -> Option<Profile> {
        profile::recall(device)
    }

    /// Keeps one for later processes.
    fn remember(&self, device: &DeviceInfo, profile: &Profile) {
        profile::remember(device, profile);
    }

    /// Tells the user why a job is slower than it could be.
    fn notify(&self, notice: &str) {
        // With no stderr, the job still goes on.
        let _ = io::stderr().write_all(format!("outsize: note: {notice}\n").as_bytes());
    }
}

pub(super) struct Real;

impl Hardware for Real {}
