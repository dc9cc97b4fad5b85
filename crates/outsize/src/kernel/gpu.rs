//! Launches a kernel on a CUDA GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outsize_core::user_kernel::{Passed, UserKernel};
use outsize_core::{Device, Error, ErrorKind, Result, error};

use super::argument::Buffer;
use super::code::{Code, Image};
use super::limits::Limits;
use super::signature::{self, Bound, Value};
use super::simulator::Purpose;
use super::{Argument, Finding, Launch, Launched, Plan, Times, finding};
use crate::graph::{Node, Operation};
use crate::progress::Request;
use crate::store::{Piece, Storage, Tier, Turn};
use crate::{Array, Rate, run};

pub(super) struct Loaded<'a> {
    code: &'a Code,
    tier: &'static Tier,
    image: Arc<Image>,
    kernel: Box<dyn UserKernel>,
}

impl<'a> Loaded<'a> {
    pub fn new(code: &'a Code, tier: &'static Tier) -> Result<Self> {
        let target = tier.backend.cuda_target();
        let target =
            target.ok_or_else(|| error!(Device, "{} does not run CUDA kernels", tier.device()))?;
        let image = code.image(target)?;
        Ok(Self {
            code,
            tier,
            kernel: tier.backend.load_user_kernel(&image.bytes, &image.entry)?,
            image,
        })
    }

    /// The plan, and the reasons why it must be refused.
    pub fn plan(&self, launch: &Launch) -> Result<(Plan, Vec<Finding>)> {
        let occupancy = |threads, shared_bytes| self.kernel.blocks_at_once(threads, shared_bytes);
        let limits =
            Limits::of_gpu(self.tier.device(), self.tier.backend.limits(), self.kernel.resources());
        // A GPU may run what the simulator cannot read.
        let programs =
            self.code.decoded(Purpose::Launch).into_iter().map(|decoded| &decoded.program);
        programs.fold(limits, Limits::of_program).plan(&self.image.signature, launch, &occupancy)
    }

    pub fn launch(&self, launch: &Launch, arguments: &[Argument]) -> Result<Launched> {
        let (plan, refusals) = self.plan(launch)?;
        finding::refuse(&refusals)?;
        let bound = self.image.signature.bind(arguments).map_err(|all| finding::refusal(&all))?;
        let buffers: Vec<_> = bound.iter().filter_map(Bound::buffer).collect();

        let (pieces, copy_in) = self.copy_in(&buffers)?;
        let kernel = self.run(&plan, launch, &bound, &pieces)?;
        let begun = Instant::now();
        // From here on the inputs are freed, and the results may be moved like any array.
        let kept = buffers.iter().zip(pieces).filter(|(buffer, _)| buffer.is_result);
        let kept: Vec<_> = kept.map(|(buffer, piece)| (buffer, storage_of(piece))).collect();
        let result = |(buffer, storage): (&&Buffer, _)| {
            buffer.result(|dtype| match Array::stored(&buffer.shape, dtype, storage) {
                array if launch.is_timed => array.to_device(Device::Cpu),
                array => Ok(array),
            })
        };
        let results = kept.into_iter().map(result).collect::<Result<_>>()?;

        let times = Times::new(plan.device, [copy_in, kernel, begun.elapsed()]);
        let times = launch.is_timed.then(|| times.moving(traffic(&buffers)?, self.tier));
        Ok(Launched { results, plan, printed: Vec::new(), times: times.transpose()? })
    }

    /// Memory on the GPU for each buffer, and the time that it took to fill.
    fn copy_in(&self, buffers: &[&Buffer]) -> Result<(Vec<Piece>, Duration)> {
        let (request, tier) = (Request::begin()?, self.tier);
        let place = format!("the memory of {}", tier.device());
        signature::room_for(buffers.iter().copied(), tier.budget(&request.settings), place)?;
        // All are computed first: a stage would wait for ever for memory that this launch holds.
        let contents = buffers.iter().map(|buffer| buffer.to_copy().map(values).transpose());
        let contents = contents.collect::<Result<Vec<_>>>()?;

        let allocate = |turn: &mut Turn| {
            let piece = |buffer: &&Buffer| turn.claim(buffer.bytes()?)?.allocate();
            buffers.iter().map(piece).map(|block| Ok(Piece::in_memory(0, block?))).collect()
        };
        let pieces: Vec<_> = tier
            .squeezing(&request.settings, |budget| Turn::take(&request, tier, budget, allocate))?;
        tier.wait()?;

        let begun = Instant::now();
        let bytes = contents.iter().flatten().map(|storage| storage.len).sum();
        request.begin_copy(tier.device(), bytes);
        for (piece, storage) in pieces.iter().zip(contents) {
            storage.map_or(Ok(()), |storage| piece.copy(&storage.pieces(tier)?, &request))?;
        }
        tier.wait().map(|()| (pieces, begun.elapsed()))
    }

    /// `pieces` are those of the buffers among `bound`.
    fn run(
        &self,
        plan: &Plan,
        launch: &Launch,
        bound: &[Bound<'_>],
        pieces: &[Piece],
    ) -> Result<Duration> {
        let blocks = pieces.iter().filter_map(Piece::block);
        let mut locked: Vec<_> = blocks.map(|block| block.buffer.write()).collect();
        let mut memory = locked.iter_mut().map(|buffer| &mut **buffer);
        let mut passed = Vec::new();
        for Bound { value, .. } in bound {
            passed.extend(match value {
                Value::Bytes(bytes) => Some(Passed::Value(bytes)),
                Value::Buffer(it) if it.to_copy().is_some() => memory.next().map(Passed::Filled),
                Value::Buffer(_) => memory.next().map(Passed::Cleared),
            });
        }
        let request = Request::begin()?;
        request.begin_pass(plan.device, 1.0, Rate::Elements(plan.threads() as f64));
        request.report()?;
        let outcome = self.kernel.launch(plan.geometry(launch), &mut passed, &|| request.report());
        outcome.map_err(|why| if why.kind() == ErrorKind::Fault { self.lose(&why) } else { why })
    }

    /// Gives the GPU up, since after a fault CUDA refuses every call for the rest of the process.
    fn lose(&self, why: &Error) -> Error {
        let (kernel, device) = (&self.image.signature.kernel, self.tier.device());
        self.tier.lose(format!("the kernel `{kernel}` faulted on it"));
        error!(
            Fault,
            "the kernel `{kernel}` faulted on {device}: {why}\n\
             note: this process goes on without {device}; arrays in RAM and on disk are unharmed"
        )
    }
}

/// The bytes of an array. One that is pending stays so: stored on the GPU, a fault would lose it.
fn values(array: &Array) -> Result<Arc<Storage>> {
    let mut node = array.node.clone();
    while let Some(recipe) = node.recipe() {
        if !matches!(recipe.operation, Operation::Reshape) {
            let (operation, inputs) = (recipe.operation.clone(), recipe.inputs.clone());
            return run::storage(&Node::pending(operation, inputs, &node.shape, node.dtype)?);
        }
        node = recipe.inputs[0].clone();
    }
    run::storage(&node)
}

fn storage_of(piece: Piece) -> Arc<Storage> {
    let storage = Storage::vacant(piece.bytes.len());
    storage.settle(vec![piece]);
    storage
}

/// The bytes that a kernel moves if it reads each input and writes each result once.
fn traffic(buffers: &[&Buffer]) -> Result<u64> {
    let passes = |it: &Buffer| u64::from(it.contents.is_some()) + u64::from(it.is_result);
    buffers.iter().map(|buffer| Ok(buffer.bytes()? as u64 * passes(buffer))).sum()
}
