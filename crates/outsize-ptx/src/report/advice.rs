//! Accesses that are slow.

use crate::detect::{Checker, Cost};
use crate::machine::World;
use crate::memory::Region;
use crate::{Advice, AdviceKind};

/// A factor below this is not worth a change.
const NOTABLE: f64 = 1.9;

/// The worst first.
pub(crate) fn advice(world: &World<'_>, checker: &Checker) -> Vec<Advice> {
    let advise = |(&(_, region, is_read), cost): (&(_, Region, bool), &Cost)| {
        let factor =
            Some(cost.taken as f64 / cost.needed as f64).filter(|&factor| factor >= NOTABLE)?;
        let accesses =
            format!("{} {}", if is_read { "reads of" } else { "writes to" }, world.name(region));
        let (kind, message, help) = match region {
            Region::Shared(_) => (
                AdviceKind::BankConflict,
                format!(
                    "{accesses} take {factor:.1} times as many passes as they need, since a warp's addresses share banks"
                ),
                "pad each row by one element, as in `tile[32][33]`, or have neighbouring threads use neighbouring elements",
            ),
            _ => (
                AdviceKind::Uncoalesced,
                format!(
                    "{accesses} move {factor:.1} times as much memory as they use, since a warp's addresses are scattered"
                ),
                "have threadIdx.x run along the last axis, so that neighbouring threads use neighbouring elements, or stage a tile in shared memory",
            ),
        };
        Some(Advice {
            kind,
            place: world.program.place(cost.place),
            factor,
            message,
            help: help.into(),
        })
    };
    let mut advice: Vec<_> = checker.traffic.costs.iter().filter_map(advise).collect();
    advice.sort_by(|a, b| b.factor.total_cmp(&a.factor));
    advice
}
