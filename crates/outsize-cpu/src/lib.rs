//! The CPU backend of outsize: a block-wise SIMD interpreter of stages, and matrix products, on
//! all cores.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

mod fold;
mod gemm;
mod interpreter;
mod item;
mod kernel;
mod memory;
mod platform;
mod simd;
#[cfg(test)]
mod tests;
mod threads;

use outsize_core::counters::CPU_LAUNCHES;
use outsize_core::{Backend, Buffer, Device, DeviceInfo, Element, Gemm, Job, Result, bail};

pub use crate::platform::display_vendors;
use crate::simd::Level;

/// The host's backend. It starts no threads until a job is big enough to want them.
pub fn backend() -> &'static dyn Backend {
    &Cpu
}

/// Makes a buffer of `values` without copying them.
pub fn adopt<T: Element>(values: Vec<T>) -> Buffer {
    memory::adopt(values)
}

/// The processor's name, memory, threads and the instruction set in use.
pub fn describe() -> DeviceInfo {
    let mut info = DeviceInfo::new(Device::Cpu, platform::processor_name());
    info.memory = memory::capacity();
    info.processors = threads::available();
    match Level::chosen() {
        Ok(level) => info.driver = level.name().into(),
        Err(problem) => info.problem = Some(problem.to_string()),
    }
    info
}

struct Cpu;

impl Backend for Cpu {
    fn device(&self) -> Device {
        Device::Cpu
    }

    fn capacity(&self) -> usize {
        memory::capacity()
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        memory::allocate(bytes)
    }

    fn upload(&self, from: &[u8], to: &mut Buffer) -> Result<()> {
        copy(from, memory::bytes_mut(to)?)
    }

    fn download(&self, from: &Buffer, to: &mut [u8]) -> Result<()> {
        copy(memory::bytes(from)?, to)
    }

    fn run(&self, job: Job<'_>) -> Result<()> {
        CPU_LAUNCHES.add(1);
        interpreter::run(job, Level::chosen()?, threads::worth)
    }

    fn gemm(&self, gemm: Gemm<'_>) -> Result<()> {
        CPU_LAUNCHES.add(1);
        gemm::run(gemm, threads::worth)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

fn copy(from: &[u8], to: &mut [u8]) -> Result<()> {
    if from.len() != to.len() {
        bail!(Internal, "cannot copy {} bytes into {}, which is a bug", from.len(), to.len());
    }
    threads::for_each_piece(to, |start, piece| {
        piece.copy_from_slice(&from[start..][..piece.len()])
    });
    Ok(())
}
