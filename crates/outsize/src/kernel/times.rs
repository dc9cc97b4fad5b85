//! How long a launch took.

use std::fmt;
use std::time::Duration;

use outsize_core::{Device, Result, Seconds};

use crate::Rate;
use crate::place::Machine;
use crate::progress::Request;
use crate::store::Tier;

/// The parts of one launch. It displays as a report.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Times {
    /// A CUDA GPU, or [`Device::Cpu`] for the simulator, whose times say nothing of a GPU's.
    pub device: Device,
    /// Filling the kernel's buffers.
    pub copy_in: Duration,
    /// The kernel alone, on a GPU by its own clock.
    pub kernel: Duration,
    /// Bringing the results to RAM.
    pub copy_out: Duration,
    /// What the kernel loaded and stored in global memory. The simulator counts it; on a GPU it is
    /// the size of each buffer, twice for an in-out one.
    pub bytes: u64,
    /// Their rate as a share of the device's measured peak, unless there was no room to measure.
    pub share_of_peak: Option<f64>,
    /// The instructions of all threads together, which only the simulator counts.
    pub thread_instructions: Option<u64>,
}

impl Times {
    pub(super) fn new(device: Device, [copy_in, kernel, copy_out]: [Duration; 3]) -> Self {
        let (bytes, share_of_peak, thread_instructions) = (0, None, None);
        Self { device, copy_in, kernel, copy_out, bytes, share_of_peak, thread_instructions }
    }

    /// Sets the bytes that were moved beside the peak of `tier`, which is measured if need be.
    pub(super) fn moving(mut self, bytes: u64, tier: &'static Tier) -> Result<Self> {
        let machine = Machine::current();
        machine.settle(tier, &Request::begin()?)?;
        let known = machine.find(tier.device()).filter(|known| known.is_measured);
        self.bytes = bytes;
        self.share_of_peak = known.map(|it| self.bytes_per_second() / it.profile.memory.peak());
        Ok(self)
    }

    /// [`bytes`](Self::bytes) over the kernel's time.
    pub fn bytes_per_second(&self) -> f64 {
        self.per_second(self.bytes)
    }

    fn per_second(&self, amount: u64) -> f64 {
        amount as f64 / self.kernel.as_secs_f64().max(1e-9)
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [copy_in, kernel, copy_out] = [self.copy_in, self.kernel, self.copy_out].map(Seconds);
        writeln!(f, "copy in    {copy_in}\nkernel     {kernel}\ncopy out   {copy_out}")?;
        write!(f, "bandwidth  {}", Rate::Bytes(self.bytes_per_second()))?;
        if let Some(share) = self.share_of_peak {
            write!(f, ", {:.1}% of the measured peak of {}", 100.0 * share, self.device)?;
        }
        match self.thread_instructions {
            Some(instructions) => write!(
                f,
                "\nThese are the simulator's times, not a GPU's: it ran {:.1} million \
                 thread-instructions per second.",
                self.per_second(instructions) / 1e6
            ),
            None => write!(f, "\nThat counts each buffer as read or written once."),
        }
    }
}
