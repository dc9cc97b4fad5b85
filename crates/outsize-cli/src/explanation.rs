//! What `outsize eval --explain` prints.

use outsize::{Estimate, ExplainedStage, Explanation};
use serde_json::{Map, Value, json};

use crate::process::{self, Failure};

/// `already_run` is how many stages the PROGRAM's statements could not do without.
pub fn print(explanation: &Explanation, already_run: usize, as_json: bool) -> Result<(), Failure> {
    process::print(|out| {
        if as_json {
            return writeln!(out, "{:#}", to_json(explanation, already_run));
        }
        if already_run > 0 {
            writeln!(out, "{already_run} earlier stage(s) had to run to reach the result")?;
        }
        writeln!(out, "{explanation}")
    })
}

fn to_json(explanation: &Explanation, already_run: usize) -> Value {
    let peaks =
        explanation.peak_bytes.iter().map(|(device, bytes)| (device.to_string(), json!(bytes)));
    json!({
        "stages_already_run": already_run,
        "stages": explanation.stages.iter().map(stage).collect::<Value>(),
        "peak_bytes": peaks.collect::<Map<_, _>>(),
    })
}

fn stage(stage: &ExplainedStage) -> Value {
    let results =
        stage.results.iter().map(|(shape, dtype)| json!({"shape": shape, "dtype": dtype.name()}));
    json!({
        "results": results.collect::<Value>(),
        "operations": stage.operations,
        "refusals": stage.refusals,
        "device": stage.device.to_string(),
        "reason": stage.reason,
        "estimates": stage.estimates.iter().map(estimate).collect::<Value>(),
        "tiles": stage.tiles,
        "bytes_moved": stage.bytes_moved,
    })
}

fn estimate(estimate: &Estimate) -> Value {
    json!({
        "device": estimate.device.to_string(),
        "compute": estimate.compute.as_secs_f64(),
        "transfer": estimate.transfer.as_secs_f64(),
        "setup": estimate.setup.as_secs_f64(),
        "charged": estimate.charged.as_secs_f64(),
        "is_measured": estimate.is_measured,
    })
}
