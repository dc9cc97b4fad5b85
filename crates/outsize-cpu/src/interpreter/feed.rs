//! Hands blocks to an accumulator, in order.

use crate::fold::{Accumulator, LINES};
use crate::simd::Level;

/// A wide band has one line to a block. Lines that stay in their buffer are held back and absorbed
/// several at once, which spares the rows' states and keeps several reads of memory in flight.
pub struct Feed<'a> {
    accumulator: &'a mut dyn Accumulator,
    level: Level,
    across: bool,
    lines: [&'a [u8]; LINES],
    held: usize,
}

impl<'a> Feed<'a> {
    pub fn new(accumulator: &'a mut dyn Accumulator, level: Level, across: bool) -> Self {
        Self { accumulator, level, across, lines: [&[]; LINES], held: 0 }
    }

    pub fn absorb(&mut self, block: &[u8]) {
        self.flush();
        self.accumulator.absorb(self.level, self.across, block);
    }

    pub fn absorb_products(&mut self, factors: [&[u8]; 2]) {
        self.accumulator.absorb_products(self.level, self.across, factors);
    }

    /// Absorbs a block of one line, by the time this is dropped.
    pub fn hold(&mut self, line: &'a [u8]) {
        self.lines[self.held] = line;
        self.held = (self.held + 1) % LINES;
        if self.held == 0 {
            self.accumulator.absorb_lines(self.level, self.lines);
        }
    }

    fn flush(&mut self) {
        for line in &self.lines[..std::mem::take(&mut self.held)] {
            self.accumulator.absorb(self.level, self.across, line);
        }
    }
}

impl Drop for Feed<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
