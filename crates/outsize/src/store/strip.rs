//! The parts of a region that lie in one place each.

use std::ops::Range;

use outsize_core::Region;

/// `count` runs of `len` bytes, from `at` in the array and `step` apart. Packed, they are adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Strip {
    pub at: isize,
    pub step: usize,
    pub len: usize,
    pub count: usize,
    pub packed: usize,
}

impl Strip {
    /// Those that cover the `packed` bytes of a region. `locate` says what lies at a position and where that
    /// ends, and no strip passes such an end.
    pub fn covering<T>(
        region: &Region,
        mut packed: Range<usize>,
        locate: impl Fn(isize) -> (T, isize),
    ) -> impl Iterator<Item = (T, Strip)> {
        std::iter::from_fn(move || {
            if packed.is_empty() {
                return None;
            }
            let (mut runs, within) = (packed.start / region.run, packed.start % region.run);
            let (across, step) = region.repeats.first().copied().unwrap_or((1, region.run));
            let runs_left = across - runs % across;
            let mut at = region.start.wrapping_add_unsigned(within);
            for (count, step) in &region.repeats {
                at = at.wrapping_add_unsigned(step.wrapping_mul(runs % count));
                runs /= count;
            }

            let (found, end) = locate(at);
            let room = end.abs_diff(at).max(1);
            let len = (region.run - within).min(packed.len()).min(room);
            let whole_runs = (packed.len() / len).min((room - len) / step.max(1) + 1);
            let count = if len == region.run { runs_left.min(whole_runs) } else { 1 };
            let step = if count == 1 { len } else { step };
            let strip = Strip { at, step, len, count, packed: packed.start };
            packed.start += len * count;
            Some((found, strip))
        })
    }

    pub fn packed_bytes(&self) -> Range<usize> {
        self.packed..self.packed + self.len * self.count
    }

    pub fn region(&self) -> Region {
        Region { start: self.at, run: self.len, repeats: vec![(self.count, self.step)] }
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
            for (number, Strip { at, step, len, count, .. }) in
                Strip::covering(&region, first..36, locate)
            {
                let bytes = (0..count * len).map(|i| at + (i / len * step + i % len) as isize);
                visited.extend(bytes.inspect(|byte| assert_eq!(byte.div_euclid(piece), number)));
            }
            assert_eq!(visited, (first as isize..36).map(position).collect::<Vec<_>>());
        }
    }
}
