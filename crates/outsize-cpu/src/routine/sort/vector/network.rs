//! Sorts a few vectors of keys in registers, with Batcher's bitonic network.
//!
//! The keys are ranked down the columns, so that most comparisons are between whole vectors and
//! need no shuffle.

use super::Vector;
use crate::routine::width::Proof;

/// The most vectors that are sorted at once.
pub const MOST_ROWS: usize = 16;

pub fn sort<V: Vector>(proof: V::Proof, keys: &mut [V::Key]) {
    match keys.len().div_ceil(V::LEN) {
        0..=2 => sort_in::<V, 2>(proof, keys),
        3..=4 => sort_in::<V, 4>(proof, keys),
        5..=8 => sort_in::<V, 8>(proof, keys),
        _ => sort_in::<V, MOST_ROWS>(proof, keys),
    }
}

fn sort_in<V: Vector, const ROWS: usize>(proof: V::Proof, keys: &mut [V::Key]) {
    proof.run(
        #[inline(always)]
        || {
            let len = keys.len();
            let start = |row: usize| len.min(row * V::LEN);
            let mut rows = [V::load(proof, keys); ROWS];
            for (number, row) in rows.iter_mut().enumerate() {
                *row = V::load(proof, &keys[start(number)..]);
            }
            // Spelled out, so that every distance is a constant and the rows stay in registers.
            macro_rules! merge {
                ($mirror:literal $($distance:literal)*) => {
                    if const { $mirror < ROWS * V::LEN } {
                        compare::<V, ROWS, $mirror>(proof, &mut rows);
                        $(compare::<V, ROWS, $distance>(proof, &mut rows);)*
                    }
                };
            }
            merge!(1);
            merge!(3 1);
            merge!(7 2 1);
            merge!(15 4 2 1);
            merge!(31 8 4 2 1);
            merge!(63 16 8 4 2 1);
            merge!(127 32 16 8 4 2 1);
            merge!(255 64 32 16 8 4 2 1);
            for _ in 0..ROWS.ilog2() {
                riffle(proof, &mut rows);
            }
            for (number, row) in rows.iter().enumerate() {
                row.store(&mut keys[start(number)..]);
            }
        },
    )
}

/// Puts in order each two keys whose ranks differ in the bits `FLIPPED`.
#[inline(always)]
fn compare<V: Vector, const ROWS: usize, const FLIPPED: usize>(
    proof: V::Proof,
    rows: &mut [V; ROWS],
) {
    for row in 0..ROWS {
        let other = row ^ (FLIPPED % ROWS);
        if other < row {
            continue;
        }
        let (own, facing) = (rows[row], rows[other]);
        if const { FLIPPED < ROWS } {
            (rows[row], rows[other]) = own.order(facing);
        } else {
            let across = FLIPPED / ROWS;
            let (low, high) = own.order(V::from_fn(proof, |lane| facing.lane(lane ^ across)));
            let pick = |lane: usize| if lane < lane ^ across { low } else { high };
            rows[other] = V::from_fn(proof, |lane| pick(lane).lane(lane ^ across));
            rows[row] = V::from_fn(proof, |lane| pick(lane).lane(lane));
        }
    }
}

/// Interleaves the two halves. As many of these as `ROWS` has bits turn columns into rows.
#[inline(always)]
fn riffle<V: Vector, const ROWS: usize>(proof: V::Proof, rows: &mut [V; ROWS]) {
    let before = *rows;
    for row in 0..ROWS / 2 {
        let pair = [before[row], before[row + ROWS / 2]];
        rows[2 * row] = V::from_fn(proof, |lane| pair[lane % 2].lane(lane / 2));
        rows[2 * row + 1] = V::from_fn(proof, |lane| pair[lane % 2].lane((V::LEN + lane) / 2));
    }
}
