//! Asks an OpenCL device what it is and what it can do.
#![allow(unsafe_code)]

use outsize_core::{Device, DeviceInfo, GpuLimits};

use super::calls::{Answer, Handle, listed};
use super::platform::Platform;

// The questions and their answers, from cl.h and cl_ext.h.
const TYPE: u32 = 0x1000;
const VENDOR_ID: u32 = 0x1001;
const COMPUTE_UNITS: u32 = 0x1002;
const WORK_GROUP_SIZE: u32 = 0x1004;
const WORK_ITEM_SIZES: u32 = 0x1005;
const LARGEST_ALLOCATION: u32 = 0x1010;
const PARAMETER_SIZE: u32 = 0x1017;
const SINGLE_CONFIG: u32 = 0x101b;
const GLOBAL_MEMORY: u32 = 0x101f;
const LOCAL_MEMORY: u32 = 0x1023;
const IS_LITTLE_ENDIAN: u32 = 0x1026;
const IS_AVAILABLE: u32 = 0x1027;
const HAS_COMPILER: u32 = 0x1028;
const NAME: u32 = 0x102b;
const DRIVER_VERSION: u32 = 0x102d;
const PROFILE: u32 = 0x102e;
const VERSION: u32 = 0x102f;
const EXTENSIONS: u32 = 0x1030;
const SHARES_MEMORY: u32 = 0x1035;
const NVIDIA_WATCHDOG: u32 = 0x4005;
const AMD_TOPOLOGY: u32 = 0x4037;
const PCI_ADDRESS: u32 = 0x410f;

const ALL_TYPES: u64 = 0xffff_ffff;
const GPU_TYPE: usize = 1 << 2;
const INFINITIES_AND_ROUNDING: usize = 0b110;
const EXACT_DIVISION: usize = 1 << 7;
const AMD_PCI: usize = 1;
const INTEL: usize = 0x8086;

#[derive(Clone)]
pub(crate) struct Card {
    pub info: DeviceInfo,
    pub platform: Platform,
    pub handle: Handle,
    pub address: Option<[u32; 3]>,
    /// The fewest additions that one of its compute units is likely to make at once.
    pub lanes: usize,
}

impl Card {
    pub fn shares_memory(&self) -> bool {
        self.info.limits.as_ref().is_some_and(|limits| limits.shares_memory)
    }

    pub(super) fn all_of(platform: Platform) -> Vec<Self> {
        // SAFETY: the handle is the driver's, and the list has the room that is stated.
        let handles = listed(|room, to, count| unsafe {
            (platform.calls.devices)(platform.handle, ALL_TYPES, room, to, count)
        });
        handles.into_iter().map(|handle| Self::query(platform, handle)).collect()
    }

    fn query(platform: Platform, handle: Handle) -> Self {
        let ask = |question| {
            // SAFETY: the handle is the driver's, and an answer is given the room that it asks for.
            Answer::to(|room, to, len| unsafe {
                (platform.calls.device_info)(handle, question, room, to, len)
            })
        };
        let extensions = ask(EXTENSIONS).text();
        let has = |extension| extensions.split_whitespace().any(|listed| listed == extension);
        let version = ask(VERSION).text().split(' ').take(2).collect::<Vec<_>>().join(" ");

        let mut info = DeviceInfo::new(Device::OpenCl(0), ask(NAME).text());
        info.memory = ask(GLOBAL_MEMORY).number();
        info.processors = ask(COMPUTE_UNITS).number().max(1);
        info.driver = format!("{version}, {} {}", platform.name(), ask(DRIVER_VERSION).text());
        info.is_gpu = ask(TYPE).number() & GPU_TYPE != 0;
        info.has_watchdog =
            has("cl_nv_device_attribute_query").then(|| ask(NVIDIA_WATCHDOG).number() != 0);
        let lanes = if info.is_gpu && ask(VENDOR_ID).number() != INTEL { 64 } else { 8 };

        let mut limits = GpuLimits::default();
        let sides = ask(WORK_ITEM_SIZES);
        limits.block = [0, 1, 2].map(|axis| sides.numbers(8).nth(axis).unwrap_or(1));
        limits.threads_per_block = ask(WORK_GROUP_SIZE).number().min(limits.block[0]).max(1);
        limits.threads_per_multiprocessor = 32 * lanes;
        // Some drivers count a launch's threads in 32 bits.
        limits.grid = [1 << 23, 1, 1];
        limits.shared_memory_per_block = ask(LOCAL_MEMORY).number();
        limits.parameter_bytes = ask(PARAMETER_SIZE).number();
        limits.largest_allocation = ask(LARGEST_ALLOCATION).number();
        limits.shares_memory = ask(SHARES_MEMORY).number() != 0;
        limits.has_float64 = has("cl_khr_fp64");
        limits.has_exact_division = ask(SINGLE_CONFIG).number() & EXACT_DIVISION != 0;
        limits.has_atomics_64 = has("cl_khr_int64_base_atomics");
        info.limits = Some(limits);

        let is_true = |question| ask(question).number() != 0;
        let needs = [
            (!version.is_empty(), "its driver does not answer questions about it; reinstall that"),
            (is_true(IS_AVAILABLE) && info.memory > 0, "its driver says that it is unavailable"),
            (version.as_str() >= "OpenCL 1.2", "its driver is older than OpenCL 1.2; update it"),
            (is_true(HAS_COMPILER), "its driver has no compiler"),
            (is_true(IS_LITTLE_ENDIAN), "it is big-endian"),
            (ask(PROFILE).text() == "FULL_PROFILE" || has("cles_khr_int64"), "it lacks int64"),
            (
                !ask(SINGLE_CONFIG).number() & INFINITIES_AND_ROUNDING == 0,
                "its floats lack infinities, or do not round to the nearest",
            ),
        ];
        info.problem = needs.into_iter().find(|(is_met, _)| !is_met).map(|(_, why)| why.into());

        let address = if has("cl_khr_pci_bus_info") {
            let parts: Vec<_> = ask(PCI_ADDRESS).numbers(4).map(|part| part as u32).collect();
            parts.first_chunk().copied()
        } else if has("cl_amd_device_attribute_query") {
            match ask(AMD_TOPOLOGY).numbers(1).collect::<Vec<_>>()[..] {
                [AMD_PCI, .., bus, slot, _function] => Some([0, bus as u32, slot as u32]),
                _ => None,
            }
        } else {
            None
        };
        Self { info, platform, handle, address, lanes }
    }
}
