//! Sorts, compacts and scatters on every GPU backend, and on the simulator under its detectors.

mod checker;
mod compact;
mod devices;
mod scatter;
mod sort;

use std::sync::Mutex;

use outsize_core::routine::{Call, Span, Task};
use outsize_core::{Backend, Buffer};

/// The elements before and after a span, which leave it unaligned and must not change.
const MARGIN: usize = 3;
const MARGIN_BYTE: u8 = 0x5a;

/// Bits that look random, and are the same on every run.
fn noise(index: usize) -> u64 {
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(index as u64 + 1))).rotate_right(32)
}

fn int64s(numbers: impl IntoIterator<Item = usize>) -> Vec<u8> {
    numbers.into_iter().flat_map(usize::to_le_bytes).collect()
}

fn write(gpu: &dyn Backend, buffer: &mut Buffer, start: usize, bytes: &[u8]) {
    let fill = |at: usize, to: &mut [u8]| {
        to.copy_from_slice(&bytes[at - start..][..to.len()]);
        Ok(())
    };
    gpu.upload(buffer, start..start + bytes.len(), &fill).unwrap();
}

fn read(gpu: &dyn Backend, buffer: &Buffer, start: usize, len: usize) -> Vec<u8> {
    let bytes = Mutex::new(vec![0; len]);
    let drain = |at: usize, from: &[u8]| {
        bytes.lock().unwrap()[at - start..][..from.len()].copy_from_slice(from);
        Ok(())
    };
    gpu.download(buffer, start..start + len, &drain).unwrap();
    bytes.into_inner().unwrap()
}

fn uploaded(gpu: &dyn Backend, bytes: &[u8]) -> Buffer {
    let mut buffer = gpu.allocate(bytes.len()).unwrap();
    write(gpu, &mut buffer, 0, bytes);
    buffer
}

fn call(gpu: &dyn Backend, task: &Task, inputs: &[Buffer], output: &mut Buffer, offset: usize) {
    let call = Call {
        task,
        inputs: inputs.iter().map(|buffer| Span { buffer, offset }).collect(),
        outputs: vec![Span { buffer: output, offset }],
        watch: &|| Ok(()),
    };
    assert_eq!((gpu.lack(task), call.check()), (None, Ok(())));
    gpu.call(call).unwrap_or_else(|why| panic!("{task:?} on {}: {why}", gpu.device()));
}

/// What a task makes of an output that holds `before`.
fn outcome(gpu: &dyn Backend, task: &Task, inputs: &[&[u8]], before: &[u8]) -> Vec<u8> {
    let margins = [task.inputs(), task.outputs()].concat().into_iter();
    let margins = margins.map(|port| vec![MARGIN_BYTE; MARGIN * port.dtype.itemsize()]);
    let contents = margins.zip(inputs.iter().chain([&before]));
    let contents: Vec<_> =
        contents.map(|(margin, &bytes)| [&margin, bytes, &margin].concat()).collect();
    let mut buffers: Vec<_> = contents.iter().map(|bytes| uploaded(gpu, bytes)).collect();
    let mut output = buffers.pop().unwrap();
    call(gpu, task, &buffers, &mut output, MARGIN);

    for (buffer, bytes) in buffers.iter().zip(&contents) {
        assert!(read(gpu, buffer, 0, bytes.len()) == *bytes, "{task:?} changed an input");
    }
    let mut margins = read(gpu, &output, 0, output.size());
    let start = (output.size() - before.len()) / 2;
    let after = margins.drain(start..start + before.len()).collect();
    assert!(margins.iter().all(|&byte| byte == MARGIN_BYTE), "{task:?} wrote outside its output");
    after
}

fn assert_gives(gpu: &dyn Backend, task: &Task, inputs: &[&[u8]], before: &[u8], expected: &[u8]) {
    let size = task.outputs()[0].dtype.itemsize();
    let after = outcome(gpu, task, inputs, before);
    let pairs = after.chunks(size).zip(expected.chunks(size));
    let wrong = pairs.enumerate().find(|(_, (found, expected))| found != expected);
    assert_eq!(wrong, None, "{task:?} on {}", gpu.device());
}
