//! The backend for every GPU, over the [`Api`] of its driver.

mod api;
mod arguments;
mod compact;
mod gemm;
mod kernels;
mod link;
mod pass;
mod queue;
mod radix;
mod routine;
mod scatter;
mod sort;
mod stage;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use outsize_core::counters::{BYTES_DOWNLOADED, BYTES_UPLOADED, GPU_LAUNCHES};
use outsize_core::routine::{Call, Task};
use outsize_core::user_kernel::{CudaTarget, UserKernel};
use outsize_core::{
    Backend, Buffer, Device, DeviceInfo, Drain, Fill, Gemm, GpuLimits, Job, LaunchLimit, Result,
    Stage,
};

use crate::codegen::Dialect;
pub(crate) use api::{Api, Function, Shape, Slot};
use kernels::Kernels;
use link::Link;
pub(crate) use queue::Allocation;
use queue::Queue;

/// Beside its buffers, a job with cuBLAS was seen to take 200 MB of an H100.
pub(crate) fn workspace(budget: usize) -> usize {
    (budget / 3).min(320 << 20)
}

pub(crate) struct Gpu {
    id: Device,
    multiprocessors: usize,
    limits: GpuLimits,
    launch_limit: LaunchLimit,
    budget: AtomicUsize,
    pub queue: &'static Queue,
    kernels: Kernels,
    up: Link,
    down: Link,
}

impl Gpu {
    pub fn new(
        api: impl Api + 'static,
        dialect: Dialect,
        info: &DeviceInfo,
        launch_limit: LaunchLimit,
    ) -> Self {
        let (queue, limits) = (Queue::new(api), info.limits.clone().unwrap_or_default());
        Self {
            id: info.id,
            multiprocessors: info.processors,
            kernels: Kernels::new(queue.api, dialect, &limits),
            limits,
            launch_limit,
            budget: info.memory.into(),
            queue,
            up: Link::new(queue),
            down: Link::new(queue),
        }
    }

    pub fn buffer(&self, bytes: usize) -> Result<Allocation> {
        self.queue.allocate(bytes, self.budget.load(Relaxed))
    }

    /// Bytes that one job may take for partial results.
    fn scratch_bytes(&self) -> usize {
        (workspace(self.budget.load(Relaxed)) / 4).min(self.limits.largest_allocation)
    }
}

impl Backend for Gpu {
    fn device(&self) -> Device {
        self.id
    }

    fn limits(&self) -> Option<&GpuLimits> {
        Some(&self.limits)
    }

    fn available(&self) -> usize {
        self.queue.api.available()
    }

    fn workspace(&self, budget: usize) -> usize {
        workspace(budget)
    }

    fn respect(&self, budget: usize) {
        self.budget.store(budget, Relaxed);
    }

    fn launch_limit(&self) -> LaunchLimit {
        self.launch_limit
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        Ok(Box::new(self.buffer(bytes)?))
    }

    fn upload(&self, to: &mut Buffer, part: Range<usize>, fill: Fill<'_>) -> Result<()> {
        BYTES_UPLOADED.add(part.len());
        self.up.upload(self.queue.own(to)?, part, fill)
    }

    fn download(&self, from: &Buffer, part: Range<usize>, drain: Drain<'_>) -> Result<()> {
        BYTES_DOWNLOADED.add(part.len());
        self.down.download(self.queue.own(from)?, part, drain)
    }

    fn is_compiled(&self, stage: &Stage) -> bool {
        self.kernels.is_compiled(stage)
    }

    fn prepare(&self, stages: &[Stage]) {
        self.kernels.prepare_stages(stages);
    }

    fn run(&self, job: Job<'_>) -> Result<()> {
        let (stage, sources, targets) = job.into_parts();
        let first_target = sources.len();
        let buffers = sources.into_iter().chain(targets.into_iter().map(|target| &*target));
        let buffers = buffers.map(|buffer| self.queue.own(buffer)).collect::<Result<Vec<_>>>()?;
        let outcome = self.run_stage(stage, &buffers[..first_target], &buffers[first_target..]);
        self.queue.note_use(buffers);
        outcome
    }

    fn gemm(&self, gemm: Gemm<'_>) -> Result<()> {
        let own = |buffer| self.queue.own(buffer);
        let buffers = [own(gemm.a.buffer)?, own(gemm.b.buffer)?, own(gemm.c.buffer)?];
        GPU_LAUNCHES.add(1);
        let by_library = self.queue.api.library_gemm(&gemm);
        let outcome = by_library.unwrap_or_else(|| self.multiply(&gemm, buffers));
        self.queue.note_use(buffers);
        outcome
    }

    fn lack(&self, task: &Task) -> Option<&'static str> {
        self.routine_lack(task)
    }

    fn scratch(&self, task: &Task) -> usize {
        self.routine_scratch(task)
    }

    fn call(&self, call: Call<'_>) -> Result<()> {
        self.run_routine(&call)
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    fn cuda_target(&self) -> Option<CudaTarget> {
        self.queue.api.cuda_target()
    }

    fn load_user_kernel(&self, image: &[u8], entry: &str) -> Result<Box<dyn UserKernel>> {
        self.queue.api.load_user_kernel(image, entry)
    }
}
