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
    /// The OpenCL device with this number. GPUs come first.
    OpenCl(usize),
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::Cpu => f.pad("cpu"),
            Self::Cuda(ordinal) => f.pad(&format!("cuda:{ordinal}")),
            Self::OpenCl(ordinal) => f.pad(&format!("opencl:{ordinal}")),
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
            ("opencl", None) => Self::OpenCl(0),
            ("opencl", Some(Ok(ordinal))) => Self::OpenCl(ordinal),
            _ => bail!(Value, "unknown device '{name}'; use auto, cpu, cuda[:N] or opencl[:N]"),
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
    /// What it can and cannot do, unless it is the CPU.
    pub limits: Option<GpuLimits>,
    /// Whether it is a GPU, which an OpenCL device need not be.
    pub is_gpu: bool,
    /// The earlier device in the list that is this very one, through another driver.
    pub same_as: Option<Device>,
    /// Whether the system ends a launch that runs for a few seconds, if the driver says.
    pub has_watchdog: Option<bool>,
    /// Why it cannot be used and the remedy, or `None` if it can.
    pub problem: Option<String>,
}

impl DeviceInfo {
    #[doc(hidden)]
    pub fn new(id: Device, name: String) -> Self {
        Self {
            id,
            name,
            memory: 0,
            processors: 0,
            driver: String::new(),
            limits: None,
            is_gpu: id != Device::Cpu,
            same_as: None,
            has_watchdog: None,
            problem: None,
        }
    }
}

/// A GPU's generation, abilities and limits. OpenCL calls a block a work-group, a thread a
/// work-item, and shared memory local.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuLimits {
    /// Major and minor compute capability, under CUDA.
    pub compute_capability: Option<(u32, u32)>,
    /// Most threads in a block.
    pub threads_per_block: usize,
    /// Most threads resident on a multiprocessor. Under OpenCL it is an estimate.
    pub threads_per_multiprocessor: usize,
    /// Largest block along x, y and z.
    pub block: [usize; 3],
    /// Largest grid along x, y and z.
    pub grid: [usize; 3],
    /// Bytes of shared memory that any block may have.
    pub shared_memory_per_block: usize,
    /// Bytes of a kernel's parameters.
    pub parameter_bytes: usize,
    /// Bytes of one buffer. A larger array is kept in several.
    pub largest_allocation: usize,
    /// Whether its memory is the host's RAM, as that of an integrated GPU is.
    pub shares_memory: bool,
    /// Whether it has float64. If not, work that needs it runs on the CPU.
    pub has_float64: bool,
    /// Whether its float32 division and square root are correctly rounded. If not, likewise.
    pub has_exact_division: bool,
    /// Whether it has 64-bit atomics. If not, counts are added in two halves.
    pub has_atomics_64: bool,
}
