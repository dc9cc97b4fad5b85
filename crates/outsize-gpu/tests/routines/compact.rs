use outsize_core::routine::{Routine, Task};
use outsize_core::{Backend, DType};

use crate::devices::{Nature, SUBJECTS, is_thorough};
use crate::{assert_gives, int64s, noise};

/// Keeps about `percent` of the elements of a `dtype`, or else their positions.
fn check(gpu: &dyn Backend, dtype: Option<DType>, len: usize, percent: u64) {
    let mask: Vec<_> = (0..len).map(|at| u8::from(noise(at) % 100 < percent)).collect();
    let places = (0..len).filter(|&at| mask[at] == 1);
    let (kept, size) = (places.clone().count(), dtype.map_or(0, DType::itemsize));
    let values: Vec<_> = (0..len * size).map(|at| noise(len + at) as u8).collect();
    let (inputs, expected): (&[&[u8]], _) = match dtype {
        Some(_) => (
            &[&mask, &values],
            places.flat_map(|at| &values[at * size..][..size]).copied().collect(),
        ),
        None => (&[&mask], int64s(places)),
    };
    let routine = Routine::Compact { len, kept, positions: dtype.is_none() };
    let task = Task { routine, dtype: dtype.unwrap_or(DType::Bool), batch: 1 };
    assert_gives(gpu, &task, inputs, &vec![0xee; expected.len()], &expected);
}

#[test]
fn masks_of_any_length_and_density() {
    let cases = [(1, 100), (13, 50), (40, 0), (4093, 100), (4094, 100), (9001, 50), (20_000, 1)];
    for subject in &*SUBJECTS {
        let dtypes = subject.dtypes(&[DType::Complex64]);
        let positions = (!dtypes.is_empty()).then_some(None);
        for dtype in dtypes.into_iter().map(Some).chain(positions) {
            cases.iter().for_each(|&(len, percent)| check(subject.gpu, dtype, len, percent));
        }
    }
}

#[test]
fn masks_so_long_that_a_block_takes_several_tiles() {
    for subject in &*SUBJECTS {
        let len = match subject.nature {
            Nature::Real => 40_000_003,
            Nature::Emulated => 1_100_000,
            Nature::Simulated if is_thorough() => 270_000,
            _ => continue,
        };
        check(subject.gpu, None, len, 10);
    }
}
