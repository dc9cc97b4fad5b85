//! Arrays from formulas and from seeds.

use outsize::{Array, Complex, Config, DType, Device, Result, Rng, s};

use crate::common::on_every_backend;

fn floats(x: &Array) -> Result<Vec<f64>> {
    x.astype(DType::Float64)?.to_vec()
}

#[test]
fn formulas_give_numpys_values() {
    on_every_backend(|_| {
        assert_eq!(Array::zeros(&[2], DType::Bool)?.to_vec::<bool>()?, [false; 2]);
        assert_eq!(Array::ones(&[], DType::Complex64)?.item::<Complex<f32>>()?, Complex::ONE);
        assert_eq!(Array::full(&[2], u64::MAX, None)?.to_vec::<u64>()?, [u64::MAX; 2]);
        assert_eq!(Array::eye(2, 3, 1, DType::Int8)?.to_vec::<i8>()?, [0, 1, 0, 0, 0, 1]);
        assert_eq!(Array::eye(3, 2, -2, DType::Int8)?.to_vec::<i8>()?, [0, 0, 0, 0, 1, 0]);

        assert_eq!(Array::arange(5, -2, -3, None)?.to_vec::<i64>()?, [5, 2, -1]);
        assert_eq!(Array::arange(5, 5, 1, None)?.shape(), [0]);
        assert_eq!(Array::arange(0, 0.35, 0.1, None)?.to_vec::<f64>()?, [0.0, 0.1, 0.2, 0.1 * 3.0]);
        let top = Array::arange(u64::MAX - 2, u64::MAX, 1, Some(DType::UInt64))?;
        assert_eq!(top.to_vec::<u64>()?, [u64::MAX - 2, u64::MAX - 1]);

        let spaced = |num, endpoint| Array::linspace(1, 2, num, endpoint, None)?.to_vec::<f64>();
        assert_eq!(spaced(5, true)?, [1.0, 1.25, 1.5, 1.75, 2.0]);
        assert_eq!(spaced(4, false)?, [1.0, 1.25, 1.5, 1.75]);
        assert_eq!((spaced(1, true)?, spaced(0, true)?), (vec![1.0], vec![]));
        assert_eq!(Array::linspace(0, 0.3, 50, true, None)?.slice(s![-1])?.item::<f64>()?, 0.3);
        let whole = Array::linspace(-1, 1, 5, true, Some(DType::Int32))?;
        assert_eq!(whole.to_vec::<i32>()?, [-1, -1, 0, 0, 1]);
        Ok(())
    });
}

#[test]
fn random_numbers_have_the_moments_of_their_distributions() {
    const LEN: usize = 200_000;
    /// Each raw moment must lie within five standard errors.
    fn assert_moments(values: &[f64], moment: impl Fn(i32) -> f64) {
        for order in 1..=4 {
            let found = values.iter().map(|x| x.powi(order)).sum::<f64>() / LEN as f64;
            let spread = ((moment(2 * order) - moment(order).powi(2)) / LEN as f64).sqrt();
            assert!((found - moment(order)).abs() < 5.0 * spread, "moment {order} is {found}");
        }
    }
    let of_normal = |order| f64::from((1..order).step_by(2).product::<i32>() * (1 - order % 2));
    on_every_backend(|_| {
        let mut rng = Rng::new(11);
        for dtype in [DType::Float16, DType::Float32, DType::Float64] {
            let uniform = floats(&rng.random(&[LEN], dtype)?)?;
            assert!(uniform.iter().all(|x| (0.0..1.0).contains(x)));
            assert_moments(&uniform, |order| 1.0 / f64::from(order + 1));

            let shifted = rng.uniform(-3, 5, &[LEN], dtype)?.astype(DType::Float64)?;
            assert_moments(&floats(&shifted.add(3)?.divide(8)?)?, |order| {
                1.0 / f64::from(order + 1)
            });

            let normal = floats(&rng.normal(1, 2, &[LEN], dtype)?.subtract(1)?.divide(2)?)?;
            assert_moments(&normal, of_normal);
            let neighbours: f64 = normal.windows(2).map(|pair| pair[0] * pair[1]).sum();
            assert!(neighbours.abs() < 5.0 * (LEN as f64).sqrt());
        }
        Ok(())
    });
}

#[test]
fn the_stream_starts_with_philoxs_published_answer() {
    on_every_backend(|_| {
        let expected = (0xe169_c58d_6627_e8d5_u64 >> 11) as f64 / (1_u64 << 53) as f64;
        assert_eq!(Rng::new(0).random(&[], DType::Float64)?.item::<f64>()?, expected);
        Ok(())
    });
}

#[test]
fn the_stream_is_the_same_on_every_device() {
    let draw = || -> Result<_> {
        let mut rng = Rng::new(u64::MAX - 12);
        let uniform = rng.random(&[1 << 40], DType::Float32)?.slice(s![..;1 << 28])?;
        Ok((
            uniform.to_vec::<f32>()?,
            rng.standard_normal(&[5000], DType::Float64)?.to_vec::<f64>()?,
        ))
    };
    let (uniform, normal) = {
        let _on_cpu = Config::new().device(Device::Cpu).apply().unwrap();
        draw().unwrap()
    };
    // Counters that differ only past 32 bits give different numbers.
    assert_ne!(uniform[..16], uniform[16..32]);
    on_every_backend(|_| {
        let here = draw()?;
        assert!(here.0 == uniform);
        assert!(here.1.iter().zip(&normal).all(|(a, b)| (a - b).abs() < 1e-13));
        Ok(())
    });
}

#[test]
fn the_stream_does_not_depend_on_how_it_is_cut() {
    on_every_backend(|_| {
        for draw in [Rng::random, Rng::standard_normal] {
            let matrix = || draw(&mut Rng::new(9), &[70, 90], DType::Float32);
            let whole = matrix()?.to_vec::<f32>()?;
            let column: Vec<_> = whole.iter().copied().skip(7).step_by(90).rev().collect();
            assert_eq!(matrix()?.slice(s![..;-1, 7])?.to_vec::<f32>()?, column);

            let mut rng = Rng::new(9);
            let parts =
                [draw(&mut rng, &[13], DType::Float32)?, draw(&mut rng, &[6287], DType::Float32)?];
            assert!(Array::concat(&parts, 0)?.to_vec::<f32>()? == whole);
            assert!(draw(&mut Rng::new(10), &[70, 90], DType::Float32)?.to_vec::<f32>()? != whole);
        }
        Ok(())
    });
}
