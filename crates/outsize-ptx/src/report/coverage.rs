//! Elements of an output that no thread wrote, and a launch that writes them.

use super::phrases::{counted, joined, listed};
use crate::detect::{Checker, Fault, Leftovers};
use crate::launch::Checked;
use crate::machine::{Shape, World};
use crate::memory::{Region, Spot};
use crate::program::Special;
use crate::{Access, Buffer, Finding, Kind, Launch};

const AXES: [&str; 3] = ["x", "y", "z"];
/// The share of the budget that trying another launch may take.
const TRIAL_SHARE: u64 = 64;
/// Of a larger launch, only the edges are tried.
const MOST_THREADS_TRIED: u64 = 1 << 16;

struct Gap<'a> {
    world: &'a World<'a>,
    launch: &'a Launch<'a>,
    index: u32,
    buffer: &'a Buffer,
    len: usize,
    missing: Leftovers,
}

pub(crate) fn unwritten(world: &World<'_>, launch: &Launch<'_>, checker: &Checker) -> Vec<Finding> {
    let outputs = (0..).zip(world.globals()).zip(&checker.shadows);
    let gaps = outputs.filter(|((_, buffer), _)| buffer.access == Access::Out).filter_map(
        |((index, buffer), shadow)| {
            let missing = shadow.as_ref()?.leftovers(buffer.element_bytes, buffer.alignment);
            (missing.count > 0).then(|| Gap {
                world,
                launch,
                index,
                buffer,
                len: buffer.shape.iter().product(),
                missing,
            })
        },
    );
    gaps.map(|gap| gap.finding()).collect()
}

impl Gap<'_> {
    fn finding(&self) -> Finding {
        let (Self { world, missing, len, .. }, name) =
            (self, self.world.name(Region::Global(self.index)));
        let run = |run: &std::ops::Range<usize>| match run.len() {
            1 => self.element(run.start),
            _ => format!("{} to {}", self.element(run.start), self.element(run.end - 1)),
        };
        let rest = missing.count - missing.runs.iter().map(ExactSizeIterator::len).sum::<usize>();
        let runs =
            listed(missing.runs.iter().map(run).chain((rest > 0).then(|| format!("{rest} more"))));
        let verb = if missing.count == 1 { "is" } else { "are" };
        let message = match &missing.runs[..] {
            _ if missing.count == *len => format!("{name} is never written"),
            [only] if only.end == *len && only.len() > 1 => {
                format!(
                    "the last {} of the {len} elements of {name} are never written: {runs}",
                    missing.count
                )
            }
            _ => format!(
                "{} of the {len} elements of {name} {verb} never written: {runs}",
                missing.count
            ),
        };
        let Shape { grid, block } = world.shape;
        let extents = |extents: [u32; 3], thing: &str| {
            format!(
                "{} {thing}{}",
                joined(extents, extents, " x "),
                if extents == [1; 3] { "" } else { "s" }
            )
        };
        let in_all = if grid == [1; 3] {
            String::new()
        } else {
            format!(", {} in all", world.shape.threads())
        };
        let mut notes = vec![format!(
            "the launch has {} of {}{in_all}",
            extents(grid, "block"),
            extents(block, "thread")
        )];
        notes.extend(self.ignored_axes().map(|(name, axis, extent)| {
            format!("it has {extent} values of {name}.{}, but the kernel never reads that, so they all do the same work", AXES[axis])
        }));
        Finding {
            kind: Kind::UnwrittenOutput,
            place: None,
            related: Vec::new(),
            message,
            notes,
            help: self.remedy(),
        }
    }

    fn element(&self, index: usize) -> String {
        let offset = (index * self.buffer.element_bytes) as i64;
        self.world.element(Spot { region: Region::Global(self.index), offset, bytes: 0 })
    }

    fn ignored_axes(&self) -> impl Iterator<Item = (&'static str, usize, u32)> {
        let Shape { grid, block } = self.world.shape;
        let axes = (0..3).flat_map(move |axis| {
            [
                ("threadIdx", Special::ThreadIndex(axis), axis, block[axis]),
                ("blockIdx", Special::BlockIndex(axis), axis, grid[axis]),
            ]
        });
        let ignored = axes
            .filter(|&(_, special, _, extent)| extent > 1 && !self.world.program.reads(special));
        ignored.map(|(name, _, axis, extent)| (name, axis, extent))
    }

    fn remedy(&self) -> String {
        let mut candidates = self.candidates();
        candidates.sort_by_key(|shape| shape.threads());
        candidates.dedup();
        let covering =
            candidates.into_iter().find_map(|shape| Some((shape, self.overruns(shape)?)));
        let is_block_ignored = self.ignored_axes().any(|(name, ..)| name == "blockIdx");
        let reads_any_block =
            (0..3).any(|axis| self.world.program.reads(Special::BlockIndex(axis)));
        match covering.filter(|_| reads_any_block || !is_block_ignored) {
            Some((shape, false)) => format!("launch {}, which covers them", shape.flags()),
            Some((shape, true)) => self.guard_or_exact_fit(shape),
            None if is_block_ignored => {
                "make the index depend on the block, as in `blockIdx.x * blockDim.x + threadIdx.x`".into()
            }
            None => "a larger launch does not reach them: check the index, its guard, and the sizes that are passed. If they are meant to keep their values, pass the buffer as `inout`".into(),
        }
    }

    fn guard_or_exact_fit(&self, shape: Shape) -> String {
        let (flags, len) = (shape.flags(), self.len as u64);
        if !shape.is_flat() || shape.threads() <= len {
            return format!(
                "{flags} covers them, but its spare threads run past the end: launch that, and add a guard that stops each thread whose index is beyond the data"
            );
        }
        let exact = Shape::exact(len).filter(|&exact| self.overruns(exact) == Some(false));
        let exact = exact
            .map_or(String::new(), |exact| format!("; or launch an exact fit, {}", exact.flags()));
        format!(
            "{flags} covers them, but its {} would run past the end: launch that, and add the guard `if (i >= {len}) return;` on the index{exact}",
            counted(shape.threads() - len, "spare thread")
        )
    }

    /// Launches that might cover the output.
    fn candidates(&self) -> Vec<Shape> {
        let (shape @ Shape { grid, block }, program) = (self.world.shape, self.world.program);
        let written = (self.len - self.missing.count).max(1) as u64;
        let narrowed = |extent: u64| u32::try_from(extent).unwrap_or(u32::MAX);
        let scaled = |extent: u32| {
            narrowed(u64::from(extent).saturating_mul(self.len as u64).div_ceil(written))
        };
        let with = |mut extents: [u32; 3], axis: usize, extent: u32| {
            extents[axis] = extent;
            extents
        };
        let flat = |threads: u64| [narrowed(threads), 1, 1];
        let mut shapes = vec![
            Shape { grid: flat(shape.blocks()), block: flat(shape.block_threads()) },
            Shape { grid: [grid[1], grid[0], grid[2]], block },
            Shape { grid: grid.map(|extent| extent + u32::from(extent > 1)), block },
        ];
        for axis in 0..3 {
            if program.reads(Special::BlockIndex(axis)) {
                shapes.push(Shape { grid: with(grid, axis, scaled(grid[axis])), block });
            } else if program.reads(Special::ThreadIndex(axis)) {
                shapes.push(Shape { grid, block: with(block, axis, scaled(block[axis])) });
            }
        }
        // One thread for each element, with x along the last axis or the first.
        let extents = &self.buffer.shape;
        for extents in [Vec::from_iter(extents.iter().rev()), Vec::from_iter(extents)] {
            let blocks = |axis: usize| {
                extents
                    .get(axis)
                    .map_or(1, |extent| narrowed(extent.div_ceil(block[axis] as usize) as u64))
            };
            shapes.push(Shape { grid: [0, 1, 2].map(blocks), block });
        }
        let most_threads = program.most_threads().unwrap_or(1024) as u64;
        shapes.retain(|other| {
            let is_legal = other.block_threads() <= most_threads
                && other.grid[0] <= i32::MAX as u32
                && other.grid[1].max(other.grid[2]) <= 65535;
            is_legal
                && other.block[2] <= 64
                && program.required_block().is_none_or(|only| only == other.block)
                && *other != shape
        });
        shapes
    }

    /// Tries another launch, or the edges of a large one. If it covers the output, says whether it also strays.
    fn overruns(&self, shape: Shape) -> Option<bool> {
        let launch = Launch { budget: self.launch.budget / TRIAL_SHARE, ..*self.launch };
        let world = World::new(self.world.program, &launch, shape).ok()?;
        let Checked { tally, checker, .. } =
            Checked::of(&world, &launch, shape.threads() > MOST_THREADS_TRIED)?;
        let shadow = checker.shadows[self.index as usize].as_ref()?;
        let strays =
            tally.log.entries.iter().any(|entry| matches!(entry.fault, Fault::Stray { .. }));
        let Buffer { element_bytes, alignment, .. } = *self.buffer;
        let covers = match tally.blocks == shape.blocks() {
            true => shadow.leftovers(element_bytes, alignment).count == 0,
            false => {
                shadow.is_written(self.missing.last * element_bytes)
                    && (self.missing.runs[0].start > 0 || shadow.is_written(0))
            }
        };
        covers.then_some(strays)
    }
}
