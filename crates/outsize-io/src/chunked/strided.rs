//! Copies a box of elements between two buffers that lay it out differently.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;

/// One axis of a box: its extent, and the bytes of a step in each buffer.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub count: usize,
    pub from: usize,
    pub to: usize,
}

/// A buffer into which threads copy boxes that may be finely interleaved.
pub(super) struct Target<'a> {
    start: *mut u8,
    len: usize,
    borrowed: PhantomData<&'a mut [u8]>,
}

// SAFETY: its only use is `copy`, whose callers keep threads off each other's bytes.
unsafe impl Sync for Target<'_> {}

impl<'a> Target<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), borrowed: PhantomData }
    }

    /// Copies the box that begins `from` to the one that begins `at` a byte of this buffer.
    ///
    /// # Safety
    /// No other thread may be copying to any of the same bytes.
    pub unsafe fn copy(&self, at: usize, from: &[u8], mut axes: Vec<Axis>, itemsize: usize) {
        if axes.iter().any(|axis| axis.count == 0) {
            return;
        }
        let end = |step: fn(&Axis) -> usize| {
            axes.iter().try_fold(itemsize, |end, axis| {
                end.checked_add(step(axis).checked_mul(axis.count - 1)?)
            })
        };
        assert!(end(|axis| axis.from).is_some_and(|end| end <= from.len()));
        assert!(
            end(|axis| axis.to)
                .and_then(|end| end.checked_add(at))
                .is_some_and(|end| end <= self.len)
        );

        axes.retain(|axis| axis.count > 1);
        let mut run = itemsize;
        while let Some(adjacent) = axes.pop_if(|axis| (axis.from, axis.to) == (run, run)) {
            run *= adjacent.count;
        }
        // SAFETY: both boxes were just seen to lie within their buffers.
        unsafe { copy_runs(from.as_ptr(), self.start.add(at), &axes, run) }
    }
}

/// The same as [`Target::copy`], for one thread.
pub(super) fn copy(into: &mut [u8], from: &[u8], axes: Vec<Axis>, itemsize: usize) {
    // SAFETY: nothing else can reach the buffer.
    unsafe { Target::new(into).copy(0, from, axes, itemsize) }
}

/// # Safety
/// Every run must lie within its buffer, and the two must be different buffers.
unsafe fn copy_runs(from: *const u8, to: *mut u8, axes: &[Axis], run: usize) {
    let (axis, inner) = axes.split_first().unwrap_or((&Axis { count: 1, from: 0, to: 0 }, &[]));
    let steps =
        (0..axis.count).map(|n| (from.wrapping_add(n * axis.from), to.wrapping_add(n * axis.to)));
    // With a constant length, each copy is one instruction and no call.
    macro_rules! runs_of {
        ($len:expr) => {
            steps.for_each(|(from, to)| ptr::copy_nonoverlapping(from, to, $len))
        };
    }
    // SAFETY: the caller's promise covers each step.
    unsafe {
        match run {
            _ if !inner.is_empty() => steps.for_each(|(from, to)| copy_runs(from, to, inner, run)),
            1 => runs_of!(1),
            2 => runs_of!(2),
            4 => runs_of!(4),
            8 => runs_of!(8),
            16 => runs_of!(16),
            _ => runs_of!(run),
        }
    }
}
