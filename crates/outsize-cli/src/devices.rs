//! `outsize devices`

use std::io::{self, Write};

use outsize::{Config, Device, DeviceInfo, HealthCheck};
use outsize_core::ByteSize;
use serde_json::{Value, json};

use crate::process::{self, Failure};

/// List the CPU and the GPUs, and say why any cannot be used
#[derive(clap::Args)]
pub struct Devices {
    /// Print a JSON list, with one object for each device
    #[arg(long)]
    json: bool,

    /// Test each device, or the named one, with memory patterns and jobs whose answers are known
    #[arg(long)]
    test: bool,
}

impl Devices {
    pub fn run(self, config: &Config) -> Result<(), Failure> {
        // Otherwise no setting applies, so that a device that is named and unusable is explained.
        let settings = self.test.then(|| config.apply()).transpose()?;
        let named = settings.as_ref().map_or(Device::Auto, |settings| settings.device());
        let (mut reports, mut troubles) = (Vec::new(), Vec::new());
        for device in
            outsize::devices().iter().filter(|one| [one.id, Device::Auto].contains(&named))
        {
            let mut report = to_json(device);
            if !self.json {
                process::print(|out| describe(out, device))?;
            }
            match (self.test && device.problem.is_none()).then(|| outsize::test_device(device.id)) {
                Some(Ok(checks)) => {
                    if checks.iter().any(|check| check.fault.is_some()) {
                        troubles.push(format!("{} failed a test", device.id));
                    }
                    let entry =
                        |check: &HealthCheck| json!({"name": check.name, "fault": check.fault});
                    report["tests"] = checks.iter().map(entry).collect();
                    if !self.json {
                        process::print(|out| list_checks(out, device, &checks))?;
                    }
                }
                Some(Err(why)) => {
                    troubles.push(format!("{} could not be tested: {why}", device.id))
                }
                None => {}
            }
            reports.push(report);
        }
        if self.json {
            process::print(|out| writeln!(out, "{:#}", json!(reports)))?;
        }
        if troubles.is_empty() { Ok(()) } else { Err(Failure::new(troubles.join("\nerror: "))) }
    }
}

fn list_checks(out: &mut dyn Write, device: &DeviceInfo, checks: &[HealthCheck]) -> io::Result<()> {
    for HealthCheck { name, fault, .. } in checks {
        match fault {
            Some(fault) => writeln!(out, "  FAILED  {name}: {fault}")?,
            None => writeln!(out, "  passed  {name}")?,
        }
    }
    if device.has_watchdog == Some(true) {
        writeln!(
            out,
            "  The watchdog ends any launch that lasts a few seconds. outsize keeps its own shorter, \
             but another program that fails only on large inputs may be meeting it."
        )?;
    }
    Ok(())
}

fn describe(out: &mut dyn Write, device: &DeviceInfo) -> io::Result<()> {
    writeln!(out, "{}  {}", device.id, device.name)?;
    let mut row = |label: &str, value: String| writeln!(out, "  {label:<27} {value}");
    let is_cpu = device.id == Device::Cpu;
    if let Some(twin) = device.same_as {
        row("the same GPU as", twin.to_string())?;
    }
    if !is_cpu && !device.is_gpu {
        row("kind", "not a GPU, so auto never chooses it".into())?;
    }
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
        row("largest block", extents(limits.block))?;
        // OpenCL does not tell these.
        if limits.compute_capability.is_some() {
            row("largest grid", extents(limits.grid))?;
            row("threads per multiprocessor", limits.threads_per_multiprocessor.to_string())?;
        }
        row("shared memory per block", ByteSize(limits.shared_memory_per_block).to_string())?;
        if limits.largest_allocation < device.memory {
            row("largest allocation", ByteSize(limits.largest_allocation).to_string())?;
        }
        let needs =
            [(limits.has_float64, "float64"), (limits.has_exact_division, "float32 division")];
        for (_, work) in needs.into_iter().filter(|(is_met, _)| !is_met) {
            row("left to the CPU", work.into())?;
        }
    }
    if device.is_gpu && device.problem.is_none() {
        let state = device.has_watchdog.map(|is_on| if is_on { "on" } else { "off" });
        row("watchdog", state.unwrap_or("the driver does not say").into())?;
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
            "largest_allocation": limits.largest_allocation,
            "shares_memory": limits.shares_memory,
            "has_float64": limits.has_float64,
            "has_exact_division": limits.has_exact_division,
            "has_atomics_64": limits.has_atomics_64,
        })),
        "is_gpu": device.is_gpu,
        "same_as": device.same_as.map(|twin| twin.to_string()),
        "has_watchdog": device.has_watchdog,
        "problem": device.problem,
    })
}

#[cfg(test)]
mod tests {
    use outsize::GpuLimits;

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

    #[test]
    fn a_watchdog_and_a_twin_are_told() {
        let mut gpu = DeviceInfo::new(Device::OpenCl(0), "GTX".into());
        (gpu.has_watchdog, gpu.same_as) = (Some(true), Some(Device::Cuda(0)));

        let mut text = Vec::new();
        describe(&mut text, &gpu).unwrap();
        list_checks(&mut text, &gpu, &[]).unwrap();
        let text = String::from_utf8(text).unwrap();
        for part in [" cuda:0\n", " on\n", "watchdog ends"] {
            assert!(text.contains(part), "{part} in {text}");
        }
    }
}
