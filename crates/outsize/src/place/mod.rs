//! Chooses the device for each pass over the data.

mod demand;
mod hardware;
mod machine;
mod model;

use outsize_core::{DType, Device, ErrorKind, Result};

use crate::explain;
use crate::profile::Work;
use crate::progress::Request;
use crate::store::{Budget, Tier};
use crate::{config, devices};
pub(crate) use demand::Demand;
pub use hardware::Hardware;
use machine::{ANY_GPU, Candidate, eligible};
pub(crate) use machine::{Machine, SUPPLIED};
pub(crate) use model::Bid;
use model::Model;

/// Work on fewer bytes than this gains little from being on a GPU already.
const LARGE_SNAPSHOT: usize = 8 << 20;

/// The device that the settings name, unless they say `auto`.
pub(crate) fn named(request: &Request) -> Result<Option<&'static Tier>> {
    devices::open(request.settings.device.unwrap_or_default())
}

/// Calls `attempt` with the named device or else the best, and returns the one that did the work.
/// The CPU does what a device lacks, and under `auto` what a GPU fails at or has no room for.
pub(crate) fn run(
    demand: &Demand<'_>,
    request: &Request,
    mut attempt: impl FnMut(&'static Tier) -> Result<()>,
) -> Result<&'static Tier> {
    let host = Tier::host();
    let tier = match named(request)? {
        Some(named) => {
            let lack = lack(named, demand.work);
            explain::note_choice(|| {
                let why = lack.map(|lack| format!("{} lacks {lack}", named.device()));
                (all_bids(demand, request), why.unwrap_or("the settings name it".into()))
            });
            let tier = if lack.is_some() { host } else { named };
            return match attempt(tier) {
                // A line or a matrix cannot be cut to fit.
                Err(why)
                    if why.is_shortage()
                        && tier != host
                        && matches!(demand.work, Work::Routine(_)) =>
                {
                    explain::note_fallback(|| {
                        format!("{} has no room for it: {why}", tier.device())
                    });
                    attempt(host).map(|()| host)
                }
                outcome => outcome.map(|()| tier),
            };
        }
        None if demand.is_trivial() => {
            explain::note_choice(|| {
                let bids = all_bids(demand, request);
                let why = if bids.len() > 1 { "it is tiny" } else { "there is no usable GPU" };
                (bids, why.into())
            });
            host
        }
        None => choose(demand, request)?,
    };
    match attempt(tier).and_then(|()| tier.prove()) {
        Err(why) if !tier.is_host() && (why.is_shortage() || why.kind() == ErrorKind::Device) => {
            if !why.is_shortage() {
                Machine::current().set_aside(tier.device(), &why);
            }
            explain::note_fallback(|| format!("{} could not run it: {why}", tier.device()));
            attempt(host).map(|()| host)
        }
        outcome => outcome.map(|()| tier),
    }
}

/// What a device would need for some work, and does not have.
pub(crate) fn lack(tier: &Tier, work: Work<'_>) -> Option<&'static str> {
    let of_library = || if let Work::Routine(task) = work { tier.backend.lack(task) } else { None };
    tier.backend.limits().and_then(|limits| work.lack(limits)).or_else(of_library)
}

/// Where passes that together make this demand are likely to run. Nothing is charged for it.
pub(crate) fn likely(demand: &Demand<'_>, request: &Request) -> Result<&'static Tier> {
    match named(request)? {
        Some(named) if lack(named, demand.work).is_none() => Ok(named),
        None if !demand.is_trivial() => auction(demand, request, |_, _, _| {}),
        _ => Ok(Tier::host()),
    }
}

fn choose(demand: &Demand<'_>, request: &Request) -> Result<&'static Tier> {
    auction(demand, request, |model, winner, bids| {
        let machine = Machine::current();
        if winner.device != Device::Cpu || model.would_repay_a_start(winner) {
            machine.report_problems(model.known);
        }
        explain::note_choice(|| {
            (all_bids(demand, request), reason(demand, model.known, winner, bids))
        });
        machine.set_credit(model.settle(winner, bids));
    })
}

/// The device with the least bid, once no more can be learnt. `close` is told of all the bids.
fn auction(
    demand: &Demand<'_>,
    request: &Request,
    close: impl FnOnce(&Model<'_>, &Bid, &[Bid]),
) -> Result<&'static Tier> {
    let machine = Machine::current();
    // Asking a GPU for a library loads it, so only a winner is asked.
    let mut lacking = Vec::new();
    loop {
        let (known, settings) = (machine.known(), &request.settings);
        let model = Model { demand, settings, known: &known, credit: machine.credit() };
        let may_do = |one: &&Candidate| can_do(one, demand) && !lacking.contains(&one.info.id);
        let mut bids: Vec<_> = eligible(&known).filter(may_do).map(|one| model.bid(one)).collect();
        let mut winner = bids[0];
        for bid in &mut bids[1..] {
            if bid.charged() < winner.charged() {
                model.add_setup(bid);
                winner = if bid.charged() < winner.charged() { *bid } else { winner };
            }
        }
        if !machine.learn(&known, winner.device, request)?
            && let Some(tier) = Tier::started(winner.device)
        {
            if lack(tier, demand.work).is_none() {
                close(&model, &winner, &bids);
                return Ok(tier);
            }
            lacking.push(winner.device);
        }
    }
}

fn can_do(candidate: &Candidate, demand: &Demand<'_>) -> bool {
    candidate.info.limits.as_ref().and_then(|limits| demand.work.lack(limits)).is_none()
}

/// Its libraries are known only once a GPU has started.
fn known_lack(candidate: &Candidate, work: Work<'_>) -> Option<&'static str> {
    let of_limits = candidate.info.limits.as_ref().and_then(|limits| work.lack(limits));
    let started = || Tier::started(candidate.info.id).filter(|_| matches!(work, Work::Routine(_)));
    of_limits.or_else(|| lack(started()?, work))
}

/// The whole bid of each device that `auto` may choose, and of the named one.
fn all_bids(demand: &Demand<'_>, request: &Request) -> Vec<Bid> {
    let (machine, settings) = (Machine::current(), &request.settings);
    let known = machine.known();
    let model = Model { demand, settings, known: &known, credit: machine.credit() };
    let is_shown = |one: &&Candidate| {
        let is_eligible = || eligible(&known).any(|other| other.info.id == one.info.id);
        one.info.id != ANY_GPU && (settings.device == Some(one.info.id) || is_eligible())
    };
    let whole_bid = |candidate| {
        let mut bid = model.bid(candidate);
        model.add_setup(&mut bid);
        bid
    };
    known.iter().filter(is_shown).filter(|one| can_do(one, demand)).map(whole_bid).collect()
}

fn reason(demand: &Demand<'_>, known: &[Candidate], winner: &Bid, bids: &[Bid]) -> String {
    let lack = |gpu: &Candidate| Some((gpu.info.id, known_lack(gpu, demand.work)?));
    let faster = bids.iter().filter(|bid| bid.compute < winner.compute);
    match (faster.min_by(|a, b| a.compute.total_cmp(&b.compute)), eligible(known).find_map(lack)) {
        (Some(rival), _) if rival.without_setup() < winner.without_setup() => {
            format!("{} would not repay its setup", rival.device)
        }
        (Some(rival), _) => format!("{} would lose more in transfers than it gains", rival.device),
        (None, _) if bids.len() > 1 => "it is the fastest".into(),
        (None, Some((gpu, lack))) => format!("{gpu} lacks {lack}"),
        (None, None) => "there is no usable GPU".into(),
    }
}

/// The bytes that a very large result could find on a GPU.
pub(crate) fn free_on_a_gpu(request: &Request) -> usize {
    let settings = &request.settings;
    let free = |tier: &Tier| tier.budget(settings).usable.saturating_sub(tier.claimed());
    if let Ok(Some(named)) = named(request) {
        return if named.is_host() { 0 } else { free(named) };
    }
    let machine = Machine::current();
    machine.survey();
    let free_on =
        |gpu: &Candidate| Tier::started(gpu.info.id).map_or_else(|| gpu.room(settings), free);
    eligible(&machine.known()).skip(1).map(free_on).max().unwrap_or(0)
}

/// Where to copy so many `bytes` of another library's, which lie on `owner`. They must be copied
/// anyway, so a running GPU gets them at once if that takes little longer than a copy in RAM.
pub(crate) fn for_snapshot(bytes: usize, owner: &'static Tier) -> Result<&'static Tier> {
    let request = Request::begin()?;
    match named(&request)? {
        Some(named) if !named.is_host() => return Ok(named),
        None if owner.is_host() && bytes >= LARGE_SNAPSHOT => {}
        _ => return Ok(owner),
    }
    let (known, dtype) = (Machine::current().known(), DType::Float64);
    let in_ram =
        known[0].profile.seconds(2.0 * bytes as f64, Work::Rough { additions: 0.0, dtype });
    let takes_it = |gpu: &Candidate| {
        let tier = Tier::started(gpu.info.id)?;
        let is_roomy = tier.claimed() + bytes <= gpu.room(&request.settings) / 2;
        let is_near = gpu.is_measured && gpu.profile.upload.seconds(bytes as f64) <= 2.0 * in_ram;
        (is_roomy && is_near && lack(tier, Work::Rough { additions: 0.0, dtype }).is_none())
            .then_some(tier)
    };
    Ok(eligible(&known).skip(1).find_map(takes_it).unwrap_or(owner))
}

/// The device that a stage can count on: the named one, or else the host.
pub(crate) fn expected() -> &'static Tier {
    let named =
        config::current().and_then(|settings| devices::open(settings.device.unwrap_or_default()));
    named.ok().flatten().unwrap_or(Tier::host())
}

/// Its memory.
pub(crate) fn budget() -> Budget {
    expected().budget(&config::current().unwrap_or_default())
}
