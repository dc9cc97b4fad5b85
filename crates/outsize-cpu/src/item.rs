//! Typed access to untyped bytes.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use outsize_core::{DType, Element, cast};

/// An element as it lies in memory: at any alignment, and with any bits, even if it is a bool.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Item<T: Element>(MaybeUninit<T>);

// SAFETY: `get` accepts any bits, zeros among them.
unsafe impl<T: Element> bytemuck::Zeroable for Item<T> {}
// SAFETY: an `Item` is made only from initialised bytes or from an element, which has no padding.
unsafe impl<T: Element> bytemuck::Pod for Item<T> {}

impl<T: Element> Item<T> {
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self(MaybeUninit::new(value))
    }

    #[inline(always)]
    pub fn get(self) -> T {
        if const { matches!(T::DTYPE, DType::Bool) } {
            // SAFETY: this is one initialised byte.
            cast(unsafe { std::mem::transmute_copy::<Self, u8>(&self) })
        } else {
            // SAFETY: the bytes are initialised, and every element but bool may have any bits.
            unsafe { self.0.assume_init() }
        }
    }
}

/// The whole elements in `bytes`.
#[inline(always)]
pub fn items<T: Element>(bytes: &[u8]) -> &[Item<T>] {
    // SAFETY: the items lie within `bytes`, need no alignment and may have any bits.
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) }
}

/// The whole elements in `bytes`, for writing.
#[inline(always)]
pub fn items_mut<T: Element>(bytes: &mut [u8]) -> &mut [Item<T>] {
    let len = bytes.len() / size_of::<T>();
    // SAFETY: as in `items`, and writing an item leaves every byte initialised.
    unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), len) }
}

/// Evaluates `$body` with `$T` naming some element of `$itemsize` bytes, so that a loop that only
/// moves data is compiled for each size rather than for each dtype.
macro_rules! with_size {
    ($itemsize:expr, $T:ident => $body:expr) => {
        $crate::item::with_type!($itemsize, $T => $body;
            1 => u8, 2 => u16, 4 => u32, 8 => u64, _ => outsize_core::Complex64)
    };
}

/// Evaluates `$body` with `$T` naming the Rust type of an integer dtype.
macro_rules! with_integer {
    ($dtype:expr, $T:ident => $body:expr) => {{
        use outsize_core::DType::*;
        $crate::item::with_type!($dtype, $T => $body;
            Int8 => i8, Int16 => i16, Int32 => i32, Bool | UInt8 => u8, UInt16 => u16,
            UInt32 => u32, UInt64 => u64, _ => i64)
    }};
}

macro_rules! with_type {
    ($key:expr, $T:ident => $body:expr; $($case:pat => $type:ty),+) => {
        match $key {
            $($case => {
                type $T = $type;
                $body
            })+
        }
    };
}
pub(crate) use {with_integer, with_size, with_type};
