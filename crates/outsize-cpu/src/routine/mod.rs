//! Hands each routine to the module that does it.

mod compact;
mod scatter;
mod sort;
mod team;
mod width;

use outsize_core::routine::{Call, Routine, Task};
use outsize_core::{Result, bail};
use outsize_linalg::Host;

use self::sort::Sort;
use self::team::Team;
pub use self::width::Width;
use crate::memory;
use crate::threads::{self, Policy};

/// The most bytes that [`call`] allocates for a task.
pub fn scratch(task: &Task) -> usize {
    match task.routine {
        Routine::Sort { len, descending, positions } => {
            Sort { len, dtype: task.dtype, descending, positions }.scratch(task.batch)
        }
        Routine::Compact { len, .. } => compact::scratch(len),
        Routine::Scatter { .. } => 0,
        Routine::Fft(_) | Routine::Factor { .. } => {
            outsize_linalg::scratch(task, &host(threads::worth))
        }
    }
}

pub fn call(call: Call<'_>, width: Width, policy: Policy) -> Result<()> {
    if let Routine::Fft(_) | Routine::Factor { .. } = call.task.routine {
        return outsize_linalg::run(call, &host(policy));
    }
    let (task, team) = (call.task, Team { width, policy, watch: call.watch });
    let (inputs, mut outputs) = call.into_host()?;
    match (&task.routine, &inputs[..], &mut outputs[..]) {
        (&Routine::Sort { len, descending, positions }, [lines], [sorted]) => {
            Sort { len, dtype: task.dtype, descending, positions }.run(team, lines, sorted)
        }
        (Routine::Compact { .. }, [mask], [kept]) => compact::positions(team, mask, kept),
        (Routine::Compact { .. }, [mask, values], [kept]) => {
            compact::values(team, task.dtype, mask, values, kept)
        }
        (&Routine::Scatter { adds, .. }, [positions, values], [table]) => {
            scatter::run(team, task.dtype, adds, positions, values, table)
        }
        _ => bail!(Internal, "the CPU was given {task:?}, which is a bug"),
    }
}

fn host(policy: Policy) -> Host {
    Host { crew: &threads::CREW, threads: policy, allocate: memory::allocate }
}
