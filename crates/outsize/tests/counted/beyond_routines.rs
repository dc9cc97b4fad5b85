//! The other operations, on arrays larger than the GPU's budget and than the RAM's.

use outsize::linalg::{self, Triangle};
use outsize::testing::record_tasks;
use outsize::{
    Array, Beyond, Bins, Choosing, Config, Counting, DType, Device, ErrorKind, Interpolation,
    Overlap, Padding, Result, Rng, Side, Variables, fft, s,
};

use crate::beyond::{SHAPE, TIGHT, agrees_past_every_budget};
use crate::{alone_on_each, small_integers};

/// Every position of a vector of `len`, a power of two, in a scrambled order.
fn scrambled(len: usize) -> Result<Array> {
    Array::arange(0, len, 1, None)?.multiply(300_007)?.bitwise_and(len - 1)
}

#[test]
fn indexing_by_arrays() {
    agrees_past_every_budget(|x| x.take(&scrambled(1 << 18)?.multiply(4)?, None));
    agrees_past_every_budget(|x| x.slice(s![scrambled(512)?]));
    agrees_past_every_budget(|x| x.slice(s![.., scrambled(1024)?]));
    agrees_past_every_budget(|x| {
        x.slice(s![..300])?.repeat(&scrambled(1 << 11)?.slice(s![..300])?.remainder(3)?, Some(0))
    });
    agrees_past_every_budget(|x| x.tile(&[1, 2]));
}

#[test]
fn selection_by_masks() {
    agrees_past_every_budget(|x| x.slice(s![x.greater(-2)?]));
    agrees_past_every_budget(|x| Array::concat(&x.transpose()?.nonzero()?, 0));
}

#[test]
fn assignment_by_arrays() {
    agrees_past_every_budget(|x| {
        let (mut y, at) = (x.ravel()?, scrambled(1 << 18)?.bitwise_or(1)?.multiply(4)?);
        y.assign(s![&at], Array::arange(0, 1 << 18, 1, None)?)?;
        y.add_at(s![&at], 2)?;
        Ok(y)
    });
}

#[test]
fn sorts() {
    agrees_past_every_budget(|x| x.ravel()?.sort(0));
    agrees_past_every_budget(|x| x.slice(s![..400])?.ravel()?.argsort(0));
    agrees_past_every_budget(|x| x.sort(0));
}

#[test]
fn searches_and_distinct_values() {
    let rising = |x: &Array| x.abs()?.ravel()?.cumulative_sum(0);
    agrees_past_every_budget(|x| {
        rising(x)?.searchsorted(scrambled(1 << 16)?.multiply(31)?, Side::Right)
    });
    agrees_past_every_budget(|x| rising(x)?.unique(true)?.counts());
    agrees_past_every_budget(|x| scrambled(1 << 16)?.isin(rising(x)?));
}

#[test]
fn medians_quantiles_and_top_k() {
    let spread = |x: &Array| x.multiply(Array::arange(0, SHAPE[1], 1, Some(DType::Float32))?);
    agrees_past_every_budget(|x| spread(x)?.quantile(0.3, .., Interpolation::Linear));
    agrees_past_every_budget(|x| spread(x)?.median(1));
    agrees_past_every_budget(|x| Ok(spread(x)?.ravel()?.top_k(5000, 0)?.1));
}

#[test]
fn random_orders() {
    agrees_past_every_budget(|_| Rng::new(2).permutation(1 << 18, 0));
    agrees_past_every_budget(|x| Rng::new(2).choice(x, &[500], Choosing::default()));
    agrees_past_every_budget(|_| Rng::new(2).integers(-5, 1000, false, &SHAPE, DType::Int32));
}

#[test]
fn weighted_counts() {
    let edges = || Array::from_slice(&[-3.0, -1.0, 0.5, 3.0], &[4]).map(Bins::Edges);
    agrees_past_every_budget(|x| {
        Ok(x.histogram_with(edges()?, Counting::default().weights(x.abs()?))?.0)
    });
    agrees_past_every_budget(|x| {
        scrambled(1 << 18)?.weighted_bincount(&x.ravel()?.slice(s![..1 << 18])?, 0)
    });
}

#[test]
fn statistics_and_signals() {
    agrees_past_every_budget(|x| x.pad(&[[2, 3]; 2], Padding::Reflect)?.diff(0)?.gradient(1, 1, 1));
    agrees_past_every_budget(|x| x.divide(x.sign()?)?.nanmean(0));
    agrees_past_every_budget(|x| x.ravel()?.convolve(&x.slice(s![0, ..5])?, Overlap::Same));
    agrees_past_every_budget(|x| {
        let points = Array::arange(-4, 5, 2, None)?;
        x.interp(&points, &points.square()?, Beyond::Periodic(16.0))
    });
    agrees_past_every_budget(|x| x.reshape(&[4, -1])?.cov(Variables::default(), 1.0));
}

#[test]
fn contractions() {
    agrees_past_every_budget(|x| Array::einsum("ij,kj,k->i", [x, x, &x.slice(s![.., 0])?]));
    agrees_past_every_budget(|x| linalg::diagonal(x, 3));
}

/// The results are whole numbers, so that rounding hides the difference between libraries.
#[test]
fn transforms() {
    agrees_past_every_budget(|x| fft::irfft(&fft::rfft(x, 0)?, 0)?.round());
    agrees_past_every_budget(|x| {
        let spectrum = fft::rfft2(&x.slice(s![..600])?, ..)?;
        fft::irfft2(&spectrum, ..)?.round()
    });
}

#[test]
fn factorisations() {
    agrees_past_every_budget(|x| {
        let a =
            x.reshape(&[-1, 20, 20])?.add(Array::eye(20, 20, 0, DType::Float32)?.multiply(99)?)?;
        linalg::solve(&a, &a.matmul(&x.slice(s![..20, ..3])?)?)?.round()
    });
}

#[test]
fn an_item_too_large_for_the_gpu_goes_to_the_cpu_and_one_too_large_for_ram_is_refused() {
    alone_on_each(|_| {
        let line = small_integers(&[1 << 19])?.eval()?;
        let _small_gpu = Config::new().device_memory(TIGHT).apply()?;
        let (total, tasks) =
            record_tasks(|| fft::rfft(&line, 0)?.slice(s![0])?.real()?.item::<f32>());
        assert!((total? - line.sum(..)?.item::<f32>()?).abs() < 0.1);
        assert_eq!(tasks.iter().map(|(_, device)| *device).collect::<Vec<_>>(), [Device::Cpu]);

        let _small_ram = Config::new().memory(TIGHT).apply()?;
        let matrix = Array::eye(1 << 20, 1 << 20, 0, DType::Float64)?;
        for (error, item) in [
            (fft::rfft(&line, 0)?.eval().unwrap_err(), "shape (524288,)"),
            (linalg::cholesky(&matrix, Triangle::Lower).unwrap_err(), "1048576 x 1048576"),
        ] {
            assert_eq!(error.kind(), ErrorKind::Capacity);
            assert!(
                [item, " bytes) at once"].iter().all(|part| error.to_string().contains(part)),
                "{error}"
            );
        }
        Ok(())
    });
}
