//! What a timing found.

use std::fmt;
use std::time::Duration;

use outsize_core::{Device, Seconds};

use crate::Rate;

/// The time of a job, and what it went to. It displays as a report.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// Of the warmed calls, by the wall clock.
    pub median: Duration,
    /// The width of the middle half of them.
    pub spread: Duration,
    /// How many they were.
    pub runs: usize,
    /// The very first call, which may compile and upload.
    pub first: Breakdown,
    /// A warmed call that waits after each step, and so may take longer than the median.
    pub warmed: Breakdown,
    /// The device that computed for longest.
    pub device: Device,
    /// What one call reads and writes, each array once in each pass.
    pub bytes: f64,
    /// Its floating-point operations, a function such as `exp` counting as one.
    pub flops: f64,
    /// What takes the largest part of the time.
    pub bound: Bound,
    /// The rate as a share of the measured peak of that; for [`Bound::Launch`], of memory or
    /// arithmetic. Data in cache can pass 1. `None` if the peak is unknown, as a disk's is.
    pub share_of_peak: Option<f64>,
}

/// The parts of one call. What they leave of the total is the host's own work, such as building
/// the graph and starting a device.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Breakdown {
    /// By the wall clock.
    pub total: Duration,
    /// Compiling kernels, or loading them from the cache.
    pub compile: Duration,
    /// Copies that no computing hides: across a GPU's link, to and from files and vectors.
    pub transfer: Duration,
    /// Launches, until they have finished.
    pub compute: Duration,
}

/// What limits a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// The fixed cost of each operation and pass: the arrays are too small.
    Launch,
    /// Copying the data to or from where it is computed.
    Link,
    /// The device's own memory.
    Memory,
    /// Its arithmetic.
    Arithmetic,
}

impl Timing {
    /// [`bytes`](Self::bytes) over the median.
    pub fn bytes_per_second(&self) -> f64 {
        self.bytes / self.median.as_secs_f64()
    }

    /// [`flops`](Self::flops) over the median.
    pub fn flops_per_second(&self) -> f64 {
        self.flops / self.median.as_secs_f64()
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Launch => "launch",
            Self::Link => "link",
            Self::Memory => "memory",
            Self::Arithmetic => "arithmetic",
        })
    }
}

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [total, compile, transfer, compute] =
            [self.total, self.compile, self.transfer, self.compute].map(Seconds);
        write!(f, "{total}: compile {compile}, transfer {transfer}, compute {compute}")
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { runs, device, bound, first, warmed, .. } = self;
        let [median, spread] = [self.median, self.spread].map(Seconds);
        writeln!(f, "{median} on {device}: the median of {runs} calls, with a spread of {spread}")?;
        let rates = [Rate::Bytes(self.bytes_per_second()), Rate::Flops(self.flops_per_second())];
        write!(f, "{} and {}; bound by {bound}", rates[0], rates[1])?;
        if let Some(share) = self.share_of_peak {
            write!(f, ", at {:.0}% of the peak", 100.0 * share)?;
        }
        write!(f, "\nfirst call   {first}\nwarmed call  {warmed}")
    }
}
