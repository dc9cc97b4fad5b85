//! The loops that feed a block of several rows to a rule.

use std::any::Any;

use super::Rule;
use crate::item::{Item, items, items_mut};
use crate::simd::{Level, vectorized};

/// A fold in progress, of several rows that have all come equally far.
///
/// A block holds the next elements of every row: one row after another, or, if it lies `across`,
/// the next element of each row, then the one after of each, and so on.
pub trait Accumulator: Any + Send + Sync {
    /// Starts afresh.
    fn reset(&mut self, rows: usize);

    fn absorb(&mut self, level: Level, across: bool, block: &[u8]);

    /// Absorbs a block, and writes the result so far for each of its elements.
    fn scan(&mut self, level: Level, across: bool, block: &[u8], out: &mut [u8]);

    /// Absorbs what an accumulator of the same kind made of the next stretch of the same rows.
    fn merge(&mut self, later: &dyn Accumulator);

    /// Writes each row's result.
    fn finish(&self, out: &mut [u8]);

    fn duplicate(&self) -> Box<dyn Accumulator>;
}

pub(super) struct Rows<R: Rule> {
    main: Vec<R::Main>,
    extra: Vec<R::Extra>,
    seen: usize,
}

impl<R: Rule> Rows<R> {
    pub fn boxed() -> Box<dyn Accumulator> {
        Box::new(Self { main: Vec::new(), extra: Vec::new(), seen: 0 })
    }

    #[inline(always)]
    fn absorb_along(&mut self, block: &[Item<R::Item>]) {
        let (rows, seen) = (self.main.len(), self.seen);
        let (main, extra, len) = (&mut self.main[..], &mut self.extra[..rows], block.len() / rows);
        for i in 0..rows {
            (main[i], extra[i]) = R::run((main[i], extra[i]), seen, &block[i * len..][..len]);
        }
        self.seen += len;
    }

    #[inline(always)]
    fn absorb_across(&mut self, block: &[Item<R::Item>]) {
        for line in block.chunks_exact(self.main.len()) {
            step_each::<R>(&mut self.main, &mut self.extra, self.seen, line);
            self.seen += 1;
        }
    }

    #[inline(always)]
    fn scan_along(&mut self, block: &[Item<R::Item>], out: &mut [Item<R::Result>]) {
        let len = block.len() / self.main.len();
        for (i, (row, out)) in block.chunks_exact(len).zip(out.chunks_exact_mut(len)).enumerate() {
            let mut state = (self.main[i], self.extra[i]);
            for (seen, (item, out)) in (self.seen..).zip(row.iter().zip(out)) {
                state = R::step(state, seen, item.get());
                *out = Item::new(R::result(state));
            }
            (self.main[i], self.extra[i]) = state;
        }
        self.seen += len;
    }

    #[inline(always)]
    fn scan_across(&mut self, block: &[Item<R::Item>], out: &mut [Item<R::Result>]) {
        let rows = self.main.len();
        for (line, out) in block.chunks_exact(rows).zip(out.chunks_exact_mut(rows)) {
            self.absorb_across(line);
            self.write(out);
        }
    }

    #[inline(always)]
    fn write(&self, out: &mut [Item<R::Result>]) {
        for (out, (&main, &extra)) in out.iter_mut().zip(self.main.iter().zip(&self.extra)) {
            *out = Item::new(R::result((main, extra)));
        }
    }
}

#[inline(always)]
fn step_each<R: Rule>(
    main: &mut [R::Main],
    extra: &mut [R::Extra],
    seen: usize,
    line: &[Item<R::Item>],
) {
    for i in 0..line.len().min(main.len()).min(extra.len()) {
        (main[i], extra[i]) = R::step((main[i], extra[i]), seen, line[i].get());
    }
}

impl<R: Rule> Accumulator for Rows<R> {
    fn reset(&mut self, rows: usize) {
        self.main.clear();
        self.main.resize(rows, R::EMPTY.0);
        self.extra.clear();
        self.extra.resize(rows, R::EMPTY.1);
        self.seen = 0;
    }

    fn absorb(&mut self, level: Level, across: bool, block: &[u8]) {
        if across {
            vectorized!(level, self.absorb_across(items(block)))
        } else {
            vectorized!(level, self.absorb_along(items(block)))
        }
    }

    fn scan(&mut self, level: Level, across: bool, block: &[u8], out: &mut [u8]) {
        if const { !R::SCANS } {
            unreachable!("only sums and products are scanned");
        } else if across {
            vectorized!(level, self.scan_across(items(block), items_mut(out)))
        } else {
            self.scan_along(items(block), items_mut(out))
        }
    }

    fn merge(&mut self, later: &dyn Accumulator) {
        let later: &Self = (later as &dyn Any).downcast_ref().expect("one factory made both");
        for i in 0..self.main.len() {
            let (own, other) = ((self.main[i], self.extra[i]), (later.main[i], later.extra[i]));
            (self.main[i], self.extra[i]) = R::merge(own, self.seen, other, later.seen);
        }
        self.seen += later.seen;
    }

    fn finish(&self, out: &mut [u8]) {
        self.write(items_mut(out));
    }

    fn duplicate(&self) -> Box<dyn Accumulator> {
        Box::new(Self { main: self.main.clone(), extra: self.extra.clone(), seen: self.seen })
    }
}
