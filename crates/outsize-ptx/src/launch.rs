//! Running a kernel for its results, and checking it.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::detect::Checker;
use crate::machine::{Ending, Shape, Tally, Worker, World};
use crate::{Buffer, Outcome, Program, report};

/// Warp instructions that take a core a minute or two to check.
pub const DEFAULT_BUDGET: u64 = 2_000_000_000;
/// The shares of the budget in which one block must end, unless it is seen to be getting there.
const BLOCK_SHARE_IN_CHECK: u64 = 32;
const BLOCK_SHARE_IN_RUN: u64 = 4;
/// The share of the budget after which the cost of the whole launch is foretold.
const SAMPLE_SHARE: u64 = 128;

/// A shape and arguments. The caller has checked them against the limits and the parameters.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads along x, y and z.
    pub block: [u32; 3],
    /// Of dynamic shared memory.
    pub shared_bytes: usize,
    /// One for each parameter.
    pub arguments: &'a [Argument],
    /// The warp instructions that a check may take, and above the default the bytes that its
    /// detectors may. It also sets when a loop counts as endless.
    pub budget: u64,
    /// Called often, on the calling thread, with the share that is done. False cancels.
    pub watch: &'a dyn Fn(f64) -> bool,
}

/// What is passed for a parameter.
pub enum Argument {
    /// Its address is.
    Buffer(Buffer),
    /// The same as the argument at this earlier position.
    SameAs(usize),
    /// A number or a struct.
    Value {
        /// The parameter's name.
        name: String,
        /// Little-endian.
        bytes: Vec<u8>,
    },
}

fn refusal(gap: String) -> Outcome {
    Outcome { gaps: vec![gap], ..Outcome::default() }
}

impl Launch<'_> {
    pub(crate) fn shape(&self) -> Shape {
        Shape { grid: self.grid, block: self.block }
    }
}

impl Program {
    /// Runs the blocks on all cores, until the first fault.
    pub fn run(&self, launch: &Launch<'_>) -> Outcome {
        let world = match World::new(self, launch, launch.shape()) {
            Ok(world) => world,
            Err(why) => return refusal(why),
        };
        let (blocks, budget) = (world.shape.blocks(), launch.budget);
        let (next, is_over, working) =
            (AtomicU64::new(0), AtomicBool::new(false), AtomicUsize::new(0));
        let tallies = Mutex::new(Vec::new());
        let work = |goes_on: &dyn Fn() -> bool| {
            working.fetch_add(1, SeqCst);
            let mut worker = Worker::new(&world, None, budget / BLOCK_SHARE_IN_RUN, budget);
            let take = || {
                Some(next.fetch_add(1, SeqCst))
                    .filter(|&block| block < blocks && !is_over.load(SeqCst))
            };
            if worker.run(|_| take(), |_| goes_on() && !is_over.load(SeqCst)) != Ending::Finished {
                is_over.store(true, SeqCst);
            }
            tallies.lock().unwrap_or_else(PoisonError::into_inner).push(worker.tally);
            working.fetch_sub(1, SeqCst);
        };
        let is_cancelled = AtomicBool::new(false);
        let watch = || {
            let is_wanted = (launch.watch)(next.load(SeqCst).min(blocks) as f64 / blocks as f64);
            is_over.fetch_or(!is_wanted, SeqCst);
            is_cancelled.fetch_or(!is_wanted, SeqCst);
            is_wanted
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..blocks.min(rayon::current_num_threads() as u64) {
                scope.spawn(|_| work(&|| true));
            }
            work(&watch);
            while working.load(SeqCst) > 0 && watch() {
                thread::sleep(Duration::from_micros(100));
            }
        });
        let tallies = tallies.into_inner().unwrap_or_else(PoisonError::into_inner);
        let faults = tallies.iter().flat_map(|tally| tally.log.entries.first());
        let fault = faults.min_by_key(|entry| entry.thread.block);
        let findings = Vec::from_iter(fault.map(|entry| report::finding(&world, entry)));
        Outcome { findings, is_cancelled: is_cancelled.into_inner(), ..totals(&world, tallies) }
    }

    /// Runs the blocks one after another under the detectors, so the report is the same each time.
    /// With `quick`, or once the rest would pass the budget, only the edge blocks are run. The
    /// buffers are left with unspecified contents.
    pub fn check(&self, launch: &Launch<'_>, quick: bool) -> Outcome {
        let world = match World::new(self, launch, launch.shape()) {
            Ok(world) => world,
            Err(why) => return refusal(why),
        };
        let Some(Checked { tally, checker, ending, shortfall }) =
            Checked::of(&world, launch, quick)
        else {
            return refusal("there is no memory to watch the buffers with".into());
        };
        let (run, blocks) = (tally.blocks, world.shape.blocks());
        let is_whole = ending == Ending::Finished && run == blocks;
        let mut findings = report::findings(&world, &tally.log, &checker);
        if is_whole && !tally.log.has_lost_stores {
            findings.extend(report::unwritten(&world, launch, &checker));
        }
        let is_cancelled = ending == Ending::Interrupted && shortfall != Some(Shortfall::Spent);
        let mut outcome = Outcome {
            findings,
            advice: report::advice(&world, &checker),
            is_cancelled,
            ..totals(&world, vec![tally])
        };
        if !is_whole {
            let why = shortfall.map_or(String::new(), |shortfall| shortfall.explain(launch.budget));
            outcome.gaps.push(format!("{run} of {blocks} blocks ran to their end{why}"));
        }
        if checker.shadows.iter().flatten().any(|shadow| shadow.has_forgotten) {
            outcome.gaps.push("too many unset values were stored to follow them all".into());
        }
        if checker.chains.has_given_up.get() {
            outcome
                .gaps
                .push("some accesses were linked by too many fences and atomics to follow".into());
        }
        outcome
    }
}

fn totals(world: &World<'_>, tallies: Vec<Tally>) -> Outcome {
    let (mut outcome, mut printed) = (Outcome::default(), Vec::new());
    let halt = tallies
        .iter()
        .filter_map(|tally| tally.halt.as_ref())
        .min_by_key(|(.., thread)| thread.block);
    outcome.gaps.extend(halt.map(|(why, place, thread)| report::halt(world, why, *place, *thread)));
    for tally in tallies {
        outcome.blocks_run += tally.blocks;
        outcome.thread_instructions += tally.thread_instructions;
        outcome.global_bytes += tally.global_bytes;
        printed.extend(tally.printed);
    }
    printed.sort_by_key(|(block, _)| *block);
    outcome.printed = printed.into_iter().flat_map(|(_, text)| text.into_bytes()).collect();
    outcome
}

/// Why a check leaves blocks out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shortfall {
    Quick,
    /// The budget that all would take.
    Foreseen(u64),
    Spent,
}

impl Shortfall {
    fn explain(self, budget: u64) -> String {
        match self {
            Self::Quick => ": the first, the last and those at the grid's edges".into(),
            Self::Foreseen(needed) => format!(
                ": the first ones and those at the grid's edges. All would take a budget of about \
                 {needed}, and it is {budget}"
            ),
            Self::Spent => format!(" within the time and memory that a budget of {budget} allows"),
        }
    }
}

/// What the detectors saw.
pub(crate) struct Checked {
    pub tally: Tally,
    pub checker: Checker,
    pub ending: Ending,
    shortfall: Option<Shortfall>,
}

impl Checked {
    pub fn of(world: &World<'_>, launch: &Launch<'_>, quick: bool) -> Option<Self> {
        let (blocks, edges, budget) =
            (world.shape.blocks(), world.shape.edge_blocks(), launch.budget);
        let mut shortfall = (quick && (edges.len() as u64) < blocks).then_some(Shortfall::Quick);
        let checker = Checker::new(world, shortfall.is_some())?;
        let mut worker = Worker::new(world, Some(checker), budget / BLOCK_SHARE_IN_CHECK, budget);
        let (mut upcoming, mut is_spent) = (0, false);
        let next = |worker: &mut Worker<'_>| {
            let checker = worker.checker.as_mut()?;
            let (spent, bytes) = (worker.tally.instructions, checker.bytes() as u64);
            let in_all = |so_far: u64| (so_far as f64 * blocks as f64 / upcoming as f64) as u64;
            // Memory is not foretold: it stops growing once every cell has been touched.
            let needed = if bytes > budget.max(DEFAULT_BUDGET) {
                in_all(bytes.max(spent))
            } else {
                in_all(spent)
            };
            let is_known = spent > budget / SAMPLE_SHARE || bytes > budget.max(DEFAULT_BUDGET);
            if shortfall.is_none() && is_known && needed > budget {
                (shortfall, checker.is_partial) = (Some(Shortfall::Foreseen(needed)), true);
            }
            let block = match shortfall {
                Some(_) => edges.iter().copied().find(|&edge| edge >= upcoming)?,
                None => upcoming,
            };
            upcoming = block + 1;
            (block < blocks).then_some(block)
        };
        let goes_on = |worker: &Worker<'_>| {
            let bytes = worker.checker.as_ref().map_or(0, Checker::bytes) as u64;
            is_spent =
                worker.tally.instructions > budget || bytes / 3 * 2 > budget.max(DEFAULT_BUDGET);
            !is_spent && (launch.watch)(worker.tally.blocks as f64 / blocks as f64)
        };
        let ending = worker.run(next, goes_on);
        let shortfall = if is_spent { Some(Shortfall::Spent) } else { shortfall };
        Some(Self { tally: worker.tally, checker: worker.checker?, ending, shortfall })
    }
}
