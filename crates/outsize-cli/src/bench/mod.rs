//! `outsize bench`

mod cases;
mod operations;
mod plot;
mod program;
mod report;
mod sweep;

use std::path::PathBuf;

use outsize::{Config, Device, DeviceInfo, Peaks};
use serde_json::json;

use crate::process::{self, Failure};
use cases::Sizes;
use operations::Operation;
use sweep::Series;

/// What the inputs and the largest result take, with room to spare.
const BYTES_PER_ELEMENT: usize = 64;

/// Time single operations on every device, and find the size at which each GPU overtakes the CPU
#[derive(clap::Args)]
pub struct Bench {
    /// Elements in each input [default: 2^26 on the CPU and 2^28 on a GPU, if memory allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(64..1 << 40))]
    elements: Option<u64>,

    /// Print a JSON list, with one object for each device
    #[arg(long)]
    json: bool,

    /// Draw rate against size, with the peaks
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// All that was measured of one device.
struct Measured {
    device: DeviceInfo,
    sizes: Sizes,
    /// Unless the budgets left no room to measure them.
    peaks: Option<Peaks>,
    operations: Vec<Operation>,
    series: Vec<Series>,
}

impl Bench {
    pub fn run(self, config: &Config) -> Result<(), Failure> {
        self.plot.as_deref().map_or(Ok(()), plot::check_destination)?;
        let settings = config.apply()?;
        let mut devices = outsize::devices();
        // Whichever device is named, it is compared with the CPU.
        let cpu_sizes = self.sizes(&devices[0]);
        let on_cpu = sweep::measure(Device::Cpu, cpu_sizes.elements, cpu_sizes.elements)?;
        devices.retain(|device| {
            device.problem.is_none() && [device.id, Device::Auto].contains(&settings.device())
        });

        let mut all = Vec::new();
        for device in devices {
            let (id, sizes) = (device.id, self.sizes(&device));
            let peaks = match outsize::calibrate(id) {
                Err(why) if why.is_shortage() => None,
                peaks => Some(peaks?),
            };
            let series = match id {
                Device::Cpu => on_cpu.clone(),
                _ => sweep::measure(id, sizes.elements, cpu_sizes.elements)?,
            };
            let operations = operations::measure(id, sizes)?;
            let measured = Measured { device, sizes, peaks, operations, series };
            if !self.json {
                process::print(|out| report::tabulate(out, &measured, &on_cpu))?;
            }
            all.push(measured);
        }
        if self.json {
            let reports: Vec<_> = all.iter().map(|one| report::to_json(one, &on_cpu)).collect();
            process::print(|out| writeln!(out, "{:#}", json!(reports)))?;
        }
        self.plot.map_or(Ok(()), |path| plot::save(&path, &all, &on_cpu))
    }

    fn sizes(&self, device: &DeviceInfo) -> Sizes {
        let wanted = match device.id {
            Device::Cpu => 26,
            _ if device.is_gpu => 28,
            // A CPU through OpenCL is slow at kernels that are shaped for a GPU.
            _ => 20,
        };
        let fitting = 1 << (device.memory / BYTES_PER_ELEMENT).max(64).ilog2().min(wanted);
        Sizes::new(self.elements.map_or(fitting, |elements| elements as usize))
    }
}
