//! An explanation as a report.

use std::fmt;

use outsize_core::shape::Tuple;
use outsize_core::{ByteSize, Seconds};

use super::{Estimate, ExplainedStage, Explanation};

/// A longer list of operations is shown as counts.
const LISTED: usize = 12;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, stage) in (1..).zip(&self.stages) {
            write!(f, "stage {number}: {stage}")?;
        }
        let total = |of: fn(&ExplainedStage) -> usize| {
            self.stages.iter().map(of).fold(0, usize::saturating_add)
        };
        let peak = |&(device, bytes): &(_, usize)| format!("{} on {device}", ByteSize(bytes));
        write!(
            f,
            "{} over the data, {} moved, peak memory {}",
            counted(total(|stage| stage.passes), "pass", "passes"),
            ByteSize(total(|stage| stage.bytes_moved)),
            joined(self.peak_bytes.iter().map(peak))
        )
    }
}

impl fmt::Display for ExplainedStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results = self.results.iter().map(|(shape, dtype)| format!("{} {dtype}", Tuple(shape)));
        let times =
            if self.passes > 1 { format!(", {} times", self.passes) } else { String::new() };
        writeln!(f, "{}{times}", joined(results))?;
        writeln!(f, "  computes   {}", operations(&self.operations))?;
        self.refusals.iter().try_for_each(|why| writeln!(f, "  not fused  {why}"))?;
        writeln!(f, "  runs on    {}, since {}", self.device, self.reason)?;
        let (tiles, moved) = (counted(self.tiles, "tile", "tiles"), ByteSize(self.bytes_moved));
        write!(f, "  in         {tiles}, with {moved} moved")?;
        match self.bytes_spilled {
            0 => writeln!(f)?,
            bytes => writeln!(f, " and {} spilled to disk", ByteSize(bytes))?,
        }
        if !self.estimates.is_empty() {
            writeln!(
                f,
                "  estimates  {:>10} {:>10} {:>10} {:>10}",
                "compute", "transfer", "setup", "charged"
            )?;
        }
        for &Estimate { device, compute, transfer, setup, charged, is_measured } in &self.estimates
        {
            write!(f, "    {device:<8}")?;
            let times = [compute, transfer, setup, charged].map(Seconds);
            times.iter().try_for_each(|time| write!(f, " {time:>10}"))?;
            writeln!(f, "{}", if is_measured { "" } else { "  (a guess)" })?;
        }
        Ok(())
    }
}

fn operations(names: &[String]) -> String {
    if names.is_empty() {
        return "a copy".into();
    }
    if names.len() <= LISTED {
        return names.join(", ");
    }
    let firsts = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
    joined(firsts.map(|(_, name)| match names.iter().filter(|other| *other == name).count() {
        1 => name.clone(),
        count => format!("{count} x {name}"),
    }))
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
