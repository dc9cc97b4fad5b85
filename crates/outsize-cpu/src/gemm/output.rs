//! The result of a product, of which each thread writes its own tiles.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use faer::MatMut;
use outsize_core::{Buffer, Result, bail};

use super::factor::Number;
use super::tiles::{Tile, Tiles};
use crate::{memory, threads};

/// Exactly the elements that the tiles cover.
pub struct Output<'a, T> {
    values: &'a mut [T],
    tiles: &'a Tiles,
}

impl<'a, T: Number> Output<'a, T> {
    pub fn new(buffer: &'a mut Buffer, offset: usize, tiles: &'a Tiles) -> Result<Self> {
        let (bytes, shape) = (memory::bytes_mut(buffer)?, [tiles.batch, tiles.m, tiles.n]);
        let (size, whole) = (bytes.len(), bytes.len() - bytes.len() % size_of::<T>());
        let len = shape.into_iter().try_fold(1, usize::checked_mul);
        let all: Option<&mut [T]> = bytemuck::try_cast_slice_mut(&mut bytes[..whole]).ok();
        match all.and_then(|all| all.get_mut(offset..)?.get_mut(..len?)) {
            Some(values) => Ok(Self { values, tiles }),
            None => bail!(
                Internal,
                "products of shape {shape:?} at {offset} do not fit a buffer of {size} bytes, \
                 which is a bug"
            ),
        }
    }

    /// Calls `fill` once for each tile, with its elements.
    pub fn for_each_tile(self, threads: usize, fill: &(dyn Fn(&Tile, MatMut<'_, T>) + Sync)) {
        let (tiles, start) = (self.tiles, AtomicPtr::new(self.values.as_mut_ptr()));
        threads::share(threads, tiles.count(), &|numbers| {
            for tile in numbers.map(|number| tiles.get(number, 0)) {
                let first =
                    (tile.matrix * tiles.m + tile.rows.start) * tiles.n + tile.columns.start;
                let (rows, columns) = (tile.rows.len(), tile.columns.len());
                // SAFETY: the tile lies within `values`, overlaps no other, and is visited once.
                let out = unsafe {
                    let first = start.load(Relaxed).add(first);
                    MatMut::from_raw_parts_mut(first, rows, columns, tiles.n as isize, 1)
                };
                fill(&tile, out);
            }
        });
    }
}
