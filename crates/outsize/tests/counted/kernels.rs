//! Changing sizes and scalars make no new kernels.

use std::collections::HashSet;

use outsize::testing::record_stages;
use outsize::{Array, DType, Device, Result, stats};

use crate::alone;
use crate::common::note;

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
