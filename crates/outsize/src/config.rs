//! Settings, from the environment or for a scope.

use std::cell::Cell;
use std::env;
use std::marker::PhantomData;

use outsize_core::{Device, Result, error};

use crate::devices;

thread_local! {
    static APPLIED: Cell<Option<Device>> = const { Cell::new(None) };
}

/// Settings that override the environment's for a while. They apply when values are computed,
/// not when operations are written.
///
/// ```
/// use outsize::{Array, Config, DType, Device};
///
/// let _on_cpu = Config::new().device(Device::Cpu).apply()?;
/// let ones = Array::ones(&[3], DType::Float32)?.eval()?;
/// assert_eq!(ones.device(), Some(Device::Cpu));
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    device: Option<Device>,
}

impl Config {
    /// Settings that override nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides `OUTSIZE_DEVICE`.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = Some(device);
        self
    }

    /// Puts the settings in force on this thread until the guard is dropped. Fails if a setting,
    /// here or in the environment, is malformed or names a device that cannot be used.
    pub fn apply(&self) -> Result<ConfigGuard> {
        let device = self.device.map_or_else(device, Ok)?;
        devices::open(device)?;
        let previous = APPLIED.replace(Some(device));
        Ok(ConfigGuard { device, previous, same_thread: PhantomData })
    }
}

/// Restores the earlier settings when dropped.
#[must_use = "the settings last only as long as this guard"]
#[derive(Debug)]
pub struct ConfigGuard {
    device: Device,
    previous: Option<Device>,
    same_thread: PhantomData<*const ()>,
}

impl ConfigGuard {
    /// The device setting that this put in force, whether given or from the environment.
    pub fn device(&self) -> Device {
        self.device
    }
}

impl Drop for ConfigGuard {
    fn drop(&mut self) {
        APPLIED.set(self.previous);
    }
}

/// The device setting in force.
pub(crate) fn device() -> Result<Device> {
    if let Some(device) = APPLIED.get() {
        return Ok(device);
    }
    match env::var_os("OUTSIZE_DEVICE").filter(|name| !name.is_empty()) {
        Some(name) => {
            name.to_string_lossy().parse().map_err(|why| error!(Value, "OUTSIZE_DEVICE: {why}"))
        }
        None => Ok(Device::Auto),
    }
}
