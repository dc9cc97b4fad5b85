//! One thread's walk through bands and blocks.
//!
//! Writes to targets rest on two promises: the job's, that no two elements of an output share a
//! position, and the schedule's, that each block is written by one worker, once.
#![allow(unsafe_code)]

use std::ops::Range;

use outsize_core::Layout;

use super::action::Site;
use super::block::Block;
use super::counts::{Counts, Tally};
use super::feed::Feed;
use super::plan::{Action, Pass, Plan, Step, Store};
use super::registers::Registers;
use crate::fold::Accumulator;

/// One accumulator for each fold of a pass.
pub type Accumulators = Vec<Box<dyn Accumulator>>;

/// What a step is taken for.
#[derive(Clone, Copy)]
enum Scope {
    Rows,
    Elements,
}

pub struct Worker<'a> {
    plan: &'a Plan<'a>,
    registers: Registers<'a>,
    tally: Option<Tally<'a>>,
    band: usize,
    rows: Block,
    row_layout: Layout,
    block: Block,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let mut worker = Self {
            plan,
            registers: Registers::new(plan.registers),
            tally: plan.counts.as_ref().map(Counts::tally),
            band: 0,
            rows: Block::default(),
            row_layout: Layout { offset: 0, strides: Vec::new() },
            block: Block::default(),
        };
        // No block is larger than the first.
        worker.enter(0);
        plan.tiling.seek_block(&worker.rows, 0, &mut worker.block);
        worker.take(&plan.setup, Scope::Elements);
        worker
    }

    /// Turns to the rows of a band.
    pub fn enter(&mut self, band: usize) {
        self.band = band;
        self.plan.tiling.seek_band(band, &mut self.rows);
        self.rows.describe_register(&mut self.row_layout);
    }

    /// Computes the per-row values that a pass needs.
    pub fn prepare(&mut self, pass: &Pass<'a>) {
        self.take(&pass.before, Scope::Rows);
    }

    /// Makes `accumulators` those of a pass that has not begun.
    pub fn reset(&self, pass: &Pass<'a>, accumulators: &mut Accumulators) {
        if accumulators.is_empty() {
            accumulators.extend(pass.folds.iter().map(|folding| (folding.factory)()));
        }
        accumulators.iter_mut().for_each(|accumulator| accumulator.reset(self.rows.len));
    }

    /// Does all that a pass does to some blocks, but for writing a scan.
    pub fn sweep(&mut self, pass: &Pass<'a>, blocks: Range<usize>, folds: &mut Accumulators) {
        let Plan { level, ref tiling, .. } = *self.plan;
        let mut feeds: Vec<_> =
            folds.iter_mut().map(|fold| Feed::new(&mut **fold, level, tiling.across)).collect();
        for number in blocks.take_while(|_| !pass.is_idle()) {
            self.evaluate(pass, number);
            let value = |register, size| &self.registers[register][..self.block.len * size];
            let is_line = tiling.across && self.block.len == self.rows.len;
            for (folding, feed) in pass.folds.iter().zip(&mut feeds) {
                let block = |register| value(register, folding.from_size);
                match (folding.factor, self.registers.borrowed(folding.from)) {
                    (Some(factor), _) => {
                        let [a, b] = [folding.from, factor].map(block);
                        let is_repeated = folding.shares_factor && !tiling.across;
                        let repeats = if is_repeated { self.rows.len } else { 1 };
                        feed.absorb_products([a, &b[..b.len() / repeats]])
                    }
                    (None, Some(line)) if is_line => feed.hold(line),
                    _ => feed.absorb(block(folding.from)),
                }
            }
            if let (Some((register, size)), Some(tally)) = (pass.count, &mut self.tally) {
                tally.add(value(register, size));
            }
            self.store(&pass.stores, &self.block);
        }
    }

    /// Writes a pass's running results for some blocks, carrying on from `so_far`.
    pub fn scan(&mut self, pass: &Pass<'a>, blocks: Range<usize>, so_far: &mut dyn Accumulator) {
        let (Some(store), [folding]) = (pass.scan, &pass.folds[..]) else { return };
        let Plan { level, tiling, .. } = self.plan;
        for number in blocks {
            self.evaluate(pass, number);
            let len = self.block.len * folding.from_size;
            // SAFETY: the promises above.
            let window = unsafe { self.plan.target(store.output).window(&self.block) };
            self.registers.write(store.from, window, len, |registers, out| {
                so_far.scan(*level, tiling.across, &registers[folding.from][..len], out)
            });
            self.store(&[store], &self.block);
        }
    }

    /// Makes the results of a pass's folds available to later steps.
    pub fn conclude(&mut self, pass: &Pass<'a>, folds: &Accumulators) {
        for (folding, accumulator) in pass.folds.iter().zip(folds) {
            let len = self.rows.len * folding.into_size;
            self.registers.write(folding.into, None, len, |_, out| accumulator.finish(out));
        }
    }

    /// Writes the band's per-row outputs.
    pub fn finish(&mut self) {
        self.take(&self.plan.after, Scope::Rows);
        self.store(&self.plan.row_stores, &self.rows);
    }

    fn evaluate(&mut self, pass: &Pass<'a>, number: usize) {
        self.plan.tiling.seek_block(&self.rows, number, &mut self.block);
        self.take(&pass.body, Scope::Elements);
    }

    fn take(&mut self, steps: &[Step<'a>], scope: Scope) {
        let block = match scope {
            Scope::Rows => &self.rows,
            Scope::Elements => &self.block,
        };
        let site = Site { level: self.plan.level, block, row_layout: &self.row_layout };
        for step in steps {
            let position = || match step.action {
                Action::Load { layout, .. } | Action::Index(layout) => block.position(layout),
                _ => self.band as isize,
            };
            if step.is_kept && self.registers.keeps(step.into, (position(), block.clipped)) {
                continue;
            }
            if step.shortcut(block, &mut self.registers) {
                continue;
            }
            // SAFETY: the promises above.
            let window = step.home.and_then(|home| unsafe { self.plan.target(home).window(block) });
            let fill =
                |registers: &Registers<'_>, out: &mut [u8]| step.compute(site, registers, out);
            self.registers.write(step.into, window, block.len * step.itemsize, fill);
        }
    }

    fn store(&self, stores: &[Store], block: &Block) {
        for &Store { from, output } in stores {
            // SAFETY: the promises above.
            unsafe { self.plan.target(output).store(self.plan.level, block, &self.registers[from]) }
        }
    }
}
