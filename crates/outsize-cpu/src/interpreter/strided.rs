//! Copies a block between a register and memory of any layout.
#![allow(unsafe_code)]

use bytemuck::Pod;
use outsize_core::{Element, Layout};

use super::block::{Block, MOST_ELEMENTS};
use crate::item::{Item, with_size};
use crate::simd::{Level, vectorized};

/// Fills a register with the block's elements of `source`.
pub fn load(level: Level, source: &[u8], at: &Layout, block: &Block, size: usize, out: &mut [u8]) {
    assert!(block.lies_within(at, source.len() / size) && out.len() == block.len * size);
    let from = source.as_ptr().wrapping_add(block.position(at) as usize * size);
    // SAFETY: both ends were just checked, and `out` is borrowed apart from `source`.
    unsafe { copy(level, size, Nest::new(block, at, false), from, out.as_mut_ptr()) }
}

/// Writes a register to a block whose first element is at `to`.
///
/// # Safety
/// The block's elements may be written, and are apart from the register.
pub unsafe fn store(
    level: Level,
    register: &[u8],
    at: &Layout,
    block: &Block,
    size: usize,
    to: *mut u8,
) {
    let from = register[..block.len * size].as_ptr();
    // SAFETY: the register was just checked, and the rest is the caller's promise.
    unsafe { copy(level, size, Nest::new(block, at, true), from, to) }
}

/// One loop of a copy, with its steps in elements.
#[derive(Clone, Copy)]
struct Loop {
    len: isize,
    from: isize,
    to: isize,
}

/// The loops of a copy, from the innermost.
struct Nest {
    loops: [Loop; MOST_ELEMENTS.ilog2() as usize],
    depth: usize,
}

/// A loop shorter than this is not worth putting innermost.
const SHORT: isize = 8;
/// The side of the squares in which a transposition is done.
const SQUARE: usize = 16;

impl Nest {
    fn new(block: &Block, layout: &Layout, storing: bool) -> Self {
        let mut loops = [Loop { len: 1, from: 1, to: 1 }; _];
        let (mut depth, mut dense) = (0, 1);
        for side in block.sides.iter().rev() {
            let (len, stride) = (side.len as isize, layout.strides[side.axis]);
            let (from, to) = if storing { (dense, stride) } else { (stride, dense) };
            match loops[..depth].last_mut() {
                Some(inner) if (inner.from * inner.len, inner.to * inner.len) == (from, to) => {
                    inner.len *= len
                }
                _ => (loops[depth], depth) = (Loop { len, from, to }, depth + 1),
            }
            dense *= len;
        }
        let mut nest = Self { loops, depth: depth.max(2) };
        nest.reorder();
        nest
    }

    /// Puts a long loop innermost, one that writes neighbours if possible, and around it one that
    /// reads neighbours.
    fn reorder(&mut self) {
        let loops = &mut self.loops[..self.depth];
        let merit = |each: &Loop| (each.to == 1 && each.len >= SHORT, each.len);
        let best = (0..loops.len()).max_by_key(|&i| merit(&loops[i])).unwrap_or(0);
        loops.swap(0, best);
        if let Some(reader) = (1..loops.len()).find(|&i| loops[i].from == 1 && loops[i].len > 1) {
            loops.swap(1, reader);
        }
    }
}

/// # Safety
/// Every position that the nest reaches is valid at its end, and the two ends do not overlap. The
/// functions below ask the same.
unsafe fn copy(level: Level, size: usize, nest: Nest, from: *const u8, to: *mut u8) {
    let loops = &nest.loops[..nest.depth];
    // SAFETY: the caller's promise.
    with_size!(size, T => unsafe { copy_nest::<T>(level, loops, from.cast(), to.cast()) })
}

unsafe fn copy_nest<T: Element>(
    level: Level,
    loops: &[Loop],
    from: *const Item<T>,
    to: *mut Item<T>,
) {
    match *loops {
        // SAFETY: the caller's promise.
        [inner, outer] => vectorized!(level, unsafe { copy_plane(inner, outer, from, to) }),
        [ref rest @ .., outer] => (0..outer.len).for_each(|i| {
            // SAFETY: this is part of the same nest.
            unsafe { copy_nest(level, rest, from.offset(i * outer.from), to.offset(i * outer.to)) }
        }),
        [] => {}
    }
}

#[inline(always)]
unsafe fn copy_plane<T: Pod>(inner: Loop, outer: Loop, from: *const T, to: *mut T) {
    let is_long = |each: Loop| each.len >= SQUARE as isize;
    if inner.to == 1 && outer.from == 1 && inner.from.abs() > 4 && is_long(inner) && is_long(outer)
    {
        // SAFETY: the caller's promise.
        return unsafe { transpose(inner, outer, from, to) };
    }
    // Steps known at compile time let the compiler use vectors.
    macro_rules! with_steps {
        ($($steps:pat => $from:expr, $to:expr;)+) => {
            match (inner.from, inner.to) {
                $($steps => {
                    let inner = Loop { len: inner.len, from: $from, to: $to };
                    // SAFETY: these are the caller's loops.
                    unsafe { copy_lines(inner, outer, from, to) }
                })+
            }
        };
    }
    with_steps! {
        (1, 1) => 1, 1;
        (0, 1) => 0, 1;
        (-1, 1) => -1, 1;
        (2, 1) => 2, 1;
        (3, 1) => 3, 1;
        (4, 1) => 4, 1;
        _ => inner.from, inner.to;
    }
}

#[inline(always)]
unsafe fn copy_lines<T: Copy>(inner: Loop, outer: Loop, from: *const T, to: *mut T) {
    for i in 0..outer.len {
        for j in 0..inner.len {
            // SAFETY: the caller's promise.
            unsafe {
                *to.offset(i * outer.to + j * inner.to) =
                    *from.offset(i * outer.from + j * inner.from)
            }
        }
    }
}

/// Reads and writes whole cache lines, a square at a time. The last squares overlap those before.
#[inline(always)]
unsafe fn transpose<T: Pod>(inner: Loop, outer: Loop, from: *const T, to: *mut T) {
    let side = SQUARE as isize;
    let starts = |len: isize| (0..len).step_by(SQUARE).map(move |start| start.min(len - side));
    let [mut square, mut spare] = [[[T::zeroed(); SQUARE]; SQUARE]; 2];
    for i in starts(outer.len) {
        for j in starts(inner.len) {
            for (line, k) in square.iter_mut().zip(j..) {
                // SAFETY: these are neighbours along the outer loop.
                *line = unsafe { *from.offset(i + k * inner.from).cast() };
            }
            for _ in 0..SQUARE.ilog2() / 2 {
                riffle(square.as_flattened(), spare.as_flattened_mut());
                riffle(spare.as_flattened(), square.as_flattened_mut());
            }
            for (line, k) in square.iter().zip(i..) {
                // SAFETY: these are neighbours along the inner loop.
                unsafe { *to.offset(j + k * outer.to).cast() = *line };
            }
        }
    }
}

/// Interleaves two halves, which rotates the bits of each index by one.
#[inline(always)]
fn riffle<T: Copy>(from: &[T], to: &mut [T]) {
    let (first, second) = from.split_at(from.len() / 2);
    for (pair, (&a, &b)) in to.as_chunks_mut().0.iter_mut().zip(first.iter().zip(second)) {
        *pair = [a, b];
    }
}
