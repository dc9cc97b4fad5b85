//! Loops that compute one instruction for a block of elements.

mod cast;
mod math;
mod op;
mod single;

use outsize_core::{DType, Element, Op, cast};

pub use self::cast::conversion;
pub use self::single::Loop;
use crate::item::{Item, items, items_mut, with_integer, with_size};
use crate::simd::{Level, vectorized};

/// Up to three operands, each with at least as many elements as the result.
pub type Operands<'a> = [&'a [u8]; 3];

/// Fills its last argument from the operands.
pub type Kernel = Box<dyn Fn(Level, Operands<'_>, &mut [u8]) + Send + Sync>;

/// The loop for an op on operands of `dtype`, if the op table has a function for them.
pub fn operation(op: Op, dtype: DType, level: Level) -> Option<Kernel> {
    Some(math::accelerate(op, dtype, level, op::from_table(op, dtype)?))
}

/// Takes a condition, the elements for where it holds, and those for where it does not.
pub fn select(itemsize: usize) -> Kernel {
    with_size!(itemsize, T => Box::new(|level, operands, out| {
        vectorized!(level, select_items::<T>(operands, out))
    }))
}

#[inline(always)]
fn select_items<T: Element>([condition, yes, no]: Operands<'_>, out: &mut [u8]) {
    let choices = items::<T>(yes).iter().zip(items::<T>(no));
    for ((out, &condition), (yes, no)) in items_mut(out).iter_mut().zip(condition).zip(choices) {
        *out = Item::new(std::hint::select_unpredictable(condition != 0, yes.get(), no.get()));
    }
}

/// Takes indices, and a table of any length to look them up in.
pub fn gather(index: DType, itemsize: usize) -> Kernel {
    with_integer!(index, I => with_size!(itemsize, T => Box::new(gather_items::<I, T>)))
}

pub fn gather_items<I: Element, T: Element>(_: Level, operands: Operands<'_>, out: &mut [u8]) {
    let (indices, table) = (items::<I>(operands[0]), items::<T>(operands[1]));
    for (out, index) in items_mut(out).iter_mut().zip(indices) {
        let found = table.get(cast::<I, u64>(index.get()) as usize);
        *out = found.copied().unwrap_or(Item::new(T::default()));
    }
}

#[inline(always)]
fn map<T: Element, R: Element>(a: &[u8], out: &mut [u8], f: impl Fn(T) -> R) {
    let (a, out) = (items::<T>(a), items_mut(out));
    for i in 0..out.len().min(a.len()) {
        out[i] = Item::new(f(a[i].get()));
    }
}

#[inline(always)]
fn zip<T: Element, R: Element>(a: &[u8], b: &[u8], out: &mut [u8], f: impl Fn(T, T) -> R) {
    let (a, b, out) = (items::<T>(a), items::<T>(b), items_mut(out));
    for i in 0..out.len().min(a.len()).min(b.len()) {
        out[i] = Item::new(f(a[i].get(), b[i].get()));
    }
}
