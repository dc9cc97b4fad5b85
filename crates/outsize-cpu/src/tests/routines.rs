//! Runs routines at every width, and compares compactions and scatters with plain loops.

use outsize_core::routine::{Call, Routine, Span, Task};
use outsize_core::{DType, Result, cast, with_element};

use super::{POLICIES, Random, UNTOUCHED};
use crate::item::{Item, items_mut};
use crate::routine::Width;
use crate::threads::Policy;
use crate::{memory, routine};

/// The output of a task, which holds `before` at first. Spans start one element into their buffers.
pub(super) fn call_at(
    (width, policy): (Width, Policy),
    task: &Task,
    inputs: &[&[u8]],
    before: &[u8],
    watch: &dyn Fn() -> Result<()>,
) -> Result<Vec<u8>> {
    let padded = |bytes: &[u8], dtype: DType| {
        let mut buffer = memory::allocate(dtype.itemsize() + bytes.len()).unwrap();
        buffer.host_mut().unwrap()[dtype.itemsize()..].copy_from_slice(bytes);
        buffer
    };
    let inputs: Vec<_> =
        inputs.iter().zip(task.inputs()).map(|(bytes, port)| padded(bytes, port.dtype)).collect();
    let dtype = task.outputs()[0].dtype;
    let mut output = padded(before, dtype);
    let inputs = inputs.iter().map(|buffer| Span { buffer, offset: 1 }).collect();
    let outputs = vec![Span { buffer: &mut output, offset: 1 }];
    routine::call(Call { task, inputs, outputs, watch }, width, policy)?;
    Ok(output.host().unwrap()[dtype.itemsize()..].to_vec())
}

/// Every width and every thread count, though not in every pairing.
fn settings() -> impl Iterator<Item = (Width, Policy)> {
    Width::available().into_iter().rev().cycle().zip(POLICIES.into_iter().rev())
}

fn check_from(before: &[u8], task: &Task, inputs: &[&[u8]], expected: &[u8]) {
    for setting @ (width, policy) in settings() {
        let same = call_at(setting, task, inputs, before, &|| Ok(())).unwrap() == expected;
        assert!(same, "{width:?} on {} threads is wrong: {task:?}", policy(0));
    }
}

pub(super) fn check(task: &Task, inputs: &[&[u8]], expected: &[u8]) {
    check_from(&vec![UNTOUCHED; expected.len()], task, inputs, expected);
}

pub(super) fn random_bytes(random: &mut Random, len: usize) -> Vec<u8> {
    (0..len).map(|_| random.bits() as u8).collect()
}

#[test]
fn a_mask_keeps_values_and_positions() {
    let random = &mut Random(2);
    let dtypes = [DType::Bool, DType::Float16, DType::Int32, DType::Float64, DType::Complex128];
    for len in [1, 63, 64, 65, 1000, 1 << 16, 140_001] {
        for (dtype, percent) in dtypes.into_iter().zip([50, 100, 0, 2, 90]) {
            let flag = |_| u8::from(random.below(100) < percent) * random.pick(&[1, 2, 128, 255]);
            let mask: Vec<_> = (0..len).map(flag).collect();
            let places: Vec<_> = (0..len).filter(|&at| mask[at] != 0).collect();
            let task = |positions| {
                let routine = Routine::Compact { len, kept: places.len(), positions };
                Task { routine, dtype, batch: 1 }
            };
            check(&task(true), &[&mask], bytemuck::cast_slice(&places));
            let size = dtype.itemsize();
            let line = random_bytes(random, len * size);
            let kept = places.iter().flat_map(|at| &line[at * size..][..size]);
            check(&task(false), &[&mask, &line], &kept.copied().collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_mask_that_keeps_another_number_is_an_error() {
    let routine = Routine::Compact { len: 3, kept: 1, positions: true };
    let task = Task { routine, dtype: DType::Bool, batch: 1 };
    let outcome = call_at((Width::Portable, |_| 1), &task, &[&[1, 0, 1]], &[0; 8], &|| Ok(()));
    assert!(outcome.unwrap_err().to_string().contains("keeps 2 elements and not 1"));
}

/// Positions that often repeat, and of which some lie outside a table of `len`.
fn places(random: &mut Random, count: usize, len: usize) -> Vec<i64> {
    let place = |_| {
        let (any, len) = (random.below(len) as i64, len as i64);
        random.pick(&[any, any, any, any / 64, len - 1, len, -1, i64::MIN, any + (1 << 32)])
    };
    (0..count).map(place).collect()
}

#[test]
fn the_last_value_for_a_position_wins() {
    let random = &mut Random(3);
    for dtype in [DType::UInt8, DType::Float16, DType::Float32, DType::Int64, DType::Complex128] {
        // The larger table is cut into parts.
        for len in [5, (3 << 20) / dtype.itemsize() + 1] {
            let (size, batch) = (dtype.itemsize(), 3000);
            let (places, new) = (places(random, batch, len), random_bytes(random, batch * size));
            let mut table = vec![UNTOUCHED; len * size];
            for (&place, value) in places.iter().zip(new.chunks(size)) {
                if let Some(slot) = table.chunks_mut(size).nth(place as usize) {
                    slot.copy_from_slice(value);
                }
            }
            let task = Task { routine: Routine::Scatter { len, adds: false }, dtype, batch };
            check(&task, &[bytemuck::cast_slice(&places), &new], &table);
        }
    }
}

#[test]
fn every_dtype_adds_up() {
    let random = &mut Random(4);
    let (len, batch) = (300, 1100);
    for &dtype in DType::ALL {
        // Sums that wrap the narrowest integers, and that float16 still holds exactly.
        let mut numbers = |count| (0..count).map(|_| random.pick(&[0, 0, 2, 8])).collect();
        let (before, new): (Vec<i64>, Vec<i64>) = (numbers(len), numbers(batch));
        let (places, mut sums) = (places(random, batch, len), before.clone());
        for (&place, value) in places.iter().zip(&new) {
            sums.get_mut(place as usize).into_iter().for_each(|sum| *sum += value);
        }
        let [before, new, sums] = [before, new, sums].map(|numbers| {
            let mut bytes = vec![0; numbers.len() * dtype.itemsize()];
            with_element!(dtype, T => for (at, number) in numbers.into_iter().enumerate() {
                items_mut::<T>(&mut bytes)[at] = Item::new(cast(number));
            });
            bytes
        });
        let task = Task { routine: Routine::Scatter { len, adds: true }, dtype, batch };
        check_from(&before, &task, &[bytemuck::cast_slice(&places), &new], &sums);
    }
}
