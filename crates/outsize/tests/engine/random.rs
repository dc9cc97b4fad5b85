//! Random integers, exponentials, picks and shuffles.

use outsize::{Array, Choosing, Config, DType, Device, Result, Rng, s};

use crate::common::{backends_and_stand_in, is_emulated, on_backend};

const LEN: usize = 100_000;

fn on_cpu(body: impl FnOnce() -> Result<()>) {
    on_backend(Device::Cpu, body);
}

fn with_chances(chances: &[f64]) -> Result<Choosing> {
    Ok(Choosing::default().probabilities(Array::from_slice(chances, &[chances.len()])?))
}

/// Each count must lie within five standard errors.
#[track_caller]
fn assert_frequencies(draws: impl IntoIterator<Item = i64>, chances: &[f64]) {
    let mut counts = vec![0.0; chances.len()];
    draws.into_iter().for_each(|draw| counts[draw as usize] += 1.0);
    let total: f64 = counts.iter().sum();
    for (count, chance) in counts.iter().zip(chances) {
        let spread = (total * chance * (1.0 - chance)).sqrt();
        assert!((count - total * chance).abs() <= 5.0 * spread, "{counts:?} for {chances:?}");
    }
}

#[test]
fn each_stream_is_the_same_on_every_device_and_in_any_tiles() {
    let draw = || -> Result<_> {
        let chances: Vec<_> = (0..1000).map(|member| f64::from(member) / 499_500.0).collect();
        let (mut rng, distinct) = (Rng::new(5), Choosing::default().replace(false));
        let exact = [
            rng.integers(-7, 1000, false, &[1000], DType::Int64)?,
            rng.integers(i64::MIN, 1_i64 << 62, true, &[1000], DType::Int64)?,
            rng.permutation(1000, 0)?,
            rng.choice(1000, &[1000], with_chances(&chances)?)?,
            rng.choice(1000, &[900], with_chances(&chances)?.replace(false))?,
            rng.choice(5000, &[1000], distinct)?,
        ];
        let exact = exact.iter().map(Array::to_vec::<i64>).collect::<Result<Vec<_>>>()?;
        Ok((exact, rng.exponential(2, &[1000], DType::Float64)?.to_vec::<f64>()?))
    };
    let (exact, waits) = {
        let _on_cpu = Config::new().device(Device::Cpu).apply().unwrap();
        draw().unwrap()
    };
    for device in backends_and_stand_in() {
        // Tiles make several times the kernels.
        let tiled = (!is_emulated(&device)).then(|| Config::new().tile_limit(4096));
        for config in [Some(Config::new()), tiled].into_iter().flatten() {
            let _in_force = config.apply().unwrap();
            on_backend(device.id, || {
                let here = draw()?;
                assert_eq!(here.0.iter().zip(&exact).position(|(a, b)| a != b), None);
                assert!(here.1.iter().zip(&waits).all(|(a, b)| (a - b).abs() < 1e-13));
                Ok(())
            });
        }
    }
}

#[test]
fn integers_are_the_random_bits_scaled_to_their_range() {
    on_cpu(|| {
        let draw = |last: u64, len| {
            Rng::new(3).integers(0, last, true, &[len], DType::UInt64)?.to_vec::<u64>()
        };
        // A wide draw takes two words, and the full range is the first of them.
        let coarse = draw(u64::MAX, 1000)?;
        for last in [1 << 32, 10_u64.pow(15), 3 << 62, u64::MAX - 1] {
            for (found, &bits) in draw(last, 1000)?.into_iter().zip(&coarse) {
                let scaled = ((u128::from(bits) * (u128::from(last) + 1)) >> 64) as u64;
                assert!(found <= last && found - scaled <= 1, "{found} for {bits} up to {last}");
            }
        }
        for last in [0, 6, u32::MAX.into()] {
            for (found, &bits) in draw(last, 2000)?.into_iter().step_by(2).zip(&coarse) {
                assert_eq!(u128::from(found), (u128::from(bits) * (u128::from(last) + 1)) >> 64);
            }
        }
        Ok(())
    });
}

/// Scaling 64 bits alone would make every third of these twice as likely, and a remainder the
/// lowest third.
#[test]
fn integers_of_a_range_near_64_bits_have_no_bias() {
    on_cpu(|| {
        let draws = Rng::new(1).integers(0, 3_u64 << 62, false, &[LEN], DType::UInt64)?;
        let draws = draws.to_vec::<u64>()?;
        assert_frequencies(draws.iter().map(|draw| (draw % 3) as i64), &[1.0 / 3.0; 3]);
        assert_frequencies(draws.iter().map(|draw| (draw >> 62) as i64), &[1.0 / 3.0; 3]);
        Ok(())
    });
}

#[test]
fn exponentials_have_their_moments() {
    on_cpu(|| {
        let factorial = |n: i32| f64::from((1..=n).product::<i32>());
        for dtype in [DType::Float16, DType::Float32, DType::Float64] {
            let waits = Rng::new(2).exponential(4, &[LEN], dtype)?.astype(DType::Float64)?;
            for order in 1..=3 {
                let found: f64 = waits.divide(4)?.pow(order)?.mean(..)?.item()?;
                let variance = factorial(2 * order) - factorial(order).powi(2);
                assert!((found - factorial(order)).abs() < 5.0 * (variance / LEN as f64).sqrt());
            }
        }
        Ok(())
    });
}

#[test]
fn picks_have_their_probabilities() {
    on_cpu(|| {
        let (mut rng, chances) = (Rng::new(4), [0.0, 0.6, 0.0, 0.3, 0.1, 0.0]);
        assert_frequencies(rng.choice(6, &[LEN], with_chances(&chances)?)?.to_vec()?, &chances);
        assert_frequencies(rng.choice(5, &[LEN], Choosing::default())?.to_vec()?, &[0.2; 5]);

        // The second pick is from what the first leaves.
        let distinct = with_chances(&[0.6, 0.3, 0.1])?.replace(false);
        let pair = |_| {
            let pair = rng.choice(3, &[2], distinct.clone())?.to_vec::<i64>()?;
            Ok(3 * pair[0] + pair[1])
        };
        let of_pairs = [0.0, 0.45, 0.15, 0.18 / 0.7, 0.0, 0.03 / 0.7, 0.06 / 0.9, 0.03 / 0.9, 0.0];
        assert_frequencies((0..1000).map(pair).collect::<Result<Vec<_>>>()?, &of_pairs);
        Ok(())
    });
}

#[test]
fn distinct_picks_are_distinct_and_in_no_order() {
    on_cpu(|| {
        let mut rng = Rng::new(6);
        for members in [10_000, 30_000, 41_000, 1_i64 << 60] {
            let picks = rng.choice(members, &[10_000], Choosing::default().replace(false))?;
            assert_eq!(picks.unique_values()?.size(), 10_000);
            for half in [s![..5000], s![5000..]] {
                let quarters = picks.slice(half)?.floor_divide(members / 4)?;
                assert_frequencies(quarters.to_vec()?, &[0.25; 4]);
            }
        }
        let shuffled = rng.permutation(LEN, 0)?.to_vec::<i64>()?;
        let rises = shuffled.chunks(2).map(|pair| i64::from(pair[0] < pair[1]));
        assert_frequencies(rises, &[0.5; 2]);
        Ok(())
    });
}
