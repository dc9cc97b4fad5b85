//! `outsize check`

use outsize::kernel::{Advice, Finding, Place, Report};
use outsize::{Config, Device};
use serde_json::{Value, json};

use super::{ARGUMENTS, Call};
use crate::process::{self, Failure};

const HAS_FINDINGS: u8 = 1;
const IS_PARTIAL: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  outsize check scale.cu --grid 4 --block 256 'inout:f32[1000]=rand' f32=2.5 i32=1000
  outsize check blur.cu --kernel blur --threads 640,480 in:image.npy 'out:f32[480,640]' --json

The exit code is 1 if there are findings, and 3 if there are none but the check was partial.";

/// Simulate a CUDA kernel, and say what is wrong with it. It needs no GPU
#[derive(clap::Args)]
#[command(after_help = format!("{ARGUMENTS}\n\n{EXAMPLES}"))]
pub struct Check {
    #[command(flatten)]
    call: Call,

    /// Check only the first, last and edge blocks
    #[arg(long)]
    quick: bool,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, config: Config) -> Result<u8, Failure> {
        // Naming a GPU would start it.
        let _settings = config.device(Device::Cpu).apply()?;
        let (arguments, _) = self.call.arguments()?;
        let report =
            self.call.kernel()?.check(&self.call.launch().quick(self.quick), &arguments)?;

        self.call.announce(&report.plan);
        process::print(|out| match self.json {
            true => writeln!(out, "{:#}", to_json(&report)),
            false => writeln!(out, "{report}"),
        })?;
        Ok(match (report.findings.is_empty(), report.is_complete()) {
            (false, _) => HAS_FINDINGS,
            (true, false) => IS_PARTIAL,
            (true, true) => 0,
        })
    }
}

fn to_json(report: &Report) -> Value {
    let plan = &report.plan;
    let [grid, block] = [plan.grid, plan.block].map(|dim| [dim.x, dim.y, dim.z]);
    json!({
        "complete": report.is_complete(),
        "findings": report.findings.iter().map(finding).collect::<Value>(),
        "advice": report.advice.iter().map(advice).collect::<Value>(),
        "gaps": report.gaps,
        "kernel": plan.kernel,
        "grid": grid,
        "block": block,
        "printed": String::from_utf8_lossy(&report.printed),
    })
}

fn finding(finding: &Finding) -> Value {
    let mut object = located(&finding.kind.to_string(), finding.place.as_ref());
    object["related_lines"] = finding.related_lines().into();
    object["message"] = finding.explanation().into();
    object["help"] = finding.help.clone().into();
    object
}

fn advice(advice: &Advice) -> Value {
    let mut object = located(&advice.kind.to_string(), advice.place.as_ref());
    object["factor"] = advice.factor.into();
    object["message"] = format!("{}\nhelp: {}", advice.message, advice.help).into();
    object["help"] = advice.help.clone().into();
    object
}

fn located(kind: &str, place: Option<&Place>) -> Value {
    json!({
        "kind": kind,
        "file": place.map(|place| &place.file),
        "line": place.map(|place| place.line),
        "column": place.and_then(|place| place.column),
    })
}
