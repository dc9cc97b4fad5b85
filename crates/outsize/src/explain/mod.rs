//! Says how arrays would be computed, by rehearsing it.

mod notes;
mod text;

use std::sync::Arc;
use std::time::Duration;

use outsize_core::{DType, Device, Result};

use crate::graph::{Node, shadow};
use crate::place::Machine;
use crate::progress::Request;
use crate::store::rehearsal::{self, Phantom};
use crate::store::{Storage, Tier};
use crate::{Array, run};
pub(crate) use notes::{begin_pass, end_pass, note_choice, note_fallback, note_moved, note_need};

/// How some arrays would be computed now. It displays as a report.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// The passes over the data, in order.
    pub stages: Vec<ExplainedStage>,
    /// For each device that would be used, the most bytes that arrays and tiles would hold there
    /// at once, counting those that exist already.
    pub peak_bytes: Vec<(Device, usize)>,
}

/// One pass over the data.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExplainedStage {
    /// The shape and dtype of each array that it writes.
    pub results: Vec<(Vec<usize>, DType)>,
    /// What is fused in it, each after what it reads. Views and constants are left out.
    pub operations: Vec<&'static str>,
    /// Why a later stage reads its results from memory, rather than fuse them.
    pub refusals: Vec<&'static str>,
    /// Where it runs.
    pub device: Device,
    /// Why there.
    pub reason: String,
    /// What it would take on each device that could run it.
    pub estimates: Vec<Estimate>,
    /// How many parts it is cut into.
    pub tiles: usize,
    /// Bytes that cross a GPU's link or pass to and from files, also to make room. Short gaps that
    /// are read through in a file are not counted.
    pub bytes_moved: usize,
}

/// The time that a stage would take on one device.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// Which.
    pub device: Device,
    /// For the launch, and for the memory and the arithmetic there.
    pub compute: Duration,
    /// For crossing the link. Files cost the same on every device, and are left out.
    pub transfer: Duration,
    /// For starting the device and compiling.
    pub setup: Duration,
    /// What `auto` compares: the sum of these, less the part that other stages share.
    pub charged: Duration,
    /// Whether the device's speeds were measured. A GPU's are guessed until a job starts it.
    pub is_measured: bool,
}

/// How [`eval`](crate::eval) would compute `arrays` now: what is fused, where it runs and why, and
/// what memory it takes. They stay pending, and an error is one that `eval` would give.
///
/// ```
/// use outsize::{Array, DType, explain};
///
/// let x = Array::ones(&[1000], DType::Float32)?.eval()?;
/// let explanation = explain([&x.exp()?.cumulative_sum(0)?.max(..)?])?;
/// assert_eq!(explanation.stages[0].operations, ["exp", "cumulative_sum"]);
/// assert_eq!(explanation.stages[1].operations, ["max"]);
/// println!("{explanation}");
/// # Ok::<(), outsize::Error>(())
/// ```
pub fn explain<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Result<Explanation> {
    let nodes: Vec<_> = arrays.into_iter().map(|array| array.node.clone()).collect();
    rehearse(&nodes, |shadows| run::evaluate(shadows.to_vec()))
}

/// The same for [`save`](crate::save), which does not keep the array.
pub fn explain_save(array: &Array) -> Result<Explanation> {
    let bytes = array.node.bytes();
    rehearse(std::slice::from_ref(&array.node), |shadows| {
        let file = Storage::on_disk(bytes, Arc::new(Phantom(bytes)));
        run::stream(&shadows[0], file, &Request::begin()?)
    })
}

fn rehearse(
    roots: &[Arc<Node>],
    job: impl FnOnce(&[Arc<Node>]) -> Result<()>,
) -> Result<Explanation> {
    let (machine, request) = (Machine::current(), Request::begin()?);
    machine.survey();
    for tier in [Tier::host()].into_iter().chain(crate::place::named(&request)?) {
        machine.settle(tier, &request)?;
    }
    rehearsal::hold(|storages| {
        machine.begin_rehearsal();
        let [shadows, _alive] = shadow::of(roots, storages);
        let tiers = || [vec![Tier::host()], Tier::gpus()].concat();
        tiers().iter().for_each(|tier| tier.reset_peak());
        let stages = notes::taken(|| job(&shadows))?;
        let is_used = |tier: &&Tier| {
            tier.is_host() || stages.iter().any(|stage| stage.device == tier.device())
        };
        let peak_bytes =
            tiers().into_iter().filter(is_used).map(|tier| (tier.device(), tier.peak()));
        Ok(Explanation { peak_bytes: peak_bytes.collect(), stages })
    })
}
