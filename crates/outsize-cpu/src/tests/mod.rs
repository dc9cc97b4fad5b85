//! Runs stages at every SIMD level and with several thread counts.

mod accuracy;
mod buffers;
mod kernels;
mod math;
mod products;
mod reference;
mod routines;
mod sorts;
mod stages;

use outsize_core::stage::Builder;
use outsize_core::{Buffer, Element, Job, Layout, Stage};

use crate::item::items;
use crate::simd::Level;
use crate::threads::Policy;
use crate::{adopt, backend, interpreter};

const POLICIES: [Policy; 3] = [|_| 1, |_| 2, |_| 7];

/// What a target holds before a stage runs.
const UNTOUCHED: u8 = 0xa5;

/// The bytes of each target, of which `lens` are the lengths in elements.
fn run_at(
    level: Level,
    policy: Policy,
    stage: &Stage,
    sources: &[Buffer],
    lens: &[usize],
) -> Vec<Vec<u8>> {
    let target = |(output, len): (usize, &usize)| {
        let size = len * stage.program.target_dtype(output).itemsize();
        let mut buffer = backend().allocate(size).unwrap();
        buffer.host_mut().unwrap().fill(UNTOUCHED);
        buffer
    };
    let mut targets: Vec<_> = lens.iter().enumerate().map(target).collect();
    let job = Job::new(stage, sources.iter().collect(), targets.iter_mut().collect()).unwrap();
    interpreter::run(job, level, policy).unwrap();
    targets.iter().map(|target| target.host().unwrap().to_vec()).collect()
}

/// As [`run_at`], asserting that every level and thread count gives the same bits.
fn run(stage: &Stage, sources: &[Buffer], lens: &[usize]) -> Vec<Vec<u8>> {
    let first = run_at(Level::Portable, POLICIES[0], stage, sources, lens);
    for level in Level::available() {
        for policy in POLICIES {
            let same = run_at(level, policy, stage, sources, lens) == first;
            assert!(same, "{} on {} threads differs: {stage:?}", level.name(), policy(0));
        }
    }
    first
}

fn values<T: Element>(bytes: &[u8]) -> Vec<T> {
    items(bytes).iter().map(|item| item.get()).collect()
}

/// The layout of a dense result that has only the axes not marked `inner`.
fn per_row(shape: &[usize], inner: &[bool]) -> Layout {
    let kept: Vec<_> =
        shape.iter().zip(inner).map(|(&n, &inner)| if inner { 1 } else { n }).collect();
    let mut layout = Layout::dense(&kept);
    layout
        .strides
        .iter_mut()
        .zip(inner)
        .for_each(|(stride, &inner)| *stride *= isize::from(!inner));
    layout
}

/// A seeded stream of numbers: SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Uniform between -1 and 1.
    fn signed(&mut self) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64
    }
}
