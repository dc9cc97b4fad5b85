//! Compiles the kernels of an evaluation's remaining stages side by side, by rehearsing them first.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use outsize_core::{Device, Result, Stage};

use super::Evaluation;
use super::outlook::Awaited;
use crate::graph::{Node, shadow};
use crate::place::Machine;
use crate::progress::Request;
use crate::store::{Tier, rehearsal};
use crate::{Config, config, explain};

thread_local! {
    static FORESEEN: RefCell<Option<Vec<(Device, Stage)>>> = const { RefCell::new(None) };
}

/// Notes a stage that a rehearsal would launch as it is.
pub(super) fn note(stage: &Stage, tier: &Tier) {
    FORESEEN.with_borrow_mut(|foreseen| {
        foreseen.iter_mut().for_each(|stages| stages.push((tier.device(), stage.clone())))
    });
}

impl Evaluation<'_> {
    /// Whatever goes wrong here will go wrong again in earnest, and is reported then.
    pub(super) fn compile_ahead(&self, groups: &[VecDeque<Arc<Node>>]) {
        if groups.iter().flatten().all(|node| node.storage().is_some()) {
            return;
        }
        FORESEEN.set(Some(Vec::new()));
        self.rehearse(groups).ok();
        let foreseen = FORESEEN.take().unwrap_or_default();
        for gpu in Tier::gpus() {
            let own = foreseen.iter().filter(|(device, _)| *device == gpu.device());
            gpu.backend.prepare(&own.map(|(_, stage)| stage.clone()).collect::<Vec<_>>());
        }
    }

    fn rehearse(&self, groups: &[VecDeque<Arc<Node>>]) -> Result<()> {
        let mut unwatched = Config::clone(&self.request.settings);
        unwatched.callback = None;
        let _in_force = config::resume(unwatched);
        let request = &Request::begin()?;
        let roots: Vec<_> = groups.iter().flatten().cloned().collect();
        rehearsal::hold(|mut storages| {
            Machine::current().begin_rehearsal();
            let [shadows, _alive] = shadow::of(&roots, &mut storages);
            let mut shadows = shadows.into_iter();
            let groups = groups.iter().map(|group| shadows.by_ref().take(group.len()).collect());
            let understudy = Evaluation {
                request,
                policy: self.policy,
                awaited: Awaited::default(),
                delivered: None,
            };
            explain::unnoted(|| understudy.store_groups(groups.collect()))
        })
    }
}
