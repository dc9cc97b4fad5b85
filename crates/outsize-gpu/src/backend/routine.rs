//! Hands a routine to our own kernels, or to the maker's library.

use outsize_core::counters::GPU_LAUNCHES;
use outsize_core::routine::{Call, MOST_ELEMENTS, Routine, Task};
use outsize_core::{Buffer, DType, Result, bail};

use super::compact::Compact;
use super::pass::Place;
use super::scatter::Scatter;
use super::sort::Sort;
use super::{Allocation, Gpu};
use crate::plan::Cargo;

/// A task that our own kernels do.
pub(super) trait Own {
    /// See [`Backend::scratch`](outsize_core::Backend::scratch).
    fn scratch(&self) -> usize;

    fn run(&self, inputs: &[Place], output: Place) -> Result<()>;
}

impl Gpu {
    pub(super) fn routine_lack(&self, task: &Task) -> Option<&'static str> {
        match task.routine {
            Routine::Fft(_) | Routine::Factor { .. } => self.queue.api.library_lack(task),
            Routine::Scatter { adds: true, .. } if task.dtype.real() == DType::Float64 => {
                (!self.limits.has_float64).then_some("float64")
            }
            // These only move bits.
            _ => None,
        }
    }

    pub(super) fn routine_scratch(&self, task: &Task) -> usize {
        self.own(task).map_or_else(|| self.queue.api.library_scratch(task), |own| own.scratch())
    }

    pub(super) fn run_routine(&self, call: &Call<'_>) -> Result<()> {
        let outputs = call.outputs.iter().map(|span| -> &Buffer { span.buffer });
        let buffers = call.inputs.iter().map(|span| span.buffer).chain(outputs);
        let buffers = buffers.map(|buffer| self.queue.own(buffer)).collect::<Result<Vec<_>>>()?;
        GPU_LAUNCHES.add(1);
        let outcome = match self.own(call.task) {
            Some(own) => run_own(&*own, call, &buffers),
            None => self.queue.api.library_call(self, call),
        };
        self.queue.note_use(buffers);
        outcome
    }

    fn own(&self, task: &Task) -> Option<Box<dyn Own + '_>> {
        let (gpu, &Task { dtype, batch, .. }) = (self, task);
        Some(match task.routine {
            Routine::Sort { len, descending, positions } => {
                Box::new(Sort::new(gpu, dtype, [batch, len], descending, positions))
            }
            Routine::Compact { len, kept, positions } => {
                let cargo =
                    if positions { Cargo::Positions } else { Cargo::Values(dtype.itemsize()) };
                Box::new(Compact { gpu, cargo, len, kept })
            }
            Routine::Scatter { len, adds } => {
                Box::new(Scatter { gpu, dtype, items: batch, len, adds })
            }
            Routine::Fft(_) | Routine::Factor { .. } => return None,
        })
    }
}

/// `buffers` are those of the inputs, and then that of the one output.
fn run_own(own: &dyn Own, call: &Call<'_>, buffers: &[&Allocation]) -> Result<()> {
    let (task, ports) = (call.task, [call.task.inputs(), call.task.outputs()].concat());
    if ports[0].len * task.batch > MOST_ELEMENTS {
        bail!(Internal, "a task has over {MOST_ELEMENTS} elements, which is a bug: {task:?}");
    }
    let offsets = call.inputs.iter().map(|span| span.offset).chain([call.outputs[0].offset]);
    let places: Vec<_> = (buffers.iter().zip(offsets).zip(ports))
        .map(|((buffer, offset), port)| Place {
            handle: buffer.handle,
            offset: offset * port.dtype.itemsize(),
        })
        .collect();
    own.run(&places[..call.inputs.len()], places[call.inputs.len()])
}
