//! Times every case at one size.

use std::time::Duration;

use outsize::{Config, Device, Timing};

use super::cases::{Case, Sizes};
use super::program::Program;

const TIME: Duration = Duration::from_millis(200);

pub struct Operation {
    pub case: Case,
    pub timing: Timing,
    /// Of the case that it names as its peak.
    pub share_of_peak: f64,
}

impl Operation {
    pub fn rate(&self) -> f64 {
        self.case.amount as f64 / self.timing.median.as_secs_f64()
    }
}

/// It leaves out what the device lacks.
pub fn measure(device: Device, sizes: Sizes) -> outsize::Result<Vec<Operation>> {
    let _on_device = Config::new().device(device).apply()?;
    let mut operations: Vec<Operation> = Vec::new();
    for case in sizes.cases() {
        let program = Program::new(case.program);
        let timing = program.time(TIME, &program.inputs(sizes)?)?;
        let mut operation = Operation { case, timing, share_of_peak: 1.0 };
        if let Some(peak) =
            operations.iter().find(|earlier| earlier.case.name == operation.case.peak)
        {
            operation.share_of_peak = operation.rate() / peak.rate();
        }
        operations.extend((timing.device == device).then_some(operation));
    }
    Ok(operations)
}
