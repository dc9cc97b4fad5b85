//! Measures how well a warp's accesses suit the memory that they go to.

use std::collections::BTreeMap;

use super::Touch;
use crate::Program;
use crate::lanes;
use crate::machine::World;
use crate::memory::Region;
use crate::program::PlaceId;

const SECTOR_BYTES: usize = 32;
const BANKS: usize = 32;
const BANK_BYTES: usize = 4;
/// An instruction is measured its first so many times, and then once in every `PERIOD`.
const MEASURED_AT_FIRST: u32 = 256;
const PERIOD: u32 = 61;

/// Sectors of global memory, or passes over the banks of shared memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub place: PlaceId,
    pub taken: u64,
    pub needed: u64,
}

pub(crate) struct Traffic {
    times_run: Vec<u32>,
    /// By line, region, and whether it is read.
    pub costs: BTreeMap<(PlaceId, Region, bool), Cost>,
}

impl Traffic {
    pub fn new(program: &Program) -> Self {
        Self { times_run: vec![0; program.code.len()], costs: BTreeMap::new() }
    }

    pub fn note(&mut self, world: &World<'_>, touch: &Touch<'_>, pc: u32, bytes: usize) {
        let times = &mut self.times_run[pc as usize];
        *times = times.wrapping_add(1);
        let weight = match *times {
            _ if touch.action.is_atomic() => return,
            ..=MEASURED_AT_FIRST => 1,
            times if times % PERIOD == 0 => u64::from(PERIOD),
            _ => return,
        };
        let (taken, needed) = match touch.region {
            Region::Shared(_) => passes(touch, bytes),
            Region::Global(index)
                if world.program.globals.get(index as usize).is_none_or(|one| !one.is_constant) =>
            {
                sectors(touch, bytes)
            }
            _ => return,
        };
        let (place, line) = (touch.here.place, world.program.line(touch.here.place));
        let cost = self
            .costs
            .entry((line, touch.region, touch.action.is_read()))
            .or_insert(Cost { place, ..Cost::default() });
        cost.taken += weight * taken as u64;
        cost.needed += weight * needed as u64;
    }
}

/// The distinct units of `unit` bytes in which some lanes' accesses begin.
fn units(touch: &Touch<'_>, lanes: u32, unit: usize) -> Vec<usize> {
    let mut units: Vec<_> = lanes::each(lanes).map(|lane| touch.offsets[lane] / unit).collect();
    units.sort_unstable();
    units.dedup();
    units
}

/// Neighbouring elements are as well placed as can be, even if they straddle one more sector.
fn sectors(touch: &Touch<'_>, bytes: usize) -> (usize, usize) {
    let elements = units(touch, touch.lanes, bytes);
    let needed = (elements.len() * bytes).div_ceil(SECTOR_BYTES);
    let are_neighbours = elements.is_sorted_by(|a, b| a + 1 == *b);
    (if are_neighbours { needed } else { units(touch, touch.lanes, SECTOR_BYTES).len() }, needed)
}

/// Wide accesses are served half or a quarter of the warp at a time.
fn passes(touch: &Touch<'_>, bytes: usize) -> (usize, usize) {
    let unit = bytes.max(BANK_BYTES);
    let at_once = BANKS * BANK_BYTES / unit;
    let groups = (0..32)
        .step_by(at_once)
        .map(|first| touch.lanes & (lanes::low_bits(at_once as u32) as u32) << first);
    groups.filter(|&lanes| lanes != 0).fold((0, 0), |(taken, needed), lanes| {
        let mut in_bank = [0; BANKS];
        units(touch, lanes, unit).into_iter().for_each(|unit| in_bank[unit % at_once] += 1);
        (taken + in_bank.into_iter().max().unwrap_or(1), needed + 1)
    })
}
