//! A stable sort of any length.
//!
//! Parts that fit are sorted into runs. To merge those, the host finds a key below which the runs
//! together hold one part's worth, and the device sorts those stretches again. So the device needs
//! no routine for merging, and each pass reads and writes long stretches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use outsize_core::Result;
use outsize_core::routine::{Routine, Task};

use super::keys::Keys;
use super::{Assembly, Room, cuts};
use crate::{Array, Order};

/// The most runs in one merge. More would be read in stretches too short for a disk.
const MOST_RUNS: usize = 256;

/// A vector of keys, and perhaps something that goes with each, along the first axis of `load`.
#[derive(Clone)]
pub(crate) struct Records {
    pub keys: Array,
    pub load: Option<Array>,
}

/// Takes the parts of a result in order.
type Emit<'a> = &'a mut dyn FnMut(Records) -> Result<()>;

/// Sorts each line along the last axis.
pub(super) fn lines(
    x: &Array,
    descending: bool,
    positions: bool,
    out: &mut Assembly,
) -> Result<()> {
    let len = x.shape()[x.ndim() - 1];
    cuts(x.shape(), len).try_for_each(|cut| {
        let load = positions.then(|| Array::iota(len)).transpose()?;
        let records = Records { keys: x.slice(&cut)?.ravel()?, load };
        sort(records, descending, &mut |part| out.push(&part.load.unwrap_or(part.keys)))
    })
}

/// Gives `emit` the records in order, in parts that fit. There is at least one.
pub(crate) fn sort(mut records: Records, descending: bool, emit: Emit<'_>) -> Result<()> {
    let (len, part) = (records.keys.size(), records.part_len());
    let parts = (0..len).step_by(part).map(|start| start..len.min(start + part));
    let sort_parts = |emit: Emit<'_>| {
        parts.clone().try_for_each(|range| emit(records.slice(range)?.sorted(descending)?))
    };
    if len <= part {
        return sort_parts(emit);
    }
    records = records.assemble(sort_parts)?;

    let (mut run, at_once) = (part, (part / 16).clamp(2, MOST_RUNS));
    loop {
        let merge_all = |emit: Emit<'_>| {
            (0..len).step_by(run * at_once).try_for_each(|first| {
                let starts = (first..len).step_by(run).take(at_once);
                let runs = starts.map(|start| start..len.min(start + run)).collect();
                merge(&records, runs, part, descending, emit)
            })
        };
        if len <= run * at_once {
            return merge_all(emit);
        }
        records = records.assemble(merge_all)?;
        run *= at_once;
    }
}

fn merge(
    records: &Records,
    mut runs: Vec<Range<usize>>,
    part: usize,
    descending: bool,
    emit: Emit<'_>,
) -> Result<()> {
    let keys = Keys::of(&records.keys, descending)?;
    while !runs.is_empty() {
        let mut stretches = Vec::new();
        for (end, run) in next_cut(&keys, &runs, part)?.into_iter().zip(&mut runs) {
            stretches.push(records.slice(std::mem::replace(&mut run.start, end)..end)?);
        }
        emit(Records::concat(&stretches)?.sorted(descending)?)?;
        runs.retain(|run| !run.is_empty());
    }
    Ok(())
}

/// Where to cut each run, so that what lies before the cuts comes first and is at most a `part`.
///
/// It takes whole blocks in the order of their last keys, and then from each run what precedes the
/// last of those. An earlier run wins a tie, so equal keys keep their order and can be parted.
fn next_cut(keys: &Keys, runs: &[Range<usize>], part: usize) -> Result<Vec<usize>> {
    let block = (part / (4 * runs.len())).max(1);
    let mut ends: Vec<_> = runs.iter().map(|run| run.start).collect();
    let block_end = |run: usize, start: usize| runs[run].end.min(start + block);
    let next = |run, start| Ok(Reverse((keys.at(block_end(run, start) - 1)?, run)));
    let mut blocks =
        (0..runs.len()).map(|run| next(run, ends[run])).collect::<Result<BinaryHeap<_>>>()?;
    let (mut last_key, mut last_run) = (0, 0);
    for _ in 0..part / block - runs.len() {
        let Some(Reverse((key, run))) = blocks.pop() else { break };
        (last_key, last_run, ends[run]) = (key, run, block_end(run, ends[run]));
        if ends[run] < runs[run].end {
            blocks.push(next(run, ends[run])?);
        }
    }
    let exact = |(run, &end): (usize, &usize)| {
        keys.search(end..block_end(run, end), last_key, run < last_run)
    };
    ends.iter().enumerate().map(exact).collect()
}

impl Records {
    fn map(&self, change: impl Fn(&Array) -> Result<Array>) -> Result<Self> {
        Ok(Self { keys: change(&self.keys)?, load: self.load.as_ref().map(change).transpose()? })
    }

    pub fn slice(&self, range: Range<usize>) -> Result<Self> {
        self.map(|array| array.stretch(0, range.clone()))
    }

    fn concat(all: &[Self]) -> Result<Self> {
        let keys = Array::concat(all.iter().map(|one| &one.keys), 0)?;
        let loads: Option<Vec<_>> = all.iter().map(|one| one.load.as_ref()).collect();
        Ok(Self { keys, load: loads.map(|loads| Array::concat(loads, 0)).transpose()? })
    }

    fn part_len(&self) -> usize {
        let (len, dtype, positions) = (self.keys.size(), self.keys.dtype(), self.load.is_some());
        let load = self.load.as_ref().map_or(0, |load| load.node.bytes() / len);
        Room::now().part_len(len, 2 * load, |len| Task {
            routine: Routine::Sort { len, descending: false, positions },
            dtype,
            batch: 1,
        })
    }

    /// Of records that fit.
    fn sorted(&self, descending: bool) -> Result<Self> {
        let order = Order::from(0).descending(descending);
        if self.load.is_none() {
            return self.map(|keys| keys.sort(order));
        }
        let positions = self.keys.argsort(order)?;
        self.map(|array| array.gather(&positions, 0))
    }

    /// Stores as many records as these, which `source` emits.
    fn assemble(&self, source: impl FnOnce(Emit<'_>) -> Result<()>) -> Result<Self> {
        let like: Vec<_> = [&self.keys].into_iter().chain(&self.load).collect();
        let blanks = like.iter().map(|array| Assembly::new(array.shape(), array.dtype()));
        let mut outs = blanks.collect::<Result<Vec<_>>>()?;
        source(&mut |Self { keys, load }| {
            outs.iter_mut()
                .zip([keys].iter().chain(&load))
                .try_for_each(|(out, part)| out.push(part))
        })?;
        let mut done =
            outs.into_iter().zip(like).map(|(out, like)| out.finish(like.shape(), like.dtype()));
        Ok(Self { keys: done.next().expect("there are keys"), load: done.next() })
    }
}
