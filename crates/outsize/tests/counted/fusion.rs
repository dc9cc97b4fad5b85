//! Passes made and bytes stored.

use outsize::testing::record_stages;
use outsize::{Array, Axes, DType, Device, Overlap, Result, Rng, eval, s, stats};

use crate::alone;

const SIDE: usize = 300;
/// Of one input.
const BYTES: usize = SIDE * SIDE * 4;

/// Square float32 matrices, stored on the device in force.
fn inputs<const N: usize>() -> [Array; N] {
    let mut rng = Rng::new(3);
    [(); N].map(|()| rng.random(&[SIDE, SIDE], DType::Float32).unwrap().eval().unwrap())
}

/// The stages that `work` runs, and the bytes that they store.
fn cost(work: impl FnOnce() -> Result<()>) -> Result<(usize, usize)> {
    let before = stats();
    work()?;
    let after = stats();
    Ok((after.stages - before.stages, after.bytes_stored - before.bytes_stored))
}

fn cost_of<const N: usize>(results: [&Array; N]) -> Result<(usize, usize)> {
    cost(|| eval(results))
}

/// An expression over every kind of view.
fn over_views(a: &Array, b: &Array) -> Result<Array> {
    let row = b.slice(s![7, ..;-1])?;
    let halves = b.reshape(&[2, -1, SIDE as isize])?.slice(s![1, ..1])?;
    a.transpose()?.multiply(row)?.add(b.roll(5, Some(0))?.exp()?)?.subtract(halves)
}

#[test]
fn writing_operations_computes_nothing() {
    alone(|_| {
        let [a, b] = inputs();
        let write = || over_views(&a, &b)?.matmul(&b)?.cumulative_sum(0)?.std(1, 0.0).map(drop);
        assert_eq!(cost(write)?, (0, 0));
        Ok(())
    });
}

#[test]
fn a_map_over_views_is_one_stage_that_stores_only_its_result() {
    alone(|device| {
        let [a, b] = inputs();
        let map = || over_views(&a, &b);
        let result = map()?;
        assert_eq!(cost_of([&result])?, (1, BYTES));
        assert_eq!(result.device(), Some(device.id));
        assert_eq!(cost_of([&result])?, (0, 0));

        assert_eq!(cost_of([&map()?.sum(..)?])?, (1, 4));
        assert_eq!(cost_of([&map()?.mean(0)?])?, (1, SIDE * 4));
        assert_eq!(cost_of([&map()?.std(1, 1.0)?])?, (1, SIDE * 4));
        assert_eq!(cost_of([&map()?.argmax(..)?])?, (1, 8));
        assert_eq!(cost_of([&map()?.ravel()?.max(..)?])?, (1, 4));
        assert_eq!(cost_of([&map()?.cumulative_sum(1)?])?, (1, BYTES));
        assert_eq!(cost_of([&map()?.histogram(64, Some((0.0, 4.0)))?.0])?, (1, 64 * 8));
        Ok(())
    });
}

#[test]
fn several_outputs_share_a_pass() {
    alone(|_| {
        let [a, b] = inputs();
        assert_eq!(cost_of([&a.add(&b)?, &a.multiply(&b)?])?, (1, 2 * BYTES));
        assert_eq!(cost_of([&a.min(..)?, &a.max(..)?, &a.std(.., 0.0)?])?, (1, 12));
        assert_eq!(cost_of([&a.mean(0)?, &b.argmin(0)?])?, (1, SIDE * 12));
        let squares = a.square()?;
        assert_eq!(cost_of([&squares, &squares.sum(1)?])?, (1, BYTES + SIDE * 4));
        assert_eq!(cost_of([&a.histogram(8, Some((0.0, 1.0)))?.0, &a.sum(..)?])?, (1, 68));
        Ok(())
    });
}

#[test]
fn a_convolution_is_one_pass_that_stores_no_windows() {
    alone(|_| {
        let [a, b] = inputs();
        let (signal, kernel) = (a.ravel()?, b.slice(s![0, ..9])?);
        assert_eq!(cost_of([&signal.convolve(&kernel, Overlap::Valid)?])?, (1, BYTES - 8 * 4));
        // The few windows at each end have a stage of their own.
        assert_eq!(cost_of([&signal.convolve(&kernel, Overlap::Same)?])?, (2, BYTES + 8 * 4));
        Ok(())
    });
}

#[test]
fn softmax_is_one_stage() {
    alone(|_| {
        let ([x], rows) = (inputs(), || Axes::from(-1).keepdims(true));
        let weights = x.subtract(x.max(rows())?)?.exp()?;
        assert_eq!(cost_of([&weights.divide(weights.sum(rows())?)?])?, (1, BYTES));
        Ok(())
    });
}

#[test]
fn a_live_handle_does_not_force_storing() {
    alone(|_| {
        let [x] = inputs();
        let y = (&x * 2)?;
        assert_eq!(cost_of([&y.sum(..)?])?, (1, 4));
        assert_eq!(y.device(), None);
        Ok(())
    });
}

#[test]
fn transposed_and_sliced_factors_are_not_copied() {
    alone(|_| {
        let [a, b] = inputs();
        let (at, bt) = (a.transpose()?, b.transpose()?);
        for (left, right) in [(&a, &b), (&at, &b), (&a, &bt), (&at, &bt), (&at, &a)] {
            assert_eq!(cost_of([&left.matmul(right)?])?, (1, BYTES));
        }
        let part = at.slice(s![10..30, 1..])?.matmul(&b.slice(s![1.., ..40])?)?;
        assert_eq!(cost_of([&part])?, (1, 20 * 40 * 4));
        assert_eq!(cost_of([&at.matmul(&b.slice(s![0])?)?])?, (1, SIDE * 4));
        Ok(())
    });
}

#[test]
fn assignment_is_in_place_unless_the_old_values_are_needed() {
    alone(|_| {
        let [mut a, b] = inputs();
        assert_eq!(cost(|| a.assign(s![..;2], b.slice(s![1..;2])?.exp()?))?, (1, 0));
        assert_eq!(cost(|| a.assign(s![5, 5], 0))?, (1, 0));
        let earlier = a.clone();
        assert_eq!(cost(|| a.assign(s![5, 5], 1))?, (2, BYTES));
        assert_eq!(cost(|| a.assign(s![5, 5], 2))?, (1, 0));
        assert_eq!(earlier.slice(s![5, 5])?.item::<f32>()?, 0.0);
        Ok(())
    });
}

#[test]
fn host_data_crosses_the_link_once() {
    alone(|device| {
        let x = Array::from_vec(vec![1.0_f32; SIDE * SIDE], &[SIDE, SIDE])?;
        let before = stats();
        assert_eq!(x.sum(..)?.item::<f32>()?, 90_000.0);
        assert_eq!(x.add(&x)?.max(..)?.item::<f32>()?, 2.0);
        let after = stats();
        let up = after.bytes_uploaded - before.bytes_uploaded;
        let down = after.bytes_downloaded - before.bytes_downloaded;
        assert_eq!((up, down), if device.id == Device::Cpu { (0, 0) } else { (BYTES, 8) });
        Ok(())
    });
}

#[test]
fn a_factor_that_must_be_copied_is_copied_once_for_the_whole_batch() {
    alone(|_| {
        let [a, b] = inputs();
        let product = a.reshape(&[-1, 2, SIDE as isize])?.matmul(&b.flip(0)?)?;
        assert_eq!(cost_of([&product])?, (2, 2 * BYTES));
        Ok(())
    });
}

#[test]
fn a_long_program_that_names_every_step_stores_few_of_them() {
    alone(|_| {
        let mut steps = Vec::from(inputs::<1>());
        let (_, stored) =
            cost(|| (0..100).try_for_each(|n| steps[n].add(1).map(|x| steps.push(x))))?;
        assert!((1..=4).contains(&(stored / BYTES)), "{} steps were stored", stored / BYTES);
        Ok(())
    });
}

#[test]
fn a_loop_of_reductions_does_not_recompute_its_past() {
    alone(|_| {
        for axes in [Axes::from(1).keepdims(true), Axes::from(..)] {
            let [mut x] = inputs();
            let (outcome, stages) = record_stages(|| {
                for _ in 0..20 {
                    x = x.sin()?.divide(x.max(axes.clone())?)?;
                }
                x.eval()
            });
            outcome?;
            let (work, one_round) = (stages.iter().map(|s| s.program.cost()).sum::<usize>(), 25);
            assert!(work <= 3 * 20 * one_round, "{work} additions for each element along {axes:?}");
        }
        Ok(())
    });
}

#[test]
fn a_row_taken_earlier_does_not_make_assignment_copy_the_array() {
    alone(|_| {
        let [mut u] = inputs();
        let (row, before) = (u.slice(s![0])?, u.slice(s![0])?.to_vec::<f32>()?);
        assert_eq!(cost(|| u.assign(s![0], 7))?, (2, SIDE * 4));
        assert_eq!(row.to_vec::<f32>()?, before);
        assert_eq!(u.slice(s![0, -1])?.item::<f32>()?, 7.0);
        Ok(())
    });
}

#[test]
fn a_large_roll_is_written_part_by_part_unless_one_part_is_thin() {
    alone(|_| {
        let len = 1 << 22;
        let x = Array::arange(0, len, 1, Some(DType::Int32))?.eval()?;
        for (shift, stages) in [(3, 1), (len / 3, 2)] {
            let rolled = x.roll(shift as isize, None)?;
            assert_eq!(cost_of([&rolled])?, (stages, 4 << 22));
            let expected: Vec<_> = (0..len).map(|n| (n + len - shift) % len).collect();
            assert_eq!(rolled.to_vec::<i32>()?, expected);
        }
        Ok(())
    });
}

#[test]
fn a_long_series_over_an_array_too_large_to_store_stores_nothing() {
    alone(|_| {
        let x = Array::linspace(0, 1, 1 << 40, true, None)?;
        let mut series = x.clone();
        for k in 1..=100 {
            series = series.add(x.multiply(k)?.sin()?.divide(k)?)?;
        }
        let last = series.slice(s![-1])?;
        assert_eq!(cost_of([&last])?, (1, 8));
        let exact = 1.0 + (1..=100).map(|k| f64::from(k).sin() / f64::from(k)).sum::<f64>();
        assert!((last.item::<f64>()? - exact).abs() < 1e-13);
        Ok(())
    });
}
