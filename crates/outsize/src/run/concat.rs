//! Writes a concatenation with a stage for each part.

use std::slice;
use std::sync::Arc;

use outsize_core::{ErrorKind, Layout, Result};

use super::Evaluation;
use crate::graph::{Node, Recipe};
use crate::place::{self, Demand};
use crate::profile::Work;
use crate::store::{Operand, Role, Tier, rehearsal};
use crate::{Array, Index, explain};

/// Runs this long are worth sending to a disk or across a link one by one.
const LONG_RUN: usize = 256 << 10;

impl Evaluation<'_> {
    pub(super) fn concatenate(
        &self,
        node: &Arc<Node>,
        recipe: &Recipe,
        axis: usize,
        target: &Operand,
    ) -> Result<()> {
        let tier = self.make_blank(node, recipe, target)?;
        let target = Operand { role: Role::Write, ..target.clone() };
        let run = node.shape[axis..].iter().product::<usize>() * node.dtype.itemsize()
            / recipe.inputs.len();
        let is_whole = target.storage.pieces(tier)?.whole_on(tier).is_some();
        match (0..axis).find(|&outer| node.shape[outer] > 1) {
            Some(outer) if !is_whole && run < LONG_RUN => {
                self.write_bands(node, recipe, [outer, axis], &target, tier)
            }
            _ => self.write_in_turn(node, axis, recipe.inputs.iter().cloned().map(Ok), &target),
        }?;
        target.storage.end_change(None);
        Ok(())
    }

    /// Gives a new target its home, on the device that suits all the parts together.
    fn make_blank(
        &self,
        node: &Arc<Node>,
        recipe: &Recipe,
        target: &Operand,
    ) -> Result<&'static Tier> {
        let additions = node.size() as f64 * (recipe.weight.cost / recipe.inputs.len() + 1) as f64;
        let operands = &Operand::list(&node.sources(), slice::from_ref(target));
        let demand = Demand {
            work: Work::Rough { additions, dtype: node.dtype },
            operands,
            touched: operands.iter().map(|one| one.storage.len.min(node.bytes()) as f64).collect(),
            is_delivered: self.delivers(slice::from_ref(node)),
        };
        let tier = place::likely(&demand, self.request)?;
        if target.role != Role::Create {
            return Ok(tier);
        }
        let make = |tier| target.storage.make_blank(tier, self.request).map(|_| tier);
        // The parts are placed one by one, and will meet the same trouble if it lasts.
        make(tier).or_else(|why| {
            if why.kind() == ErrorKind::Cancelled { Err(why) } else { make(Tier::host()) }
        })
    }

    /// Joins the parts in a band at a time, on the device. Parts that are finely interleaved would
    /// each pass over the whole target.
    fn write_bands(
        &self,
        node: &Node,
        recipe: &Recipe,
        [outer, axis]: [usize; 2],
        target: &Operand,
        tier: &'static Tier,
    ) -> Result<()> {
        let room = tier.budget(&self.request.settings).working() / 4;
        let (len, height) = (node.shape[outer], (room / (node.bytes() / node.shape[outer])).max(1));
        let band = |start: usize| {
            let mut indices = vec![Index::from(..); outer];
            indices.push((start as isize..len.min(start + height) as isize).into());
            let parts =
                recipe.inputs.iter().map(|part| Array { node: part.clone() }.slice(&indices));
            Ok(Array::concat(&parts.collect::<Result<Vec<_>>>()?, axis as isize)?.node)
        };
        if rehearsal::is_on() {
            // There may be millions, all alike.
            let first = || self.write_in_turn(node, outer, [band(0)].into_iter(), target);
            return explain::repeated(len as f64 / height.min(len) as f64, first);
        }
        self.write_in_turn(node, outer, (0..len).step_by(height).map(band), target)
    }

    /// Writes `parts`, which follow each other along an axis of `node`.
    fn write_in_turn(
        &self,
        node: &Node,
        axis: usize,
        parts: impl Iterator<Item = Result<Arc<Node>>>,
        target: &Operand,
    ) -> Result<()> {
        let mut layout = Layout::dense(&node.shape);
        let mut left = node.shape[axis];
        for part in parts {
            let part = part?;
            left -= part.shape[axis];
            let times = left as f64 / part.shape[axis] as f64;
            self.awaited
                .during(&part, times, self.request, || self.write(&part, target, &layout))?;
            layout.offset += part.shape[axis] as isize * layout.strides[axis];
        }
        Ok(())
    }
}
