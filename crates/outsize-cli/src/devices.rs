//! `outsize devices`

use std::io::{self, Write};

use outsize::DeviceInfo;
use outsize_core::ByteSize;
use serde_json::{Value, json};

use crate::process::{self, Failure};

/// List the CPU and the GPUs, and say why any cannot be used
#[derive(clap::Args)]
pub struct Devices {
    /// Print a JSON list, with one object for each device
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(self) -> Result<(), Failure> {
        let devices = outsize::devices();
        process::print(|out| {
            if self.json {
                writeln!(out, "{:#}", devices.iter().map(to_json).collect::<Value>())
            } else {
                devices.iter().try_for_each(|device| describe(out, device))
            }
        })
    }
}

fn describe(out: &mut dyn Write, device: &DeviceInfo) -> io::Result<()> {
    writeln!(out, "{}  {}", device.id, device.name)?;
    let mut row = |label: &str, value: String| writeln!(out, "  {label:<27} {value}");
    let is_cpu = device.id == outsize::Device::Cpu;
    if device.memory > 0 {
        row("memory", ByteSize(device.memory).to_string())?;
    }
    if device.processors > 0 {
        row(if is_cpu { "threads" } else { "multiprocessors" }, device.processors.to_string())?;
    }
    if let Some(limits) = &device.limits {
        let extents = |[x, y, z]: [usize; 3]| format!("{x} x {y} x {z}");
        if let Some((major, minor)) = limits.compute_capability {
            row("compute capability", format!("{major}.{minor}"))?;
        }
        row("threads per block", limits.threads_per_block.to_string())?;
        row("threads per multiprocessor", limits.threads_per_multiprocessor.to_string())?;
        row("largest block", extents(limits.block))?;
        row("largest grid", extents(limits.grid))?;
        row("shared memory per block", ByteSize(limits.shared_memory_per_block).to_string())?;
    }
    if !device.driver.is_empty() {
        row(if is_cpu { "instructions" } else { "driver" }, device.driver.clone())?;
    }
    device.problem.iter().try_for_each(|problem| writeln!(out, "  cannot be used: {problem}"))
}

fn to_json(device: &DeviceInfo) -> Value {
    json!({
        "id": device.id.to_string(),
        "name": device.name,
        "memory": device.memory,
        "processors": device.processors,
        "driver": device.driver,
        "limits": device.limits.as_ref().map(|limits| json!({
            "compute_capability": limits.compute_capability,
            "threads_per_block": limits.threads_per_block,
            "threads_per_multiprocessor": limits.threads_per_multiprocessor,
            "block": limits.block,
            "grid": limits.grid,
            "shared_memory_per_block": limits.shared_memory_per_block,
        })),
        "problem": device.problem,
    })
}

#[cfg(test)]
mod tests {
    use outsize::{Device, GpuLimits};

    use super::*;

    #[test]
    fn a_gpu_shows_its_limits_and_its_problem() {
        let mut limits = GpuLimits::default();
        (limits.compute_capability, limits.grid) = (Some((9, 0)), [2147483647, 65535, 65535]);
        let mut gpu = DeviceInfo::new(Device::Cuda(1), "H100".into());
        (gpu.memory, gpu.limits, gpu.problem) = (80 << 30, Some(limits), Some("no NVRTC".into()));

        let mut text = Vec::new();
        describe(&mut text, &gpu).unwrap();
        let text = String::from_utf8(text).unwrap();
        for part in ["cuda:1  H100", "80.0 GiB", " 9.0", "2147483647 x 65535", "used: no NVRTC"] {
            assert!(text.contains(part), "{part} in {text}");
        }
        assert_eq!(to_json(&gpu)["limits"]["compute_capability"], json!([9, 0]));
    }
}
