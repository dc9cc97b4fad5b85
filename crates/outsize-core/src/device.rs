//! Naming and describing devices.

use std::fmt;
use std::str::FromStr;

use crate::{Error, bail};

/// Where work runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The engine chooses for each stage.
    #[default]
    Auto,
    /// All cores of the host.
    Cpu,
    /// The NVIDIA GPU with this number.
    Cuda(usize),
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::Cpu => f.pad("cpu"),
            Self::Cuda(ordinal) => f.pad(&format!("cuda:{ordinal}")),
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let lowercase = name.trim().to_ascii_lowercase();
        let (family, ordinal) = match lowercase.split_once(':') {
            Some((family, ordinal)) => (family, Some(ordinal.parse())),
            None => (lowercase.as_str(), None),
        };
        Ok(match (family, ordinal) {
            ("auto", None) => Self::Auto,
            ("cpu", None) => Self::Cpu,
            ("cuda", None) => Self::Cuda(0),
            ("cuda", Some(Ok(ordinal))) => Self::Cuda(ordinal),
            ("opencl", _) => bail!(
                Device,
                "device {name} is not available: this version has no OpenCL backend; \
                 use auto, cpu or cuda"
            ),
            _ => bail!(Value, "unknown device '{name}'; use auto, cpu, cuda or cuda:N"),
        })
    }
}

/// What is known of one device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name to select it by.
    pub id: Device,
    /// The maker's name for it.
    pub name: String,
    /// Bytes of memory; 0 if the device could not be asked.
    pub memory: usize,
    /// Threads of a CPU, or multiprocessors of a GPU.
    pub processors: usize,
    /// The instruction set used on a CPU, or the driver and libraries of a GPU.
    pub driver: String,
    /// A GPU's generation and launch limits.
    pub limits: Option<GpuLimits>,
    /// Why it cannot be used and the remedy, or `None` if it can.
    pub problem: Option<String>,
}

impl DeviceInfo {
    #[doc(hidden)]
    pub fn new(id: Device, name: String) -> Self {
        let driver = String::new();
        Self { id, name, memory: 0, processors: 0, driver, limits: None, problem: None }
    }
}

/// A GPU's generation and launch limits.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuLimits {
    /// Major and minor compute capability.
    pub compute_capability: (u32, u32),
    /// Most threads in a block.
    pub threads_per_block: usize,
    /// Most threads resident on a multiprocessor.
    pub threads_per_multiprocessor: usize,
    /// Largest block along x, y and z.
    pub block: [usize; 3],
    /// Largest grid along x, y and z.
    pub grid: [usize; 3],
    /// Bytes of shared memory that any block may have.
    pub shared_memory_per_block: usize,
}
