//! The vectors of AVX2 and AVX-512. One can be made only with the proof of its instructions, so
//! having one is a proof too.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Vector;
use crate::routine::width::{Avx2, Avx512};

/// The bodies are given the registers, and must touch only the `len` keys `at` a pointer.
macro_rules! vector {
    (
        $name:ident($register:ty): [$key:ty; $($lane:literal)+] by $proof:ty;
        load($from:ident, $from_len:ident, $padding:ident) $load:block
        store($stored:ident, $to:ident, $to_len:ident) $store:block
        order($a:ident, $b:ident) $order:block
        lows_first($keys:ident, $bound:ident) $lows_first:block
    ) => {
        #[derive(Clone, Copy)]
        pub struct $name($register);

        impl Vector for $name {
            type Key = $key;
            type Proof = $proof;
            const LEN: usize = size_of::<$register>() / size_of::<$key>();

            #[inline(always)]
            fn from_fn(_: $proof, key: impl Fn(usize) -> $key) -> Self {
                // SAFETY: a register may have any bits.
                Self(unsafe { transmute::<[$key; Self::LEN], $register>([$(key($lane)),+]) })
            }

            #[inline(always)]
            fn lane(self, lane: usize) -> $key {
                // SAFETY: so may a key.
                unsafe { transmute::<$register, [$key; Self::LEN]>(self.0)[lane] }
            }

            #[inline(always)]
            fn load(proof: $proof, keys: &[$key]) -> Self {
                let ($from, $from_len) = (keys.as_ptr(), keys.len().min(Self::LEN));
                let Self($padding) = Self::from_fn(proof, |_| <$key>::MAX);
                // SAFETY: there is a proof, and the mask leaves out what lies beyond the keys.
                Self(unsafe { $load })
            }

            #[inline(always)]
            fn store(self, keys: &mut [$key]) {
                let ($to, $to_len) = (keys.as_mut_ptr(), keys.len().min(Self::LEN));
                let Self($stored) = self;
                // SAFETY: as in `load`.
                unsafe { $store }
            }

            #[inline(always)]
            fn order(self, other: Self) -> (Self, Self) {
                let ($a, $b) = (self.0, other.0);
                // SAFETY: there is a proof.
                let (low, high) = unsafe { $order };
                (Self(low), Self(high))
            }

            #[inline(always)]
            fn lows_first(self, bound: Self) -> (Self, usize) {
                let ($keys, $bound) = (self.0, bound.0);
                // SAFETY: there is a proof.
                let (keys, mask) = unsafe { $lows_first };
                (Self(keys), mask.count_ones() as usize)
            }
        }
    };
}

vector! {
    I32x8(__m256i): [i32; 0 1 2 3 4 5 6 7] by Avx2;
    load(at, len, padding) {
        let mask = first_eighths(len);
        _mm256_or_si256(_mm256_maskload_epi32(at, mask), _mm256_andnot_si256(mask, padding))
    }
    store(keys, at, len) { _mm256_maskstore_epi32(at, first_eighths(len), keys) }
    order(a, b) { (_mm256_min_epi32(a, b), _mm256_max_epi32(a, b)) }
    lows_first(keys, bound) {
        let mask = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(bound, keys)));
        (shuffle(keys, ORDERS_OF_8[mask as usize]), mask)
    }
}

vector! {
    I64x4(__m256i): [i64; 0 1 2 3] by Avx2;
    load(at, len, padding) {
        let mask = first_eighths(2 * len);
        _mm256_or_si256(_mm256_maskload_epi64(at, mask), _mm256_andnot_si256(mask, padding))
    }
    store(keys, at, len) { _mm256_maskstore_epi64(at, first_eighths(2 * len), keys) }
    order(a, b) {
        let is_swapped = _mm256_cmpgt_epi64(a, b);
        (_mm256_blendv_epi8(a, b, is_swapped), _mm256_blendv_epi8(b, a, is_swapped))
    }
    lows_first(keys, bound) {
        let mask = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(bound, keys)));
        (shuffle(keys, ORDERS_OF_4[mask as usize]), mask)
    }
}

vector! {
    I32x16(__m512i): [i32; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] by Avx512;
    load(at, len, padding) { _mm512_mask_loadu_epi32(padding, !(u32::MAX << len) as u16, at) }
    store(keys, at, len) { _mm512_mask_storeu_epi32(at, !(u32::MAX << len) as u16, keys) }
    order(a, b) { with_other(_mm512_min_epi32(a, b), a, b) }
    lows_first(keys, bound) {
        let mask = _mm512_cmplt_epi32_mask(keys, bound);
        let backwards = _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        let highs = _mm512_permutexvar_epi32(backwards, _mm512_maskz_compress_epi32(!mask, keys));
        (_mm512_mask_compress_epi32(highs, mask, keys), mask)
    }
}

vector! {
    I64x8(__m512i): [i64; 0 1 2 3 4 5 6 7] by Avx512;
    load(at, len, padding) { _mm512_mask_loadu_epi64(padding, !(u32::MAX << len) as u8, at) }
    store(keys, at, len) { _mm512_mask_storeu_epi64(at, !(u32::MAX << len) as u8, keys) }
    order(a, b) { with_other(_mm512_min_epi64(a, b), a, b) }
    lows_first(keys, bound) {
        let mask = _mm512_cmplt_epi64_mask(keys, bound);
        let order = _mm512_set1_epi32(ORDERS_OF_8[usize::from(mask)]);
        let order = _mm512_srlv_epi64(order, _mm512_setr_epi64(0, 4, 8, 12, 16, 20, 24, 28));
        (_mm512_permutexvar_epi64(order, keys), mask)
    }
}

/// A mask of so many eighths of a vector.
#[inline]
#[target_feature(enable = "avx2")]
fn first_eighths(count: usize) -> __m256i {
    _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
}

/// Moves the eighths of a vector by one of the [`orders`].
#[inline]
#[target_feature(enable = "avx2")]
fn shuffle(keys: __m256i, order: i32) -> __m256i {
    let shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    _mm256_permutevar8x32_epi32(keys, _mm256_srlv_epi32(_mm256_set1_epi32(order), shifts))
}

/// `one` of `a` and `b` in each lane, and the other. More ports can do an xor than a maximum.
#[inline]
#[target_feature(enable = "avx512f")]
fn with_other(one: __m512i, a: __m512i, b: __m512i) -> (__m512i, __m512i) {
    const XOR_OF_ALL: i32 = 0x96;
    (one, _mm512_ternarylogic_epi32::<XOR_OF_ALL>(one, a, b))
}

static ORDERS_OF_8: [i32; 1 << 8] = orders();
static ORDERS_OF_4: [i32; 1 << 4] = orders();

/// For each mask of lanes, four bits for each eighth of a vector that say which eighth goes there.
const fn orders<const MASKS: usize>() -> [i32; MASKS] {
    let lanes = MASKS.ilog2() as usize;
    let (mut orders, mut mask, eighths_per_lane) = ([0; MASKS], 0, 8 / lanes);
    while mask < MASKS {
        let mut eighth = 0;
        while eighth < 8 {
            let lane = eighth / eighths_per_lane;
            let lows_before = (mask % (1 << lane)).count_ones() as usize;
            let is_low = mask >> lane & 1 == 1;
            let place = if is_low { lows_before } else { lanes - 1 - (lane - lows_before) };
            let to = place * eighths_per_lane + eighth % eighths_per_lane;
            orders[mask] |= (eighth as i32) << (4 * to);
            eighth += 1;
        }
        mask += 1;
    }
    orders
}
