//! One call's look at its handles.

use std::sync::Arc;

use outsize_core::{DType, Device, Result};

use super::cell::{Bytes, Content, literal};
use super::{Handle, quick, summaries};
use crate::store::{Block, Storage, Tier};
use crate::{Array, config, eval, place, run};

/// Additions, or bytes, that are not worth saving by computing only a part of an array.
const BRIEF_WORK: usize = 64 << 20;

/// Gives the values that handles have now. Memory that another library shares may change once the
/// call has returned, so by then nothing may be left to read it.
#[derive(Default)]
pub struct Reading {
    /// Each look at shared memory.
    looks: Vec<(Arc<Block>, Arc<Storage>)>,
    /// Whether any of what was read is large, pending or not in RAM.
    has_met_work: bool,
    /// The elements of the largest cell that was read.
    largest: usize,
}

impl Reading {
    /// The values of `handle`.
    pub fn read(&mut self, handle: &Handle) -> Result<Array> {
        let (cell, mut state) = (&handle.cell, handle.cell.lock()?);
        let is_small = quick::is_small(handle.size());
        self.largest = self.largest.max(cell.size);
        if let Some(computed) = handle.computed_at(&state) {
            self.has_met_work |= !is_small;
            return Ok(computed);
        }
        if is_small && handle.size() < cell.size && !state.is_at_hand() {
            state.note_detour()?;
        }
        self.has_met_work |= !is_small || !state.is_at_hand();
        // A kernel takes a constant as an argument, where a stored number would be an upload.
        if let (Content::Small(bytes), 1) = (&state.content, cell.size) {
            return handle.show(&Array::constant(literal(cell.dtype, bytes), &[])?);
        }
        match cell.value(&mut state, &handle.shape)? {
            Ok(value) => handle.show(value),
            Err(block) => handle.show(&self.look(block, &cell.shape(&handle.shape), cell.dtype)?),
        }
    }

    fn look(&mut self, block: &Arc<Block>, shape: &[usize], dtype: DType) -> Result<Array> {
        let known = self.looks.iter().position(|(known, _)| Arc::ptr_eq(known, block));
        if known.is_none() {
            block.wait_for_all()?;
            self.looks.push((block.clone(), Storage::around(block, false)));
        }
        let (_, storage) = &self.looks[known.unwrap_or(self.looks.len() - 1)];
        Ok(Array::stored(shape, dtype, storage.clone()))
    }

    /// Ends the call. `results` is all that is left of what was read.
    ///
    /// Those that read shared memory are computed now, unless a copy of that memory is smaller.
    pub fn end(self, results: &[Array]) -> Result<()> {
        let shared: usize = self.looks.iter().map(|(block, _)| block.len).sum();
        let is_look =
            |source: &Arc<Storage>| self.looks.iter().any(|(_, look)| Arc::ptr_eq(look, source));
        let is_urgent = |result: &&Array| {
            shared > 0
                && result.node.bytes() / 2 <= shared
                && result.node.sources().iter().any(is_look)
        };
        let urgent: Vec<_> =
            results.iter().filter(is_urgent).map(|result| result.node.clone()).collect();
        if !urgent.is_empty() {
            run::evaluate(urgent)?;
        }
        for (block, storage) in &self.looks {
            if Arc::strong_count(storage) > 1 {
                storage.part_from_outside(place::for_snapshot(block.len, block.tier())?)?;
            }
            block.tier().wait()?;
        }
        Ok(())
    }

    /// [`end`](Self::end)s the call, and gives each result a cell of its own.
    ///
    /// Under `auto`, what is small and comes from what is small is computed now, so that the next
    /// operation can be [`quick`].
    pub fn keep(self, results: Vec<Array>) -> Result<Vec<Handle>> {
        let is_auto = config::current()?.device.unwrap_or_default() == Device::Auto;
        let is_eager = is_auto && !self.has_met_work;
        let largest = if quick::is_small(self.largest) { 0 } else { self.largest };
        self.end(&results)?;
        let keep = |result: Array| {
            let bytes = match result.literal() {
                _ if !is_eager || !quick::is_small(result.size()) => {
                    if result.size() < largest / summaries::SHRINKAGE {
                        summaries::watch(&result)?;
                    }
                    return Ok(result.into());
                }
                Some(literal) => Some(Bytes::from_vec(literal.bytes().repeat(result.size()))),
                None => run::delivery(&result.node)?
                    .home_block(Tier::host())
                    .and_then(|block| block.peek(Bytes::from_slice)),
            };
            let small =
                bytes.map(|bytes| Handle::small(result.shape().into(), result.dtype(), bytes));
            Ok(small.unwrap_or_else(|| result.into()))
        };
        results.into_iter().map(keep).collect()
    }
}

impl Handle {
    /// Computes the `handles` together, keeps their values, and waits. A small part of a large
    /// pending array is computed alone.
    pub fn evaluate(handles: &[&Self]) -> Result<()> {
        let mut wanted = Vec::new();
        for handle in handles {
            wanted.extend(handle.to_compute()?);
        }
        eval(&wanted)
    }

    /// What is kept once it has been computed, and then spares this handle all other work.
    pub fn to_compute(&self) -> Result<Option<Array>> {
        let state = self.cell.lock()?;
        let Content::Value(value) = &state.content else { return Ok(None) };
        let is_brief = |cost: usize| {
            cost.max(value.dtype().itemsize()).saturating_mul(value.size()) <= BRIEF_WORK
        };
        if value.node.recipe().is_none_or(|recipe| is_brief(recipe.weight.cost))
            || self.size() >= self.cell.size / 2
        {
            return Ok(Some(value.clone()));
        }
        let own = self.computed_at(&state).map_or_else(|| self.show(value), Ok)?;
        *self.computed.lock() = Some((state.version, own.clone()));
        Ok(Some(own))
    }
}
