//! Times a few cases at every size, to find where a GPU overtakes the CPU.

use std::iter::successors;
use std::time::Duration;

use outsize::{Config, Device};

use super::cases::{Case, Sizes};
use super::program::Program;

pub const SWEPT: [&str; 4] = ["add", "fused chain", "sum", "matmul float32"];
const SMALLEST: usize = 64;
const TIME: Duration = Duration::from_millis(20);
/// A series ends at the first call that takes so many seconds.
const LONG_ENOUGH: f64 = 0.1;

/// One case on one device.
#[derive(Clone)]
pub struct Series {
    pub case: Case,
    /// Whether the inputs come from the host for every call, and the result goes back.
    pub with_copies: bool,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub struct Point {
    /// In each input.
    pub elements: usize,
    pub seconds: f64,
    pub rate: f64,
}

/// Up to `most` elements on the device, and to `most_on_host` with copies.
pub fn measure(device: Device, most: usize, most_on_host: usize) -> outsize::Result<Vec<Series>> {
    let _on_device = Config::new().device(device).apply()?;
    let mut all = Vec::new();
    for name in SWEPT {
        all.push(series(name, None, most)?);
        if device != Device::Cpu {
            all.push(series(name, Some(device), most.min(most_on_host))?);
        }
    }
    Ok(all)
}

fn series(name: &str, copied_to: Option<Device>, most: usize) -> outsize::Result<Series> {
    let case = |sizes: Sizes| {
        sizes.cases().into_iter().find(|case| case.name == name).expect("it is a case")
    };
    let mut points = Vec::new();
    for sizes in
        successors(Some(SMALLEST), |n| Some(n * 4)).take_while(|&n| n <= most).map(Sizes::new)
    {
        let case = case(sizes);
        let program = Program::new(case.program);
        let inputs = program.inputs(sizes)?;
        let timing = match copied_to {
            Some(device) => program.time_with_copies(TIME, &inputs, device)?,
            None => program.time(TIME, &inputs)?,
        };
        let seconds = timing.median.as_secs_f64();
        points.push(Point {
            elements: inputs[0].1.size(),
            seconds,
            rate: case.amount as f64 / seconds,
        });
        if seconds > LONG_ENOUGH {
            break;
        }
    }
    Ok(Series { case: case(Sizes::new(SMALLEST)), with_copies: copied_to.is_some(), points })
}

impl Series {
    /// The elements from which this is faster than the CPU at every size that both were timed at.
    pub fn overtakes_at(&self, on_cpu: &[Self]) -> Option<usize> {
        let cpu = on_cpu.iter().find(|cpu| cpu.case.name == self.case.name)?;
        let lead =
            |(own, cpu): (&Point, &Point)| (own.elements as f64, (cpu.seconds / own.seconds).ln());
        let leads: Vec<_> = self.points.iter().zip(&cpu.points).map(lead).collect();
        let Some(last_behind) = leads.iter().rposition(|(_, lead)| *lead <= 0.0) else {
            return self.points.first().map(|point| point.elements);
        };
        let ((small, behind), (large, ahead)) = (leads[last_behind], *leads.get(last_behind + 1)?);
        let between = small * (large / small).powf(behind / (behind - ahead));
        // Two digits are all that the timings bear.
        let unit = 10_f64.powi(between.log10() as i32 - 1).max(1.0);
        Some(((between / unit).round() * unit) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_overtakes_where_it_takes_the_lead_for_good() {
        let series = |times: [f64; 4]| {
            let point = |(elements, seconds)| Point { elements, seconds, rate: 0.0 };
            let points = [100, 1000, 4000, 16_000].into_iter().zip(times).map(point).collect();
            Series { case: Sizes::new(64).cases().remove(1), with_copies: false, points }
        };
        let on_cpu = [series([2.0, 2.0, 8.0, 32.0])];
        assert_eq!(series([1.0, 4.0, 4.0, 4.0]).overtakes_at(&on_cpu), Some(2000));
        assert_eq!(series([1.0; 4]).overtakes_at(&on_cpu), Some(100));
        assert_eq!(series([1.0, 1.0, 1.0, 33.0]).overtakes_at(&on_cpu), None);
    }
}
