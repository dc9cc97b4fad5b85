//! Arrays that are kept in chunks, each of which is decoded whole.
//!
//! A read finds the chunks that its regions touch, and has each decoded once, on all cores.

mod cache;
mod grid;
pub(crate) mod slab;
mod strided;
#[cfg(test)]
mod tests;

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use outsize_core::{ByteSize, Region, Result};

use crate::fault::carried;
use crate::stored::Origin;
use crate::{Disk, parallel};
use cache::Shelf;
pub use grid::Grid;
pub(crate) use grid::dense_strides;
use slab::Slab;
use strided::{Axis, Target};

/// These bound the memory that a ragged region, or one of tiny chunks, takes to describe.
const SLABS_AT_ONCE: usize = 1 << 14;
const USES_AT_ONCE: usize = 1 << 17;
/// A chunk of this size is decoded whatever the budget.
const ALWAYS_ALLOWED: usize = 64 << 20;

/// The elements of a chunk, in the machine's byte order.
pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    /// In bytes. They are zero if all the elements are the same.
    pub strides: Vec<usize>,
}

impl Chunk {
    pub fn dense(bytes: Vec<u8>, shape: &[usize], itemsize: usize) -> Self {
        Self { bytes, strides: dense_strides(shape, itemsize) }
    }

    /// A part of it as a row-major box of this shape, with zeros where the part is smaller.
    pub fn extract(&self, part: &[Range<usize>], shape: &[usize], itemsize: usize) -> Vec<u8> {
        let mut bytes = vec![0; shape.iter().product::<usize>() * itemsize];
        let start: usize =
            part.iter().zip(&self.strides).map(|(range, step)| range.start * step).sum();
        let steps = self.strides.iter().zip(dense_strides(shape, itemsize));
        let axes = part.iter().zip(steps).map(|(range, (&from, to))| Axis {
            count: range.len(),
            from,
            to,
        });
        strided::copy(&mut bytes, &self.bytes[start..], axes.collect(), itemsize);
        bytes
    }
}

/// Decodes the chunk at a place in its grid.
pub(crate) type Decode = Arc<dyn Fn(&[usize]) -> io::Result<Chunk> + Send + Sync>;

/// What a read may take, and whom it answers to.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// The host's budget, which no chunk may exceed.
    pub budget: usize,
    /// Bytes for chunks that are being decoded, and for those that are kept.
    pub spare: usize,
    /// Told now and then how many more bytes are in place. An error ends the read.
    pub go_on: &'a dyn Fn(usize) -> Result<()>,
}

/// A [`Disk`] that is best read a whole region at a time.
pub struct Chunked {
    grid: Grid,
    decode: Decode,
    origin: Origin,
    shelf: Shelf,
    decoded: AtomicUsize,
    /// Bytes decoded, less those used.
    wasted: AtomicIsize,
}

/// A chunk's number, and that of a slab that it has a part of.
type Use = (usize, usize);

impl Chunked {
    pub(crate) fn new((grid, decode): (Grid, Decode), origin: Origin) -> Self {
        Self { grid, decode, origin, shelf: Shelf::new(), decoded: 0.into(), wasted: 0.into() }
    }

    /// Its chunks.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The bytes that have been decoded since this was last asked.
    pub fn take_decoded(&self) -> usize {
        self.decoded.swap(0, Relaxed)
    }

    /// Whether so many bytes have been decoded in vain since this last said so.
    pub fn has_wasted(&self, bytes: usize) -> bool {
        let restart = |wasted: isize| (wasted.max(0) as usize >= bytes).then_some(0);
        self.wasted.fetch_update(Relaxed, Relaxed, restart).is_ok()
    }

    /// Packs regions that lie inside the array, each from a byte of `into` that is past the last.
    pub fn gather(
        &self,
        regions: &mut dyn Iterator<Item = (Region, usize)>,
        into: &mut [u8],
        terms: Terms<'_>,
    ) -> Result<()> {
        let (target, mut slabs, mut end) = (Target::new(into), Vec::new(), 0);
        let mut uses = 0;
        let mut take = |slab: Slab| {
            slab.in_parts(&self.grid, USES_AT_ONCE, &mut |part, count| {
                slabs.push(part);
                uses += count;
                if slabs.len() < SLABS_AT_ONCE && uses < USES_AT_ONCE {
                    return Ok(());
                }
                uses = 0;
                self.fill(&std::mem::take(&mut slabs), &target, terms)
            })
        };
        for (region, packed) in regions {
            assert!(end <= packed, "two regions are packed into the same bytes");
            end = packed + region.len();
            slab::cover((&self.grid.shape, self.grid.itemsize), &region, packed, &mut take)
                .map_err(|cause| self.origin.blame(cause))?;
        }
        self.fill(&slabs, &target, terms).map_err(|cause| self.origin.blame(cause))
    }

    fn fill(&self, slabs: &[Slab], target: &Target<'_>, terms: Terms<'_>) -> io::Result<()> {
        let Terms { budget, spare, go_on } = terms;
        let chunk_bytes = self.grid.chunk_bytes();
        if chunk_bytes > budget.max(ALWAYS_ALLOWED) {
            let [chunk, budget] = [chunk_bytes, budget].map(ByteSize);
            let cause =
                format!("each chunk takes {chunk} to decode, and the memory budget is {budget}");
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, cause));
        }
        let uses_of = |(own, slab): (usize, &Slab)| {
            slab.chunks(&self.grid).into_iter().map(move |chunk| (chunk, own))
        };
        let mut uses: Vec<Use> = slabs.iter().enumerate().flat_map(uses_of).collect();
        uses.sort_unstable();

        let chunks: Vec<_> = uses.chunk_by(|a, b| a.0 == b.0).collect();
        let runs = chunks.chunk_by(|a, b| a[0].0 / self.grid.run == b[0].0 / self.grid.run);
        let placed = AtomicUsize::new(0);
        let deliver = |own: &&[Use]| {
            let slabs = own.iter().map(|&(_, slab)| &slabs[slab]);
            let bytes = self.deliver(own[0].0, slabs, target, spare / 2)?;
            placed.fetch_add(bytes, Relaxed);
            Ok(())
        };
        let between = || go_on(placed.swap(0, Relaxed)).map_err(carried);
        parallel::in_rounds(spare / 2 / chunk_bytes, runs, deliver, between)
    }

    /// Copies one chunk's part of some slabs, and returns how many bytes that was.
    #[allow(unsafe_code)]
    fn deliver<'a>(
        &self,
        number: usize,
        slabs: impl Iterator<Item = &'a Slab>,
        target: &Target<'_>,
        cache_room: usize,
    ) -> io::Result<usize> {
        let (place, itemsize) = (self.grid.place(number), self.grid.itemsize);
        let (part, mut used) = (self.grid.part(&place), 0);
        let size: usize = part.iter().map(Range::len).product();
        let chunk = self.shelf.get(number).map(Ok).unwrap_or_else(|| {
            self.decoded.fetch_add(size * itemsize, Relaxed);
            self.wasted.fetch_add((size * itemsize) as isize, Relaxed);
            (self.decode)(&place).map(Arc::new)
        })?;
        for slab in slabs {
            let (mut from, mut to, mut axes) = (0, slab.packed, Vec::with_capacity(part.len()));
            for ((side, range), stride) in slab.sides.iter().zip(&part).zip(&chunk.strides) {
                let steps = side.steps_in(range);
                from += (side.start + steps.start * side.step - range.start) * stride;
                to += steps.start * side.packed;
                axes.push(Axis {
                    count: steps.len(),
                    from: side.step.saturating_mul(*stride),
                    to: side.packed,
                });
            }
            used += axes.iter().map(|axis| axis.count).product::<usize>();
            // SAFETY: each byte of the target is for one element of one slab, which is in one
            // chunk, and that is given to one thread.
            unsafe { target.copy(to, &chunk.bytes[from..], axes, itemsize) };
        }
        self.wasted.fetch_sub((used * itemsize) as isize, Relaxed);
        if used < size {
            self.shelf.put(number, chunk, cache_room);
        }
        Ok(used * itemsize)
    }
}

impl Disk for Chunked {
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()> {
        let terms = Terms { budget: ALWAYS_ALLOWED, spare: 0, go_on: &|_| Ok(()) };
        self.gather(&mut [(Region::of(at..at + into.len()), 0)].into_iter(), into, terms)
    }

    fn verify(&self) -> Result<()> {
        self.origin.verify()
    }

    fn chunked(&self) -> Option<&Chunked> {
        Some(self)
    }
}
