//! Factorisations, by multiplying the factors out.

use outsize_core::DType;
use outsize_core::routine::{Factor, Routine, Task, Vectors};

use crate::matrix::Matrix;
use crate::{Case, DTYPES, Number, Outcome, check_all, expect, gpu, noise};

/// Rows, columns and batch, on both sides of each limit of the batched calls.
const SQUARE: &[[usize; 3]] =
    &[[1, 1, 1], [1, 1, 6], [5, 5, 1], [5, 5, 7], [32, 32, 6], [70, 70, 2], [70, 70, 6]];
const OBLONG: &[[usize; 3]] =
    &[[7, 3, 1], [3, 7, 1], [7, 3, 6], [3, 7, 6], [6, 1, 2], [1, 6, 2], [70, 33, 6], [33, 70, 1]];
const VECTORS: [Vectors; 3] = [Vectors::None, Vectors::Thin, Vectors::Full];

fn check_shapes(factors: &[Factor], shapes: &[[usize; 3]], check: fn(&Case) -> Outcome) {
    let cases = factors.iter().flat_map(|&factor| {
        let case = move |&[rows, columns, batch]: &[usize; 3]| {
            (Routine::Factor { factor, rows, columns }, batch)
        };
        shapes.iter().map(case)
    });
    check_all(&cases.collect::<Vec<_>>(), &DTYPES, check);
}

/// Checks an item's inputs against its outputs and whether it failed.
type Verdict<'a> = &'a dyn Fn(usize, &[Matrix], &[Matrix], bool) -> Outcome;

impl Case {
    /// Runs it on what `prepare` makes of each item's number and of noise.
    fn factor(&self, prepare: &dyn Fn(usize, Matrix) -> Matrix, verdict: Verdict) -> Outcome {
        let Task { routine: Routine::Factor { factor, rows, columns }, dtype, batch } = self.task
        else {
            unreachable!()
        };
        let ports = self.task.inputs();
        let item = |number: usize| -> Vec<_> {
            let input = |port: usize| {
                let seed = (2 * number + port) as u64;
                let noise = Matrix::with_rows(rows, &noise(ports[port].len, dtype, seed));
                if port == 0 { prepare(number, noise) } else { noise }
            };
            (0..ports.len()).map(input).collect()
        };
        let items: Vec<_> = (0..batch).map(item).collect();
        let joined =
            |port: usize| items.iter().flat_map(|item| &item[port].elements).copied().collect();
        let inputs: Vec<Vec<_>> = (0..ports.len()).map(joined).collect();
        let outputs = self.run(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>())?;

        let shapes = factor.results(rows, columns, dtype);
        items.iter().enumerate().try_for_each(|(number, item)| {
            let result = |((shape, _), all): (&(Vec<usize>, DType), &Vec<Number>)| {
                let len = all.len() / batch;
                Matrix::with_rows(*shape.first().unwrap_or(&1), &all[number * len..][..len])
            };
            let mut results: Vec<_> = shapes.iter().zip(&outputs).map(result).collect();
            let has_failed = results.pop().unwrap().elements != [Number::ZERO];
            verdict(number, item, &results, has_failed)
                .map_err(|why| format!("item {number}: {why}").into())
        })
    }

    fn expect_equal(&self, what: &str, found: &Matrix, wanted: &Matrix) -> Outcome {
        self.expect_near(what, &found.elements, &wanted.elements)
    }

    fn expect_orthonormal(&self, what: &str, columns: &Matrix) -> Outcome {
        let identity = Matrix::identity(columns.columns);
        self.expect_equal(what, &columns.adjoint().times(columns), &identity)
    }
}

/// Makes the first few items zero, of rank one, the identity, and too large or small to square.
fn awkward(number: usize, a: Matrix) -> Matrix {
    let huge = 2_f64.powi(100);
    Matrix::new(a.rows, a.columns, |i, j| match number {
        1 => Number::ZERO,
        2 => Number::ONE,
        3 => f64::from(i == j).into(),
        4 => a.at(i, j) * huge,
        5 => a.at(i, j) / huge,
        _ => a.at(i, j),
    })
}

/// Gives item 1 a column of zeros, and the others a large element in each column, off the diagonal.
fn singular_at_one(number: usize, a: Matrix) -> Matrix {
    let (n, large) = (a.rows, 4.0 * (a.rows as f64).sqrt());
    Matrix::new(n, n, |i, j| match number {
        1 if j == n / 2 => Number::ZERO,
        _ => a.at(i, j) + if i == (j + number + 1) % n { large } else { 0.0 },
    })
}

fn cholesky(case: &Case) -> Outcome {
    // Item 1 is indefinite and item 2 holds a NaN. The upper triangle must not be read.
    let prepare = |number, a: Matrix| {
        Matrix::new(a.rows, a.rows, |i, j| match number {
            _ if i < j => f64::NAN.into(),
            1 if j == a.rows - 1 => -Number::ONE,
            2 if (i, j) == (a.rows - 1, 0) => f64::NAN.into(),
            _ => a.at(i, j) + if i == j { 2.0 * a.rows as f64 } else { 0.0 },
        })
    };
    case.factor(&prepare, &|number, inputs, results, has_failed| {
        expect(has_failed == matches!(number, 1 | 2), "the status is wrong")?;
        let l = &results[0];
        expect(has_failed || l.adjoint().is_upper(), "l is not lower")?;
        let product = || case.expect_equal("l lᴴ", &l.times(&l.adjoint()), &inputs[0].hermitian());
        if has_failed { Ok(()) } else { product() }
    })
}

fn solve(case: &Case) -> Outcome {
    case.factor(&singular_at_one, &|number, inputs, results, has_failed| {
        expect(has_failed == (number == 1), "the status is wrong")?;
        let product = || case.expect_equal("a x", &inputs[0].times(&results[0]), &inputs[1]);
        if has_failed { Ok(()) } else { product() }
    })
}

fn pivots(case: &Case) -> Outcome {
    case.factor(&singular_at_one, &|_, inputs, results, has_failed| {
        expect(!has_failed, "it failed")?;
        let product = results[0].elements.iter().product();
        case.expect_near("the determinant", &[product], &[inputs[0].determinant()])
    })
}

fn qr(case: &Case) -> Outcome {
    case.factor(&awkward, &|number, inputs, results, has_failed| {
        let (a, r) = (&inputs[0], &results[results.len() - 1]);
        expect(!has_failed && r.is_upper(), "it failed, or r is not upper")?;
        let diagonal: Vec<_> = (0..a.rows.min(a.columns)).map(|i| r.at(i, i)).collect();
        // Past a matrix's rank, the signs are those of rounding errors.
        if number != 2 {
            case.expect_near("r's diagonal", &diagonal, &a.reflected_diagonal())?;
        }
        let [q, _] = results else {
            return case.expect_equal("rᴴ r", &r.adjoint().times(r), &a.adjoint().times(a));
        };
        case.expect_orthonormal("qᴴ q", q)?;
        case.expect_equal("q r", &q.times(r), a)
    })
}

/// The squares of singular values or eigenvalues add up as those of the elements do.
fn expect_same_norm(case: &Case, values: &Matrix, a: &Matrix) -> Outcome {
    let norm = |of: &Matrix| [of.elements.iter().fold(0.0, |sum, x| x.norm().hypot(sum)).into()];
    case.expect_near("the norm", &norm(values), &norm(a))
}

fn svd(case: &Case) -> Outcome {
    case.factor(&awkward, &|_, inputs, results, has_failed| {
        let (a, values) = (&inputs[0], &results[0].elements);
        let falls = values.is_sorted_by(|x, y| x.re >= y.re) && values.iter().all(|x| x.re >= 0.0);
        expect(!has_failed && falls, "it failed, or the values do not fall to zero")?;
        let [_, u, vh] = results else { return expect_same_norm(case, &results[0], a) };
        case.expect_orthonormal("uᴴ u", u)?;
        case.expect_orthonormal("vᴴ v", &vh.adjoint())?;
        let s = Matrix::diagonal(u.columns, vh.rows, values);
        case.expect_equal("u s vᴴ", &u.times(&s).times(vh), a)
    })
}

fn eigh(case: &Case) -> Outcome {
    case.factor(&awkward, &|_, inputs, results, has_failed| {
        let (a, values) = (inputs[0].hermitian(), &results[0].elements);
        let rises = values.is_sorted_by(|x, y| x.re <= y.re);
        expect(!has_failed && rises, "it failed, or the values do not rise")?;
        let [_, v] = results else { return expect_same_norm(case, &results[0], &a) };
        case.expect_orthonormal("vᴴ v", v)?;
        let scaled = v.times(&Matrix::diagonal(a.rows, a.rows, values));
        case.expect_equal("v w vᴴ", &scaled.times(&v.adjoint()), &a)
    })
}

#[test]
fn cholesky_reads_one_triangle_and_fails_unless_definite() {
    check_shapes(
        &[Factor::Cholesky],
        &[SQUARE, &[[100, 100, 3], [2, 2, 140_000]]].concat(),
        cholesky,
    );
}

#[test]
fn solve_fails_only_where_singular() {
    check_shapes(&[1, 3, 40].map(|sides| Factor::Solve { sides }), SQUARE, solve);
    check_shapes(&[Factor::Solve { sides: 70_000 }], &[[2, 2, 2]], solve);
    check_shapes(&[Factor::Solve { sides: 1 }], &[[2, 2, 140_000]], solve);
}

#[test]
fn pivots_multiply_to_the_determinant() {
    check_shapes(&[Factor::Pivots], &[SQUARE, &[[6, 6, 7], [6, 6, 1]]].concat(), pivots);
}

#[test]
fn qr_has_lapacks_signs() {
    check_shapes(&VECTORS.map(Factor::Qr), &[&SQUARE[..5], OBLONG].concat(), qr);
}

#[test]
fn svd_multiplies_out() {
    check_shapes(&VECTORS.map(Factor::Svd), &[&SQUARE[..6], OBLONG].concat(), svd);
    check_shapes(&[Factor::Svd(Vectors::Thin)], &[[3, 2, 40_000], [70_000, 2, 1]], svd);
}

#[test]
fn eigh_reads_one_triangle_and_multiplies_out() {
    let factors = [false, true].map(|vectors| Factor::Eigh { vectors });
    check_shapes(&factors, &[SQUARE, &[[3, 3, 32_769], [33, 33, 7]]].concat(), eigh);
}

#[test]
fn a_nan_spoils_only_its_own_matrix() {
    let check = |case: &Case| {
        let prepare =
            |number, a: Matrix| {
                let is_spoilt = |i, j| number == 0 && j == 0 && i >= a.rows / 2;
                Matrix::new(a.rows, a.rows, |i, j| {
                    if is_spoilt(i, j) { f64::NAN.into() } else { a.at(i, j) }
                })
            };
        case.factor(&prepare, &|number, _, results, has_failed| {
            let has_nan = results[0].elements.iter().any(|x| x.is_nan());
            expect(
                has_nan == (number == 0) && !has_failed,
                "it failed, or the NaN is not in its place",
            )
        })
    };
    // None of them iterates.
    let factors = [Factor::Solve { sides: 2 }, Factor::Pivots, Factor::Qr(Vectors::None)];
    check_shapes(&factors, &SQUARE[2..], check);
}

#[test]
fn what_the_libraries_do_badly_is_declined() {
    let lacks = |case: &Case| expect(gpu()?.lack(&case.task).is_some(), "it was accepted");
    let takes = |case: &Case| gpu()?.lack(&case.task).map_or(Ok(()), |lack| Err(lack.into()));
    let (qr, svd) = (Factor::Qr(Vectors::Full), Factor::Svd(Vectors::Full));
    check_shapes(&[Factor::Eig { vectors: true }], &[[100, 100, 1]], lacks);
    check_shapes(&[qr, svd], &[[40, 40, 1000], [50_000, 2, 1]], lacks);
    check_shapes(&[qr, svd], &[[40, 40, 2], [1000, 1000, 1000]], takes);
    check_shapes(
        &[Factor::Cholesky, Factor::Pivots],
        &[[40, 40, 1 << 20], [50_000, 50_000, 1]],
        takes,
    );
}
