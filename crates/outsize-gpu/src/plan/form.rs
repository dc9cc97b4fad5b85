//! What a kernel's text depends on besides its program. Sizes enter only as a few classes, so one
//! expression has only a few kernels.

use std::ops::RangeInclusive;

use outsize_core::stage::{Expr, Output, Program};
use outsize_core::{DType, Layout, Stage};

use super::{BlockLimits, Counters, STRIP_THREADS, SharedCounters, Strips};

/// The widest load that a thread can make.
const PACKET_BYTES: usize = 16;
/// Packets in flight for each thread, unless it moves one wide packet and ends.
const PACKETS: usize = 4;
/// Additions in a kernel's unrolled loop, past which compiling costs more than unrolling gains.
const UNROLLED_COST: usize = 1024;
/// More than this many loads at once only cost registers.
const LOADS_IN_FLIGHT: usize = 8;
/// The most elements that a thread adds plainly before it compensates.
const BATCH: usize = 32;
/// Shorter axes do not fill enough of a tile.
const MIN_TILED_EXTENT: usize = 16;

/// The shortest axis that fills enough of a strip, and the most elements that a thread takes of one.
const MIN_STRIP_EXTENT: usize = 96;
const MAX_STRIP_LANES: usize = 8;
/// So few elements take no time however they are read, and plain code is quicker to compile.
const SMALL: usize = 1 << 10;
/// A scan this long gains by reading its input once. Past the other bound, its links would take
/// much room.
const CHAINED: RangeInclusive<usize> = 1 << 22..=1 << 32;

/// How a layout moves along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Zero,
    /// By one element, with every packet aligned for a single wide access.
    Aligned,
    One,
    Any,
}

/// Loads that run along another axis than the stores pass through square tiles in shared memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiles {
    /// The axis along which those loads are contiguous.
    pub axis: usize,
    pub side: usize,
    /// Their layout slots.
    pub staged: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub block: BlockLimits,
    /// 32 only when every count and position fits with room to round up to whole blocks.
    pub index_bits: u32,
    pub rank: usize,
    pub outer_rank: usize,
    /// Whether a packet's lanes are neighbouring rows, rather than neighbours in one row.
    pub across: bool,
    /// Elements in a packet.
    pub lanes: usize,
    /// Whether the last packet along its axis is partly filled.
    pub ragged: bool,
    /// Packets that a thread loads before it uses any.
    pub unroll: usize,
    /// For each layout slot and axis.
    pub steps: Vec<Vec<Step>>,
    pub counters: Option<Counters>,
    pub tiles: Option<Tiles>,
    pub strips: Option<Strips>,
    /// Whether a scan is one launch, in which each block waits for the totals of those before it.
    pub is_chained: bool,
    /// The layout slots of loads that neighbouring rows share, beside others that they do not.
    /// They come from the cache, so making them early would only take registers.
    pub late: Vec<usize>,
    /// Whether to hold the compiler to few registers. It would spend more on a light fold in single
    /// precision, which gains more from having many threads, unless their long rows must share
    /// the cache between sweeps.
    pub is_lean: bool,
}

/// A load or store that follows a layout.
struct Access<'a> {
    slot: usize,
    layout: &'a Layout,
    itemsize: usize,
    is_plain_load: bool,
    is_guarded: bool,
}

impl Access<'_> {
    fn moves_along_rows(&self, outer_rank: usize) -> bool {
        self.layout.strides[outer_rank..].iter().any(|&stride| stride != 0)
    }
}

impl Form {
    /// The form for a stage whose table of counts, if it has one, has `bins` entries.
    pub fn choose(stage: &Stage, bins: usize, block: BlockLimits) -> Self {
        let Stage { program, bindings } = stage;
        let (extents, outer_rank) = (&bindings.extents, bindings.outer_rank);
        let accesses = accesses(stage);
        let has_count = program.count_output().is_some();
        let is_map = !has_count && !has_folds(program) && outer_rank == 0;

        let tiles = is_map.then(|| tiles(&accesses, extents, block)).flatten();
        let across = outer_rank > 0 && runs_across(&accesses, outer_rank, extents.len());
        let axis = if across { outer_rank } else { extents.len() } - 1;

        // Each lane of a packet that runs across rows needs accumulators of its own.
        let is_small = bindings.rows() * bindings.row_len() <= SMALL;
        let most_lanes = if is_small {
            1
        } else if across {
            4
        } else {
            PACKET_BYTES
        }
        .min(affordable(program.cost()));
        let lanes = if tiles.is_some() { 1 } else { lanes(&accesses, axis, most_lanes) };
        let fills_strips = extents[axis] >= MIN_STRIP_EXTENT && block.threads >= STRIP_THREADS;
        let strips = (is_map && tiles.is_none() && lanes == 1 && fills_strips && most_lanes > 1)
            .then(|| Strips::new(stage));
        let is_chained =
            has_scan(program) && outer_rank == 0 && block.may_wait && CHAINED.contains(&extents[0]);
        let loads = accesses
            .iter()
            .filter(|access| access.is_plain_load && access.moves_along_rows(outer_rank));
        let is_shared =
            |access: &&Access<'_>| outer_rank > 0 && access.layout.strides[outer_rank - 1] == 0;
        let shared: Vec<_> = loads.clone().filter(is_shared).map(|access| access.slot).collect();
        let late = if shared.len() < loads.clone().count() { shared } else { Vec::new() };
        let wanted = match is_map && (lanes > 1 || strips.is_some()) || is_small {
            true => 1,
            false if late.is_empty() || across => PACKETS.min(BATCH / lanes),
            false => PACKETS / 2,
        };
        let unroll = (wanted.min(affordable(program.cost() * lanes)))
            .min(power_of_two(LOADS_IN_FLIGHT / loads.count().max(1)));
        let widest = accesses.iter().map(|access| access.itemsize).max().unwrap_or(1);
        let strip_lanes = (PACKET_BYTES / widest).min(most_lanes).min(MAX_STRIP_LANES);

        let step = |layout: &Layout, along: usize| match layout.strides[along] {
            0 => Step::Zero,
            1 if along == axis && lanes > 1 && is_aligned(layout, axis, lanes) => Step::Aligned,
            1 if along == axis => Step::One,
            _ => Step::Any,
        };
        let steps = |layout| (0..extents.len()).map(|along| step(layout, along)).collect();
        let fits_shared = SharedCounters::for_bins(bins, block).is_some();
        Self {
            block,
            index_bits: index_bits(stage),
            rank: extents.len(),
            outer_rank,
            across,
            lanes: if strips.is_some() { strip_lanes } else { lanes },
            ragged: !extents[axis].is_multiple_of(lanes),
            unroll,
            steps: bindings.layouts.iter().map(steps).collect(),
            counters: has_count.then_some(if fits_shared {
                Counters::Shared
            } else {
                Counters::Global
            }),
            tiles,
            strips,
            is_chained,
            late,
            is_lean: is_light_fold(program)
                && (program.sweeps.len() == 1 || bindings.row_len() <= SMALL),
        }
    }

    /// The axis along which a packet's lanes lie.
    pub fn packet_axis(&self) -> usize {
        (if self.across { self.outer_rank } else { self.rank }) - 1
    }

    /// How many rows a thread works on at once.
    pub fn rows_per_thread(&self) -> usize {
        if self.across { self.lanes } else { 1 }
    }

    /// How many packets, strips or tiles cover an axis of this extent.
    pub fn pieces(&self, axis: usize, extent: usize) -> usize {
        extent.div_ceil(self.piece_len(axis))
    }

    /// The length of a packet, a strip or a tile along an axis.
    pub fn piece_len(&self, axis: usize) -> usize {
        match &self.tiles {
            Some(tiles) if axis == tiles.axis || axis == self.rank - 1 => tiles.side,
            None if axis == self.packet_axis() && self.strips.is_some() => {
                self.lanes * STRIP_THREADS
            }
            None if axis == self.packet_axis() => self.lanes,
            _ => 1,
        }
    }
}

pub(super) fn has_scan(program: &Program) -> bool {
    matches!(program.outputs[0], Output::Scan { .. })
}

pub(super) fn has_folds(program: &Program) -> bool {
    has_scan(program) || !program.sweeps[0].reductions.is_empty()
}

fn is_light_fold(program: &Program) -> bool {
    let is_single = |dtype: DType| !dtype.is_inexact() || dtype == DType::Float32;
    !program.sweeps[0].reductions.is_empty()
        && program.instructions.len() <= 64
        && program.instructions.iter().all(|instruction| is_single(instruction.dtype))
}

fn accesses(Stage { program, bindings }: &Stage) -> Vec<Access<'_>> {
    let access = |slot: usize, itemsize, is_plain_load, is_guarded| Access {
        slot,
        layout: &bindings.layouts[slot],
        itemsize,
        is_plain_load,
        is_guarded,
    };
    let loads = program.instructions.iter().filter_map(|load| match load.expr {
        Expr::Load { layout, guard, .. } => {
            Some(access(layout, load.dtype.itemsize(), guard.is_none(), guard.is_some()))
        }
        _ => None,
    });
    let stores = program.outputs.iter().filter_map(|store| {
        Some(access(store.layout()?, program[store.value()].dtype.itemsize(), false, false))
    });
    loads.chain(stores).collect()
}

/// Whether memory is more nearly contiguous from row to row than along a row.
fn runs_across(accesses: &[Access<'_>], outer_rank: usize, rank: usize) -> bool {
    let per_element = accesses.iter().filter(|access| access.moves_along_rows(outer_rank));
    let scatter = |axis: usize| -> usize {
        per_element.clone().map(|access| access.layout.strides[axis].unsigned_abs().min(32)).sum()
    };
    scatter(outer_rank - 1) < scatter(rank - 1)
}

/// Whether every packet along `axis` starts on a multiple of `lanes`.
fn is_aligned(layout: &Layout, axis: usize, lanes: usize) -> bool {
    let others = layout.strides.iter().enumerate().filter(|(other, _)| *other != axis);
    others.map(|(_, stride)| stride).chain([&layout.offset]).all(|step| step % lanes as isize == 0)
}

/// Packets pay only if most of them are single accesses. Otherwise one element a thread keeps
/// neighbouring threads on neighbouring addresses.
fn lanes(accesses: &[Access<'_>], axis: usize, most: usize) -> usize {
    let moving: Vec<_> =
        accesses.iter().filter(|access| access.layout.strides[axis] != 0).collect();
    let widest = moving.iter().map(|access| access.itemsize).max().unwrap_or(PACKET_BYTES);
    let pays = |lanes: &usize| {
        let is_wide = |access: &&&Access<'_>| {
            let Access { layout, is_guarded, .. } = access;
            !is_guarded && layout.strides[axis] == 1 && is_aligned(layout, axis, *lanes)
        };
        2 * moving.iter().filter(is_wide).count() > moving.len()
    };
    Some(most.min(PACKET_BYTES / widest)).filter(pays).unwrap_or(1)
}

fn tiles(accesses: &[Access<'_>], extents: &[usize], block: BlockLimits) -> Option<Tiles> {
    let last = extents.len() - 1;
    let contiguous_axis = |access: &Access<'_>| {
        let strides = &access.layout.strides;
        let axis =
            (0..last).filter(|&axis| strides[axis] != 0).min_by_key(|&axis| strides[axis].abs())?;
        let is_transposed = strides[axis].abs() < strides[last].abs().min(4);
        let fills_tiles = extents[axis].min(extents[last]) >= MIN_TILED_EXTENT;
        (access.is_plain_load && is_transposed && fills_tiles).then_some(axis)
    };
    let axis = accesses.iter().find_map(contiguous_axis)?;
    let mut staged: Vec<_> = accesses.iter().filter(|a| contiguous_axis(a) == Some(axis)).collect();
    let fits = |staged: &[&Access<'_>], side: usize| {
        side * (side + 1) * staged.iter().map(|access| access.itemsize).sum::<usize>()
            <= block.shared_bytes
    };
    while !fits(&staged, 32) {
        staged.pop();
    }
    let side = if fits(&staged, 64) { 64 } else { 32 }.min(block.threads);
    let staged: Vec<_> = staged.iter().map(|access| access.slot).collect();
    (!staged.is_empty()).then_some(Tiles { axis, side, staged })
}

fn index_bits(Stage { bindings, .. }: &Stage) -> u32 {
    let spans_fit = bindings.layouts.iter().all(|layout| {
        let span = layout.span(&bindings.extents);
        let ends = [*span.start(), *span.end(), span.end().saturating_sub(*span.start())];
        ends.into_iter().all(|end| i32::try_from(end).is_ok())
    });
    if spans_fit && bindings.rows() * bindings.row_len() <= 1 << 30 { 32 } else { 64 }
}

/// How many copies of code with this cost a loop can hold.
fn affordable(cost: usize) -> usize {
    power_of_two(UNROLLED_COST / cost)
}

/// The greatest power of two that is at most `limit`, or 1.
fn power_of_two(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}
