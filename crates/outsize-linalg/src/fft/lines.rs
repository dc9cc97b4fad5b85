//! Transforms along the last axis, from one buffer to another.
//!
//! A real line of even length is halved, and one of odd length is simply made complex.

use bytemuck::{cast_slice, cast_slice_mut};
use outsize_core::routine::Transform;
use outsize_core::{Complex, Result};

use super::columns::Load;
use super::four_step::FourStep;
use super::halving::Halving;
use super::plan::{self, Needs, Plan, Real};
use super::{direction, threads_for};
use crate::team::{Host, Team};

/// About how many elements a thread claims at a time.
const PIECE: usize = 1 << 11;

pub struct Lines<T> {
    transform: Transform,
    /// Of the signal.
    len: usize,
    method: Method<T>,
    halving: Option<Halving<T>>,
}

/// How the complex transform is done.
enum Method<T> {
    Whole(Plan<T>),
    Split(FourStep<T>),
}

/// The length of the complex transform, and that of the line that it needs to write to, if any.
fn inner_lens(transform: Transform, len: usize) -> (usize, usize) {
    match transform {
        Transform::Forward | Transform::Inverse => (len, 0),
        _ if len.is_multiple_of(2) => (len / 2, 0),
        _ => (len, len),
    }
}

impl<T: Real> Lines<T> {
    pub fn new(transform: Transform, len: usize) -> Self {
        let ((inner, _), direction) = (inner_lens(transform, len), direction(transform));
        let method = match FourStep::<T>::sides(inner) {
            Some(sides) => Method::Split(FourStep::new(sides, direction)),
            None => Method::Whole(plan::plan(inner, direction)),
        };
        let halving = (inner < len).then(|| Halving::new(len, direction));
        Self { transform, len, method, halving }
    }

    /// For so many `lines`.
    pub fn needs(transform: Transform, len: usize, lines: usize, host: &Host) -> Needs {
        let (inner, spare) = inner_lens(transform, len);
        let (Needs { tables, scratch }, at_once) = match FourStep::<T>::sides(inner) {
            Some(sides) => (FourStep::<T>::needs(sides, host), 1),
            None => (Needs::of_plan::<T>(inner), threads_for(lines * inner, host).min(lines)),
        };
        let scratch = at_once * (scratch + spare * size_of::<Complex<T>>());
        Needs { tables: tables + if inner < len { Halving::<T>::bytes(len) } else { 0 }, scratch }
    }

    /// Complex numbers come and go as their parts.
    pub fn run(&self, input: &[T], output: &mut [T], team: Team<'_>) -> Result<()> {
        let (len, half) = (self.len, 2 * (self.len / 2 + 1));
        let (from, to) = match self.transform {
            Transform::Forward | Transform::Inverse => (2 * len, 2 * len),
            Transform::FromReal => (len, half),
            Transform::ToReal => (half, len),
        };
        let each_line = |(input, output): (&[T], &mut [T]), team: Team<'_>, scratch: &mut [u8]| {
            let mut lines = input.chunks(from).zip(output.chunks_mut(to));
            lines.try_for_each(|(from, to)| self.line(from, to, cast_slice_mut(scratch), team))
        };
        let (inner, spare) = inner_lens(self.transform, len);
        let spare = spare * size_of::<Complex<T>>();
        let Method::Whole(plan) = &self.method else {
            return team.with_scratch(spare, &mut |spare| each_line((input, output), team, spare));
        };
        let (lines, piece) = (input.len() / from, PIECE.div_ceil(len));
        let mut pieces = input.chunks(piece * from).zip(output.chunks_mut(piece * to));
        let threads = threads_for(lines * inner, team.host).min(lines);
        team.share(threads, spare + plan::scratch_of(plan), &mut pieces, &each_line)
    }

    fn line(
        &self,
        from: &[T],
        to: &mut [T],
        scratch: &mut [Complex<T>],
        team: Team<'_>,
    ) -> Result<()> {
        let (inner, spare) = inner_lens(self.transform, self.len);
        let (spare, scratch) = scratch.split_at_mut(spare);
        let mut transform = |load: Load<'_, T>, to: &mut [Complex<T>]| match &self.method {
            Method::Whole(plan) => {
                load(0, to);
                plan.process_with_scratch(to, scratch);
                Ok(())
            }
            Method::Split(four_step) => four_step.run(load, to, team),
        };
        let copy = |at: usize, part: &mut [Complex<T>]| {
            part.copy_from_slice(cast_slice(&from[2 * at..][..2 * part.len()]))
        };
        match (self.transform, &self.halving) {
            (Transform::Forward | Transform::Inverse, _) => transform(&copy, cast_slice_mut(to))?,
            (Transform::FromReal, Some(halving)) => {
                transform(&copy, &mut cast_slice_mut(to)[..inner])?;
                halving.untangle(cast_slice_mut(to), team)?;
            }
            (Transform::ToReal, Some(halving)) => {
                let tangled = |at, part: &mut _| halving.tangle(cast_slice(from), at, part);
                transform(&tangled, cast_slice_mut(to))?;
            }
            (Transform::FromReal, None) => {
                transform(&|at, part| fill(at, part, |at| from[at].into()), spare)?;
                to.copy_from_slice(&cast_slice(spare)[..to.len()]);
                to[1] = T::zero();
            }
            (Transform::ToReal, None) => {
                let half: &[Complex<T>] = cast_slice(from);
                let whole = |at| match at {
                    0 => half[0].re.into(),
                    _ if at < half.len() => half[at],
                    _ => half[inner - at].conj(),
                };
                transform(&|at, part| fill(at, part, whole), spare)?;
                to.iter_mut().zip(spare).for_each(|(to, value)| *to = value.re);
            }
        }
        Ok(())
    }
}

fn fill<E>(start: usize, part: &mut [E], element: impl Fn(usize) -> E) {
    part.iter_mut().zip(start..).for_each(|(to, at)| *to = element(at));
}
