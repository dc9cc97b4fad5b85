//! Hands a routine to the maker's library, or to our own kernels.

use outsize_core::counters::GPU_LAUNCHES;
use outsize_core::routine::{Call, Routine, Task};
use outsize_core::{Buffer, Result};

use super::Gpu;

impl Gpu {
    pub(super) fn routine_lack(&self, task: &Task) -> Option<&'static str> {
        match task.routine {
            Routine::Fft(_) | Routine::Factor { .. } => self.queue.api.library_lack(task),
            _ => Some("this routine"),
        }
    }

    pub(super) fn routine_scratch(&self, task: &Task) -> usize {
        match task.routine {
            Routine::Fft(_) | Routine::Factor { .. } => self.queue.api.library_scratch(task),
            _ => 0,
        }
    }

    pub(super) fn run_routine(&self, call: &Call<'_>) -> Result<()> {
        let outputs = call.outputs.iter().map(|span| -> &Buffer { span.buffer });
        let buffers = call.inputs.iter().map(|span| span.buffer).chain(outputs);
        let buffers = buffers.map(|buffer| self.queue.own(buffer)).collect::<Result<Vec<_>>>()?;
        GPU_LAUNCHES.add(1);
        let outcome = self.queue.api.library_call(call);
        self.queue.note_use(buffers);
        outcome
    }
}
