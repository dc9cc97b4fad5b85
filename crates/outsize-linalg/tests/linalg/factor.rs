use outsize_core::routine::{Factor, Routine, Task, Vectors};
use outsize_core::{Complex64, DType};

use crate::matrix::Matrix;
use crate::{ALONE, EAGER, epsilon, noise, run};

const DTYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Complex64, DType::Complex128];
const DOUBLES: [DType; 2] = [DType::Float64, DType::Complex128];

fn random(rows: usize, columns: usize, dtype: DType) -> Matrix {
    Matrix { rows, columns, values: noise(rows * columns, dtype) }
}

/// The outputs, unless it failed.
fn factor(factor: Factor, inputs: &[&Matrix], dtype: DType) -> Option<Vec<Matrix>> {
    let Matrix { rows, columns, .. } = *inputs[0];
    let task = Task { routine: Routine::Factor { factor, rows, columns }, dtype, batch: 1 };
    let inputs: Vec<_> = inputs.iter().map(|input| &input.values[..]).collect();
    let mut outputs = run(&task, &inputs, &EAGER);
    (outputs.pop()? == [0.0.into()]).then_some(())?;
    let shapes = factor.results(rows, columns, dtype).into_iter().map(|(shape, _)| shape);
    let matrix = |(values, shape): (Vec<_>, Vec<usize>)| Matrix {
        rows: shape[0],
        columns: values.len() / shape[0],
        values,
    };
    Some(outputs.into_iter().zip(shapes).map(matrix).collect())
}

fn tolerance(a: &Matrix, dtype: DType) -> f64 {
    30.0 * epsilon(dtype) * a.rows.max(a.columns) as f64
}

fn check_qr(a: &Matrix, dtype: DType) {
    let tolerance = tolerance(a, dtype);
    let alone = &factor(Factor::Qr(Vectors::None), &[a], dtype).unwrap()[0];
    for vectors in [Vectors::Thin, Vectors::Full] {
        let [q, r] = &factor(Factor::Qr(vectors), &[a], dtype).unwrap()[..] else { panic!() };
        assert!(r.is_upper() && r.values.starts_with(&alone.values));
        assert!(q.has_orthonormal_columns(tolerance));
        assert!((q * r).is_near(a, tolerance * a.largest()));
    }
}

fn check_svd(a: &Matrix, dtype: DType) {
    let tolerance = tolerance(a, dtype);
    let alone = &factor(Factor::Svd(Vectors::None), &[a], dtype).unwrap()[0];
    for vectors in [Vectors::Thin, Vectors::Full] {
        let [s, u, vh] = &factor(Factor::Svd(vectors), &[a], dtype).unwrap()[..] else { panic!() };
        assert!(s.values.is_sorted_by(|a, b| a.re >= b.re && b.re >= 0.0));
        assert!(s.is_near(alone, tolerance * s.largest()));
        assert!(u.has_orthonormal_columns(tolerance));
        assert!(vh.adjoint().has_orthonormal_columns(tolerance));
        let product = &(u * &Matrix::diagonal(u.columns, vh.rows, &s.values)) * vh;
        assert!(product.is_near(a, tolerance * s.largest()));
    }
}

/// Only the lower triangle and the real part of the diagonal count.
fn check_eigh(lower: &Matrix, dtype: DType) {
    let (n, tolerance) = (lower.rows, tolerance(lower, dtype));
    let a = Matrix::new(n, n, |i, j| match lower[(i.max(j), i.min(j))] {
        value if i == j => value.re.into(),
        value if i < j => value.conj(),
        value => value,
    });
    let solve = |vectors| factor(Factor::Eigh { vectors }, &[lower], dtype).unwrap();
    let [w, v] = &solve(true)[..] else { panic!() };
    assert!(w.values.is_sorted_by_key(|value| value.re));
    assert!(w.is_near(&solve(false)[0], tolerance * w.largest()));
    assert!(v.has_orthonormal_columns(tolerance));
    assert!((&a * v).is_near(&(v * &Matrix::diagonal(n, n, &w.values)), tolerance * w.largest()));
}

fn check_eig(a: &Matrix, dtype: DType) {
    // faer parts equal eigenvalues by the rounding error of the sum of all elements.
    let (n, tolerance) = (a.rows, tolerance(a, dtype) * (a.rows as f64).sqrt());
    let [w, v] = &factor(Factor::Eig { vectors: true }, &[a], dtype).unwrap()[..] else { panic!() };
    assert!((a * v).is_near(&(v * &Matrix::diagonal(n, n, &w.values)), tolerance * a.largest()));
    let squares = |j| (0..n).map(|i| v[(i, j)].norm_sqr()).sum::<f64>();
    assert!((0..n).all(|j| (squares(j) - 1.0).abs() < tolerance));
    if dtype == dtype.real() {
        assert!(w.values.iter().all(|value| w.values.contains(&value.conj())));
    }
    let alone = &factor(Factor::Eig { vectors: false }, &[a], dtype).unwrap()[0];
    let excess: Complex64 = (0..n).map(|i| alone.values[i] - a[(i, i)]).sum();
    assert!(excess.l1_norm() <= tolerance * n as f64 * a.largest());
}

fn check_all(a: &Matrix, dtype: DType) {
    println!("{} by {} {dtype}, from {:?}", a.rows, a.columns, &a.values[..a.columns.min(3)]);
    check_qr(a, dtype);
    check_svd(a, dtype);
    if a.rows == a.columns {
        check_eigh(a, dtype);
        check_eig(a, dtype);
    }
}

#[test]
fn matrices_of_any_shape() {
    let shapes =
        [[1, 1], [2, 2], [3, 3], [1, 5], [5, 1], [7, 6], [6, 7], [4, 30], [17, 17], [110, 50]];
    for dtype in DTYPES {
        shapes.iter().for_each(|&[rows, columns]| check_all(&random(rows, columns, dtype), dtype));
    }
    check_all(&random(131, 131, DType::Complex128), DType::Complex128);
}

#[test]
fn a_matrix_that_threads_share() {
    check_all(&random(260, 260, DType::Float64), DType::Float64);
}

#[test]
fn degenerate_matrices() {
    for n in [3, 12, 130] {
        let low = random(n, 2, DType::Float64);
        for a in [
            Matrix::new(n, n, |_, _| 0.0),
            Matrix::new(n, n, |_, _| 1.0),
            Matrix::new(n, n, |i, j| f64::from((i + 1) % n == j)),
            Matrix::new(n, n, |i, j| f64::from(i <= j)),
            &low * &low.adjoint(),
        ] {
            check_all(&a, DType::Float64);
        }
    }
}

#[test]
fn matrices_that_faer_alone_gets_wrong() {
    let chequered = |n| Matrix::new(n, n, |i, j| ((i + j) % 2) as f64);
    check_eig(&chequered(40), DType::Float64);
    check_svd(&chequered(270), DType::Complex128);
}

#[test]
fn huge_and_tiny_matrices() {
    for (dtype, scale) in DOUBLES.into_iter().flat_map(|dtype| [(dtype, 1e300), (dtype, 1e-300)]) {
        check_all(&random(9, 9, dtype).times(scale), dtype);
        check_all(&random(9, 3, dtype).times(scale), dtype);
    }
    check_eigh(&random(140, 140, DType::Float64).times(1e-12), DType::Float64);
}

#[test]
fn solutions_and_cholesky_factors() {
    let doubles = DOUBLES.into_iter().flat_map(|dtype| [(dtype, 9, 1e300), (dtype, 9, 1e-300)]);
    let all = DTYPES.into_iter().flat_map(|dtype| [1, 3, 70].map(|n| (dtype, n, 1.0)));
    for (dtype, n, scale) in all.chain(doubles).chain([(DType::Float64, 260, 1.0)]) {
        let (a, b) = (random(n, n, dtype).times(scale), random(n, 2, dtype).times(scale));
        let tolerance = tolerance(&a, dtype) * scale;
        let x = &factor(Factor::Solve { sides: 2 }, &[&a, &b], dtype).unwrap()[0];
        assert!((&a * x).is_near(&b, tolerance * x.largest()), "{dtype} {n} {scale}");

        let root = random(n, n + 3, dtype);
        let a = (&root * &root.adjoint()).times(scale);
        let lower = Matrix::new(n, n, |i, j| if i < j { f64::NAN.into() } else { a[(i, j)] });
        let l = &factor(Factor::Cholesky, &[&lower], dtype).unwrap()[0];
        assert!(l.adjoint().is_upper() && (l * &l.adjoint()).is_near(&a, tolerance));
    }
}

#[test]
fn pivots_multiply_to_the_determinant() {
    let determinant = |a: &Matrix| {
        let pivots = &factor(Factor::Pivots, &[a], DType::Float64).unwrap()[0];
        pivots.values.iter().map(|pivot| pivot.re).product::<f64>()
    };
    assert_eq!(determinant(&Matrix::of(&[[1.0, 2.0], [4.0, 4.0]])), -4.0);
    assert_eq!(determinant(&Matrix::of(&[[1e-310, 0.0], [0.0, 2.0]])), 2.0 * 1e-310);
    assert_eq!(determinant(&Matrix::new(40, 40, |_, _| 1.0)), 0.0);
}

#[test]
fn bad_matrices_fail_or_give_nans() {
    for (dtype, n) in DOUBLES.into_iter().flat_map(|dtype| [(dtype, 3), (dtype, 70)]) {
        let (ones, solve) = (Matrix::new(n, n, |_, _| 1.0), Factor::Solve { sides: n });
        assert_eq!(factor(solve, &[&ones, &ones], dtype), None);
        assert_eq!(factor(Factor::Cholesky, &[&ones], dtype), None);

        let mut a = Matrix::identity(n);
        a.values[n] = f64::NAN.into();
        for wanted in [Factor::Cholesky, Factor::Pivots, solve, Factor::Qr(Vectors::None)] {
            let has_nan = |outputs: Vec<Matrix>| outputs[0].values.iter().any(|x| x.is_nan());
            assert!(factor(wanted, &[&a, &ones], dtype).is_none_or(has_nan), "{wanted:?} {dtype}");
        }
    }
}

#[test]
fn qr_has_the_signs_of_lapack() {
    let r = |a: &Matrix, dtype| factor(Factor::Qr(Vectors::None), &[a], dtype).unwrap().remove(0);
    let real = r(&Matrix::of(&[[3.0, 0.0], [4.0, 5.0]]), DType::Float64);
    assert!(real.is_near(&Matrix::of(&[[-5.0, -4.0], [0.0, 3.0]]), 1e-14));
    let complex = r(&Matrix::new(1, 1, |_, _| Complex64::new(-3.0, 4.0)), DType::Complex128);
    assert!(complex.is_near(&Matrix::of(&[[5.0]]), 1e-14));
}

#[test]
fn balancing_keeps_eigenvalues_exact() {
    let values = |a: &Matrix| {
        let w = factor(Factor::Eig { vectors: false }, &[a], DType::Float64).unwrap().remove(0);
        let mut values: Vec<_> = w.values.iter().map(|value| value.re).collect();
        values.sort_by(f64::total_cmp);
        Matrix::new(1, a.rows, |_, j| values[j])
    };
    let lower = Matrix::new(9, 9, |i, j| if i >= j { 2.0 } else { 0.0 });
    assert_eq!(values(&lower), Matrix::of(&[[2.0; 9]]));
    let even = Matrix::new(6, 6, |i, j| 1.0 / (1 + i + j) as f64);
    let graded = Matrix::new(6, 6, |i, j| even[(i, j)] * 1e6f64.powi(i as i32 - j as i32));
    assert!(values(&graded).is_near(&values(&even), 1e-14));
}

#[test]
fn a_batch_is_its_items_alone() {
    let (batch, dtype) = (500, DType::Complex64);
    for factor in [Factor::Solve { sides: 3 }, Factor::Svd(Vectors::Full), Factor::Cholesky] {
        let task = Task { routine: Routine::Factor { factor, rows: 3, columns: 3 }, dtype, batch };
        let a = noise(9 * batch, dtype);
        let outputs = run(&task, &[&a, &a], &EAGER);
        for (item, a) in a.chunks(9).enumerate() {
            for (all, one) in outputs.iter().zip(run(&task.with_batch(1), &[a, a], &ALONE)) {
                assert_eq!(all[item * one.len()..][..one.len()], one);
            }
        }
    }
}
