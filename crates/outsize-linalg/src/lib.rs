//! Fourier transforms and factorisations for the CPU backend of outsize, on rustfft and faer. Their
//! generics are slow to compile, so they are kept out of the crate that calls them.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

mod factor;
mod fft;
mod team;

use outsize_core::routine::{Call, Routine, Task};
use outsize_core::{Complex64, DType, Kind, Result, bail};

use crate::factor::Problem;
pub use crate::team::Host;
use crate::team::Team;

/// More elements than any machine holds in one item.
const BEYOND_ALL: usize = 1 << 44;

/// The most bytes that [`run`] allocates for a task.
pub fn scratch(task: &Task, host: &Host) -> usize {
    // Such a task is only to be refused, and counting its bytes exactly could overflow.
    let mut ports = task.inputs().into_iter().chain(task.outputs());
    if let Some(port) = ports.find(|port| port.len > BEYOND_ALL) {
        return port.len.saturating_mul(port.dtype.itemsize());
    }
    match task.routine {
        Routine::Fft(ref fft) if is_single(task) => fft::scratch::<f32>(fft, task.batch, host),
        Routine::Fft(ref fft) => fft::scratch::<f64>(fft, task.batch, host),
        Routine::Factor { factor, rows, columns } => {
            let problem = Problem { factor, rows, columns };
            match task.dtype.kind() {
                Kind::Complex => factor::scratch::<Complex64>(problem, task.batch, host),
                _ => factor::scratch::<f64>(problem, task.batch, host),
            }
        }
        _ => 0,
    }
}

/// Does a [`Routine::Fft`] or a [`Routine::Factor`].
pub fn run(call: Call<'_>, host: &Host) -> Result<()> {
    let (task, team) = (call.task, Team::new(host, call.watch));
    let (inputs, mut outputs) = call.into_host()?;
    match task.routine {
        Routine::Fft(ref fft) if is_single(task) => {
            fft::run::<f32>(fft, task.batch, inputs[0], outputs[0], team)
        }
        Routine::Fft(ref fft) => fft::run::<f64>(fft, task.batch, inputs[0], outputs[0], team),
        Routine::Factor { factor, rows, columns } => {
            let problem = Problem { factor, rows, columns };
            let ports = factor::Ports::new(task, inputs, outputs);
            match task.dtype.kind() {
                Kind::Complex => factor::run::<Complex64>(problem, ports, team),
                _ => factor::run::<f64>(problem, ports, team),
            }
        }
        _ => bail!(Internal, "{task:?} is no transform or factorisation, which is a bug"),
    }
}

fn is_single(task: &Task) -> bool {
    task.dtype.real() == DType::Float32
}
