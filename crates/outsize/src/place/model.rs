//! What a pass would cost on each device, and the accounts that let a loop move to a GPU.
//!
//! Some costs are paid once and serve later passes too: moving an array, compiling, starting a GPU.
//! A pass that stays behind to avoid them puts the time that it loses towards them. So staying
//! never costs much more than moving at once would have.

use outsize_core::Device;

use super::Demand;
use super::machine::Candidate;
use crate::Config;
use crate::profile::Work;
use crate::store::{Operand, Role, Storage, Tier};

/// Typical seconds to start a GPU with its libraries, and to compile a kernel.
const START: f64 = 0.5;
const COMPILE: f64 = 0.1;
/// The share of those that one pass must repay: a long pass is seldom a program's last.
const SETUP_SHARE: f64 = 1.0 / 6.0;

/// One device's seconds for a pass.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bid {
    pub device: Device,
    pub is_measured: bool,
    pub compute: f64,
    /// For transfers that a second such pass would make again.
    pub streaming: f64,
    /// For bringing arrays that would then stay, and the part of that which is not yet paid for.
    pub moving: f64,
    unpaid: f64,
    /// For starting and compiling, and the part of that which is charged.
    pub setup: f64,
    charged_setup: f64,
}

impl Bid {
    /// What the pass would take if it were repeated.
    fn steady(&self) -> f64 {
        self.compute + self.streaming
    }

    pub fn without_setup(&self) -> f64 {
        self.steady() + self.unpaid
    }

    /// The least wins.
    pub fn charged(&self) -> f64 {
        self.without_setup() + self.charged_setup
    }
}

pub(super) struct Model<'a> {
    pub demand: &'a Demand<'a>,
    pub settings: &'a Config,
    /// The CPU first.
    pub known: &'a [Candidate],
    /// Seconds lost by not starting or compiling.
    pub credit: f64,
}

impl Model<'_> {
    pub fn bid(&self, candidate: &Candidate) -> Bid {
        let (demand, device, profile) = (self.demand, candidate.info.id, &candidate.profile);
        let serial = if device == Device::Cpu { 0.0 } else { demand.work.serial_seconds() };
        let compute = profile.seconds(demand.bytes(), demand.work) + serial;
        let mut bid = Bid { device, is_measured: candidate.is_measured, compute, ..Bid::default() };

        let room = if device == Device::Cpu { usize::MAX } else { candidate.room(self.settings) };
        let beyond_budget = (1.0 - room as f64 / demand.bytes()).max(0.0);
        for (Operand { storage, role }, touched) in demand.uses() {
            let away = |device| touched * storage.share_away_from(device);
            match role {
                Role::Create => {
                    let share = if demand.is_delivered { 1.0 } else { beyond_budget };
                    bid.streaming += profile.download.seconds(touched * share);
                }
                Role::Write => {
                    bid.streaming += self.crossing(away(device), device, storage.home().device());
                    // A copy that is written elsewhere is lost, and would have to be made again.
                    if let Some(holder) = storage.whole_copy().filter(|&holder| holder != device) {
                        bid.streaming += self.crossing(storage.len as f64, device, holder);
                    }
                }
                Role::Read if away(device) > 0.0 => {
                    let (bytes, home) = (away(device), storage.home().device());
                    let from = if away(Device::Cpu) > 0.0 { home } else { Device::Cpu };
                    let seconds = self.crossing(bytes, from, device);
                    // A slice is kept only with all of its array, and so waits until that is paid.
                    let (streamed, paid) = if is_slice(storage, touched) {
                        let all = storage.len as f64 * storage.share_away_from(device);
                        (f64::from(storage.len > room), f64::from(storage.prepaid() >= all))
                    } else {
                        (touched * beyond_budget / bytes, storage.prepaid() / bytes)
                    };
                    let moving = seconds * (1.0 - streamed).max(0.0);
                    bid.streaming += seconds - moving;
                    bid.moving += moving;
                    bid.unpaid += moving * (1.0 - paid).max(0.0);
                }
                Role::Read => {}
            }
        }
        bid
    }

    /// The seconds that bytes take from one device to another, by way of the host.
    fn crossing(&self, bytes: f64, from: Device, to: Device) -> f64 {
        let link = |device| {
            let known = self.known.iter().find(|known| known.info.id == device);
            (device != Device::Cpu).then(|| &known.unwrap_or(&self.known[0]).profile)
        };
        link(from).map_or(0.0, |profile| profile.download.seconds(bytes))
            + link(to).map_or(0.0, |profile| profile.upload.seconds(bytes))
    }

    /// Adds what starting and compiling would cost. Asking takes microseconds, so it is left
    /// until it matters.
    pub fn add_setup(&self, bid: &mut Bid) {
        bid.setup = match (Tier::started(bid.device), self.demand.work) {
            (None, _) => START + COMPILE,
            (Some(tier), Work::Stage(stage)) if !tier.backend.is_compiled(stage) => COMPILE,
            _ => 0.0,
        };
        bid.charged_setup = self.charge(bid.setup);
    }

    /// Whether a GPU that took no time at all would be started, rather than accept this bid.
    pub fn would_repay_a_start(&self, bid: &Bid) -> bool {
        bid.charged() > self.charge(START + COMPILE)
    }

    fn charge(&self, setup: f64) -> f64 {
        (setup - self.credit).max(0.0) * SETUP_SHARE
    }

    /// Settles the accounts of a pass that goes to the `winner`, and returns the new credit.
    pub fn settle(&self, winner: &Bid, bids: &[Bid]) -> f64 {
        let least = |cost: fn(&Bid) -> f64| {
            bids.iter().fold(winner, |best, bid| if cost(bid) < cost(best) { bid } else { best })
        };
        let rival = least(Bid::steady);
        let paid = (winner.steady() - rival.steady()) / rival.moving.max(f64::MIN_POSITIVE);
        let (mut paid_bytes, mut all_bytes) = (0.0, 0.0);
        for (Operand { storage, role }, touched) in self.demand.uses() {
            match role {
                Role::Read if storage.share_away_from(winner.device) > 0.0 => {
                    storage.prepay(if is_slice(storage, touched) {
                        storage.prepaid()
                    } else {
                        0.0
                    });
                }
                Role::Read if paid > 0.0 => {
                    let away = touched * storage.share_away_from(rival.device);
                    let prepaid = (storage.prepaid() + paid * away).min(storage.len as f64);
                    storage.prepay(prepaid);
                    (paid_bytes, all_bytes) = (paid_bytes + prepaid.min(away), all_bytes + away);
                }
                // The state of a loop is a new array at every step.
                Role::Create if all_bytes > 0.0 => storage.prepay(touched * paid_bytes / all_bytes),
                _ => {}
            }
        }
        let lost = winner.without_setup() - least(Bid::without_setup).without_setup();
        (self.credit - winner.setup).max(0.0) + lost
    }
}

/// Whether a pass reads too little of an array for a copy of it to be made at once.
fn is_slice(storage: &Storage, touched: f64) -> bool {
    touched < storage.len as f64 / 2.0
}
