//! The engine's own CUDA kernels, run by the simulator under its detectors.

#[path = "../../../../outsize-gpu/tests/routines/checker.rs"]
mod checker;

use std::sync::LazyLock;

use outsize::{Array, Config, DType, Device, Result, Rng};
use outsize_gpu::testing::simulated_cuda;

use super::graph::Graph;
use super::{check_all, chosen_seeds, has_nvrtc};
use checker::check_and_run;

const CHECKED_SEEDS: std::ops::Range<u64> = 0..12;

static SIMULATED: LazyLock<Device> = LazyLock::new(|| {
    outsize::testing::install(simulated_cuda(Device::Cuda(60), check_and_run));
    Device::Cuda(60)
});

#[test]
fn the_kernels_of_random_graphs_are_clean_and_right() {
    if has_nvrtc() {
        check_all(chosen_seeds().unwrap_or(CHECKED_SEEDS), Graph::random, |_, graph| {
            let _in_force = Config::new().device(*SIMULATED).apply().unwrap();
            graph.check(*SIMULATED)
        });
    }
}

#[test]
fn so_are_split_rows_tiles_counts_and_products() {
    if !has_nvrtc() {
        return;
    }
    let results = || -> Result<Vec<Vec<i64>>> {
        let a = Rng::new(3).uniform(0.0, 9.0, &[150, 210], DType::Float32)?.floor()?.eval()?;
        let whole = a.astype(DType::Int32)?.ravel()?.eval()?;
        let results: [Array; 6] = [
            a.sum(..)?,
            a.argmax(0)?,
            whole.cumulative_sum(0)?,
            a.transpose()?.add(1)?,
            whole.bincount(9)?,
            a.matmul(&a.transpose()?)?,
        ];
        results.iter().map(|result| result.eval()?.astype(DType::Int64)?.to_vec()).collect()
    };
    let on = |device| {
        let _in_force = Config::new().device(device).apply().unwrap();
        results().unwrap()
    };
    assert!(on(*SIMULATED) == on(Device::Cpu));
}
