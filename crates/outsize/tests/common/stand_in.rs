//! A GPU made of the CPU, so that uploads, eviction and refusals are tested on any machine.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use outsize_core::counters::{BYTES_DOWNLOADED, BYTES_UPLOADED, GPU_LAUNCHES};
use outsize_core::routine::{Call, Routine, Task};
use outsize_core::{
    Backend, Buffer, Device, DeviceInfo, Drain, Fill, Gemm, Job, LaunchLimit, Memory, Result, bail,
};

pub const DEVICE: Device = Device::Cuda(99);
const CARD: usize = 1 << 30;

/// What the card really has. A test lowers it to play another process; the card does not let on.
pub static ROOM: AtomicUsize = AtomicUsize::new(CARD);
static HELD: AtomicUsize = AtomicUsize::new(0);

pub fn install() -> DeviceInfo {
    outsize::testing::install(&StandIn { device: DEVICE, fault: None });
    DeviceInfo::new(DEVICE, "stand-in".into())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Launching,
    /// A launch that seemed to succeed.
    Finishing,
    /// In each large result of a stage, one bit stays set.
    StuckBit,
    WrongProducts,
    NoCufft,
    /// Memory runs out at the end of each routine.
    LateShortage,
}

pub struct StandIn {
    pub device: Device,
    pub fault: Option<Fault>,
}

impl StandIn {
    fn check(&self, fault: Fault) -> Result<()> {
        if self.fault == Some(fault) {
            bail!(Device, "{} failed at {fault:?}", self.device);
        }
        Ok(())
    }
}

struct Own(Buffer);

impl Memory for Own {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn host(&self) -> Option<&[u8]> {
        self.0.host()
    }

    fn host_mut(&mut self) -> Option<&mut [u8]> {
        self.0.host_mut()
    }
}

impl Drop for Own {
    fn drop(&mut self) {
        HELD.fetch_sub(self.size(), SeqCst);
    }
}

fn assert_own(buffer: &Buffer) {
    assert!((buffer.as_ref() as &dyn Any).is::<Own>(), "a GPU was given a foreign buffer");
}

impl Backend for StandIn {
    fn device(&self) -> Device {
        self.device
    }

    fn available(&self) -> usize {
        CARD
    }

    fn workspace(&self, budget: usize) -> usize {
        budget / 3
    }

    fn respect(&self, _: usize) {}

    fn launch_limit(&self) -> LaunchLimit {
        outsize_cpu::backend().launch_limit()
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let mut own = Own(outsize_cpu::backend().allocate(bytes)?);
        if HELD.fetch_add(bytes, SeqCst) + bytes > ROOM.load(SeqCst) {
            bail!(Memory, "{} is out of memory", self.device);
        }
        // So that what is never written cannot pass for zeros.
        own.host_mut().unwrap().fill(0xa5);
        Ok(Box::new(own))
    }

    fn upload(&self, to: &mut Buffer, part: Range<usize>, fill: Fill<'_>) -> Result<()> {
        assert_own(to);
        BYTES_UPLOADED.add(part.len());
        outsize_cpu::backend().upload(to, part, fill)
    }

    fn download(&self, from: &Buffer, part: Range<usize>, drain: Drain<'_>) -> Result<()> {
        assert_own(from);
        BYTES_DOWNLOADED.add(part.len());
        outsize_cpu::backend().download(from, part, drain)
    }

    fn run(&self, job: Job<'_>) -> Result<()> {
        let (stage, sources, mut targets) = job.into_parts();
        sources.iter().copied().chain(targets.iter().map(|target| &**target)).for_each(assert_own);
        GPU_LAUNCHES.add(1);
        self.check(Fault::Launching)?;
        let lent = targets.iter_mut().map(|target| &mut **target).collect();
        outsize_cpu::backend().run(Job::new(stage, sources, lent)?)?;
        if let Some(byte) = targets[0].host_mut().unwrap().get_mut(100_000) {
            *byte |= u8::from(self.fault == Some(Fault::StuckBit));
        }
        Ok(())
    }

    fn gemm(&self, mut gemm: Gemm<'_>) -> Result<()> {
        [gemm.a.buffer, gemm.b.buffer, gemm.c.buffer].into_iter().for_each(assert_own);
        GPU_LAUNCHES.add(1);
        self.check(Fault::Launching)?;
        gemm.k -= usize::from(self.fault == Some(Fault::WrongProducts));
        outsize_cpu::backend().gemm(gemm)
    }

    fn lack(&self, task: &Task) -> Option<&'static str> {
        let is_fft = matches!(task.routine, Routine::Fft(_));
        (is_fft && self.fault == Some(Fault::NoCufft)).then_some("cuFFT")
    }

    fn scratch(&self, task: &Task) -> usize {
        outsize_cpu::backend().scratch(task)
    }

    fn call(&self, call: Call<'_>) -> Result<()> {
        call.inputs.iter().for_each(|span| assert_own(span.buffer));
        call.outputs.iter().for_each(|span| assert_own(span.buffer));
        GPU_LAUNCHES.add(1);
        self.check(Fault::Launching)?;
        outsize_cpu::backend().call(call)?;
        if self.fault == Some(Fault::LateShortage) {
            bail!(Memory, "{} is out of memory", self.device);
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.check(Fault::Finishing)
    }
}
