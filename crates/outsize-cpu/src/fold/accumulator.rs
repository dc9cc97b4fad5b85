//! The loops that feed a block of several rows to a rule.

use std::any::Any;

use super::Rule;
use crate::item::{Item, items, items_mut};
use crate::simd::{Level, vectorized};

/// How many lines, each with one element of every row, go into a row's state between a read and
/// a write of it.
pub const LINES: usize = 4;

/// A fold in progress, of several rows that have all come equally far.
///
/// A block holds the next elements of every row: one row after another, or, if it lies `across`,
/// the next element of each row, then the one after of each, and so on.
pub trait Accumulator: Any + Send + Sync {
    /// Starts afresh.
    fn reset(&mut self, rows: usize);

    fn absorb(&mut self, level: Level, across: bool, block: &[u8]);

    /// Absorbs consecutive blocks that lie across and have one line each.
    fn absorb_lines(&mut self, level: Level, lines: [&[u8]; LINES]);

    /// Adds up the products of two blocks, which then need not be written anywhere. If they lie
    /// along, the second may be one row that all share.
    fn absorb_products(&mut self, level: Level, across: bool, factors: [&[u8]; 2]);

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
    fn absorb_across<const N: usize>(&mut self, mut lines: [&[Item<R::Item>]; N]) {
        let (rows, seen) = (self.main.len(), self.seen);
        let (main, extra) = (&mut self.main[..], &mut self.extra[..rows]);
        for line in &mut lines {
            *line = &line[..rows];
        }
        for i in 0..rows {
            let mut state = (main[i], extra[i]);
            for (k, line) in lines.iter().enumerate() {
                state = R::step(state, seen + k, line[i].get());
            }
            (main[i], extra[i]) = state;
        }
        self.seen += N;
    }

    #[inline(always)]
    fn products_along(&mut self, [a, b]: [&[Item<R::Item>]; 2]) {
        let len = a.len() / self.main.len();
        let b_step = if b.len() < a.len() { 0 } else { len };
        for (i, (main, extra)) in self.main.iter_mut().zip(&mut self.extra).enumerate() {
            let factors = [&a[i * len..][..len], &b[i * b_step..][..len]];
            (*main, *extra) = R::run_products((*main, *extra), factors);
        }
        self.seen += len;
    }

    /// Takes the first `N` lines.
    #[inline(always)]
    fn products_across<const N: usize>(&mut self, factors: [&[Item<R::Item>]; 2]) {
        let rows = self.main.len();
        let (main, extra) = (&mut self.main[..], &mut self.extra[..rows]);
        let mut lines = [factors; N];
        for (k, [a, b]) in lines.iter_mut().enumerate() {
            (*a, *b) = (&a[k * rows..][..rows], &b[k * rows..][..rows]);
        }
        for i in 0..rows {
            let mut state = (main[i], extra[i]);
            for [a, b] in &lines {
                state = R::step(state, 0, R::product(a[i].get(), b[i].get()));
            }
            (main[i], extra[i]) = state;
        }
        self.seen += N;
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
            self.absorb_across([line]);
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

impl<R: Rule> Accumulator for Rows<R> {
    fn reset(&mut self, rows: usize) {
        self.main.clear();
        self.main.resize(rows, R::EMPTY.0);
        self.extra.clear();
        self.extra.resize(rows, R::EMPTY.1);
        self.seen = 0;
    }

    fn absorb(&mut self, level: Level, across: bool, block: &[u8]) {
        if !across {
            return vectorized!(level, self.absorb_along(items(block)));
        }
        let line = self.main.len() * size_of::<R::Item>();
        let mut groups = block.chunks_exact(LINES * line);
        for group in &mut groups {
            self.absorb_lines(level, std::array::from_fn(|k| &group[k * line..]));
        }
        vectorized!(level, {
            for rest in groups.remainder().chunks_exact(line) {
                self.absorb_across([items(rest)]);
            }
        })
    }

    fn absorb_lines(&mut self, level: Level, lines: [&[u8]; LINES]) {
        let lines = lines.map(items);
        vectorized!(level, self.absorb_across(lines))
    }

    fn absorb_products(&mut self, level: Level, across: bool, factors: [&[u8]; 2]) {
        let ([mut a, mut b], rows) = (factors.map(items), self.main.len());
        if const { !R::PRODUCTS } {
            unreachable!("only sums of floats take products");
        } else if across {
            vectorized!(level, {
                while a.len() >= LINES * rows {
                    self.products_across::<LINES>([a, b]);
                    (a, b) = (&a[LINES * rows..], &b[LINES * rows..]);
                }
                while !a.is_empty() {
                    self.products_across::<1>([a, b]);
                    (a, b) = (&a[rows..], &b[rows..]);
                }
            })
        } else {
            vectorized!(level, self.products_along([a, b]))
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
