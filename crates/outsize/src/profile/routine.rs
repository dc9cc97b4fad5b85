//! Rough costs of routines. They need only tell when crossing to a GPU would pay.

use outsize_core::routine::{Factor, Routine, Task, Vectors};

/// Matrices up to this size are factored many at a time.
const SMALL_MATRIX: usize = 32;

/// The float32 additions that would take as long.
pub(super) fn additions(task: &Task) -> f64 {
    let elements = task.inputs()[0].len as f64;
    let words = (task.dtype.itemsize() as f64 / 4.0).max(0.5);
    let each = match task.routine {
        Routine::Sort { positions, .. } => 40.0 * (words + f64::from(positions)),
        Routine::Compact { .. } => 8.0,
        Routine::Scatter { .. } => 24.0,
        Routine::Fft(_) => words * elements.log2().max(1.0),
        Routine::Factor { factor, rows, columns } => {
            words * (16.0 + costs(factor, rows).0 * rows.min(columns) as f64 / 4.0)
        }
    };
    task.batch as f64 * elements * each
}

/// The seconds that a GPU spends on steps that must follow each other.
pub(super) fn serial_seconds(task: &Task) -> f64 {
    match task.routine {
        Routine::Sort { .. } | Routine::Compact { .. } | Routine::Scatter { .. } => 50e-6,
        Routine::Fft(_) => 0.0,
        Routine::Factor { factor, rows, columns } => {
            let short = rows.min(columns);
            let in_turn = if short > SMALL_MATRIX { task.batch } else { 1 };
            (in_turn * short) as f64 * costs(factor, rows).1
        }
    }
}

/// The matrix products of the same size that take as long, and a GPU's seconds for each column.
fn costs(factor: Factor, rows: usize) -> (f64, f64) {
    match factor {
        Factor::Cholesky => (0.3, 1e-6),
        Factor::Pivots => (0.6, 4e-6),
        Factor::Solve { sides } => (0.6 + sides as f64 / rows as f64, 4e-6),
        Factor::Qr(_) => (2.0, 6e-6),
        Factor::Eigh { vectors } => (if vectors { 8.0 } else { 4.0 }, 15e-6),
        Factor::Svd(vectors) => (if vectors == Vectors::None { 8.0 } else { 20.0 }, 100e-6),
        Factor::Eig { .. } => (50.0, 500e-6),
    }
}
