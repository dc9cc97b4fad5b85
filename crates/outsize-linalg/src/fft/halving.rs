//! A real line of even length, taken as a complex one of half the length. That line's spectrum
//! tangles those of the even and the odd samples.

use faer::traits::pulp::Arch;
use outsize_core::{Complex, Result};
use rustfft::FftDirection;

use super::plan::Real;
use super::roots::Roots;
use super::threads_for;
use crate::team::Team;

/// How many neighbouring twiddles are made from one root.
const RUN: usize = 512;
/// The most pairs that are untangled without asking for threads.
const FEW: usize = 1 << 15;

pub struct Halving<T> {
    roots: Roots,
    /// The first roots, a quarter of a turn on.
    steps: Vec<Complex<T>>,
    arch: Arch,
}

impl<T: Real> Halving<T> {
    /// For real lines of `len`.
    pub fn new(len: usize, direction: FftDirection) -> Self {
        let roots = Roots::new(len, direction);
        let sign = if direction == FftDirection::Forward { -T::one() } else { T::one() };
        let step = |power| roots.get::<T>(power) * Complex::new(T::zero(), sign);
        Self { steps: (0..RUN.min(len / 2)).map(step).collect(), roots, arch: Arch::new() }
    }

    pub fn bytes(len: usize) -> usize {
        Roots::bytes(len) + RUN.min(len / 2) * size_of::<Complex<T>>()
    }

    /// Turns the halved line's spectrum, which is all but the last element, into the half spectrum.
    pub fn untangle(&self, line: &mut [Complex<T>], team: Team<'_>) -> Result<()> {
        let (last, Complex { re, im }) = (line.len() - 1, line[0]);
        (line[0], line[last]) = ((re + im).into(), (re - im).into());
        let (low, rest) = line[1..last].split_at_mut((last - 1) / 2);
        let (middle, high) = rest.split_at_mut(rest.len() - low.len());
        middle.iter_mut().for_each(|value| *value = value.conj());

        let untangle = |(start, (low, high)): (usize, (&mut [_], &mut [_]))| {
            let runs = low.chunks_mut(RUN).zip(high.rchunks_mut(RUN));
            for (start, (low, high)) in (start..).step_by(RUN).zip(runs) {
                self.untangle_run(self.roots.get(start), low, high);
            }
        };
        if low.len() <= FEW {
            untangle((1, (low, high)));
            return Ok(());
        }
        let threads = threads_for(low.len(), team.host);
        let mut pieces = (1..).step_by(FEW).zip(low.chunks_mut(FEW).zip(high.rchunks_mut(FEW)));
        team.share(threads, 0, &mut pieces, &|piece, _, _| {
            untangle(piece);
            Ok(())
        })
    }

    fn untangle_run(&self, first: Complex<T>, low: &mut [Complex<T>], high: &mut [Complex<T>]) {
        let (half, steps) = (T::round(0.5), &self.steps[..]);
        self.arch.dispatch(
            #[inline(always)]
            move || {
                let len = low.len();
                let (high, steps) = (&mut high[..len], &steps[..len]);
                for at in 0..len {
                    let (a, b) = (low[at].scale(half), high[len - 1 - at].conj().scale(half));
                    let (even, odd) = (a + b, (a - b) * (first * steps[at]));
                    (low[at], high[len - 1 - at]) = (even + odd, (even - odd).conj());
                }
            },
        )
    }

    /// Writes the `part` from `start` on of twice the halved line's spectrum.
    pub fn tangle(&self, half: &[Complex<T>], start: usize, part: &mut [Complex<T>]) {
        let (last, steps) = (half.len() - 1, &self.steps[..]);
        for (start, run) in (start..).step_by(RUN).zip(part.chunks_mut(RUN)) {
            let first = self.roots.get::<T>(start);
            self.arch.dispatch(
                #[inline(always)]
                move || {
                    let len = run.len();
                    let (low, high) =
                        (&half[start..][..len], &half[last + 1 - start - len..][..len]);
                    let steps = &steps[..len];
                    for at in 0..len {
                        let (a, b) = (low[at], high[len - 1 - at].conj());
                        run[at] = a + b + (a - b) * (first * steps[at]);
                    }
                },
            );
        }
        // The ends have no imaginary parts, and the middle needs no root that was rounded.
        if start == 0 {
            part[0] = Complex::new(half[0].re + half[last].re, half[0].re - half[last].re);
        }
        if last.is_multiple_of(2) && (start..start + part.len()).contains(&(last / 2)) {
            part[last / 2 - start] = half[last / 2].conj().scale(T::round(2.0));
        }
    }
}
