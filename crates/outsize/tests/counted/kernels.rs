//! Changing sizes and scalars make no new kernels, and nor does a new process.

use std::collections::HashSet;
use std::{env, fs};

use outsize::testing::record_stages;
use outsize::{Array, Config, DType, Device, Result, stats};

use crate::alone;
use crate::common::{backends, is_own_process, note};

const HANDFUL: usize = 6;

/// Calls `round` with 0 to 999 on every backend, and counts the kernels: on a GPU those that it
/// made, and elsewhere those that a GPU would.
fn assert_few_kernels(what: &str, round: impl Fn(usize) -> Result<()>) {
    let made = || stats().kernels_compiled + stats().kernels_loaded;
    alone(|device| {
        let before = made();
        let (outcome, stages) = record_stages(|| (0..1000).try_for_each(&round));
        outcome?;
        let kernels = match device.id {
            Device::Cpu => {
                stages.iter().map(outsize_gpu::testing::kernel_source).collect::<HashSet<_>>().len()
            }
            _ => made() - before,
        };
        note(format!("{what}: {kernels} kernels for {} stages on {}", stages.len(), device.id));
        assert!((1..=HANDFUL).contains(&kernels), "{what} made {kernels} kernels");
        Ok(())
    });
}

fn ones(shape: &[usize]) -> Result<Array> {
    Array::from_vec(vec![1.0_f32; shape.iter().product()], shape)
}

/// A thousand different lengths, from 1 to about 100,000.
fn length(round: usize) -> usize {
    1 + round + round.pow(3) / 10_000
}

#[test]
fn a_map_over_a_thousand_sizes_and_scalars() {
    assert_few_kernels("a map", |round| {
        let y = ones(&[length(round)])?.multiply(round)?.add(0.5)?.abs()?;
        assert_eq!(y.to_vec::<f32>()?.pop(), Some(round as f32 + 0.5));
        Ok(())
    });
}

#[test]
fn a_reduction_over_a_thousand_sizes_and_scalars() {
    assert_few_kernels("a reduction", |round| {
        let total = ones(&[length(round)])?.add(round)?.sum_as(.., DType::Float64)?;
        assert_eq!(total.item::<f64>()?, (length(round) * (round + 1)) as f64);
        Ok(())
    });
}

#[test]
fn a_broadcast_over_a_thousand_shapes_and_scalars() {
    assert_few_kernels("a 2-d broadcast", |round| {
        let (rows, columns) = (2 + round * 7 % 97, 2 + round);
        let y = ones(&[rows, columns])?.add(ones(&[columns])?.multiply(round)?)?;
        let y = y.multiply(ones(&[rows, 1])?)?;
        assert_eq!(y.to_vec::<f32>()?.pop(), Some(round as f32 + 1.0));
        Ok(())
    });
}

#[test]
fn a_loop_that_never_reads_its_results_reuses_its_kernels() {
    let state = std::cell::RefCell::new(ones(&[100]).unwrap());
    assert_few_kernels("an unread loop", |round| {
        let next = state.borrow().multiply(0.5)?.add(round)?;
        state.replace(next);
        Ok(())
    });
}

/// Only a GPU's kernels are unrolled and cached, so PoCL poses as one, afresh for each process.
#[test]
fn an_opencl_gpus_kernel_is_loaded_from_the_cache_unless_that_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    if !is_own_process(&[("OUTSIZE_CACHE_DIR", folder.path().to_str().unwrap())]) {
        return;
    }
    let Some((real, ordinal)) = backends().iter().find_map(|device| match device.id {
        Device::OpenCl(ordinal) => Some((device, ordinal)),
        _ => None,
    }) else {
        return;
    };
    let compiled_and_loaded = |name| {
        let mut info = real.clone();
        (info.id, info.is_gpu) = (Device::OpenCl(name), true);
        outsize::testing::install(outsize_gpu::testing::opencl_posing_as(ordinal, info).unwrap());
        let (_in_force, before) =
            (Config::new().device(Device::OpenCl(name)).apply().unwrap(), stats());
        let total = ones(&[100_000]).and_then(|x| x.add(2)?.sum(..)?.item::<f32>());
        assert_eq!(total, Ok(300_000.0));
        let after = stats();
        (
            after.kernels_compiled - before.kernels_compiled,
            after.kernels_loaded - before.kernels_loaded,
        )
    };
    assert_eq!([60, 61].map(compiled_and_loaded), [(1, 0), (0, 1)]);
    let cache = std::path::PathBuf::from(env::var_os("OUTSIZE_CACHE_DIR").unwrap());
    for entry in fs::read_dir(cache.join("kernels-v1")).unwrap().map(|entry| entry.unwrap().path())
    {
        fs::write(&entry, &fs::read(&entry).unwrap()[1..]).unwrap();
    }
    assert_eq!([62, 63].map(compiled_and_loaded), [(1, 0), (0, 1)]);
}
