//! The bytes of an array that a tile touches, and their order when packed together.

use std::ops::Range;

/// Runs of bytes at regular steps. Those of a guarded load may lie outside the array, even so far
/// that positions wrap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The first byte of the first run.
    pub start: isize,
    /// The length of each run.
    pub run: usize,
    /// How many times all within repeats, and at what step; the innermost first.
    pub repeats: Vec<(usize, usize)>,
}

#[allow(clippy::len_without_is_empty)]
impl Region {
    /// One run.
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
}
