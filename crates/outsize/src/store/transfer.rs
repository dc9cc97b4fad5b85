//! Moves regions between an array's pieces, wherever they are, and packed buffers.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outsize_core::stage::Builder;
use outsize_core::{DType, Error, Layout, Result, bail, error};
use parking_lot::Mutex;

use super::strip::Strip;
use super::{Block, Piece, Pieces, Place, Region, Tier};

/// Reading a gap this long costs less than another call to the system.
const BRIDGED_GAP: usize = 2048;
/// The most that is read at once to bridge gaps.
const BRIDGED_SPAN: usize = 256 << 10;
/// Threads that write one block each lock this much of it.
const LOCKED_AT_ONCE: usize = 1 << 20;

/// Tells transfers on other threads that their job has ended.
#[derive(Default)]
pub(crate) struct Stop(AtomicBool);

impl Stop {
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) { Err(error!(Cancelled, "the job has ended")) } else { Ok(()) }
    }
}

/// How part of a region reaches a buffer on some device, or leaves it.
enum Route<'a> {
    /// These packed bytes pass through the host.
    Host(Range<usize>),
    /// A strip that is on the same GPU, from this byte of this block.
    Within(Strip, &'a Block, usize),
}

impl Pieces {
    /// Packs a region into a block, from `offset` on. What lies outside the array is skipped.
    pub fn read(&self, region: &Region, into: &Block, offset: usize, stop: &Stop) -> Result<()> {
        if let Some(chunked) = self.chunked() {
            return self.decode_to(chunked, region, into, offset, stop);
        }
        for route in self.routes(region, into.tier()) {
            match route {
                Route::Within(strip, block, at) => copy_within(
                    (block, at, strip.step),
                    (into, offset + strip.packed, strip.len),
                    strip,
                ),
                Route::Host(Range { start, end }) => {
                    let fill = |at, bytes: &mut [u8]| self.gather(region, at - offset, bytes, stop);
                    into.tier().backend.upload(
                        &mut into.buffer.write(),
                        offset + start..offset + end,
                        &fill,
                    )
                }
            }?;
        }
        self.verify()
    }

    /// Fills host bytes with those from `start` on.
    pub fn read_into(&self, start: usize, into: &mut [u8]) -> Result<()> {
        let region = Region::of(start..start + into.len());
        if let Some(chunked) = self.chunked() {
            return self.decode(chunked, &region, into, &|_| Ok(()));
        }
        outsize_cpu::fill(into, &|at, bytes| self.gather(&region, at, bytes, &Stop::default()))?;
        self.verify()
    }

    /// Unpacks a block into a region, which lies inside the array and has no byte twice.
    pub fn write(&self, region: &Region, from: &Block, stop: &Stop) -> Result<()> {
        let span = region.span().ok_or_else(outside)?;
        let touched = self
            .0
            .iter()
            .map(|piece| piece.block_on(Tier::host()).filter(|_| piece.overlaps(&span)));
        let mut locked: Vec<_> =
            touched.map(|block| block.map(|block| block.buffer.write())).collect();
        let on_host: Vec<Vec<_>> = (locked.iter_mut())
            .map(|buffer| buffer.as_mut().and_then(|buffer| buffer.host_mut()).unwrap_or_default())
            .map(|bytes| bytes.chunks_mut(LOCKED_AT_ONCE).map(Mutex::new).collect())
            .collect();

        self.routes(region, from.tier()).into_iter().try_for_each(|route| match route {
            Route::Within(strip, block, at) => {
                copy_within((from, strip.packed, strip.len), (block, at, strip.step), strip)
            }
            Route::Host(packed) => {
                let drain = |at, bytes: &[u8]| self.scatter(region, at, bytes, &on_host, stop);
                from.tier().backend.download(&from.buffer.read(), packed, &drain)
            }
        })
    }

    pub(super) fn contains(&self, region: &Region) -> bool {
        region.span().zip(self.0.last()).is_some_and(|(span, last)| span.end <= last.bytes.end)
    }

    fn routes(&self, region: &Region, tier: &Tier) -> Vec<Route<'_>> {
        let is_within = |piece: &Piece| !tier.is_host() && piece.is_on(tier);
        if self.contains(region) && !self.0.iter().any(is_within) {
            return vec![Route::Host(0..region.len())];
        }
        let mut routes = Vec::new();
        for (number, strip) in Strip::covering(region, 0..region.len(), |at| self.locate(at)) {
            let Some(piece) = number.map(|number| &self.0[number]) else { continue };
            match (piece.block().filter(|_| is_within(piece)), routes.last_mut()) {
                (Some(block), _) => {
                    routes.push(Route::Within(strip, block, strip.at as usize - piece.origin))
                }
                (None, Some(Route::Host(last))) if last.end == strip.packed => {
                    last.end = strip.packed_bytes().end
                }
                (None, _) => routes.push(Route::Host(strip.packed_bytes())),
            }
        }
        routes
    }

    fn gather(&self, region: &Region, start: usize, packed: &mut [u8], stop: &Stop) -> Result<()> {
        let mut spread = Vec::new();
        for (number, strip) in
            Strip::covering(region, start..start + packed.len(), |at| self.locate(at))
        {
            let piece = &self.0[number.ok_or_else(outside)?];
            let on_host = piece.block_on(Tier::host()).map(|block| block.buffer.read_recursive());
            for strip in
                strip.split(if on_host.is_some() { strip.count } else { runs_at_once(strip) })
            {
                stop.check()?;
                let (at, packed) =
                    (strip.at as usize - piece.origin, &mut packed[strip.packed - start..]);
                if let Some(bytes) = on_host.as_ref().and_then(|buffer| buffer.host()) {
                    strip.gather(&bytes[at..], packed);
                } else if strip.count == 1 {
                    piece.place.read(at, &mut packed[..strip.len])?;
                } else {
                    spread.resize(strip.reach(), 0);
                    piece.place.read(at, &mut spread)?;
                    strip.gather(&spread, packed);
                }
            }
        }
        Ok(())
    }

    fn scatter(
        &self,
        region: &Region,
        start: usize,
        packed: &[u8],
        on_host: &[Vec<Mutex<&mut [u8]>>],
        stop: &Stop,
    ) -> Result<()> {
        let locate = |at: isize| match self.locate(at) {
            (Some(number), end) if !on_host[number].is_empty() => {
                let left = LOCKED_AT_ONCE - (at as usize - self.0[number].origin) % LOCKED_AT_ONCE;
                (Some(number), end.min(at + left as isize))
            }
            elsewhere => elsewhere,
        };
        let mut spread = Vec::new();
        for (number, strip) in Strip::covering(region, start..start + packed.len(), locate) {
            let number = number.ok_or_else(outside)?;
            let (piece, on_host) = (&self.0[number], &on_host[number]);
            for strip in
                strip.split(if on_host.is_empty() { runs_at_once(strip) } else { strip.count })
            {
                stop.check()?;
                let (at, packed) =
                    (strip.at as usize - piece.origin, &packed[strip.packed - start..]);
                if let Some(bytes) = on_host.get(at / LOCKED_AT_ONCE) {
                    strip.scatter(packed, &mut bytes.lock()[at % LOCKED_AT_ONCE..]);
                } else if strip.count == 1 {
                    piece.place.write(at, &packed[..strip.len])?;
                } else {
                    // Runs rise in order, so no other thread writes in these gaps.
                    spread.resize(strip.reach(), 0);
                    piece.place.read(at, &mut spread)?;
                    strip.scatter(packed, &mut spread);
                    piece.place.write(at, &spread)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn verify(&self) -> Result<()> {
        self.0.iter().filter_map(Piece::disk).try_for_each(|disk| disk.verify())
    }
}

fn outside() -> Error {
    error!(Internal, "a transfer reaches outside its array, which is a bug")
}

/// How many runs to read or write in one call, with the gaps between them.
fn runs_at_once(Strip { step, len, .. }: Strip) -> usize {
    if step <= len + BRIDGED_GAP { (BRIDGED_SPAN / step.max(len)).max(1) } else { 1 }
}

/// Contiguous bytes, of a place that the host cannot address.
impl Place {
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()> {
        let block = match self {
            Self::Disk(disk) => return disk.read(at, into),
            Self::Memory(block) => block,
        };
        let (part, into) = (at..at + into.len(), Mutex::new(into));
        block.tier().backend.download(&block.buffer.read_recursive(), part, &|from, bytes| {
            into.lock()[from - at..][..bytes.len()].copy_from_slice(bytes);
            Ok(())
        })
    }

    pub fn write(&self, at: usize, from: &[u8]) -> Result<()> {
        let block = match self {
            Self::Disk(disk) => match disk.sink() {
                Some(sink) => return sink.write(at, from),
                None => bail!(Internal, "an input file was to be written, which is a bug"),
            },
            Self::Memory(block) => block,
        };
        block.tier().backend.upload(&mut block.buffer.write(), at..at + from.len(), &|to, bytes| {
            bytes.copy_from_slice(&from[to - at..][..bytes.len()]);
            Ok(())
        })
    }
}

/// A block, and the first byte and the step of a strip in it.
type Side<'a> = (&'a Block, usize, usize);

/// Copies a strip between two blocks of one GPU.
fn copy_within(from: Side<'_>, to: Side<'_>, strip: Strip) -> Result<()> {
    let in_words = (from.1 | from.2 | to.1 | to.2 | strip.len).is_multiple_of(4);
    let dtype = if in_words { DType::UInt32 } else { DType::UInt8 };
    let layout = |(_, at, step): Side<'_>| {
        let [offset, step] = [at, step].map(|bytes| (bytes / dtype.itemsize()) as isize);
        Layout { offset, strides: vec![step, 1] }
    };
    let mut builder = Builder::default();
    let value = builder.load(0, dtype, layout(from), None);
    builder.store(value, layout(to));
    let stage = builder.finish(&[strip.count, strip.len / dtype.itemsize()], &[true; 2]);
    to.0.tier().launch(&stage, &[from.0], &[to.0])
}
