//! The steps of a quicksort, for processors that can shuffle a vector by a mask.

pub mod network;
pub mod partition;
mod registers;

pub use self::registers::{I32x8, I32x16, I64x4, I64x8};
use super::key::Key;
use crate::routine::width::Proof;

/// A register of keys. All its methods must be inlined into [`Proof::run`].
pub trait Vector: Copy {
    type Key: Key;
    type Proof: Proof;
    const LEN: usize;

    /// The compiler finds the shuffles, if `key` takes constant [`lane`](Self::lane)s of others.
    fn from_fn(proof: Self::Proof, key: impl Fn(usize) -> Self::Key) -> Self;

    fn lane(self, lane: usize) -> Self::Key;

    /// The first of the `keys`, and then [`Key::MAX`] if they are too few.
    fn load(proof: Self::Proof, keys: &[Self::Key]) -> Self;

    /// Writes as many lanes as fit.
    fn store(self, keys: &mut [Self::Key]);

    /// The lesser and the greater key of each lane.
    fn order(self, other: Self) -> (Self, Self);

    /// The keys that are below `bound`, then the others backwards, and how many the former are.
    fn lows_first(self, bound: Self) -> (Self, usize);
}
