//! Each kind of operation that is made of stages and products, on arrays larger than the GPU's budget and than the RAM's.

use outsize::testing::reset_peaks;
use outsize::{Array, Axes, Config, DType, Device, Result, Rng, load, s, save, stats};

use crate::{alone_on_each, small_integers};

pub const SHAPE: [usize; 2] = [1000, 1100];
const ROOMY: usize = 1 << 30;
/// About a third of the input.
pub const TIGHT: usize = 3 << 19;

/// Asserts that `job` gives the same values past each budget as it does on the CPU in one piece.
/// Its input holds small integers, so that sums are exact in any order.
pub fn agrees_past_every_budget(job: impl Fn(&Array) -> Result<Array>) {
    let values = |device, memory, device_memory| {
        let config = Config::new().device(device).memory(memory).device_memory(device_memory);
        let _in_force = config.apply()?;
        let x = small_integers(&SHAPE)?.eval()?;
        reset_peaks();
        let result = job(&x)?.eval()?;
        let after = stats();
        let values = result.astype(DType::Float64)?.to_vec::<f64>()?;
        assert!(
            after.peak_host_bytes <= memory && after.peak_device_bytes <= device_memory,
            "{after:?}"
        );
        Ok(values)
    };
    alone_on_each(|device| {
        let expected: Vec<f64> = values(Device::Cpu, ROOMY, ROOMY)?;
        for memory in [TIGHT, ROOMY].into_iter().take(if device == Device::Cpu { 1 } else { 2 }) {
            let actual = values(device, memory, TIGHT)?;
            assert_eq!(actual.len(), expected.len());
            let is_right =
                |at: usize| (actual[at] - expected[at]).abs() <= 1e-6 * expected[at].abs();
            assert_eq!(
                (0..actual.len()).find(|&at| !is_right(at)),
                None,
                "with {memory} bytes of RAM"
            );
        }
        Ok(())
    });
}

#[test]
fn creation_and_random_numbers() {
    agrees_past_every_budget(|_| {
        Rng::new(5).random(&SHAPE, DType::Float64)? + Array::eye(1000, 1100, 3, DType::Int8)?
    });
}

#[test]
fn maps_and_broadcasts() {
    agrees_past_every_budget(|x| (x * x.slice(s![7])?)?.add(x.slice(s![.., 3..4])?)?.abs()?.sqrt());
}

#[test]
fn views_and_transposes() {
    agrees_past_every_budget(|x| x.transpose());
    agrees_past_every_budget(|x| x.slice(s![..;-1, 1..;2]));
    agrees_past_every_budget(|x| {
        x.reshape(&[10, 100, 1100])?.permute_dims(&[2, 0, 1])?.reshape(&[500, -1])? + 1
    });
}

#[test]
fn stencils() {
    agrees_past_every_budget(|x| {
        let neighbours = [s![..-2, 1..-1], s![2.., 1..-1], s![1..-1, ..-2], s![1..-1, 2..]];
        neighbours
            .iter()
            .try_fold((x.slice(s![1..-1, 1..-1])? * -4)?, |sum, at| sum + x.slice(*at)?)
    });
}

#[test]
fn joins_and_rolls() {
    agrees_past_every_budget(|x| x.roll(300, Some(0))? - x.roll(-1, Some(1))?);
    agrees_past_every_budget(|x| Array::stack([&x.slice(s![..400])?; 9], -1));
}

#[test]
fn reductions() {
    for axes in [Axes::from(0), Axes::from(1), Axes::from(..)] {
        agrees_past_every_budget(|x| x.sum(axes.clone()));
        agrees_past_every_budget(|x| (x + 3000)?.std(axes.clone(), 0.0));
        agrees_past_every_budget(|x| x.transpose()?.argmax(axes.clone()));
        agrees_past_every_budget(|x| x - x.max(axes.clone().keepdims(true))?);
    }
}

#[test]
fn scans() {
    agrees_past_every_budget(|x| x.cumulative_sum(0));
    agrees_past_every_budget(|x| x.ravel()?.cumulative_sum(0));
    agrees_past_every_budget(|x| x.add(0.5)?.sign()?.ravel()?.cumulative_prod(0));
}

#[test]
fn histograms_even_with_more_bins_than_fit() {
    agrees_past_every_budget(|x| Ok(x.histogram(7, None)?.0));
    agrees_past_every_budget(|x| Ok(x.histogram(600_000, Some((-3.0, 3.0)))?.0));
    agrees_past_every_budget(|x| {
        x.abs()?.multiply(100_000)?.astype(DType::Int32)?.ravel()?.bincount(0)
    });
}

#[test]
fn slice_assignment() {
    agrees_past_every_budget(|x| {
        let mut y = x.clone();
        y.assign(s![1.., ..], y.slice(s![..-1])?)?;
        y.assign(s![..;-3, 5..;2], 9)?;
        y.assign(
            s![.., ..1000],
            x.slice(s![.., 100..])?.transpose()?.maximum(y.slice(s![.., ..1000])?)?,
        )?;
        Ok(y)
    });
}

#[test]
fn matrix_products() {
    agrees_past_every_budget(|x| x.matmul(&x.transpose()?));
    agrees_past_every_budget(|x| x.transpose()?.matmul(&x.slice(s![.., 3..67])?));
    agrees_past_every_budget(|x| {
        x.reshape(&[4, 5, 50, 1100])?.matmul(&x.slice(s![..30])?.transpose()?)
    });
    agrees_past_every_budget(|x| x.matmul(&x.slice(s![0])?));
    for dtype in [DType::Int32, DType::Float16, DType::Complex64] {
        agrees_past_every_budget(|x| {
            let wide = x.reshape(&[20, -1])?.astype(dtype)?.eval()?;
            wide.sign()?.matmul(&wide.sign()?.transpose()?)?.real()
        });
    }
    agrees_past_every_budget(|x| {
        let tall = x.reshape(&[-1, 50])?.astype(DType::Float16)?;
        tall.matmul(&tall.slice(s![..50])?)
    });
}

#[test]
fn files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.npy");
    agrees_past_every_budget(|x| {
        save(&path, x)?;
        save(&path, &load(&path)?.transpose()?.cumulative_sum(1)?)?;
        save(
            &path,
            &load(&path)?.slice(s![.., ..300])?.matmul(&x.slice(s![..300])?)?.remainder(8)?,
        )?;
        load(&path)
    });
}
