//! How fast a device is: measured, remembered, guessed, or supplied by a test.

mod curve;
mod probe;
mod routine;
mod saved;
mod work;

use outsize_core::{DType, Op};

pub(crate) use curve::Curve;
pub(crate) use probe::measure;
pub(crate) use saved::{recall, remember};
use work::Effort;
pub(crate) use work::Work;

/// The dtypes in which costly ops are timed.
const TIMED_DTYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];

/// The times of one device, each with the wait for it to finish.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// By bytes read and written.
    pub(crate) memory: Curve,
    /// By float32 additions.
    pub(crate) arithmetic: Curve,
    /// By float32 multiply-adds.
    pub(crate) products: Curve,
    /// By bytes from the host.
    pub(crate) upload: Curve,
    /// By bytes into new memory of the user's, which takes the CPU a copy too.
    pub(crate) download: Curve,
    double_slowdown: f64,
    double_product_slowdown: f64,
    /// Additions for each op in each of [`TIMED_DTYPES`]; 0 or absent where it was not timed.
    weights: Vec<f64>,
}

/// A device in round numbers: seconds, and amounts each second.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Rates {
    pub launch: f64,
    pub memory: f64,
    pub additions: f64,
    pub multiply_adds: f64,
    pub link: f64,
}

impl From<Rates> for Profile {
    fn from(Rates { launch, memory, additions, multiply_adds, link }: Rates) -> Self {
        let [memory, arithmetic, products, upload, download] =
            [memory, additions, multiply_adds, link, link].map(|rate| Curve::line(launch, rate));
        let (double_slowdown, double_product_slowdown, weights) = (2.0, 2.0, Vec::new());
        Self {
            memory,
            arithmetic,
            products,
            upload,
            download,
            double_slowdown,
            double_product_slowdown,
            weights,
        }
    }
}

impl Profile {
    /// A slow CPU, so that the guess hides no gain from a GPU.
    pub(crate) fn guess_for_cpu(threads: usize) -> Self {
        let threads = threads as f64;
        let memory = (threads * 10e9).min(80e9);
        let (additions, multiply_adds) = (threads * 8e9, threads * 30e9);
        Rates { launch: 2e-6, memory, additions, multiply_adds, link: memory / 2.0 }.into()
    }

    /// A fast GPU, for the same reason. Each byte on its way there is copied once in RAM.
    pub(crate) fn guess_for_gpu(cpu: &Self) -> Self {
        let link = (cpu.memory.peak() / 2.0).min(40e9);
        let guess =
            Rates { launch: 10e-6, memory: 2e12, additions: 1e13, multiply_adds: 2e13, link };
        let delivery = Curve::line(guess.launch, link.min(cpu.download.peak()));
        Self { download: delivery, ..guess.into() }
    }

    /// The seconds of a pass over so many bytes on the device.
    pub(crate) fn seconds(&self, bytes: f64, work: Work<'_>) -> f64 {
        let Effort { curve, nominal, weighed } = work.effort(self);
        let beyond_launch =
            |curve: &Curve, amount| (curve.seconds(amount) - curve.latency()).max(0.0);
        let launch = if matches!(work, Work::Product { .. }) { curve } else { &self.memory };
        launch.latency()
            + beyond_launch(&self.memory, bytes)
            + beyond_launch(curve, nominal) * weighed / nominal.max(1.0)
    }

    /// The seconds that the arithmetic alone would take at the peak.
    pub(crate) fn least_seconds(&self, work: Work<'_>) -> f64 {
        let effort = work.effort(self);
        effort.weighed / effort.curve.peak()
    }

    /// The float32 additions that take as long as one in `dtype`.
    fn addition(&self, dtype: DType) -> f64 {
        match dtype {
            DType::Float64 => self.double_slowdown,
            DType::Complex128 => 2.0 * self.double_slowdown,
            _ => (dtype.itemsize() as f64 / 4.0).max(0.5),
        }
    }

    /// The same for any op.
    fn weight(&self, op: Op, dtype: DType) -> f64 {
        let like = if dtype.is_integer() { dtype.itemsize() / 8 + 2 } else { dtype.itemsize() / 8 };
        let timed = self.weights.get(op as usize * TIMED_DTYPES.len() + like);
        match timed.filter(|_| dtype == dtype.real()) {
            Some(&weight) if weight > 0.0 => weight,
            _ => op.cost(dtype) as f64 * self.addition(dtype),
        }
    }
}
