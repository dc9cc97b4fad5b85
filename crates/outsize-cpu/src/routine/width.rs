//! The instruction set of the routines.
//!
//! It follows [`Level`], but asks for no more of AVX-512 than Skylake has. A sort needs none of the
//! rest, and is up to twice as fast with it.
#![allow(unsafe_code)]

use std::sync::OnceLock;

#[cfg(target_arch = "x86_64")]
use fearless_simd::Simd;
use outsize_core::Result;

use crate::simd::{self, Level};

/// How wide the vectors are, with the proof that this processor has them.
#[derive(Clone, Copy, Debug)]
pub enum Width {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Width {
    /// The widths that this processor has, from the narrowest.
    pub fn available() -> Vec<Self> {
        let width = |level| match level {
            Level::Portable => Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => Some(Self::Avx2(Avx2(simd))),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => None,
        };
        let widths = Level::available().into_iter().filter_map(width);
        #[cfg(target_arch = "x86_64")]
        let widths = widths.chain(Avx512::detect().map(Self::Avx512));
        widths.collect()
    }

    /// The widest that the processor and `OUTSIZE_SIMD` allow.
    pub fn chosen() -> Result<Self> {
        static CHOSEN: OnceLock<Result<Width>> = OnceLock::new();
        CHOSEN.get_or_init(|| simd::capped(&Self::available(), &simd::cap())).clone()
    }

    /// Runs `work`, an `#[inline(always)]` closure, compiled for this width.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => proof.run(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof) => proof.run(work),
        }
    }
}

/// A value that exists only if the processor has some instructions.
#[cfg(target_arch = "x86_64")]
pub trait Proof: Copy {
    /// Runs `work`, an `#[inline(always)]` closure, compiled with them.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub struct Avx2(fearless_simd::Avx2);

#[cfg(target_arch = "x86_64")]
impl Proof for Avx2 {
    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.vectorize(work)
    }
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

#[cfg(target_arch = "x86_64")]
impl Avx512 {
    fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        let is_wide = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        (is_wide && has!("bmi1") && has!("bmi2") && has!("popcnt")).then_some(Self(()))
    }
}

#[cfg(target_arch = "x86_64")]
impl Proof for Avx512 {
    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `detect` found all of those.
        unsafe { enabled(work) }
    }
}
