//! Matrix products against three plain loops.

use outsize_core::DType::{self, *};
use outsize_core::{
    Complex64 as Number, ErrorKind, Gemm, Literal, Matrices, Products, cast, with_element,
};

use super::*;
use crate::gemm;

/// A batch of matrices, with gaps between its lines.
struct Operand {
    buffer: Buffer,
    values: Vec<Number>,
    column_major: bool,
    line_stride: usize,
    batch_stride: usize,
}

const OFFSET: usize = 3;

impl Operand {
    fn new(dtype: DType, [batch, rows, columns]: [usize; 3], random: &mut Random) -> Self {
        let column_major = random.below(2) == 0;
        let (lines, line) = if column_major { (columns, rows) } else { (rows, columns) };
        let line_stride = line + random.below(2);
        let batch_stride = random.pick(&[0, 1, 1]) * lines * line_stride;
        let len = OFFSET + (batch - 1) * batch_stride + (lines - 1) * line_stride + line;
        let numbers = (0..len).map(|_| Number::new(random.signed(), random.signed()));
        let (values, buffer) = with_element!(dtype, T => {
            let rounded: Vec<T> = numbers.map(cast).collect();
            (rounded.iter().copied().map(cast).collect(), adopt(rounded))
        });
        Self { buffer, values, column_major, line_stride, batch_stride }
    }

    fn matrices(&self) -> Matrices<'_> {
        let Self { ref buffer, column_major, line_stride, batch_stride, .. } = *self;
        Matrices { buffer, offset: OFFSET, batch_stride, column_major, line_stride }
    }

    fn at(&self, matrix: usize, row: usize, column: usize) -> Number {
        let (down, along) = self.matrices().strides();
        self.values[OFFSET + matrix * self.batch_stride + row * down + column * along]
    }
}

#[test]
fn every_dtype_order_and_cut_is_right_on_any_number_of_threads() {
    let random = &mut Random(1);
    let sizes = [
        [1, 1, 1, 1],
        [500, 3, 2, 4],
        [2, 211, 197, 33],
        [1, 2500, 1, 70],
        [1, 1, 2500, 70],
        [1, 300, 200, 1],
        [1, 40, 30, 1100],
        [3, 5, 7, 13_001],
        [1, 1, 1, 70_001],
    ];
    let tolerances = [
        (Float16, 2e-3),
        (Float32, 1e-5),
        (Float64, 1e-13),
        (Complex64, 1e-5),
        (Complex128, 1e-13),
    ];
    for ([batch, m, n, k], (dtype, tolerance)) in
        sizes.into_iter().flat_map(|size| tolerances.map(|each| (size, each)))
    {
        let a = Operand::new(dtype, [batch, m, k], random);
        let b = Operand::new(dtype, [batch, k, n], random);
        let [got, others @ ..] = POLICIES.map(|policy| {
            let (a, b) = (a.matrices(), b.matrices());
            let c = &mut backend().allocate((1 + batch * m * n) * dtype.itemsize()).unwrap();
            c.host_mut().unwrap().fill(0xff);
            let (batch_stride, accumulates) = (m * n, false);
            let products =
                Products { buffer: c, offset: 1, batch_stride, line_stride: n, accumulates };
            gemm::run(Gemm { dtype, batch, m, n, k, a, b, c: products }, policy).unwrap();
            c.host().unwrap().to_vec()
        });
        assert!(others.iter().all(|other| *other == got));
        let (before, got) = got.split_at(dtype.itemsize());
        assert!(before.iter().all(|&byte| byte == 0xff));
        let got: Vec<_> =
            with_element!(dtype, T => values::<T>(got).into_iter().map(Literal::new).collect());
        for (at, got) in got.iter().enumerate() {
            let (matrix, i, j) = (at / n / m, at / n % m, at % n);
            let want: Number = (0..k).map(|l| a.at(matrix, i, l) * b.at(matrix, l, j)).sum();
            let error = (got.get::<Number>() - want).norm() / (k as f64).sqrt();
            assert!(error < tolerance, "{dtype} {batch} x {m} x {n} x {k} at {at}: {error}");
        }
    }
}

#[test]
fn matrices_outside_their_buffers_are_refused() {
    let buffer = &adopt(vec![1f32; 4]);
    let fits = Matrices { buffer, offset: 0, batch_stride: 0, column_major: false, line_stride: 2 };
    let product = |a, b, offset| {
        let buffer = &mut backend().allocate(16).unwrap();
        let c = Products { buffer, offset, batch_stride: 0, line_stride: 2, accumulates: false };
        let gemm = Gemm { dtype: Float32, batch: 1, m: 2, n: 2, k: 2, a, b, c };
        backend().gemm(gemm).map_err(|error| error.kind())
    };
    assert_eq!(product(fits, fits, 0), Ok(()));
    assert_eq!(product(fits, fits, 1), Err(ErrorKind::Internal));
    assert_eq!(product(Matrices { offset: 1, ..fits }, fits, 0), Err(ErrorKind::Internal));
    let overflows = Matrices { line_stride: usize::MAX, ..fits };
    assert_eq!(product(fits, overflows, 0), Err(ErrorKind::Internal));
}
