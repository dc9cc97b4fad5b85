//! Compares sorts with a plain stable sort by `sort_key`.

use std::cell::Cell;

use outsize_core::routine::{Routine, Task, sort_key};
use outsize_core::{DType, ErrorKind, Kind, bail};

use super::Random;
use super::routines::{call_at, check, random_bytes};
use crate::routine::Width;

/// Sorts lines of the low bytes of `bits`, for their values and for their positions.
fn check_sort(bits: &[u64], len: usize, dtype: DType, descending: bool) {
    let size = dtype.itemsize();
    let element = |bits: u64| bits.to_le_bytes().into_iter().take(size);
    let kept = if dtype == DType::Bool { 1 } else { u64::MAX >> (64 - 8 * size) };
    let (mut lines, mut sorted, mut order) = (Vec::new(), Vec::new(), Vec::new());
    for line in bits.chunks(len) {
        lines.extend(line.iter().flat_map(|bits| element(bits & kept)));
        let keys = line.iter().map(|bits| sort_key(bits & kept, dtype, descending));
        let mut keys: Vec<_> = keys.zip(0..len).collect();
        keys.sort_by_key(|&(key, _)| key);
        sorted.extend(keys.iter().flat_map(|&(_, at)| element(line[at] & kept)));
        order.extend(keys.iter().flat_map(|&(_, at)| at.to_ne_bytes()));
    }
    for (positions, expected) in [(false, sorted), (true, order)] {
        let routine = Routine::Sort { len, descending, positions };
        check(&Task { routine, dtype, batch: bits.len() / len }, &[&lines], &expected);
    }
}

/// Any bits, among them many zeros and NaNs of both signs, infinities and the extreme integers.
fn awkward(random: &mut Random, dtype: DType) -> u64 {
    let sign = 1u64 << (8 * dtype.itemsize() - 1);
    let infinity = match dtype {
        DType::Float16 => 0x7c00,
        DType::Float32 => f32::INFINITY.to_bits().into(),
        _ => f64::INFINITY.to_bits(),
    };
    let any = random.bits();
    let magnitude = random.pick(&[0, 1, sign - 1, infinity, infinity | any, any, any, any]);
    magnitude ^ random.pick(&[0, sign])
}

fn real_dtypes() -> impl Iterator<Item = DType> {
    DType::ALL.iter().copied().filter(|dtype| dtype.kind() != Kind::Complex)
}

#[test]
fn every_dtype_sorts_stably_both_ways() {
    let random = &mut Random(1);
    for dtype in real_dtypes() {
        for (len, batch) in [(1, 3), (2, 40), (7, 9), (60, 50), (1023, 3), (1024, 5)] {
            let bits: Vec<_> = (0..len * batch).map(|_| awkward(random, dtype)).collect();
            check_sort(&bits, len, dtype, false);
            check_sort(&bits, len, dtype, true);
        }
    }
}

#[test]
fn every_length_sorts_around_the_sizes_of_networks_and_blocks() {
    let random = &mut Random(6);
    for len in (1..=400).chain(4095..=4097) {
        for dtype in [DType::Int32, DType::Float64] {
            let bits: Vec<_> = (0..2 * len).map(|_| awkward(random, dtype)).collect();
            check_sort(&bits, len, dtype, len % 3 == 0);
        }
    }
}

#[test]
fn many_short_lines_are_shared_out_in_blocks() {
    let random = &mut Random(7);
    for dtype in [DType::Float16, DType::Float64] {
        let bits: Vec<_> = (0..61 * 1850).map(|_| awkward(random, dtype)).collect();
        check_sort(&bits, 61, dtype, false);
    }
}

#[test]
fn threads_share_a_long_line() {
    let random = &mut Random(8);
    for (dtype, len, batch) in [
        (DType::UInt32, (1 << 15) - 1, 1),
        (DType::Int64, 1 << 15, 3),
        (DType::Float16, (1 << 16) + 1, 1),
        (DType::Float16, 1 << 18, 2),
        (DType::Int8, (1 << 20) + 1, 1),
        (DType::Float32, 150_001, 1),
        (DType::Float64, 150_001, 2),
    ] {
        let bits: Vec<_> = (0..len * batch).map(|_| awkward(random, dtype)).collect();
        check_sort(&bits, len, dtype, batch == 2);
    }
}

#[test]
fn patterns_sort() {
    const LEN: u64 = 70_000;
    let patterns: [fn(u64) -> u64; 9] = [
        |_| i64::MAX as u64,
        |at| at,
        |at| LEN - at,
        |at| at % 3,
        |at| at.min(LEN - at),
        // Keys that lose only zeros to their positions.
        |at| at.reverse_bits() >> 2,
        // In order, but for where two pieces meet.
        |at| at + 2 * u64::from(at == (1 << 16) - 1),
        // Keys that differ in the bits that they lose: in one run, and in many.
        |at| if at == 9 { 1 << 63 } else { at * 7919 % 1000 },
        |at| ((at % 50) << 58) + at * 7919 % 1000,
    ];
    for pattern in patterns {
        let bits: Vec<_> = (0..LEN).map(pattern).collect();
        check_sort(&bits, bits.len(), DType::Int64, false);
    }
}

#[test]
fn the_watcher_can_stop_a_sort() {
    let line = random_bytes(&mut Random(5), 1 << 20);
    let routine = Routine::Sort { len: line.len() / 4, descending: false, positions: false };
    let (task, calls) = (Task { routine, dtype: DType::Int32, batch: 1 }, Cell::new(0));
    let watch = || {
        calls.set(calls.get() + 1);
        bail!(Value, "enough")
    };
    let outcome = call_at((Width::Portable, |_| 2), &task, &[&line], &line, &watch);
    assert_eq!((outcome.unwrap_err().kind(), calls.get()), (ErrorKind::Value, 1));
}
