//! Transforms against their definition, and factorisations by their residuals.

mod factor;
mod fft;
mod matrix;
mod scratch;

use bytemuck::{cast_slice, cast_slice_mut};
use outsize_core::routine::{Call, Span, Task};
use outsize_core::{Buffer, Complex64, Crew, DType, Literal, Memory, Result};
use outsize_linalg::Host;

static CREW: Crew = Crew::new("test", || 3);
const ALONE: Host = Host { crew: &CREW, threads: |_| 1, allocate };
const EAGER: Host = Host { crew: &CREW, threads: |_| 3, allocate };

struct Words(Vec<u64>, usize);

impl Memory for Words {
    fn size(&self) -> usize {
        self.1
    }

    fn host(&self) -> Option<&[u8]> {
        Some(&cast_slice(&self.0)[..self.1])
    }

    fn host_mut(&mut self) -> Option<&mut [u8]> {
        Some(&mut cast_slice_mut(&mut self.0)[..self.1])
    }
}

/// Full of NaNs, which show if anything is read before it is written.
fn allocate(bytes: usize) -> Result<Buffer> {
    Ok(Box::new(Words(vec![u64::MAX; bytes.div_ceil(8)], bytes)))
}

/// A task's buffers.
struct Buffers<'a> {
    task: &'a Task,
    inputs: Vec<Buffer>,
    outputs: Vec<Buffer>,
}

impl<'a> Buffers<'a> {
    fn new(task: &'a Task, values: &[&[Complex64]]) -> Self {
        let [mut inputs, outputs] = [task.inputs(), task.outputs()].map(|ports| {
            ports.iter().map(|port| allocate(port.bytes(task.batch)).unwrap()).collect::<Vec<_>>()
        });
        for ((buffer, port), values) in inputs.iter_mut().zip(task.inputs()).zip(values) {
            let elements = buffer.host_mut().unwrap().chunks_mut(port.dtype.itemsize());
            for (bytes, &value) in elements.zip(*values) {
                bytes.copy_from_slice(Literal::new(value).astype(port.dtype).bytes());
            }
        }
        Self { task, inputs, outputs }
    }

    fn run(&mut self, host: &Host, watch: &dyn Fn() -> Result<()>) -> Result<()> {
        let inputs = self.inputs.iter().map(|buffer| Span { buffer, offset: 0 }).collect();
        let outputs = self.outputs.iter_mut().map(|buffer| Span { buffer, offset: 0 }).collect();
        outsize_linalg::run(Call { task: self.task, inputs, outputs, watch }, host)
    }
}

fn run(task: &Task, inputs: &[&[Complex64]], host: &Host) -> Vec<Vec<Complex64>> {
    let mut buffers = Buffers::new(task, inputs);
    buffers.run(host, &|| Ok(())).unwrap();
    let outputs = buffers.outputs.iter().zip(task.outputs());
    outputs.map(|(buffer, port)| widen(buffer.host().unwrap(), port.dtype)).collect()
}

fn widen(bytes: &[u8], dtype: DType) -> Vec<Complex64> {
    let parts: Vec<f64> = match dtype.real() {
        DType::Int32 => cast_slice::<_, i32>(bytes).iter().map(|&part| part.into()).collect(),
        DType::Float32 => cast_slice::<_, f32>(bytes).iter().map(|&part| part.into()).collect(),
        _ => cast_slice(bytes).to_vec(),
    };
    if dtype == dtype.real() {
        return parts.into_iter().map(Complex64::from).collect();
    }
    cast_slice(&parts).to_vec()
}

/// Numbers between -1 and 1 that single precision holds exactly.
fn noise(len: usize, dtype: DType) -> Vec<Complex64> {
    let mut state = len as u64;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state as i64 >> 40) as f64 / (1 << 23) as f64
    };
    let is_real = dtype == dtype.real();
    (0..len).map(|_| Complex64::new(next(), if is_real { 0.0 } else { next() })).collect()
}

fn epsilon(dtype: DType) -> f64 {
    if dtype.real() == DType::Float32 { f32::EPSILON.into() } else { f64::EPSILON }
}
