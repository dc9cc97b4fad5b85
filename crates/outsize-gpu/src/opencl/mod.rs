//! Any maker's GPU through OpenCL 1.2.

mod calls;
mod card;
mod context;
mod memory;
mod platform;
mod program;
mod slot;

use std::sync::LazyLock;

use outsize_core::{Device, LaunchLimit, Result, bail};

use crate::backend::Gpu;
use crate::codegen::Dialect;
use crate::listing::Listed;
pub(crate) use card::Card;
use context::Context;

/// Every device of every platform, GPUs first.
static CARDS: LazyLock<Vec<Card>> = LazyLock::new(|| {
    let mut cards: Vec<_> = platform::all().into_iter().flat_map(Card::all_of).collect();
    cards.sort_by_key(|card| (!card.info.is_gpu, card.shares_memory()));
    (0..).zip(&mut cards).for_each(|(ordinal, card)| card.info.id = Device::OpenCl(ordinal));
    cards
});

pub(crate) fn list() -> Vec<Listed> {
    let listed = |card: &Card| Listed {
        info: card.info.clone(),
        platform: card.platform.handle,
        address: card.address,
    };
    CARDS.iter().map(listed).collect()
}

pub(crate) fn card(ordinal: usize) -> Result<&'static Card> {
    match (CARDS.get(ordinal), CARDS.len()) {
        (Some(card), _) => Ok(card),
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
