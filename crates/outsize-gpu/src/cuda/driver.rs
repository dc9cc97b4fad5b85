//! Starts the CUDA driver and lists its GPUs. Every call that this module and its siblings make
//! through cudarc is one that CUDA 12 has.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::sync::OnceLock;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use outsize_core::{Device, GpuLimits, Result, bail, error};

/// The driver's library, and the GPUs that it shows.
pub(super) struct Driver {
    /// The newest CUDA that it supports.
    pub version: (u32, u32),
    pub cards: Vec<Card>,
}

pub(super) struct Card {
    pub id: Device,
    pub name: String,
    pub memory: usize,
    pub multiprocessors: usize,
    pub limits: GpuLimits,
    /// How many times slower float64 arithmetic is than float32.
    pub double_slowdown: usize,
    pub has_pools: bool,
    pub handle: sys::CUdevice,
}

impl Driver {
    /// The driver, which is started once. That makes no context on any GPU.
    pub fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER.get_or_init(Self::start).as_ref().map_err(Clone::clone)
    }

    pub fn is_installed() -> bool {
        // SAFETY: this only loads NVIDIA's library, whose initialisers have no preconditions.
        unsafe { sys::is_culib_present() }
    }

    fn start() -> Result<Self> {
        // cudarc panics on a missing library or symbol, so both are ruled out first.
        if !Self::is_installed() {
            bail!(
                Device,
                "no NVIDIA driver was found; install one for CUDA 12 or later, or use the CPU"
            );
        }
        let mut number = 0;
        // SAFETY: every driver has this call, and `number` outlives it.
        let asked = unsafe { sys::cuDriverGetVersion(&mut number) }.result();
        let version = (number as u32 / 1000, number as u32 % 1000 / 10);
        if asked.is_ok() && version.0 < 12 {
            let (major, minor) = version;
            bail!(
                Device,
                "the NVIDIA driver supports CUDA {major}.{minor}; update it to 12.0 or later"
            );
        }
        let cards = result::init()
            .and_then(|()| (0..result::device::get_count()?).map(Card::query).collect());
        let cards = cards.map_err(|why| match why.0 {
            CUresult::CUDA_ERROR_NO_DEVICE => error!(
                Device,
                "the NVIDIA driver shows no GPU; check CUDA_VISIBLE_DEVICES and that nvidia-smi lists one"
            ),
            _ => error!(
                Device,
                "the NVIDIA driver did not start: {}; check nvidia-smi, and reboot if the driver was updated",
                explain(why)
            ),
        })?;
        Ok(Self { version, cards })
    }
}

impl Card {
    fn query(ordinal: i32) -> Result<Self, DriverError> {
        let handle = result::device::get(ordinal)?;
        let ask = |attribute| {
            // SAFETY: the driver has just given this handle.
            unsafe { result::device::get_attribute(handle, attribute) }.map(|n| n as usize)
        };
        let mut limits = GpuLimits::default();
        limits.compute_capability = (
            ask(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? as u32,
            ask(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)? as u32,
        );
        limits.threads_per_block = ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        limits.threads_per_multiprocessor =
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        limits.shared_memory_per_block =
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        limits.block = [
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ];
        limits.grid = [
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ];
        Ok(Self {
            id: Device::Cuda(ordinal as usize),
            name: result::device::get_name(handle)?,
            // SAFETY: as above.
            memory: unsafe { result::device::total_mem(handle) }?,
            multiprocessors: ask(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            limits,
            double_slowdown: ask(
                Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
            )?
            .max(1),
            has_pools: ask(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0,
            handle,
        })
    }

    /// The compute capability as NVRTC writes it: 90 for 9.0.
    pub fn capability(&self) -> u32 {
        let (major, minor) = self.limits.compute_capability;
        major * 10 + minor
    }
}

pub(super) fn explain(why: DriverError) -> String {
    let text = why.error_string().map(CStr::to_string_lossy).unwrap_or_default();
    format!("{text} ({:?})", why.0)
}
