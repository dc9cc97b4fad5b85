//! Long sums, and statistics on a large mean.

use outsize::{Array, DType, Rng, s};

use crate::common::on_every_backend;

#[track_caller]
fn assert_close(actual: f32, expected: f64, tolerance: f64) {
    assert!((f64::from(actual) / expected - 1.0).abs() <= tolerance, "{actual} is not {expected}");
}

#[test]
fn a_million_tenths_sum_to_100000_along_either_axis() {
    on_every_backend(|_| {
        let shapes = [
            (&[1_000_000][..], 0),
            (&[3, 1_000_000], 1),
            (&[1_000_000, 3], 0),
            (&[1_000_000, 16], 0),
        ];
        for (shape, axis) in shapes {
            let lazy = || Array::full(shape, 0.1, Some(DType::Float32));
            for x in [lazy()?, lazy()?.eval()?] {
                let last = x.cumulative_sum(axis)?.moveaxis(&[axis], &[0])?.slice(s![-1])?;
                for total in [x.sum(axis)?.to_vec::<f32>()?, last.to_vec()?].concat() {
                    assert_close(total, 100_000.0, 1e-6);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn std_is_stable_on_a_large_mean() {
    let std = |values: Vec<f32>| {
        let mean = values.iter().map(|&x| f64::from(x)).sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|&x| (f64::from(x) - mean).powi(2)).sum();
        (squares / values.len() as f64).sqrt()
    };
    on_every_backend(|_| {
        let x = Rng::new(5).normal(3000.0, 15.0, &[40_000, 60], DType::Float32)?.eval()?;
        assert_close(x.std(.., 0.0)?.item()?, std(x.to_vec()?), 1e-5);
        let (of_columns, of_rows) = (x.std(0, 0.0)?.to_vec()?, x.std(1, 0.0)?.to_vec()?);
        for at in [0, 17, 59] {
            assert_close(of_columns[at as usize], std(x.slice(s![.., at])?.to_vec()?), 1e-5);
            assert_close(of_rows[at as usize], std(x.slice(s![at])?.to_vec()?), 1e-5);
        }
        Ok(())
    });
}

#[test]
fn sums_and_scans_give_the_same_bits_every_time() {
    on_every_backend(|_| {
        let x = Rng::new(6).standard_normal(&[3_000_001], DType::Float32)?.eval()?;
        let run =
            || Array::concat([&x.cumulative_sum(0)?, &x.sum(..)?.ravel()?], 0)?.to_vec::<f32>();
        let first = run()?;
        for _ in 0..3 {
            assert!(run()? == first);
        }
        Ok(())
    });
}

#[test]
fn a_product_and_a_sum_are_rounded_separately() {
    on_every_backend(|_| {
        let x = Array::from_slice(&[1.0 + f32::EPSILON], &[1])?;
        // A fused multiply-add would leave epsilon squared.
        assert_eq!(x.multiply(&x)?.subtract(1.0 + 2.0 * f32::EPSILON)?.item::<f32>()?, 0.0);
        Ok(())
    });
}

/// Two folds of one kind call one function, which a compiler may then keep apart from the kernel.
#[test]
fn blocks_that_run_at_once_do_not_share_their_exchanges() {
    on_every_backend(|_| {
        let rows = 20_000;
        let values: Vec<f64> = (0..rows * 64).map(|at| (at / 64 * (at % 2)) as f64).collect();
        let x = Array::from_vec(values, &[rows, 64])?;
        let found = x.var(1, 0.0)?.add(x.multiply(2)?.var(1, 0.0)?)?.to_vec::<f64>()?;
        let is_right =
            |(row, found): (usize, &f64)| (found - 1.25 * (row * row) as f64).abs() < 1e-3;
        assert!(found.iter().enumerate().all(is_right));
        Ok(())
    });
}
