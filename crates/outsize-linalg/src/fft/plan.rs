//! rustfft's plans: what they cost, and a small cache of them.

use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use outsize_core::Complex;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

/// The most plans that are kept of each precision, and the most bytes that they may hold.
const KEPT_PLANS: usize = 32;
const KEPT_BYTES: usize = 4 << 20;

/// Transforms dense lines of one length, on one thread.
pub type Plan<T> = Arc<dyn Fft<T>>;

/// A precision.
pub trait Real: FftNum + Pod {
    fn round(value: f64) -> Self;

    /// The plans that were used last, oldest first.
    fn cache() -> &'static Mutex<Vec<Plan<Self>>>;
}

macro_rules! real {
    ($($real:ty),*) => {$(
        impl Real for $real {
            fn round(value: f64) -> Self {
                value as Self
            }

            fn cache() -> &'static Mutex<Vec<Plan<Self>>> {
                static CACHE: Mutex<Vec<Plan<$real>>> = Mutex::new(Vec::new());
                &CACHE
            }
        }
    )*};
}

real!(f32, f64);

/// Bytes that a part of a transform allocates.
#[derive(Clone, Copy)]
pub struct Needs {
    /// Held throughout.
    pub tables: usize,
    /// Held while it runs.
    pub scratch: usize,
}

impl Needs {
    /// Those of a plan for `len`. Its large prime factors become convolutions, up to four times as
    /// long.
    pub fn of_plan<T>(len: usize) -> Self {
        let without = |mut len: usize, &prime: &usize| {
            while len.is_multiple_of(prime) {
                len /= prime;
            }
            len
        };
        let (rough, size) = ([2, 3, 5, 7, 11].iter().fold(len, without), size_of::<Complex<T>>());
        Self { tables: (2 * len + 10 * rough) * size + 1024, scratch: (len + 8 * rough) * size }
    }

    /// Those of two parts that run one after the other.
    pub fn then(self, next: Self) -> Self {
        Self { tables: self.tables + next.tables, scratch: self.scratch.max(next.scratch) }
    }
}

/// The cache is passed by when it is busy: a forked child might wait for it for ever.
pub fn plan<T: Real>(len: usize, direction: FftDirection) -> Plan<T> {
    let is_wanted = |plan: &Plan<T>| (plan.len(), plan.fft_direction()) == (len, direction);
    let cached = T::cache().try_lock().ok().and_then(|mut cache| {
        let place = cache.iter().position(is_wanted)?;
        Some(cache.remove(place))
    });
    // A planner keeps all that it has made, so each makes only one.
    let plan = cached.unwrap_or_else(|| FftPlanner::new().plan_fft(len, direction));
    let bytes = |plan: &Plan<T>| Needs::of_plan::<T>(plan.len()).tables;
    if bytes(&plan) <= KEPT_BYTES
        && let Ok(mut cache) = T::cache().try_lock()
    {
        cache.push(plan.clone());
        while cache.len() > KEPT_PLANS || cache.iter().map(bytes).sum::<usize>() > KEPT_BYTES {
            cache.remove(0);
        }
    }
    plan
}

/// The bytes of scratch that a plan asks for.
pub fn scratch_of<T: Real>(plan: &Plan<T>) -> usize {
    plan.get_inplace_scratch_len() * size_of::<Complex<T>>()
}
