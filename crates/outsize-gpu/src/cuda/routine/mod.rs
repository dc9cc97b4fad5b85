//! Fourier transforms by cuFFT, and factorisations by cuSOLVER and cuBLAS.
//!
//! A batch is cut into [`Round`]s that one call of a library can take. Around that call, ordinary
//! stages put the items into the form that the library wants, and its results into ours.

mod batching;
mod factor;
mod fft;
mod formula;
mod round;
mod stack;
mod unitary;

use outsize_core::routine::{Call, Routine, Task};
use outsize_core::{Result, bail};

use super::context::Context;
use crate::backend::Gpu;
pub(super) use round::Round;
pub(super) use stack::Stack;

pub(super) fn lack(context: &Context, task: &Task) -> Option<&'static str> {
    match &task.routine {
        Routine::Fft(transform) => fft::lack(transform).or_else(|| context.cufft.lack(context)),
        _ => batching::lack(context, task),
    }
}

pub(super) fn scratch(context: &Context, task: &Task) -> usize {
    match &task.routine {
        Routine::Fft(transform) => fft::scratch(transform, task),
        // A library that cannot start says why when it is called.
        _ => batching::scratch(context, task).unwrap_or(0),
    }
}

pub(super) fn call(context: &Context, gpu: &Gpu, call: &Call<'_>) -> Result<()> {
    let task = call.task;
    let at_once = match &task.routine {
        Routine::Fft(transform) => fft::at_once(transform),
        _ => batching::at_once(context, task),
    };
    (0..task.batch).step_by(at_once).try_for_each(|first| {
        (call.watch)()?;
        let items = first..task.batch.min(first + at_once);
        run(&mut Round::new(context, gpu, call, items)?, task)
    })
}

fn run(round: &mut Round, task: &Task) -> Result<()> {
    match task.routine {
        Routine::Fft(ref transform) => fft::run(round, transform),
        Routine::Factor { factor, rows, .. } => factor::run(round, factor, rows),
        _ => bail!(Internal, "NVIDIA's libraries were given {task:?}, which is a bug"),
    }
}
