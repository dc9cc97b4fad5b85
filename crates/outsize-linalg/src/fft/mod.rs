//! Fourier transforms, an axis at a time. rustfft does each line that fits the cache on one thread,
//! and how lines are cut follows from the sizes alone, so no result depends on the threads.

mod columns;
mod four_step;
mod halving;
mod lines;
mod plan;
mod roots;

use bytemuck::{cast_slice, cast_slice_mut};
use outsize_core::routine::{Fft, Transform};
use outsize_core::{Complex, Result};
use rustfft::FftDirection;

use self::columns::Columns;
use self::lines::Lines;
use self::plan::{Needs, Real};
use crate::team::{Host, Team};

/// The bytes of items that go through all their axes together, for each thread's cache.
const GROUP: usize = 1 << 20;

pub fn scratch<T: Real>(fft: &Fft, batch: usize, host: &Host) -> usize {
    let shape = Shape::new::<T>(fft, batch, host);
    let lines = Lines::<T>::needs(fft.transform, shape.last, shape.group * shape.lines, host);
    let columns = shape.leading_axes().map(|(len, stride)| {
        Columns::<T>::needs(len, stride, shape.group * shape.spectrum_len(), host)
    });
    let Needs { tables, scratch } = columns.fold(lines, Needs::then);
    tables + scratch + shape.copied_len(fft.transform) * size_of::<Complex<T>>()
}

pub fn run<T: Real>(
    fft: &Fft,
    batch: usize,
    input: &[u8],
    output: &mut [u8],
    team: Team<'_>,
) -> Result<()> {
    let shape = Shape::new::<T>(fft, batch, team.host);
    let lines = Lines::<T>::new(fft.transform, shape.last);
    let columns: Vec<_> = (shape.leading_axes())
        .map(|(len, stride)| Columns::<T>::new(len, stride, direction(fft.transform)))
        .collect();
    let leading_axes = |data: &mut [u8]| {
        columns.iter().try_for_each(|columns| columns.run(cast_slice_mut(data), team))
    };
    let copied = shape.copied_len(fft.transform) * size_of::<Complex<T>>();
    team.with_scratch(copied, &mut |copy| {
        let (from, to) = (input.len() / batch * shape.group, output.len() / batch * shape.group);
        for (from, to) in input.chunks(from).zip(output.chunks_mut(to)) {
            if copy.is_empty() {
                lines.run(cast_slice(from), cast_slice_mut(to), team)?;
                leading_axes(to)?;
            } else {
                let copy = &mut copy[..from.len()];
                copy.copy_from_slice(from);
                leading_axes(copy)?;
                lines.run(cast_slice(copy), cast_slice_mut(to), team)?;
            }
        }
        Ok(())
    })
}

fn direction(transform: Transform) -> FftDirection {
    match transform {
        Transform::Forward | Transform::FromReal => FftDirection::Forward,
        Transform::Inverse | Transform::ToReal => FftDirection::Inverse,
    }
}

/// How many threads to give a pass over so many elements.
fn threads_for(elements: usize, host: &Host) -> usize {
    (host.threads)(elements.saturating_mul(32))
}

/// The sizes of a task.
struct Shape<'a> {
    leading: &'a [usize],
    /// The last extent of the signal.
    last: usize,
    /// That of the spectrum.
    width: usize,
    /// In an item, along the last axis.
    lines: usize,
    /// How many items are taken at a time.
    group: usize,
}

impl<'a> Shape<'a> {
    fn new<T>(fft: &'a Fft, batch: usize, host: &Host) -> Self {
        let (&last, leading) = fft.shape.split_last().expect("a transform has an axis");
        let is_half = matches!(fft.transform, Transform::FromReal | Transform::ToReal);
        let width = if is_half { last / 2 + 1 } else { last };
        let lines: usize = leading.iter().product();
        let cached = GROUP * (host.threads)(usize::MAX) / size_of::<Complex<T>>() / width / lines;
        let group = if lines == 1 { batch } else { cached.clamp(1, batch) };
        Self { leading, last, width, lines, group }
    }

    fn spectrum_len(&self) -> usize {
        self.lines * self.width
    }

    /// The extent and the stride in the spectrum of each leading axis that has work to do.
    fn leading_axes(&self) -> impl Iterator<Item = (usize, usize)> {
        let axes =
            self.leading.iter().rev().scan(self.width, |stride, &len| {
                Some((len, std::mem::replace(stride, *stride * len)))
            });
        axes.filter(|&(len, _)| len > 1)
    }

    /// A half spectrum's leading axes are inverted in a copy, since it is larger than the output.
    fn copied_len(&self, transform: Transform) -> usize {
        let copies = transform == Transform::ToReal && self.lines > 1;
        if copies { self.group * self.spectrum_len() } else { 0 }
    }
}
