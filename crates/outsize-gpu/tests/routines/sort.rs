use outsize_core::routine::{Routine, Task, sort_key};
use outsize_core::{Backend, DType, Kind, Literal};

use crate::devices::{Nature, SUBJECTS, is_thorough};
use crate::{assert_gives, int64s, noise};

/// Any bits, mixed with ties: zeros, infinities and NaNs of both signs, and the extremes.
fn elements(dtype: DType, count: usize) -> Vec<u64> {
    let all = if dtype == DType::Bool { 1 } else { u64::MAX >> (64 - 8 * dtype.itemsize()) };
    let infinity = Literal::new(f64::INFINITY).astype(dtype);
    let infinity = infinity.bytes().iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let (ties, sign) = ([0, 1, infinity, infinity.wrapping_add(1), all], all ^ (all >> 1));
    let element = |index| match noise(2 * index) as usize % 16 {
        tie @ 0..10 => ties[tie / 2] ^ if tie % 2 == 0 { 0 } else { sign },
        _ => noise(2 * index + 1),
    };
    (0..count).map(|index| element(index) & all).collect()
}

fn check(
    gpu: &dyn Backend,
    dtype: DType,
    [batch, len]: [usize; 2],
    descending: bool,
    positions: bool,
) {
    let elements = elements(dtype, batch * len);
    let mut order: Vec<_> = (0..elements.len()).collect();
    for row in order.chunks_mut(len) {
        row.sort_by_cached_key(|&at| sort_key(elements[at], dtype, descending));
    }
    let bytes = |at: usize| elements[at].to_le_bytes().into_iter().take(dtype.itemsize());
    let input: Vec<_> = (0..elements.len()).flat_map(bytes).collect();
    let expected = match positions {
        true => int64s(order.iter().map(|at| at % len)),
        false => order.into_iter().flat_map(bytes).collect(),
    };
    let task = Task { routine: Routine::Sort { len, descending, positions }, dtype, batch };
    assert_gives(gpu, &task, &[&input], &vec![0xee; expected.len()], &expected);
}

/// The simulator is slow, so it takes the first two `shapes`, and each in one way.
fn check_everywhere(shapes: &[[usize; 2]], simulated: &[DType]) {
    for subject in &*SUBJECTS {
        let dtypes = subject.dtypes(simulated).into_iter();
        for dtype in dtypes.filter(|dtype| dtype.kind() != Kind::Complex) {
            if subject.nature == Nature::Simulated {
                check(subject.gpu, dtype, shapes[0], false, true);
                check(subject.gpu, dtype, shapes[1], true, false);
                continue;
            }
            for (&shape, positions) in shapes.iter().flat_map(|one| [(one, false), (one, true)]) {
                check(subject.gpu, dtype, shape, false, positions);
                check(subject.gpu, dtype, shape, true, positions);
            }
        }
    }
}

#[test]
fn very_short_rows() {
    let shapes = [[400, 3], [20, 60], [5, 1], [1500, 2], [21, 95], [11, 96]];
    check_everywhere(&shapes, &[DType::Float64]);
}

#[test]
fn rows_that_fit_in_a_block() {
    let shapes =
        [[3, 1100], [9, 129], [33, 512], [7, 513], [9, 97], [5, 1000], [2, 4095], [2, 4096]];
    check_everywhere(&shapes, &[DType::Float16]);
}

#[test]
fn rows_that_fill_a_larger_tile() {
    check_everywhere(&[[2, 4097], [1, 8192], [3, 6000]], &[]);
}

#[test]
fn longer_rows() {
    let shapes = [[1, 8500], [1, 8193], [2, 12_288], [1, 16_384], [3, 8193], [1, 50_001]];
    check_everywhere(&shapes, &[DType::Int8]);
}

#[test]
fn rows_so_long_or_so_many_that_a_chunk_has_several_tiles() {
    for subject in &*SUBJECTS {
        let (dtype, shapes): (_, &[_]) = match subject.nature {
            Nature::Real => (DType::Float32, &[[1, 40_000_003], [4500, 8500]]),
            Nature::Weak => (DType::Int16, &[[1, 150_001], [40, 1300]]),
            Nature::Simulated if is_thorough() => (DType::Int8, &[[1, 400_000]]),
            _ => continue,
        };
        shapes.iter().for_each(|&shape| check(subject.gpu, dtype, shape, false, true));
    }
}

#[test]
fn scratch_never_falls_as_the_batch_grows() {
    let sort = Routine::Sort { len: 100_000, descending: false, positions: false };
    for routine in [sort, Routine::Scatter { len: 1000, adds: true }] {
        for subject in &*SUBJECTS {
            let task = Task { routine: routine.clone(), dtype: DType::UInt8, batch: 1 };
            assert!(
                (1..10_000).map(|batch| subject.gpu.scratch(&task.with_batch(batch))).is_sorted()
            );
        }
    }
}
