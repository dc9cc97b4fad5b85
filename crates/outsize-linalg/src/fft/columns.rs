//! Transforms along a strided axis, in place. A strip of neighbouring columns is copied into dense
//! lines, transformed in the cache, and copied back.

use bytemuck::{Zeroable, cast_slice_mut};
use faer::MatMut;
use outsize_core::{Complex, Result};
use rustfft::FftDirection;

use super::plan::{self, Needs, Plan, Real};
use super::threads_for;
use crate::team::{Host, Team};

/// The side of the squares that are transposed at a time, and the width of most strips.
pub const TILE: usize = 16;
/// The fewest elements in a strip that repay claiming it.
const LEAST_STRIP: usize = 1 << 10;
/// The most elements in a strip of several columns.
const MOST_STRIP: usize = 1 << 20;

/// Copies the elements that begin at a position.
pub type Load<'a, T> = &'a (dyn Fn(usize, &mut [Complex<T>]) + Sync);

/// The columns of matrices of `len` rows and `stride` columns that lie one after another.
pub struct Columns<T> {
    plan: Plan<T>,
    stride: usize,
}

impl<T: Real> Columns<T> {
    pub fn new(len: usize, stride: usize, direction: FftDirection) -> Self {
        Self { plan: plan::plan(len, direction), stride }
    }

    /// For so many `elements` in all.
    pub fn needs(len: usize, stride: usize, elements: usize, host: &Host) -> Needs {
        let ([rows, width], plan) = (strip(len, stride, elements), Needs::of_plan::<T>(len));
        let each = rows * width * size_of::<Complex<T>>() + plan.scratch;
        Needs { scratch: threads_for(elements, host).min(elements / len) * each, ..plan }
    }

    pub fn run(&self, data: &mut [Complex<T>], team: Team<'_>) -> Result<()> {
        let (len, stride, elements) = (self.plan.len(), self.stride, data.len());
        let [rows, width] = strip(len, stride, elements);
        let mut strips = data.chunks_mut(rows * stride).flat_map(|band| {
            let rows = band.len() / stride;
            let mut rest = Some(MatMut::from_row_major_slice_mut(band, rows, stride));
            std::iter::from_fn(move || {
                let band = rest.take().filter(|band| band.ncols() > 0)?;
                let width = width.min(band.ncols());
                let (strip, others) = band.split_at_col_mut(width);
                rest = Some(others);
                Some(strip)
            })
        });
        let threads = threads_for(elements, team.host).min(elements / len);
        let scratch = rows * width * size_of::<Complex<T>>() + plan::scratch_of(&self.plan);
        team.share(threads, scratch, &mut strips, &|mut strip, _, scratch| {
            let (rows, width) = strip.shape();
            let (lines, scratch) = cast_slice_mut(scratch).split_at_mut(rows * width);
            gather(lines, rows, |row, column, part| {
                part.copy_from_slice(&row_of(&mut strip, row)[column..][..part.len()])
            });
            self.plan.process_with_scratch(lines, scratch);
            scatter(lines, strip);
            Ok(())
        })
    }
}

/// The rows and columns of a strip. It spans several matrices if they are small.
fn strip(len: usize, stride: usize, elements: usize) -> [usize; 2] {
    let wanted = (LEAST_STRIP / len).next_multiple_of(TILE).max(TILE);
    let width = wanted.min(MOST_STRIP / len).clamp(1, stride);
    [len * (LEAST_STRIP / len / width).clamp(1, elements / len / stride), width]
}

fn row_of<'a, E>(strip: &'a mut MatMut<'_, E>, row: usize) -> &'a mut [E] {
    strip.as_mut().row_mut(row).try_as_row_major_mut().expect("rows are dense").as_slice_mut()
}

/// Makes `lines` of the columns of a strip, which `read` copies from a row and a column on. Going
/// through a tile touches each cache line once, however the strides compete for the cache's sets.
pub fn gather<T: Real>(
    lines: &mut [Complex<T>],
    rows: usize,
    mut read: impl FnMut(usize, usize, &mut [Complex<T>]),
) {
    let mut tile = [[Complex::zeroed(); TILE]; TILE];
    for (number, lines) in lines.chunks_mut(TILE * rows).enumerate() {
        let width = lines.len() / rows;
        for top in (0..rows).step_by(TILE) {
            for (row, part) in (top..rows).zip(&mut tile) {
                read(row, number * TILE, &mut part[..width]);
            }
            for column in 0..width.min(TILE) {
                let line = &mut lines[column * rows..][top..rows];
                line.iter_mut().zip(&tile).for_each(|(to, part)| *to = part[column]);
            }
        }
    }
}

/// The reverse of [`gather`].
fn scatter<T: Real>(lines: &[Complex<T>], mut strip: MatMut<'_, Complex<T>>) {
    let (mut tile, rows) = ([[Complex::zeroed(); TILE]; TILE], strip.nrows());
    for (number, lines) in lines.chunks(TILE * rows).enumerate() {
        let width = lines.len() / rows;
        for top in (0..rows).step_by(TILE) {
            for column in 0..width.min(TILE) {
                let line = &lines[column * rows..][top..rows];
                line.iter().zip(&mut tile).for_each(|(from, part)| part[column] = *from);
            }
            for (row, part) in (top..rows).zip(&tile) {
                row_of(&mut strip, row)[number * TILE..][..width].copy_from_slice(&part[..width]);
            }
        }
    }
}
