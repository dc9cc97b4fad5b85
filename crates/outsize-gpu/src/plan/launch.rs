//! Launch shapes, from a stage's sizes and the device's. A kernel loops over its work, so any
//! number of blocks covers it all.

use outsize_core::Stage;

use super::form::{has_folds, has_scan};
use super::{Form, STRIP_THREADS};

/// So many threads on neighbouring addresses use memory well. Only speed depends on it.
const NEIGHBOURS: usize = 32;
/// How many times over a reduction fills the device, so that its last blocks idle little.
const WAVES: usize = 4;
/// Turns of its loop that make a thread's start and finish cheap beside them.
const TURNS: usize = 4;
/// The turns in a split of a chained scan. Those of all resident blocks must stay in the cache.
const TURNS_IN_LINK: usize = 2;
/// Keeps a thread's float count of elements exact, and a block's 32-bit counters from overflowing.
const MAX_PACKETS_PER_THREAD: usize = 1 << 16;

/// The arguments that differ between launches of one kernel on one stage.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Launch {
    /// Pieces of work, each for one block: `row_blocks * splits`, or the number of tiles.
    pub works: usize,
    /// Threads that share a row: a power of two.
    pub group: usize,
    /// Rows, or packets of rows.
    pub rows: usize,
    /// Blocks that it takes to hold them.
    pub row_blocks: usize,
    /// Packets to read in each row.
    pub packets: usize,
    /// Parts that a row is cut into. With more than one, a fold ends in partial results.
    pub splits: usize,
    /// Packets in each part.
    pub chunk: usize,
    /// Partial results for each row to start from.
    pub partials: usize,
    /// Whether a scan writes its output, rather than the totals of its splits.
    pub scans: bool,
}

/// The launches that run `stage` on a device that holds `resident_threads` at once, with room for
/// `most_states` partial results of each fold.
pub(crate) fn launches(
    stage: &Stage,
    form: &Form,
    resident_threads: usize,
    most_states: usize,
) -> Vec<Launch> {
    let (Stage { program, bindings }, threads) = (stage, form.block.threads);
    let pieces = |axes: std::ops::Range<usize>| -> usize {
        axes.map(|axis| form.pieces(axis, bindings.extents[axis])).product()
    };
    let (rows, packets) = (pieces(0..form.outer_rank), pieces(form.outer_rank..form.rank));
    if form.tiles.is_some() {
        return vec![Launch { works: packets, ..Launch::default() }];
    }
    if form.strips.is_some() {
        return vec![Launch {
            works: packets.div_ceil(threads / STRIP_THREADS),
            packets,
            ..Launch::default()
        }];
    }
    if !has_folds(program) {
        let steps = if form.counters.is_some() { TURNS } else { 1 };
        return vec![cut(form, rows, packets, threads, threads * form.unroll * steps)];
    }

    if form.is_chained {
        return vec![Launch {
            scans: true,
            ..cut(form, rows, packets, threads, threads * form.unroll * TURNS_IN_LINK)
        }];
    }

    let group = group(form, rows, packets, resident_threads);
    let step = group * form.unroll;
    // Evening out the last wave does not repay a launch once the rows alone fill the device, nor the
    // merging of so many more columns' results.
    let is_evened = rows * group < resident_threads && !form.across;
    let wanted_threads = resident_threads * if is_evened { WAVES } else { 1 };
    let mut splits = (wanted_threads / (rows * group)).min(packets / (TURNS * step));
    splits = splits.min(most_states / (rows * form.rows_per_thread()));
    if has_scan(program) {
        // Each split of a scan adds up the totals of all those before it.
        splits = splits.min(packets.isqrt() / 2);
    }
    splits = splits.max(packets.div_ceil(group * MAX_PACKETS_PER_THREAD));
    if program.sweeps.len() > 1 {
        splits = 1;
    }
    let first = cut(form, rows, packets, group, packets.div_ceil(splits).next_multiple_of(step));

    match (has_scan(program), first.splits) {
        (true, 1) => vec![Launch { scans: true, ..first }],
        (true, partials) => vec![first, Launch { scans: true, partials, ..first }],
        (false, 1) => vec![first],
        (false, partials) => {
            let group = self::group(form, rows, partials, resident_threads);
            vec![first, Launch { packets: 0, partials, ..cut(form, rows, 1, group, 1) }]
        }
    }
}

fn cut(form: &Form, rows: usize, packets: usize, group: usize, chunk: usize) -> Launch {
    let (row_blocks, splits) = (rows.div_ceil(form.block.threads / group), packets.div_ceil(chunk));
    Launch {
        works: row_blocks * splits,
        group,
        rows,
        row_blocks,
        packets,
        splits,
        chunk,
        ..Launch::default()
    }
}

/// The fewest threads to a row that keep neighbours' accesses together and the device full: each
/// doubling costs every thread another exchange.
fn group(form: &Form, rows: usize, packets: usize, resident_threads: usize) -> usize {
    let threads = form.block.threads;
    let useful = packets.div_ceil(form.unroll).next_power_of_two().min(threads);
    let (least, most) = if form.across {
        let least = threads / rows.next_power_of_two().min(threads);
        (least, least.max(useful.min(threads / NEIGHBOURS)))
    } else {
        let few = (packets / (TURNS * form.unroll)).next_power_of_two();
        // Long rows get more, so that a block's share of the work stays small. But the more rows a
        // block has, the more of them share what they read.
        let least = if form.late.is_empty() { few.max(NEIGHBOURS) } else { few.min(NEIGHBOURS) };
        (least.min(useful), useful)
    };
    resident_threads.div_ceil(rows).next_power_of_two().clamp(least, most)
}
