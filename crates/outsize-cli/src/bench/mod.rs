//! `outsize bench`

mod cases;

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use outsize::{Array, Config, Device, DeviceInfo};
use serde_json::json;

use crate::diagnostic::Diagnostic;
use crate::interpreter::Interpreter;
use crate::process::{self, Failure};
use crate::syntax;
use crate::value::Value;
use cases::{Case, Sizes, Unit};

const WARM_UPS: usize = 2;
const MIN_RUNS: usize = 5;
const MIN_TIME: Duration = Duration::from_millis(200);
/// What the inputs and the largest result take, with room to spare.
const BYTES_PER_ELEMENT: usize = 64;

/// Time single operations on stored random data, against the peak measured in the same run
#[derive(clap::Args)]
pub struct Bench {
    /// Elements in each input [default: 2^26 on the CPU and 2^28 on a GPU, if memory allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(64..1 << 40))]
    elements: Option<u64>,

    /// Print a JSON list, with one object for each device
    #[arg(long)]
    json: bool,
}

struct Timing {
    case: Case,
    seconds: f64,
    share_of_peak: f64,
}

impl Timing {
    fn rate(&self) -> f64 {
        self.case.amount as f64 / self.seconds
    }
}

impl Bench {
    pub fn run(self, config: &Config) -> Result<(), Failure> {
        let named = config.apply()?.device();
        let mut devices = outsize::devices();
        devices.retain(|device| {
            device.problem.is_none() && [device.id, Device::Auto].contains(&named)
        });
        let mut reports = Vec::new();
        for device in &devices {
            let sizes = Sizes::new(self.elements.map_or(default_elements(device), |n| n as usize));
            let timings = measure(device.id, sizes)?;
            if self.json {
                reports.push(to_json(device, sizes, &timings));
            } else {
                process::print(|out| tabulate(out, device, sizes, &timings))?;
            }
        }
        if self.json {
            process::print(|out| writeln!(out, "{:#}", json!(reports)))?;
        }
        Ok(())
    }
}

fn default_elements(device: &DeviceInfo) -> usize {
    let wanted = if device.id == Device::Cpu { 26 } else { 28 };
    1 << (device.memory / BYTES_PER_ELEMENT).max(64).ilog2().min(wanted)
}

/// Runs a PROGRAM of one statement, stores its result on the device, and waits.
fn compute(program: &str, variables: &HashMap<&str, Value>) -> Result<Array, Failure> {
    let explain = |mistake: Diagnostic| Failure(mistake.render(program));
    let statements = syntax::parse(program).map_err(explain)?;
    let value = Interpreter::new(variables.clone()).run(&[], &statements[0]).map_err(explain)?;
    Ok(value.to::<Array>().map_err(explain)?.eval()?)
}

fn measure(device: Device, sizes: Sizes) -> Result<Vec<Timing>, Failure> {
    let _on_device = Config::new().device(device).apply()?;
    let mut variables = HashMap::new();
    for (name, program) in sizes.inputs() {
        variables.insert(name, Value::Array(compute(&program, &variables)?));
    }
    let mut timings: Vec<Timing> = Vec::new();
    for case in sizes.cases() {
        let seconds = median_seconds(|| compute(case.program, &variables).map(drop))?;
        let rate = case.amount as f64 / seconds;
        let peak = timings.iter().find(|earlier| earlier.case.name == case.peak);
        let share_of_peak = rate / peak.map_or(rate, Timing::rate);
        timings.push(Timing { case, seconds, share_of_peak });
    }
    Ok(timings)
}

fn median_seconds(run: impl Fn() -> Result<(), Failure>) -> Result<f64, Failure> {
    (0..WARM_UPS).try_for_each(|_| run())?;
    let (begun, mut times) = (Instant::now(), Vec::new());
    while times.len() < MIN_RUNS || begun.elapsed() < MIN_TIME {
        let started = Instant::now();
        run()?;
        times.push(started.elapsed());
    }
    times.sort_unstable();
    Ok(times[times.len() / 2].as_secs_f64())
}

fn tabulate(
    out: &mut dyn Write,
    device: &DeviceInfo,
    sizes: Sizes,
    timings: &[Timing],
) -> io::Result<()> {
    writeln!(out, "{}  {}, {} elements", device.id, device.name, sizes.elements)?;
    writeln!(out, "  {:<40} {:>10} {:>17}  share of peak", "operation", "ms", "rate")?;
    for timing in timings {
        let Timing { case: Case { name, program, unit, peak, .. }, seconds, .. } = timing;
        let unit = if *unit == Unit::Bytes { "GB/s" } else { "GFLOP/s" };
        let share = match timing.share_of_peak * 100.0 {
            _ if name == peak => format!("the peak: {name}"),
            percent => format!("{percent:3.0}% of {peak}"),
        };
        let (ms, rate) = (seconds * 1e3, timing.rate() / 1e9);
        writeln!(out, "  {program:<40} {ms:10.3} {rate:9.1} {unit:<7}  {share}")?;
    }
    Ok(())
}

fn to_json(device: &DeviceInfo, sizes: Sizes, timings: &[Timing]) -> serde_json::Value {
    let operation = |timing: &Timing| {
        json!({
            "name": timing.case.name,
            "program": timing.case.program,
            "seconds": timing.seconds,
            "rate": timing.rate(),
            "unit": if timing.case.unit == Unit::Bytes { "B/s" } else { "FLOP/s" },
            "share_of_peak": timing.share_of_peak,
        })
    };
    let inputs =
        sizes.inputs().into_iter().map(|(name, program)| (name.to_owned(), program.into()));
    json!({
        "id": device.id.to_string(),
        "name": device.name,
        "elements": sizes.elements,
        "inputs": inputs.collect::<serde_json::Map<_, _>>(),
        "operations": timings.iter().map(operation).collect::<Vec<_>>(),
    })
}
