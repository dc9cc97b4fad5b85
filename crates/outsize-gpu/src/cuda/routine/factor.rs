//! Factorisations. A round of several matrices takes a batched call.

use outsize_core::routine::Factor;
use outsize_core::stage::Fold;
use outsize_core::{DType, Op, Result, bail};

use super::formula::Formula;
use super::{Round, Stack, unitary};
use crate::cuda::cusolver::Cusolver;

pub(super) fn run(round: &mut Round, factor: Factor, rows: usize) -> Result<()> {
    let (context, ports) = (round.context, round.ports.clone());
    let (a, status) = (ports[0].in_rows(rows), ports[ports.len() - 1]);
    context.cusolver.with(context, |solver| match (factor, &ports[1..ports.len() - 1]) {
        (Factor::Cholesky, &[l]) => cholesky(round, solver, a, l.in_rows(rows), status),
        (Factor::Pivots, &[diagonal]) => pivots(round, solver, a, diagonal, status),
        (Factor::Solve { .. }, &[b, x]) => {
            solve(round, solver, [a, b.in_rows(rows), x.in_rows(rows)], status)
        }
        (Factor::Qr(_), results) => unitary::qr(round, solver, a, results, status),
        (Factor::Svd(vectors), results) => unitary::svd(round, solver, a, vectors, results, status),
        (Factor::Eigh { .. }, results) => unitary::eigh(round, solver, a, results, status),
        _ => bail!(Internal, "cuSOLVER was asked for {factor:?}, which is a bug"),
    })
}

fn cholesky(round: &mut Round, solver: &Cusolver, a: Stack, l: Stack, status: Stack) -> Result<()> {
    let (work, info) =
        (round.matrices(a.dtype, a.rows(), a.rows())?, round.lines(DType::Int32, 1)?);
    round.fill(work, &|formula| formula.read_hermitian(a))?;
    match round.batch {
        1 => solver.potrf(round, work, info)?,
        _ => solver.potrf_batched(round, work, info)?,
    }
    round.fill(l, &|formula| {
        let value = formula.read(work);
        formula.triangle(Op::GreaterEqual, value)
    })?;
    // The library lets a NaN pass, which always reaches the diagonal.
    let is_nan = |formula: &mut Formula| {
        let value = formula.read(work.diagonal());
        formula.map(Op::IsNan, [value])
    };
    round.fold((Fold::Max, work.diagonal(), &is_nan), status, &|formula, has_nan| {
        let info = formula.read(info);
        let has_failed = formula.map_with(Op::NotEqual, info, 0.0);
        formula.map(Op::LogicalOr, [has_failed, has_nan])
    })
}

/// Both triangles in one matrix, and the row, counted from 1, that each row was exchanged with.
fn lu(round: &mut Round, solver: &Cusolver, a: Stack, info: Stack) -> Result<[Stack; 2]> {
    let (context, lu) = (round.context, round.working_copy(a)?);
    if round.batch == 1 {
        let (exchanges, said) =
            (round.lines(DType::Int64, a.rows())?, round.lines(DType::Int32, 1)?);
        solver.getrf(round, lu, exchanges, said)?;
        return restore_nans(round, a, lu.diagonal(), [said, info]).map(|()| [lu, exchanges]);
    }
    let (exchanges, each) = (round.lines(DType::Int32, a.rows())?, round.addresses(lu)?);
    let factor = || context.cublas.with(context, |blas| blas.getrf(each, exchanges, info, a.dtype));
    round.queue(factor).map(|()| [lu, exchanges])
}

/// cuSOLVER takes a column of NaNs for a zero pivot. LAPACK gives NaN and no failure, so this does
/// too, for a matrix that holds a NaN or that failed with an infinity in it.
fn restore_nans(
    round: &mut Round,
    a: Stack,
    pivots: Stack,
    [said, info]: [Stack; 2],
) -> Result<()> {
    let (is_spoilt, found) = (round.lines(DType::Bool, 1)?, round.working_copy(pivots)?);
    let spoils = |formula: &mut Formula| {
        let (value, said) = (formula.read(a), formula.read(said));
        let [is_nan, is_infinite] = [Op::IsNan, Op::IsInf].map(|op| formula.map(op, [value]));
        let has_failed = formula.map_with(Op::NotEqual, said, 0.0);
        let is_suspect = formula.map(Op::LogicalAnd, [is_infinite, has_failed]);
        formula.map(Op::LogicalOr, [is_nan, is_suspect])
    };
    round.fold((Fold::Max, a, &spoils), is_spoilt, &|_, any| any)?;
    for (from, instead, to) in [(found, f64::NAN, pivots), (said, 0.0, info)] {
        round.fill(to, &|formula| {
            let (is_spoilt, value) = (formula.read(is_spoilt), formula.read(from));
            let instead = formula.constant(instead, to.dtype);
            formula.builder.select(is_spoilt, instead, value)
        })?;
    }
    Ok(())
}

fn pivots(round: &mut Round, solver: &Cusolver, a: Stack, to: Stack, status: Stack) -> Result<()> {
    let [lu, exchanges] = lu(round, solver, a, status)?;
    let is_odd = round.lines(DType::Bool, 1)?;
    let has_moved = |formula: &mut Formula| {
        let (other, own) = (formula.read(exchanges), formula.column());
        let other = formula.builder.cast(other, DType::Int64);
        let own = formula.map_with(Op::Add, own, 1.0);
        let has_moved = formula.map(Op::NotEqual, [own, other]);
        formula.builder.cast(has_moved, DType::Int32)
    };
    round.fold((Fold::Sum, exchanges, &has_moved), is_odd, &|formula, moves| {
        formula.map_with(Op::BitwiseAnd, moves, 1.0)
    })?;
    round.fill(to, &|formula| {
        let (pivot, column) = (formula.read(lu.diagonal()), formula.column());
        let conditions = [formula.read(is_odd), formula.map_with(Op::Equal, column, 0.0)];
        let flips = formula.map(Op::LogicalAnd, conditions);
        let negated = formula.map(Op::Negative, [pivot]);
        formula.builder.select(flips, negated, pivot)
    })?;
    round.fill(status, &|formula| formula.constant(0.0, DType::Int32))
}

fn solve(round: &mut Round, solver: &Cusolver, [a, b, x]: [Stack; 3], status: Stack) -> Result<()> {
    let (context, sides) = (round.context, round.working_copy(b)?);
    let [lu, exchanges] = lu(round, solver, a, status)?;
    if round.batch == 1 {
        solver.getrs(round, lu, exchanges, sides)?;
    } else {
        let each = [round.addresses(lu)?, round.addresses(sides)?];
        round.queue(|| context.cublas.with(context, |blas| blas.getrs(each, exchanges, sides)))?;
    }
    round.copy(sides, x)
}
