//! Any maker's GPU through OpenCL 1.2.

mod calls;
mod card;
mod context;
mod memory;
mod platform;
mod program;
mod slot;

use std::env;
use std::sync::LazyLock;

use outsize_core::{Device, LaunchLimit, Result, bail};

use crate::backend::Gpu;
use crate::codegen::Dialect;
use crate::fork;
use crate::listing::Listed;
pub(crate) use card::Card;
use context::Context;
use platform::CHOSEN_DRIVERS;

/// Every device of every platform, GPUs first.
static CARDS: LazyLock<Result<Vec<Card>>> = LazyLock::new(|| {
    let mut cards: Vec<_> = platform::all()?.into_iter().flat_map(Card::all_of).collect();
    if !cards.is_empty() {
        fork::note_driver();
    }
    cards.sort_by_key(|card| (!card.info.is_gpu, card.shares_memory()));
    (0..).zip(&mut cards).for_each(|(ordinal, card)| card.info.id = Device::OpenCl(ordinal));
    Ok(cards)
});

/// Where the loader cannot list them, one entry says why.
pub(crate) fn list() -> Vec<Listed> {
    let listed = |card: &Card| Listed {
        info: card.info.clone(),
        platform: card.platform.handle,
        address: card.address,
    };
    match &*CARDS {
        Ok(cards) => cards.iter().map(listed).collect(),
        Err(why) => vec![Listed::unusable(Device::OpenCl(0), "OpenCL device", why)],
    }
}

pub(crate) fn card(ordinal: usize) -> Result<&'static Card> {
    let cards = CARDS.as_ref().map_err(Clone::clone)?;
    match (cards.get(ordinal), cards.len()) {
        (Some(card), _) => Ok(card),
        (None, 0) if env::var_os(CHOSEN_DRIVERS).is_some() => {
            bail!(Device, "no OpenCL driver that {CHOSEN_DRIVERS} names shows a device")
        }
        (None, 0) => bail!(
            Device,
            "no OpenCL driver shows a device; install your GPU's (such as ROCm, Mesa's Rusticl or \
             Intel's compute runtime) and an OpenCL loader (ocl-icd), and check with clinfo"
        ),
        (None, count) => {
            bail!(Device, "this machine has {count} OpenCL device(s), numbered from 0")
        }
    }
}

pub(crate) fn start(card: &'static Card) -> Result<Gpu> {
    if let Some(problem) = &card.info.problem {
        bail!(Device, "{problem}");
    }
    // As for CUDA, but OpenCL does not say how slow float64 is.
    let lanes = card.info.processors * card.lanes;
    let launch_limit =
        LaunchLimit { additions: lanes << 21, multiply_adds: lanes << 28, double_slowdown: 16 };
    Ok(Gpu::new(Context::start(card)?, Dialect::OpenCl, &card.info, launch_limit))
}
