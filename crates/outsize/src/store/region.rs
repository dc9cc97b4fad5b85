//! The bytes of an array that a tile touches, and their order when packed together.

use std::ops::Range;

/// Runs of bytes at regular steps. Those of a guarded load may lie outside the array, even so far
/// that positions wrap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub start: isize,
    /// The length of each run.
    pub run: usize,
    /// How many times all within repeats, and at what step; the innermost first.
    pub repeats: Vec<(usize, usize)>,
}

/// `count` runs of `len` bytes, from `at` in the array and `step` apart. Packed, they are adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Strip {
    pub at: isize,
    pub step: usize,
    pub len: usize,
    pub count: usize,
    pub packed: usize,
}

impl Region {
    pub fn of(bytes: Range<usize>) -> Self {
        Self { start: bytes.start as isize, run: bytes.len(), repeats: Vec::new() }
    }

    /// How many bytes it takes when packed.
    pub fn len(&self) -> usize {
        self.repeats.iter().fold(self.run, |len, (count, _)| len.saturating_mul(*count))
    }

    /// From its first byte to its last, unless that is before the array or wraps.
    pub fn span(&self) -> Option<Range<usize>> {
        let start = usize::try_from(self.start).ok()?;
        let extend = |end: usize, &(count, step): &(usize, usize)| {
            end.checked_add(step.checked_mul(count - 1)?)
        };
        Some(start..self.repeats.iter().try_fold(start.checked_add(self.run)?, extend)?)
    }

    /// Covers the `packed` bytes with strips. `locate` says what lies at a position and where that
    /// ends, and no strip passes such an end.
    pub(super) fn strips<T>(
        &self,
        mut packed: Range<usize>,
        locate: impl Fn(isize) -> (T, isize),
    ) -> impl Iterator<Item = (T, Strip)> {
        std::iter::from_fn(move || {
            if packed.is_empty() {
                return None;
            }
            let (mut runs, within) = (packed.start / self.run, packed.start % self.run);
            let (across, step) = self.repeats.first().copied().unwrap_or((1, self.run));
            let runs_left = across - runs % across;
            let mut at = self.start.wrapping_add_unsigned(within);
            for (count, step) in &self.repeats {
                at = at.wrapping_add_unsigned(step.wrapping_mul(runs % count));
                runs /= count;
            }

            let (found, end) = locate(at);
            let room = end.abs_diff(at).max(1);
            let len = (self.run - within).min(packed.len()).min(room);
            let whole_runs = (packed.len() / len).min((room - len) / step.max(1) + 1);
            let count = if len == self.run { runs_left.min(whole_runs) } else { 1 };
            let step = if count == 1 { len } else { step };
            let strip = Strip { at, step, len, count, packed: packed.start };
            packed.start += len * count;
            Some((found, strip))
        })
    }
}

impl Strip {
    pub fn packed_bytes(&self) -> Range<usize> {
        self.packed..self.packed + self.len * self.count
    }

    /// The bytes from its first to its last.
    pub fn reach(&self) -> usize {
        (self.count - 1) * self.step + self.len
    }

    /// The same runs, at most so many to a strip.
    pub fn split(self, runs: usize) -> impl Iterator<Item = Self> {
        (0..self.count).step_by(runs).map(move |first| Self {
            at: self.at + (first * self.step) as isize,
            count: runs.min(self.count - first),
            packed: self.packed + first * self.len,
            ..self
        })
    }

    /// Packs its runs, the first of which begins `spread`.
    pub fn gather(&self, spread: &[u8], packed: &mut [u8]) {
        self.copy((packed, self.len), (spread, self.step));
    }

    /// The reverse of [`gather`](Self::gather).
    pub fn scatter(&self, packed: &[u8], spread: &mut [u8]) {
        self.copy((spread, self.step), (packed, self.len));
    }

    fn copy(&self, (to, to_step): (&mut [u8], usize), (from, from_step): (&[u8], usize)) {
        // With a constant length, each copy is one instruction and no call.
        macro_rules! runs_of {
            ($len:expr) => {
                for run in 0..self.count {
                    to[run * to_step..][..$len].copy_from_slice(&from[run * from_step..][..$len])
                }
            };
        }
        match self.len {
            1 => runs_of!(1),
            4 => runs_of!(4),
            8 => runs_of!(8),
            len => runs_of!(len),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_visit_each_byte_in_order_and_stop_at_every_end() {
        let region = Region { start: -7, run: 3, repeats: vec![(4, 5), (3, 40)] };
        let position = |packed: isize| -7 + packed % 3 + packed / 3 % 4 * 5 + packed / 12 * 40;
        for (piece, first) in (1..50).zip((0..36).cycle()) {
            let locate = |at: isize| (at.div_euclid(piece), (at.div_euclid(piece) + 1) * piece);
            let mut visited = Vec::new();
            for (number, Strip { at, step, len, count, .. }) in region.strips(first..36, locate) {
                let bytes = (0..count * len).map(|i| at + (i / len * step + i % len) as isize);
                visited.extend(bytes.inspect(|byte| assert_eq!(byte.div_euclid(piece), number)));
            }
            assert_eq!(visited, (first as isize..36).map(position).collect::<Vec<_>>());
        }
    }
}
