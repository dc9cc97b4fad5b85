//! The result of a product, of which each thread writes its own tiles.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use faer::MatMut;
use outsize_core::{Layout, Products, Result, bail};

use super::factor::Number;
use super::tiles::{Tile, Tiles};
use crate::{memory, threads};

/// From the first element that the tiles cover to the last.
pub struct Output<'a, T> {
    values: &'a mut [T],
    batch_stride: usize,
    line_stride: usize,
    tiles: &'a Tiles,
}

impl<'a, T: Number> Output<'a, T> {
    pub fn new(products: Products<'a>, tiles: &'a Tiles) -> Result<Self> {
        let Products { buffer, offset, batch_stride, line_stride, .. } = products;
        let (bytes, shape) = (memory::bytes_mut(buffer)?, [tiles.batch, tiles.m, tiles.n]);
        let (size, whole) = (bytes.len(), bytes.len() - bytes.len() % size_of::<T>());
        let layout = Layout { offset: 0, strides: vec![batch_stride as _, line_stride as _, 1] };
        let (span, is_one_to_one) = (layout.span(&shape), layout.is_one_to_one(&shape));
        let all: Option<&mut [T]> = bytemuck::try_cast_slice_mut(&mut bytes[..whole]).ok();
        match all.and_then(|all| all.get_mut(offset..)?.get_mut(..=*span.end() as usize)) {
            Some(values) if *span.start() == 0 && is_one_to_one => {
                Ok(Self { values, batch_stride, line_stride, tiles })
            }
            _ => bail!(
                Internal,
                "products of shape {shape:?} and strides {:?} at {offset} do not fit a buffer of \
                 {size} bytes, which is a bug",
                layout.strides
            ),
        }
    }

    /// Calls `fill` once for each tile, with its elements.
    pub fn for_each_tile(self, threads: usize, fill: &(dyn Fn(&Tile, MatMut<'_, T>) + Sync)) {
        let Self { values, batch_stride, line_stride, tiles } = self;
        let start = AtomicPtr::new(values.as_mut_ptr());
        threads::share(threads, tiles.count(), &|numbers| {
            for tile in numbers.map(|number| tiles.get(number, 0)) {
                let first =
                    tile.matrix * batch_stride + tile.rows.start * line_stride + tile.columns.start;
                let (rows, columns) = (tile.rows.len(), tile.columns.len());
                // SAFETY: the tile lies within `values`, overlaps no other, and is visited once.
                let out = unsafe {
                    let first = start.load(Relaxed).add(first);
                    MatMut::from_raw_parts_mut(first, rows, columns, line_stride as isize, 1)
                };
                fill(&tile, out);
            }
        });
    }
}
