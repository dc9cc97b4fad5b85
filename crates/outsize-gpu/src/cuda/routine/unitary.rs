//! The factorisations with unitary factors. They add up squares, so each matrix is first scaled by
//! a power of two, which is exact, to keep those from overflowing or vanishing.

use outsize_core::routine::Vectors;
use outsize_core::stage::{Fold, Value};
use outsize_core::{DType, Op, Result};

use super::formula::Formula;
use super::round::Rule;
use super::{Round, Stack};
use crate::cuda::cusolver::{Cusolver, JACOBI_LIMIT};

/// Fills `work` with the elements over powers of two, which it returns: one for each of its
/// columns, or one for all, as `count` says.
fn normalise(round: &mut Round, work: Stack, count: usize, element: Rule) -> Result<Stack> {
    let real = work.dtype.real();
    let scales = round.lines(real, count)?;
    let magnitude = |formula: &mut Formula| {
        let value = element(formula);
        let (is_finite, size) = (formula.map(Op::IsFinite, [value]), formula.map(Op::Abs, [value]));
        formula.zero_unless(is_finite, size)
    };
    // A scale and its reciprocal are both normal numbers.
    let least = f64::from(if real == DType::Float32 { f32::MIN_EXP } else { f64::MIN_EXP });
    round.fold((Fold::Max, work, &magnitude), scales, &|formula, largest| {
        let exponent = formula.map(Op::Log2, [largest]);
        let exponent = formula.map(Op::Floor, [exponent]);
        let exponent = formula.map_with(Op::Maximum, exponent, least);
        let exponent = formula.map_with(Op::Minimum, exponent, -least);
        let two = formula.constant(2.0, real);
        formula.map(Op::Pow, [two, exponent])
    })?;
    round.fill(work, &|formula| {
        let (value, scale) = (element(formula), formula.read(scales));
        let reciprocal = formula.map(Op::Reciprocal, [scale]);
        formula.scaled(value, reciprocal)
    })?;
    Ok(scales)
}

fn restored(formula: &mut Formula, stack: Stack, scales: Stack) -> Value {
    let (value, scale) = (formula.read(stack), formula.read(scales));
    formula.scaled(value, scale)
}

pub(super) fn qr(
    round: &mut Round,
    solver: &Cusolver,
    a: Stack,
    results: &[Stack],
    status: Stack,
) -> Result<()> {
    let (rows, columns, r) = (a.rows(), a.columns(), results[results.len() - 1]);
    let r = r.in_rows(r.columns() / columns);
    // The reflectors become `q` in place, and it may be wider than they are.
    let work = round.matrices(a.dtype, rows, columns.max(r.rows()))?;
    let reflectors = work.some_columns(0, columns, 1);
    let scales = normalise(round, reflectors, columns, &|formula| formula.read(a))?;
    let tau = round.lines(a.dtype, rows.min(columns))?;
    solver.geqrf(round, reflectors, tau, status)?;
    round.fill(r, &|formula| {
        let value = restored(formula, reflectors, scales);
        formula.triangle(Op::LessEqual, value)
    })?;
    let &[q, _] = results else { return Ok(()) };
    if r.rows() > columns {
        let rest = work.some_columns(columns, r.rows() - columns, 1);
        round.fill(rest, &|formula| formula.constant(0.0, a.dtype))?;
    }
    let vectors = work.some_columns(0, r.rows(), 1);
    solver.orgqr(round, vectors, tau, status)?;
    round.copy(vectors, q.in_rows(rows))
}

pub(super) fn eigh(
    round: &mut Round,
    solver: &Cusolver,
    a: Stack,
    results: &[Stack],
    status: Stack,
) -> Result<()> {
    let (n, vectors) = (a.rows(), results.get(1));
    let (work, values) = (round.matrices(a.dtype, n, n)?, round.lines(a.dtype.real(), n)?);
    let scale = normalise(round, work, 1, &|formula| formula.read_hermitian(a))?;
    if round.batch > 1 && n <= JACOBI_LIMIT {
        solver.syevj_batched(round, [work, values, status], vectors.is_some())?;
    } else {
        solver.syevd(round, [work, values, status], vectors.is_some())?;
    }
    round.fill(results[0], &|formula| restored(formula, values, scale))?;
    vectors.map_or(Ok(()), |vectors| round.copy(work, vectors.in_rows(n)))
}

pub(super) fn svd(
    round: &mut Round,
    solver: &Cusolver,
    a: Stack,
    vectors: Vectors,
    results: &[Stack],
    status: Stack,
) -> Result<()> {
    // The library takes no wide matrix, but `aᵀ = u s vᴴ` gives `a = (vᴴ)ᵀ s uᵀ`.
    let is_wide = a.rows() < a.columns();
    let tall = if is_wide { a.transposed() } else { a };
    let (long, short, is_batched) = (tall.rows(), tall.columns(), round.batch > 1);
    let (work, values) =
        (round.matrices(a.dtype, long, short)?, round.lines(a.dtype.real(), short)?);
    let scale = normalise(round, work, 1, &|formula| formula.read(tall))?;

    let [left, right] = match vectors {
        Vectors::None if !is_batched => [1, 1],
        Vectors::Thin if !is_batched => [short, short],
        _ => [long, short],
    };
    let (u, v) = (round.matrices(a.dtype, long, left)?, round.matrices(a.dtype, short, right)?);
    if is_batched {
        solver.gesvdj_batched(round, [work, values, u, v, status], vectors != Vectors::None)?;
    } else {
        solver.gesvd(round, [work, values, u, v, status], vectors)?;
    }
    round.fill(results[0], &|formula| restored(formula, values, scale))?;

    let &[_, first, second] = results else { return Ok(()) };
    let (first, second) = (first.in_rows(a.rows()), second.in_rows(second.columns() / a.columns()));
    let [to_u, to_vh] =
        if is_wide { [second.transposed(), first.transposed()] } else { [first, second] };
    round.copy(u, to_u)?;
    // The batched call gives `v`, and the other `vᴴ`.
    if !is_batched {
        return round.copy(v, to_vh);
    }
    round.fill(to_vh, &|formula| {
        let value = formula.read(v.transposed());
        formula.map(Op::Conj, [value])
    })
}
