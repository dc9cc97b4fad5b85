//! Settings, from the environment or for a scope.

use std::cell::RefCell;
use std::env;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;

use outsize_core::{ByteSize, Device, Error, Result, bail, error};
use outsize_io::spill;

use crate::progress::Callback;
use crate::{Progress, devices};

thread_local! {
    static APPLIED: RefCell<Option<Rc<Config>>> = const { RefCell::new(None) };
}

/// Settings that override the environment's for a while. They apply when values are computed,
/// not when operations are written.
///
/// ```
/// use outsize::{Array, Config, DType, Device};
///
/// let _in_force = Config::new().device(Device::Cpu).memory(1 << 20).apply()?;
/// let four_mebibytes = Array::ones(&[1 << 20], DType::Float32)?.eval()?;
/// assert_eq!(four_mebibytes.sum(..)?.item::<f32>()?, 1048576.0);
/// assert!(outsize::stats().host_bytes <= 1 << 20);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) device: Option<Device>,
    memory: Option<usize>,
    device_memory: Option<usize>,
    spill_dir: Option<PathBuf>,
    pub(crate) tile_limit: Option<usize>,
    pub(crate) callback: Option<Callback>,
}

impl Config {
    /// Settings that override nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides `OUTSIZE_DEVICE`.
    #[must_use]
    pub fn device(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    /// Overrides `OUTSIZE_MEMORY`: the bytes of RAM that all the process's arrays may take.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Overrides `OUTSIZE_DEVICE_MEMORY`: the same for each GPU.
    #[must_use]
    pub fn device_memory(self, bytes: usize) -> Self {
        Self { device_memory: Some(bytes), ..self }
    }

    /// Overrides `OUTSIZE_SPILL_DIR`: the folder for what fits in neither.
    #[must_use]
    pub fn spill_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { spill_dir: Some(folder.into()), ..self }
    }

    /// Overrides `OUTSIZE_TILE_LIMIT`, which is for testing: the most bytes in a tile.
    #[must_use]
    pub fn tile_limit(self, bytes: usize) -> Self {
        Self { tile_limit: Some(bytes), ..self }
    }

    /// Has `callback` told of each job's progress, many times a second, on the thread that waits
    /// for the job. It must not compute arrays itself.
    ///
    /// [`ControlFlow::Break`] ends the job with an [`ErrorKind::Cancelled`](crate::ErrorKind)
    /// error. What was pending stays pending, and can be asked for again.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use outsize::{Array, Config, DType, ErrorKind};
    ///
    /// let impatient = Config::new().on_progress(|progress| match progress.time_left() {
    ///     Some(left) if left.as_secs() > 60 => ControlFlow::Break(()),
    ///     _ => ControlFlow::Continue(()),
    /// });
    /// let _in_force = impatient.apply()?;
    /// let endless = Array::ones(&[1 << 60], DType::Int8)?.max(..)?;
    /// assert_eq!(endless.eval().unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), outsize::Error>(())
    /// ```
    #[must_use]
    pub fn on_progress(
        self,
        callback: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { callback: Some(Callback::new(callback)), ..self }
    }

    /// Puts the settings in force on this thread until the guard is dropped. Fails if a setting,
    /// here or in the environment, is malformed or names a device or folder that cannot be used.
    pub fn apply(&self) -> Result<ConfigGuard> {
        let settings = match APPLIED.with_borrow(Clone::clone) {
            Some(outer) => self.over(&outer),
            None => self.over_environment()?,
        };
        if [self.memory, self.device_memory, self.tile_limit].contains(&Some(0)) {
            bail!(Value, "a budget or a tile limit cannot be 0 bytes");
        }
        devices::open(settings.device.unwrap_or_default())?;
        settings.spill_dir.as_deref().map_or(Ok(()), spill::check)?;
        Ok(resume(settings))
    }

    fn over(&self, outer: &Self) -> Self {
        Self {
            device: self.device.or(outer.device),
            memory: self.memory.or(outer.memory),
            device_memory: self.device_memory.or(outer.device_memory),
            spill_dir: self.spill_dir.clone().or_else(|| outer.spill_dir.clone()),
            tile_limit: self.tile_limit.or(outer.tile_limit),
            callback: self.callback.clone().or_else(|| outer.callback.clone()),
        }
    }

    /// A variable that is overridden is not read, so it may be malformed.
    fn over_environment(&self) -> Result<Self> {
        let size = |own: Option<usize>, name| {
            or_variable(own.map(ByteSize), name).map(|size| size.map(|ByteSize(bytes)| bytes))
        };
        let spill_dir = || variable("OUTSIZE_SPILL_DIR").map(PathBuf::from);
        Ok(Self {
            device: or_variable(self.device, "OUTSIZE_DEVICE")?,
            memory: size(self.memory, "OUTSIZE_MEMORY")?,
            device_memory: size(self.device_memory, "OUTSIZE_DEVICE_MEMORY")?,
            spill_dir: self.spill_dir.clone().or_else(spill_dir),
            tile_limit: size(self.tile_limit, "OUTSIZE_TILE_LIMIT")?,
            callback: self.callback.clone(),
        })
    }

    /// The budget that was set for a device, if one was.
    pub(crate) fn memory_for(&self, device: Device) -> Option<usize> {
        if device == Device::Cpu { self.memory } else { self.device_memory }
    }

    pub(crate) fn spill_folder(&self) -> &Path {
        self.spill_dir.as_deref().unwrap_or_else(|| spill::default_folder())
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn or_variable<T: FromStr<Err = Error>>(own: Option<T>, name: &str) -> Result<Option<T>> {
    let parsed = || variable(name).map(|value| value.to_string_lossy().parse());
    own.map(Ok).or_else(parsed).transpose().map_err(|why| error!(Value, "{name}: {why}"))
}

/// Restores the earlier settings when dropped.
#[must_use = "the settings last only as long as this guard"]
#[derive(Debug)]
pub struct ConfigGuard {
    device: Device,
    previous: Option<Rc<Config>>,
}

impl ConfigGuard {
    /// The device setting that this put in force, whether given or from the environment.
    pub fn device(&self) -> Device {
        self.device
    }
}

/// Puts in force settings that have been applied once, and so need no checks.
pub(crate) fn resume(settings: Config) -> ConfigGuard {
    let device = settings.device.unwrap_or_default();
    ConfigGuard { device, previous: APPLIED.replace(Some(Rc::new(settings))) }
}

impl Drop for ConfigGuard {
    fn drop(&mut self) {
        APPLIED.set(self.previous.take());
    }
}

/// The settings in force.
pub(crate) fn current() -> Result<Rc<Config>> {
    match APPLIED.with_borrow(Clone::clone) {
        Some(applied) => Ok(applied),
        None => Config::new().over_environment().map(Rc::new),
    }
}
