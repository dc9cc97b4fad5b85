//! Checks the routines that NVIDIA's libraries do against their definitions, on a real GPU.

mod factor;
mod fft;
mod matrix;

use std::io::{self, Write};
use std::thread;

use outsize_core::routine::{Call, Port, Routine, Span, Task};
use outsize_core::{Backend, Buffer, Complex64 as Number, DType, Device, Kind, Literal};

const DTYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Complex64, DType::Complex128];
/// Fills the bytes around a span. As a float of either width it is NaN.
const UNTOUCHED: u8 = 0xff;

/// Why a case failed.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One task, and the element at which all its spans begin.
#[derive(Clone, Debug)]
struct Case {
    task: Task,
    offset: usize,
}

fn gpu() -> Outcome<&'static dyn Backend> {
    Ok(outsize_gpu::backend(Device::Cuda(0))?)
}

/// Checks each routine and batch in each dtype, and only then fails, naming all that did.
fn check_all(cases: &[(Routine, usize)], dtypes: &[DType], check: fn(&Case) -> Outcome) {
    let case = |dtype, (number, (routine, batch)): (usize, &(Routine, usize))| Case {
        task: Task { routine: routine.clone(), dtype, batch: *batch },
        offset: number % 2,
    };
    let is_library = |lack: &&str| lack.starts_with("cu");
    let lack = |gpu: &dyn Backend| gpu.lack(&case(dtypes[0], (0, &cases[0])).task);
    if let Some(want) = gpu().map_or(Some("an NVIDIA GPU"), |gpu| lack(gpu).filter(is_library)) {
        let test = thread::current().name().unwrap_or_default().to_owned();
        let note = format!("skipped: {test}, for want of {want}\n");
        // Past the harness's capture of output.
        return io::stderr().write_all(note.as_bytes()).unwrap();
    }
    let failures_in = |dtype| {
        let cases = cases.iter().enumerate().map(|numbered| case(dtype, numbered));
        cases.filter_map(|case| check(&case).err().map(|why| format!("{case:?}: {why}"))).collect()
    };
    let failures: Vec<Vec<String>> = thread::scope(|scope| {
        let threads: Vec<_> =
            dtypes.iter().map(|&dtype| scope.spawn(move || failures_in(dtype))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.iter().all(Vec::is_empty), "\n{}", failures.concat().join("\n"));
}

impl Case {
    /// The outputs. It fails if an input changes, or anything outside an output.
    fn run(&self, inputs: &[&[Number]]) -> Outcome<Vec<Vec<Number>>> {
        let (Self { task, offset }, gpu) = (self, gpu()?);
        let margin = |port: &Port| vec![UNTOUCHED; offset * port.dtype.itemsize()];
        let framed = |port: &Port, bytes: Vec<u8>| [margin(port), bytes, margin(port)].concat();
        let (ins, outs) = (task.inputs(), task.outputs());
        let given = ins.iter().zip(inputs).map(|(port, all)| framed(port, encode(all, port.dtype)));
        let given: Vec<_> = given.collect();
        let blank = outs.iter().map(|port| framed(port, vec![UNTOUCHED; port.bytes(task.batch)]));
        let sources = given.iter().map(|bytes| upload(bytes)).collect::<Outcome<Vec<_>>>()?;
        let mut targets = blank.map(|bytes| upload(&bytes)).collect::<Outcome<Vec<_>>>()?;

        let call = Call {
            task,
            inputs: sources.iter().map(|buffer| Span { buffer, offset: *offset }).collect(),
            outputs: targets.iter_mut().map(|buffer| Span { buffer, offset: *offset }).collect(),
            watch: &|| Ok(()),
        };
        call.check()?;
        gpu.call(call)?;
        let scratch = [1, 2, task.batch.max(2)].map(|batch| gpu.scratch(&task.with_batch(batch)));
        expect(scratch.is_sorted(), "scratch falls as the batch grows")?;

        for (source, bytes) in sources.iter().zip(&given) {
            expect(download(source)? == *bytes, "an input changed")?;
        }
        let read = |(port, target): (&Port, &Buffer)| {
            let bytes = download(target)?;
            let own = &bytes[margin(port).len()..][..port.bytes(task.batch)];
            expect(framed(port, own.to_vec()) == bytes, "it wrote outside an output")?;
            Ok(own.chunks(port.dtype.itemsize()).map(|one| decode(one, port.dtype)).collect())
        };
        outs.iter().zip(&targets).map(read).collect()
    }

    /// Fails unless the two differ by little, against the largest of the wanted.
    fn expect_near(&self, what: &str, found: &[Number], wanted: &[Number]) -> Outcome {
        let tolerance = if self.task.dtype.real() == DType::Float32 { 1e-4 } else { 1e-12 };
        let allowed = tolerance * wanted.iter().map(|x| x.norm()).fold(0.0, f64::max);
        expect(found.len() == wanted.len(), &format!("{what} has the wrong length"))?;
        let is_near = |at: &usize| (found[*at] - wanted[*at]).norm() <= allowed;
        match (0..found.len()).find(|at| !is_near(at)) {
            Some(at) => {
                Err(format!("{what}[{at}] is {:e}, not {:e}", found[at], wanted[at]).into())
            }
            None => Ok(()),
        }
    }
}

fn expect(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// Numbers between -1 and 1 that every dtype of this kind holds exactly.
fn noise(len: usize, dtype: DType, mut seed: u64) -> Vec<Number> {
    let mut next = || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let mixed = (seed ^ (seed >> 29)).wrapping_mul(0xbf58476d1ce4e5b9);
        (mixed >> 48) as f64 / 32768.0 - 1.0
    };
    let is_complex = dtype.kind() == Kind::Complex;
    (0..len).map(|_| Number::new(next(), if is_complex { next() } else { 0.0 })).collect()
}

fn encode(numbers: &[Number], dtype: DType) -> Vec<u8> {
    let mut bytes = Vec::new();
    numbers.iter().for_each(|&x| bytes.extend_from_slice(Literal::new(x).astype(dtype).bytes()));
    bytes
}

fn decode(bytes: &[u8], dtype: DType) -> Number {
    let mut parts = bytes.chunks(dtype.real().itemsize()).map(|part| match dtype.real() {
        DType::Int32 => i32::from_ne_bytes(part.try_into().unwrap()).into(),
        DType::Float32 => f32::from_ne_bytes(part.try_into().unwrap()).into(),
        _ => f64::from_ne_bytes(part.try_into().unwrap()),
    });
    Number::new(parts.next().unwrap(), parts.next().unwrap_or(0.0))
}

fn upload(bytes: &[u8]) -> Outcome<Buffer> {
    let mut buffer = gpu()?.allocate(bytes.len())?;
    gpu()?.upload(&mut buffer, 0..bytes.len(), &|at, part| {
        part.copy_from_slice(&bytes[at..][..part.len()]);
        Ok(())
    })?;
    Ok(buffer)
}

fn download(buffer: &Buffer) -> Outcome<Vec<u8>> {
    let bytes = std::sync::Mutex::new(vec![0; buffer.size()]);
    gpu()?.download(buffer, 0..buffer.size(), &|at, part| {
        bytes.lock().unwrap()[at..][..part.len()].copy_from_slice(part);
        Ok(())
    })?;
    Ok(bytes.into_inner()?)
}
