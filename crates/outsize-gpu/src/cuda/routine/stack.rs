//! A view of one matrix for each item of a round.

use outsize_core::{DType, Layout};

#[derive(Clone, Copy)]
pub(in crate::cuda) struct Stack {
    /// Which of the round's buffers holds it, and where that begins on the device.
    pub(super) buffer: usize,
    pub(super) base: u64,
    pub dtype: DType,
    pub(super) offset: usize,
    /// Of the items, the rows and the columns.
    pub(super) shape: [usize; 3],
    pub(super) strides: [usize; 3],
}

impl Stack {
    pub fn batch(self) -> usize {
        self.shape[0]
    }

    pub fn rows(self) -> usize {
        self.shape[1]
    }

    pub fn columns(self) -> usize {
        self.shape[2]
    }

    /// Of its first element.
    pub fn address(self) -> u64 {
        self.base + (self.offset * self.dtype.itemsize()) as u64
    }

    /// It repeats along any axis of extent 1.
    pub(super) fn layout(self) -> Layout {
        let stride = |axis: usize| if self.shape[axis] == 1 { 0 } else { self.strides[axis] };
        let strides = (0..3).map(|axis| stride(axis) as isize).collect();
        Layout { offset: self.offset as isize, strides }
    }

    /// Its dense items as row-major matrices with so many rows.
    pub(super) fn in_rows(self, rows: usize) -> Self {
        let (len, columns) = (self.strides[0], self.strides[0] / rows);
        Self { shape: [self.shape[0], rows, columns], strides: [len, columns, 1], ..self }
    }

    pub(super) fn transposed(mut self) -> Self {
        self.shape.swap(1, 2);
        self.strides.swap(1, 2);
        self
    }

    /// So many columns, `step` apart, beginning with the `first`.
    pub(super) fn some_columns(mut self, first: usize, count: usize, step: usize) -> Self {
        self.offset += first * self.strides[2];
        (self.shape[2], self.strides[2]) = (count, step * self.strides[2]);
        self
    }

    /// As one row.
    pub(super) fn diagonal(self) -> Self {
        let ([batch, rows, _], [len, down, across]) = (self.shape, self.strides);
        Self { shape: [batch, 1, rows], strides: [len, 0, down + across], ..self }
    }
}
