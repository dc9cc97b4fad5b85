//! The signed integers that stand for elements while they are sorted.

use std::ops::{BitAnd, BitOr, BitXor, Neg, Not};

use bytemuck::Pod;
use outsize_core::{DType, Element, Kind};

#[cfg(target_arch = "x86_64")]
use super::vector::Vector;
#[cfg(target_arch = "x86_64")]
use crate::routine::width::{Avx2, Avx512};

/// An `i32` or an `i64`.
pub trait Key:
    Pod
    + Ord
    + Send
    + Sync
    + Into<i64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Neg<Output = Self>
    + Not<Output = Self>
{
    const MIN: Self;
    const ZERO: Self;
    const MAX: Self;
    #[cfg(target_arch = "x86_64")]
    type Avx2: Vector<Key = Self, Proof = Avx2>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Vector<Key = Self, Proof = Avx512>;

    fn successor(self) -> Option<Self>;

    /// As many of the top `bits` as fit.
    fn from_top(bits: u64) -> Self;
}

macro_rules! key {
    ($type:ty, $avx2:ident, $avx512:ident) => {
        impl Key for $type {
            const MIN: Self = Self::MIN;
            const ZERO: Self = 0;
            const MAX: Self = Self::MAX;
            #[cfg(target_arch = "x86_64")]
            type Avx2 = super::vector::$avx2;
            #[cfg(target_arch = "x86_64")]
            type Avx512 = super::vector::$avx512;

            fn successor(self) -> Option<Self> {
                self.checked_add(1)
            }

            fn from_top(bits: u64) -> Self {
                (bits >> (u64::BITS - Self::BITS)) as Self
            }
        }
    };
}
key!(i32, I32x8, I32x16);
key!(i64, I64x4, I64x8);

/// The bits of any element of one width. Narrow ones are kept at the top of a key, where their
/// sign is its sign.
pub trait Bits: Element {
    type Key: Key;

    fn to_wide(self) -> Self::Key;
    fn from_wide(wide: Self::Key) -> Self;
}

macro_rules! bits {
    ($($type:ty => $key:ty),+) => {$(
        impl Bits for $type {
            type Key = $key;

            #[inline(always)]
            fn to_wide(self) -> $key {
                <$key>::from(self) << (<$key>::BITS - Self::BITS)
            }

            #[inline(always)]
            fn from_wide(wide: $key) -> Self {
                (wide >> (<$key>::BITS - Self::BITS)) as Self
            }
        }
    )+};
}
bits!(i8 => i32, i16 => i32, i32 => i32, i64 => i64);

/// Turns widened bits into keys that rise as [`sort_key`](outsize_core::routine::sort_key) does,
/// and back. A float's zeros all become [`Key::ZERO`], and its NaNs [`Key::MAX`].
#[derive(Clone, Copy)]
pub struct Order<K> {
    /// The bits to flip for the direction, and for an unsigned dtype.
    flipped: K,
    /// If the elements are floats.
    infinity: Option<K>,
}

impl<K: Key> Order<K> {
    pub fn new(dtype: DType, descending: bool) -> Self {
        let infinity = match dtype {
            DType::Float16 => Some(u64::from(half::f16::INFINITY.to_bits()) << 48),
            DType::Float32 => Some(u64::from(f32::INFINITY.to_bits()) << 32),
            DType::Float64 => Some(f64::INFINITY.to_bits()),
            _ => None,
        };
        let (rising, falling) = match dtype.kind() {
            Kind::Float => (K::ZERO, K::MIN),
            Kind::Signed => (K::ZERO, !K::ZERO),
            _ => (K::MIN, K::MAX),
        };
        let flipped = if descending { falling } else { rising };
        Self { flipped, infinity: infinity.map(K::from_top) }
    }

    #[inline(always)]
    pub fn key(self, bits: K) -> K {
        let (bits, magnitude) = (bits ^ self.flipped, bits & K::MAX);
        match self.infinity {
            None => bits,
            Some(infinity) if magnitude > infinity => K::MAX,
            Some(_) if bits < K::ZERO => -magnitude,
            Some(_) => magnitude,
        }
    }

    pub fn is_of_floats(self) -> bool {
        self.infinity.is_some()
    }

    /// Whether every key is its own bits.
    pub fn is_plain(self) -> bool {
        self.infinity.is_none() && self.flipped == K::ZERO
    }

    /// Some element that has this key.
    #[inline(always)]
    pub fn bits(self, key: K) -> K {
        match self.infinity {
            Some(_) if key == K::ZERO => key,
            Some(_) if key < K::ZERO => (-key | K::MIN) ^ self.flipped,
            _ => key ^ self.flipped,
        }
    }

    /// Whether these are bits that their key does not bring back: a negative zero or a NaN.
    #[inline(always)]
    pub fn loses(self, bits: K) -> bool {
        self.infinity.is_some_and(|infinity| (bits == K::MIN) | (bits & K::MAX > infinity))
    }
}
