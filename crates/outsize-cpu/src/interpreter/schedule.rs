//! Shares a plan's blocks among threads: whole bands if there are many, else stretches of them.

use std::ops::Range;
use std::sync::OnceLock;

use outsize_core::Stage;
use outsize_core::stage::{Expr, Fold, Output};

use super::plan::Plan;
use super::worker::{Accumulators, Worker};
use crate::threads::{self, Policy};

/// Enough tasks to keep any number of cores evenly busy. It also bounds the partial results.
const TASKS: usize = 128;
/// The fewest blocks that repay a partial result.
const LEAST_STRETCH: usize = 8;

pub struct Schedule<'a> {
    plan: &'a Plan<'a>,
    threads: usize,
    /// How many stretches each band is cut into. Where that affects rounding, it follows from the
    /// sizes alone.
    stretches: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(stage: &Stage, plan: &'a Plan<'a>, policy: Policy) -> Self {
        let Stage { program, bindings } = stage;
        let per_row = bindings.row_len().saturating_mul(program.cost());
        let per_row = per_row.saturating_add(program.instructions.len());
        let threads = policy(per_row.saturating_mul(bindings.rows()));

        let (bands, blocks) = (plan.tiling.bands, plan.tiling.blocks_per_band);
        let most = match float_folds(stage).max_by_key(|&fold| fold == Fold::Prod) {
            Some(Fold::Prod) => 1,
            Some(_) => blocks / LEAST_STRETCH,
            None if threads == 1 => 1,
            None => blocks,
        };
        Self { plan, threads, stretches: (TASKS / bands).min(most).max(1) }
    }

    pub fn run(&self) {
        if self.stretches == 1 {
            self.run_whole_bands()
        } else if self.plan.passes[0].scan.is_some() {
            self.scan_stretches()
        } else {
            self.sweep_stretches()
        }
    }

    /// Each band goes through every pass while it is in cache.
    fn run_whole_bands(&self) {
        let Plan { passes, tiling, .. } = self.plan;
        threads::share(self.threads, tiling.bands, &|bands| {
            let mut worker = Worker::new(self.plan);
            let mut folds: Vec<Accumulators> = passes.iter().map(|_| Vec::new()).collect();
            for band in bands {
                worker.enter(band);
                for (pass, folds) in passes.iter().zip(&mut folds) {
                    worker.prepare(pass);
                    worker.reset(pass, folds);
                    if pass.scan.is_some() {
                        worker.scan(pass, 0..tiling.blocks_per_band, &mut *folds[0]);
                    } else {
                        worker.sweep(pass, 0..tiling.blocks_per_band, folds);
                        worker.conclude(pass, folds);
                    }
                }
                worker.finish();
            }
        });
    }

    /// All threads finish one pass, and its partial results are merged in order, before the next.
    fn sweep_stretches(&self) {
        let Plan { passes, tiling, row_stores, .. } = self.plan;
        let mut totals: Vec<Vec<Accumulators>> = (0..tiling.bands).map(|_| Vec::new()).collect();
        for _ in passes {
            let mut partials = self.sweep_next_pass(&totals).into_iter();
            for totals in &mut totals {
                totals.extend(partials.by_ref().take(self.stretches).reduce(merged));
            }
        }
        if !row_stores.is_empty() {
            let mut worker = Worker::new(self.plan);
            for (band, totals) in totals.iter().enumerate() {
                self.resume(&mut worker, band, totals);
                worker.finish();
            }
        }
    }

    /// Finds each stretch's total, and then scans each from the total of those before it.
    fn scan_stretches(&self) {
        let pass = &self.plan.passes[0];
        let no_totals: Vec<_> = (0..self.plan.tiling.bands).map(|_| Vec::new()).collect();
        let mut running = self.sweep_next_pass(&no_totals);
        for task in (0..running.len()).filter(|task| task % self.stretches > 0) {
            running[task] =
                merged(duplicate(&running[task - 1]), std::mem::take(&mut running[task]));
        }
        threads::share(self.threads, running.len(), &|tasks| {
            let mut worker = Worker::new(self.plan);
            for task in tasks {
                self.resume(&mut worker, task / self.stretches, &[]);
                let mut so_far = Vec::new();
                match task % self.stretches {
                    0 => worker.reset(pass, &mut so_far),
                    _ => so_far = duplicate(&running[task - 1]),
                }
                worker.scan(pass, self.blocks(task), &mut *so_far[0]);
            }
        });
    }

    /// The partial results of each stretch of each band, given the totals of the earlier passes.
    fn sweep_next_pass(&self, totals: &[Vec<Accumulators>]) -> Vec<Accumulators> {
        let pass = &self.plan.passes[totals[0].len()];
        let partials: Vec<_> =
            (0..totals.len() * self.stretches).map(|_| OnceLock::new()).collect();
        threads::share(self.threads, partials.len(), &|tasks| {
            let mut worker = Worker::new(self.plan);
            for task in tasks {
                let band = task / self.stretches;
                self.resume(&mut worker, band, &totals[band]);
                partials[task].get_or_init(|| {
                    let mut folds = Vec::new();
                    worker.reset(pass, &mut folds);
                    worker.sweep(pass, self.blocks(task), &mut folds);
                    folds
                });
            }
        });
        partials.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Brings a worker to where it would be had it found a band's `totals` itself.
    fn resume(&self, worker: &mut Worker<'a>, band: usize, totals: &[Accumulators]) {
        worker.enter(band);
        for (number, pass) in self.plan.passes.iter().enumerate().take(totals.len() + 1) {
            worker.prepare(pass);
            if let Some(folds) = totals.get(number) {
                worker.conclude(pass, folds);
            }
        }
    }

    fn blocks(&self, task: usize) -> Range<usize> {
        let start = |stretch: usize| self.plan.tiling.blocks_per_band * stretch / self.stretches;
        start(task % self.stretches)..start(task % self.stretches + 1)
    }
}

/// The folds whose results depend on where a row is cut.
fn float_folds(Stage { program, .. }: &Stage) -> impl Iterator<Item = Fold> {
    let reductions = program.instructions.iter().filter_map(|step| match step.expr {
        Expr::Reduce(fold, value) => Some((fold, value)),
        _ => None,
    });
    let scans = program.outputs.iter().filter_map(|output| match *output {
        Output::Scan { fold, value, .. } => Some((fold, value)),
        _ => None,
    });
    let folds = reductions.chain(scans);
    folds.filter(|&(_, value)| program[value].dtype.is_inexact()).map(|(fold, _)| fold)
}

fn merged(mut earlier: Accumulators, later: Accumulators) -> Accumulators {
    earlier.iter_mut().zip(later).for_each(|(earlier, later)| earlier.merge(&*later));
    earlier
}

fn duplicate(folds: &Accumulators) -> Accumulators {
    folds.iter().map(|accumulator| accumulator.duplicate()).collect()
}
