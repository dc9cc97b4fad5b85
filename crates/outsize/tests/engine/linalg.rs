//! Transforms, factorisations and products refuse bad input by name. `tests/test_linalg.py` and
//! `tests/test_fft.py` compare their values with NumPy's.

use outsize::DType::{Complex64, Float16, Float32, Int8};
use outsize::ErrorKind::{Axis, LinAlg, Overflow, Shape, Type, Value};
use outsize::fft::{self, Along, Over};
use outsize::linalg::{self, Cutoff, FactorSize, NormOrder, Triangle};
use outsize::{Array, s};

use crate::common::on_every_backend;
use crate::errors::{ones, refused};

#[test]
fn a_failure_names_its_cause_and_its_matrix() {
    on_every_backend(|_| {
        let mut batch = Array::eye(2, 2, 0, Float32)?.broadcast_to(&[2, 3, 2, 2])?;
        batch.assign(s![1, 1.., 1, 1], 0)?;
        let (which, b) = ("2 of 6 matrices: matrix [1, 1]", ones(&[5, 1, 1, 2, 1], Float32));
        refused(linalg::solve(&batch, &b), LinAlg, &["solve", which, "singular"]);
        refused(linalg::cholesky(&batch, Triangle::Lower), LinAlg, &[which, "positive definite"]);
        refused(linalg::matrix_power(&batch.slice(s![1, 2])?, -1), LinAlg, &["matrix_power"]);

        batch.assign(s![0, 2, 0, 1], f32::INFINITY)?;
        let words = |name| [name, "matrix [0, 2]", "NaN or infinity"];
        refused(linalg::svd(&batch, FactorSize::Reduced), LinAlg, &words("svd"));
        refused(linalg::pinv(&batch, Cutoff::Rounding), LinAlg, &words("pinv"));
        refused(linalg::eigvals(&batch), LinAlg, &words("eigvals"));
        refused(linalg::eigh(&batch, Triangle::Upper), LinAlg, &words("eigh"));
        Ok(())
    });
}

#[test]
fn bad_matrices() {
    let (wide, vector) = (ones(&[2, 3], Float32), ones(&[4], Float32));
    refused(linalg::det(&wide), LinAlg, &["det", "square", "(2, 3)"]);
    refused(linalg::cond(&wide, 1.0), LinAlg, &["cond", "square", "(2, 3)"]);
    refused(linalg::qr(&vector, FactorSize::Reduced), LinAlg, &["qr", "(4,)"]);
    refused(linalg::lstsq(&wide, &vector, Cutoff::Rounding), Shape, &["(2, 3)", "(4,)"]);
    refused(linalg::solve(&ones(&[2, 1, 1], Int8), &ones(&[3, 1, 1], Int8)), Shape, &["broadcast"]);
    refused(linalg::inv(&ones(&[1, 1], Float16)), Type, &["inv", "float16"]);
    refused(linalg::matrix_norm(&wide, 3.0, false), Value, &["order 3"]);
    refused(linalg::norm(&vector, .., Some(NormOrder::Nuclear)), Value, &["'nuc'", "(4,)"]);
    refused(linalg::cross(&vector, &vector, -1), Shape, &["cross", "(4,)"]);
    refused(linalg::outer(&wide, &vector), Shape, &["(2, 3)"]);
    refused(vector.diagonal(0, [0, 1]), Shape, &["(4,)"]);
    refused(wide.trace(0, [0, -2], None), Axis, &["repeated"]);
    refused(vector.diag(isize::MIN), Overflow, &["too large"]);
}

#[test]
fn bad_products() {
    let (a, b) = (ones(&[2, 3], Float32), ones(&[4, 1], Float32));
    let both = &["(2, 3)", "(4, 1)"];
    refused(a.dot(&b), Shape, both);
    refused(a.vecdot(&b, -1), Shape, both);
    refused(a.tensordot(&b, ([1], [1])), Shape, both);
    refused(a.tensordot(&b, 3), Axis, both);
    refused(Array::einsum("ij,jk", [&a, &b]), Shape, &["'j'", "(2, 3)", "(4, 1)"]);
    refused(Array::einsum("ii", [&b]), Shape, &["'i'", "(4, 1)"]);
    refused(Array::einsum("ijk...", [&a]), Shape, &["3 axes", "(2, 3)"]);
    refused(Array::einsum("ij", [&a, &b]), Value, &["1 operand", "2 were"]);
    refused(Array::einsum("i.j", [&a]), Value, &["'.'"]);
    refused(Array::einsum("ij->k", [&a]), Value, &["'k'"]);
    refused(Array::einsum("ij->ii", [&a]), Value, &["repeats 'i'"]);
    refused(Array::einsum("i...->i", [&a]), Value, &["needs '...'"]);
}

#[test]
fn bad_transforms() {
    let x = ones(&[3, 1], Complex64);
    refused(fft::rfft(&x, 0), Type, &["rfft", "complex64"]);
    refused(fft::irfft(&x, 1), Value, &["irfft", "axis 1", "(3, 1)"]);
    refused(fft::fft(&x, 2), Axis, &["axis 2"]);
    refused(fft::fftn(&x, [0, -2]), Axis, &["repeated"]);
    refused(fft::irfftn(&x, []), Axis, &["irfftn"]);
    refused(fft::fft2(&x, Over::from(..).lengths(&[Some(2)])), Value, &["1 length", "(-2, -1)"]);
    refused(fft::fft(&x, Along::from(0).length(usize::MAX)), Overflow, &["too large"]);
    refused(fft::fftfreq(0, 1.0, None), Value, &["0 samples"]);
    refused(fft::rfftfreq(4, 1.0, Some(Int8)), Type, &["int8"]);
}
