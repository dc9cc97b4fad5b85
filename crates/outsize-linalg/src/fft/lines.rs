//! Transforms along the last axis, from one buffer to another.
//!
//! A real line of even length is taken as a complex one of half the length, whose spectrum tangles
//! those of the even and the odd samples. One of odd length is simply made complex.

use bytemuck::{cast_slice, cast_slice_mut};
use outsize_core::routine::Transform;
use outsize_core::{Complex, Result};

use super::columns::Load;
use super::four_step::FourStep;
use super::plan::{self, Needs, Plan, Real};
use super::roots::Roots;
use super::{direction, threads_for};
use crate::team::{Host, Team};

/// About how many elements a thread claims at a time.
const PIECE: usize = 1 << 11;

pub struct Lines<T> {
    transform: Transform,
    /// Of the signal.
    len: usize,
    method: Method<T>,
    /// Of the order `len`, if lines are halved.
    roots: Option<Roots>,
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
        Self { transform, len, method, roots: (inner < len).then(|| Roots::new(len, direction)) }
    }

    /// For so many `lines`.
    pub fn needs(transform: Transform, len: usize, lines: usize, host: &Host) -> Needs {
        let (inner, spare) = inner_lens(transform, len);
        let (Needs { tables, scratch }, at_once) = match FourStep::<T>::sides(inner) {
            Some(sides) => (FourStep::<T>::needs(sides, host), 1),
            None => (Needs::of_plan::<T>(inner), threads_for(lines * inner, host).min(lines)),
        };
        let scratch = at_once * (scratch + spare * size_of::<Complex<T>>());
        Needs { tables: tables + Roots::bytes(len), scratch }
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
        match (self.transform, &self.roots) {
            (Transform::Forward | Transform::Inverse, _) => transform(&copy, cast_slice_mut(to))?,
            (Transform::FromReal, Some(roots)) => {
                transform(&copy, &mut cast_slice_mut(to)[..inner])?;
                untangle::<T>(cast_slice_mut(to), roots, team)?;
            }
            (Transform::ToReal, Some(roots)) => {
                let tangled = |at, part: &mut _| tangle::<T>(cast_slice(from), roots, at, part);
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

/// Turns the halved line's spectrum, which is all but the last element, into the half spectrum.
fn untangle<T: Real>(line: &mut [Complex<T>], roots: &Roots, team: Team<'_>) -> Result<()> {
    let (last, Complex { re, im }) = (line.len() - 1, line[0]);
    (line[0], line[last]) = ((re + im).into(), (re - im).into());
    let (low, rest) = line[1..last].split_at_mut((last - 1) / 2);
    let (middle, high) = rest.split_at_mut(rest.len() - low.len());
    middle.iter_mut().for_each(|value| *value = value.conj());

    let half = T::round(0.5);
    let pairs = |start: usize, low: &mut [Complex<T>], high: &mut [Complex<T>]| {
        for ((low, high), power) in low.iter_mut().zip(high.iter_mut().rev()).zip(start..) {
            let even = (*low + high.conj()).scale(half);
            let odd = times_i((high.conj() - *low).scale(half)) * roots.get(power);
            (*low, *high) = (even + odd, (even - odd).conj());
        }
    };
    if low.len() <= 16 * PIECE {
        pairs(1, low, high);
        return Ok(());
    }
    let threads = threads_for(low.len(), team.host);
    let mut pieces = (1..).step_by(PIECE).zip(low.chunks_mut(PIECE).zip(high.rchunks_mut(PIECE)));
    team.share(threads, 0, &mut pieces, &|(start, (low, high)), _, _| {
        pairs(start, low, high);
        Ok(())
    })
}

/// The part from `start` on of twice the halved line's spectrum.
fn tangle<T: Real>(half: &[Complex<T>], roots: &Roots, start: usize, part: &mut [Complex<T>]) {
    let last = half.len() - 1;
    fill(start, part, |at| match (half[at], half[last - at].conj()) {
        (low, high) if at == 0 => Complex::new(low.re + high.re, low.re - high.re),
        (low, high) if 2 * at == last => low.conj() + high,
        (low, high) => low + high + times_i(low - high) * roots.get(at),
    })
}

fn times_i<T: Real>(value: Complex<T>) -> Complex<T> {
    Complex::new(-value.im, value.re)
}
