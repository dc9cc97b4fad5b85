//! A line too long for the cache, taken as a matrix. Its columns are transformed into the rows of
//! the output and twiddled, and then the output's columns are transformed in place. So all threads
//! can work on it, and its tables and scratch grow as the square root of its length.

use bytemuck::cast_slice_mut;
use outsize_core::{Complex, Result};
use rustfft::FftDirection;

use super::columns::{Columns, Load, TILE, gather};
use super::plan::{self, Needs, Plan, Real};
use super::roots::Roots;
use super::threads_for;
use crate::team::{Host, Team};

/// The bytes of the longest line that is transformed whole.
const LONGEST_WHOLE: usize = 1 << 20;
/// How many neighbouring twiddles are made from one root.
const RUN: usize = 32;

pub struct FourStep<T> {
    first: Plan<T>,
    twiddles: Roots,
    second: Columns<T>,
}

impl<T: Real> FourStep<T> {
    /// The rows and columns to make of a line, unless it is short or has only small factors and a
    /// large prime.
    pub fn sides(len: usize) -> Option<[usize; 2]> {
        let is_long = len > LONGEST_WHOLE / size_of::<Complex<T>>();
        let rows =
            is_long.then(|| (RUN..=len.isqrt()).rfind(|&rows| len.is_multiple_of(rows)))??;
        Some([rows, len / rows])
    }

    pub fn new([rows, columns]: [usize; 2], direction: FftDirection) -> Self {
        Self {
            first: plan::plan(rows, direction),
            twiddles: Roots::new(rows * columns, direction),
            second: Columns::new(columns, rows, direction),
        }
    }

    pub fn needs([rows, columns]: [usize; 2], host: &Host) -> Needs {
        let (len, Needs { tables, scratch }) = (rows * columns, Needs::of_plan::<T>(rows));
        Needs { tables: tables + Roots::bytes(len), scratch: threads_for(len, host) * scratch }
            .then(Columns::<T>::needs(columns, rows, len, host))
    }

    pub fn run(&self, load: Load<'_, T>, output: &mut [Complex<T>], team: Team<'_>) -> Result<()> {
        let (rows, threads) = (self.first.len(), threads_for(output.len(), team.host));
        let (columns, scratch) = (output.len() / rows, plan::scratch_of(&self.first));
        let mut strips = (0..).step_by(TILE).zip(output.chunks_mut(TILE * rows));
        team.share(threads, scratch, &mut strips, &|(left, lines), _, scratch| {
            gather(lines, rows, |row, _, part| load(row * columns + left, part));
            for (column, line) in (left..).zip(lines.chunks_mut(rows)) {
                self.first.process_with_scratch(line, cast_slice_mut(scratch));
                self.twiddle(line, column);
            }
            Ok(())
        })?;
        self.second.run(output, team)
    }

    /// Multiplies each element by the root whose power is its position times `column`.
    fn twiddle(&self, line: &mut [Complex<T>], column: usize) {
        let steps: [Complex<T>; RUN] = std::array::from_fn(|step| self.twiddles.get(step * column));
        for (number, run) in line.chunks_mut(RUN).enumerate() {
            let first = self.twiddles.get::<T>(number * RUN * column);
            run.iter_mut().zip(&steps).for_each(|(value, &step)| *value = *value * (first * step));
        }
    }
}
