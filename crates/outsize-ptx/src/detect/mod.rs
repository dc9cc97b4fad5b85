//! Watches a launch for faults. What is seen is logged as facts, which `report` puts into words.

mod chains;
mod clocks;
mod log;
mod observer;
mod race;
mod shadow;
mod taint;
mod trace;
mod traffic;
mod wrap;

use rustc_hash::FxHashSet;

pub(crate) use clocks::WarpTimes;
pub(crate) use log::{Entry, Fault, Log, Race, Sink, Waiters};
pub(crate) use observer::{Observer, Touch};
pub(crate) use shadow::{Leftovers, Shadow};
pub(crate) use taint::{Blank, Here, Origin, Taints};
pub(crate) use trace::{Endless, Trace};
pub(crate) use traffic::{Cost, Traffic};
pub(crate) use wrap::Wrap;

use crate::Access;
use crate::machine::World;
use crate::memory::Region;
use crate::program::{Op, PlaceId};
use chains::Chains;
use clocks::Clocks;

/// What is kept for a whole launch.
pub(crate) struct Checker {
    /// For each global region that may be written.
    pub shadows: Vec<Option<Shadow>>,
    pub chains: Chains,
    pub traffic: Traffic,
    /// The blocks in the order that they started.
    blocks: Vec<u64>,
    /// The lines whose plain read is the first guess of a compare-and-swap.
    pub guesses: FxHashSet<PlaceId>,
    /// Whether some blocks are left out, so that what they would write is missing.
    pub is_partial: bool,
}

/// What is kept for a block.
pub(crate) struct BlockWatch {
    pub clocks: Clocks,
    shadows: Vec<Option<Shadow>>,
    /// The last few plain reads of each warp.
    recent_reads: Vec<[(Region, PlaceId); 4]>,
    pub strays: u64,
}

impl Checker {
    pub fn new(world: &World<'_>, is_partial: bool) -> Option<Self> {
        let shadows = world.globals().map(|buffer| match buffer.access {
            Access::In => Some(None),
            access => Shadow::new(buffer.words.bytes(), access == Access::Out).map(Some),
        });
        Some(Self {
            shadows: shadows.collect::<Option<_>>()?,
            chains: Chains::new(world.program.has(|op| matches!(op, Op::Fence(_)))),
            traffic: Traffic::new(world.program),
            blocks: Vec::new(),
            guesses: FxHashSet::default(),
            is_partial,
        })
    }

    /// Begins to watch a block.
    pub fn watch(&mut self, world: &World<'_>, block: u64) -> BlockWatch {
        let warps = world.shape.block_threads().div_ceil(32) as usize;
        let sizes = (0..).map_while(|index| world.bytes(Region::Shared(index)));
        self.blocks.push(block);
        BlockWatch {
            clocks: Clocks::new(self.blocks.len() as u32 - 1, warps),
            shadows: sizes.map(|bytes| Shadow::new(bytes, true)).collect(),
            recent_reads: vec![Default::default(); warps],
            strays: 0,
        }
    }

    /// Roughly the memory that it has taken.
    pub fn bytes(&self) -> usize {
        let cells: usize = self.shadows.iter().flatten().map(|shadow| shadow.cells.bytes()).sum();
        cells + self.chains.bytes() + size_of_val(&*self.blocks)
    }
}
