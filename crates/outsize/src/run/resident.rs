//! The short way for a stage whose arrays are all on its device, and which is one launch. Most are,
//! and planning their one tile would take the host longer than a GPU takes to run a small one.

use std::sync::Arc;

use outsize_core::counters::{STAGES, TILES};
use outsize_core::{Result, Stage};

use super::foresight;
use crate::explain;
use crate::progress::{Rate, Request};
use crate::store::{Block, Operand, Piece, Role, Tier, Turn, rehearsal};
use crate::timing::meter;

/// Runs a stage of so many `additions` and returns true, unless it needs the long way.
pub(super) fn run(
    stage: &Stage,
    additions: f64,
    operands: &[Operand],
    tier: &'static Tier,
    request: &Request,
) -> Result<bool> {
    let length = additions / tier.backend.launch_limit().additions as f64;
    if length > 1.0 || request.settings.tile_limit.is_some() {
        return Ok(false);
    }
    if rehearsal::is_on() {
        foresight::note(stage, tier);
        return Ok(false);
    }
    let Some(blocks) = blocks(operands, tier, request)? else { return Ok(false) };
    let bytes = operands.iter().map(|operand| operand.storage.len as f64).sum();
    request.begin_pass(tier.device(), additions, Rate::Bytes(bytes));
    request.report()?;

    let blocks: Vec<&Block> = blocks.iter().map(Arc::as_ref).collect();
    let (sources, targets) = blocks.split_at(blocks.len() - stage.program.outputs.len());
    match meter::compute(tier, || tier.launch(stage, sources, targets)) {
        Err(why) if why.is_shortage() => return Ok(false),
        outcome => outcome?,
    }
    tier.pace(length)?;
    request.note(additions);
    explain::end_pass(tier, || (1, 0.0));
    TILES.add(1);
    STAGES.add(1);
    Ok(true)
}

/// The buffer of each operand, if the sources are whole and the results fit in spare room.
fn blocks(
    operands: &[Operand],
    tier: &'static Tier,
    request: &Request,
) -> Result<Option<Vec<Arc<Block>>>> {
    let budget = tier.budget(&request.settings);
    let claim = |turn: &mut Turn| {
        let mut blocks = Vec::with_capacity(operands.len());
        for Operand { storage, role } in operands {
            let room = budget.usable.saturating_sub(budget.working() + tier.claimed());
            let block = match role {
                Role::Read => storage.pieces(tier)?.whole_on(tier).cloned(),
                Role::Create if storage.len <= room.min(budget.largest_buffer) => {
                    let piece = Piece::in_memory(0, turn.claim(storage.len)?.allocate()?);
                    let block = piece.block_on(tier).cloned();
                    storage.settle(vec![piece]);
                    block
                }
                Role::Create | Role::Write => None,
            };
            let Some(block) = block else { return Ok(None) };
            storage.touch();
            blocks.push(block);
        }
        Ok(Some(blocks))
    };
    Turn::take(request, tier, budget, claim)
        .or_else(|why| if why.is_shortage() { Ok(None) } else { Err(why) })
}
