//! A launch under the detectors.

use super::{DEFAULT_BUDGET, Launch, refusal, totals};
use crate::detect::Checker;
use crate::machine::{Ending, Tally, Worker, World};
use crate::{Outcome, Program, report};

/// The share of the budget in which one block must end, unless it is seen to be getting there.
const BLOCK_SHARE: u64 = 32;
/// The share of the budget after which the cost of the whole launch is foretold.
const SAMPLE_SHARE: u64 = 128;

impl Program {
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

/// Why a check leaves blocks out.
#[derive(Clone, Copy, PartialEq)]
enum Shortfall {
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
        let mut worker = Worker::new(world, Some(checker), budget / BLOCK_SHARE, budget);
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
