//! The CUDA backend.

mod arguments;
mod context;
mod cublas;
mod driver;
mod kernels;
mod link;
mod locate;
mod memory;
mod nvrtc;
mod probe;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use outsize_core::counters::{BYTES_DOWNLOADED, BYTES_UPLOADED, GPU_LAUNCHES};
use outsize_core::{
    Backend, Buffer, Device, Drain, Fill, Gemm, GpuLimits, Job, LaunchLimit, Result, error,
};

use crate::codegen::{MAX_STATE_BYTES, Parameter};
use crate::plan::{self, Form, SharedCounters, THREADS};
use arguments::Arguments;
use context::Context;
use cublas::Cublas;
use driver::{Card, Driver};
use kernels::Kernels;
use link::Link;
use locate::Loaded;
use memory::{Allocation, workspace};
pub(crate) use nvrtc::Nvrtc;
pub use probe::describe;

/// The backend for the GPU with this number, started on first use.
pub fn backend(ordinal: usize) -> Result<&'static dyn Backend> {
    static STARTED: OnceLock<Vec<Retried<Cuda>>> = OnceLock::new();
    let unavailable =
        |why| error!(Device, "device {} is not available: {why}", Device::Cuda(ordinal));
    let driver = Driver::get().map_err(unavailable)?;
    let started = STARTED.get_or_init(|| driver.cards.iter().map(|_| Retried::new()).collect());
    let Some(slot) = started.get(ordinal) else {
        let count = started.len();
        return Err(unavailable(error!(
            Device,
            "this machine has {count} NVIDIA GPU(s), numbered from 0"
        )));
    };
    Ok(slot.get(|| Cuda::start(driver, &driver.cards[ordinal])).map_err(unavailable)?)
}

/// Something that is started once. A failure is not kept: the GPU may only have been full.
struct Retried<T> {
    value: OnceLock<T>,
    starting: Mutex<()>,
}

impl<T> Retried<T> {
    fn new() -> Self {
        Self { value: OnceLock::new(), starting: Mutex::new(()) }
    }

    fn get(&self, start: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _alone = self.starting.lock().unwrap_or_else(PoisonError::into_inner);
        match self.value.get() {
            Some(value) => Ok(value),
            None => start().map(|value| self.value.get_or_init(|| value)),
        }
    }
}

struct Cuda {
    card: &'static Card,
    context: &'static Context,
    up: Link,
    down: Link,
    kernels: Kernels,
    driver_major: u32,
    cublas_library: OnceLock<Result<Loaded>>,
    cublas: Retried<Cublas>,
}

impl Cuda {
    fn start(driver: &Driver, card: &'static Card) -> Result<Self> {
        let kernels = Kernels::new(probe::compiler_for(driver, card)?, card.capability());
        let context = Context::start(card)?;
        Ok(Self {
            card,
            context,
            up: Link::new(context),
            down: Link::new(context),
            kernels,
            driver_major: driver.version.0,
            cublas_library: OnceLock::new(),
            cublas: Retried::new(),
        })
    }

    fn note_use<'a>(&self, buffers: impl Iterator<Item = &'a Buffer>) -> Result<()> {
        self.context.note_use(buffers.map(Allocation::of).collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    fn cublas_library(&self) -> Result<&Loaded> {
        let loaded = self.cublas_library.get_or_init(|| {
            locate::load(&cublas::LIBRARY, Some(self.driver_major)).inspect_err(|why| {
                eprintln!("outsize: matrix products will run on the CPU: {why}");
            })
        });
        loaded.as_ref().map_err(Clone::clone)
    }
}

impl Backend for Cuda {
    fn device(&self) -> Device {
        self.card.id
    }

    fn available(&self) -> usize {
        // A GPU that has failed says why at the next call.
        self.context.available().unwrap_or(self.card.memory)
    }

    fn workspace(&self, budget: usize) -> usize {
        workspace(budget)
    }

    fn respect(&self, budget: usize) {
        self.context.pool.budget.store(budget, Relaxed);
    }

    /// The slowest multiprocessor takes about half a second, and a display's watchdog allows two.
    fn launch_limit(&self) -> LaunchLimit {
        let Card { multiprocessors, double_slowdown, .. } = *self.card;
        let (additions, multiply_adds) = (multiprocessors << 27, multiprocessors << 35);
        LaunchLimit { additions, multiply_adds, double_slowdown }
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.context.allocate(bytes)
    }

    fn upload(&self, to: &mut Buffer, part: Range<usize>, fill: Fill<'_>) -> Result<()> {
        BYTES_UPLOADED.add(part.len());
        self.up.upload(Allocation::of(to)?, part, fill)
    }

    fn download(&self, from: &Buffer, part: Range<usize>, drain: Drain<'_>) -> Result<()> {
        BYTES_DOWNLOADED.add(part.len());
        self.down.download(Allocation::of(from)?, part, drain)
    }

    fn run(&self, job: Job<'_>) -> Result<()> {
        let (stage, sources, targets) = job.into_parts();
        let count = stage.program.count_output();
        let bins = count.map_or(0, |output| targets[output].size() / size_of::<i64>());
        let form = Form::choose(stage, bins);
        let kernel = self.kernels.get(self.context, &stage.program, &form)?;

        let GpuLimits { threads_per_multiprocessor, grid, .. } = self.card.limits;
        let folds = kernel.parameters.iter().filter(|one| matches!(one, Parameter::Partials(_)));
        let scratch = workspace(self.context.pool.budget.load(Relaxed)) / 4;
        let most_states = scratch / MAX_STATE_BYTES / folds.clone().count().max(1);
        let resident_threads = self.card.multiprocessors * threads_per_multiprocessor;
        let launches = plan::launches(stage, &form, resident_threads, most_states);
        let first = launches[0];
        let states =
            if first.splits > 1 { first.splits * first.rows * form.rows_per_thread() } else { 0 };
        let partials =
            folds.map(|_| self.allocate(states * MAX_STATE_BYTES)).collect::<Result<Vec<_>>>()?;

        let shared = count.and(SharedCounters::for_bins(bins));
        let SharedCounters { copies, bytes: shared_bytes } = shared.unwrap_or_default();
        let mut most_blocks = grid[0];
        if shared.is_some() {
            let each = self.context.blocks_at_once(kernel.function, THREADS, shared_bytes)?;
            let elements = stage.bindings.rows() * stage.bindings.row_len();
            most_blocks = SharedCounters::most_blocks(each * self.card.multiprocessors, elements)
                .min(most_blocks);
        }
        if let Some(output) = count.filter(|_| !stage.bindings.adds_counts) {
            self.context.clear(Allocation::of(targets[output])?)?;
        }

        let outcome = launches.into_iter().try_for_each(|launch| {
            let arguments = Arguments {
                stage,
                form: &form,
                launch,
                copies,
                sources: &sources,
                targets: &targets,
                partials: &partials,
            };
            let values = kernel.parameters.iter().map(|&parameter| arguments.value(parameter));
            let values = values.collect::<Result<Vec<_>>>()?;
            let blocks = launch.works.min(most_blocks);
            self.context.launch(kernel.function, blocks, THREADS, shared_bytes, &values)?;
            GPU_LAUNCHES.add(1);
            Ok(())
        });
        self.note_use(sources.into_iter().chain(targets.into_iter().map(|target| &*target)))
            .and(outcome)
    }

    fn has_gemm(&self) -> bool {
        self.cublas_library().is_ok()
    }

    fn gemm(&self, gemm: Gemm<'_>) -> Result<()> {
        GPU_LAUNCHES.add(1);
        self.cublas.get(|| Cublas::start(self.context, self.cublas_library()?))?.gemm(&gemm)?;
        self.note_use([gemm.a.buffer, gemm.b.buffer, gemm.c.buffer].into_iter())
    }

    fn synchronize(&self) -> Result<()> {
        self.context.synchronize()
    }
}
