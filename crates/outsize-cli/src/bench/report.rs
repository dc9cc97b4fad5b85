//! A device's figures, as a table or as JSON.

use std::io::{self, Write};

use outsize::Device;
use serde_json::{Map, Value, json};

use super::Measured;
use super::cases::{Case, Unit};
use super::operations::Operation;
use super::sweep::Series;

pub fn tabulate(out: &mut dyn Write, measured: &Measured, on_cpu: &[Series]) -> io::Result<()> {
    let Measured { device, sizes, peaks, operations, series } = measured;
    writeln!(out, "{}  {}, {} elements", device.id, device.name, sizes.elements)?;
    writeln!(
        out,
        "  {:<40} {:>10} {:>17}  {:<10}  share of peak",
        "operation", "ms", "rate", "bound by"
    )?;
    for operation @ Operation { case, timing, share_of_peak } in operations {
        let Case { name, program, unit, peak, .. } = case;
        let share = match share_of_peak * 100.0 {
            _ if name == peak => format!("the peak: {name}"),
            percent => format!("{percent:3.0}% of {peak}"),
        };
        let (ms, rate) = (timing.median.as_secs_f64() * 1e3, operation.rate() / 1e9);
        writeln!(
            out,
            "  {program:<40} {ms:10.3} {rate:9.2} {:<7}  {:<10}  {share}",
            unit.giga(),
            timing.bound
        )?;
    }
    if device.id == Device::Cpu {
        return Ok(());
    }
    let [up, down] = [peaks.upload, peaks.download].map(|rate| rate / 1e9);
    writeln!(
        out,
        "  the link carries {up:.1} GB/s from the host, and {down:.1} GB/s back into a new vector"
    )?;
    writeln!(
        out,
        "  {:<40} {:>14} {:>14}",
        "faster than the CPU from (elements)", "resident", "with copies"
    )?;
    for pair in series.chunks(2) {
        write!(out, "  {:<40}", pair[0].case.program)?;
        for series in pair {
            write!(
                out,
                " {:>14}",
                series.overtakes_at(on_cpu).map_or("at no size run".into(), |n| n.to_string())
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn to_json(measured: &Measured, on_cpu: &[Series]) -> Value {
    let Measured { device, sizes, peaks, operations, series } = measured;
    let unit = |case: &Case| if case.unit == Unit::Bytes { "B/s" } else { "FLOP/s" };
    let operation = |operation @ Operation { case, timing, share_of_peak }: &Operation| {
        json!({
            "name": case.name,
            "program": case.program,
            "seconds": timing.median.as_secs_f64(),
            "spread": timing.spread.as_secs_f64(),
            "rate": operation.rate(),
            "unit": unit(case),
            "share_of_peak": share_of_peak,
            "bound": timing.bound.to_string(),
        })
    };
    let sweep = |series @ Series { case, with_copies, points }: &Series| {
        json!({
            "name": case.name,
            "with_copies": with_copies,
            "elements": points.iter().map(|point| point.elements).collect::<Value>(),
            "rates": points.iter().map(|point| point.rate).collect::<Value>(),
            "unit": unit(case),
            "overtakes_cpu_at": series.overtakes_at(on_cpu),
        })
    };
    let inputs =
        sizes.inputs().into_iter().map(|(name, program)| (name.to_owned(), program.into()));
    let link = (device.id != Device::Cpu).then_some(peaks);
    json!({
        "id": device.id.to_string(),
        "name": device.name,
        "elements": sizes.elements,
        "inputs": inputs.collect::<Map<_, _>>(),
        "operations": operations.iter().map(operation).collect::<Value>(),
        "link": link.map(|peaks| json!({"upload": peaks.upload, "download": peaks.download})),
        "sweeps": series.iter().map(sweep).collect::<Value>(),
    })
}
