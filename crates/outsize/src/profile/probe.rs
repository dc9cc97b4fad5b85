//! Measures a device, by calling its backend with work of growing size.

use std::iter::successors;
use std::time::Instant;

use outsize_core::counters::uncounted;
use outsize_core::stage::{Builder, Fold};
use outsize_core::{
    Backend, Buffer, DType, Gemm, Job, Layout, Literal, Matrices, Op, Products, Result, Stage,
    error,
};
use parking_lot::Mutex;

use super::{Curve, Profile, TIMED_DTYPES};
use crate::progress::Request;
use crate::store::{Tier, Turn};

/// The bytes of each of two buffers: past the caches of a CPU, and long beside a GPU's launch.
const HOST_ROOM: usize = 128 << 20;
const GPU_ROOM: usize = 512 << 20;
/// A link takes a millisecond to reach its rate.
const MOST_TRANSFERRED: usize = 256 << 20;
/// With less room a profile is rough, and with less again there is none.
const AMPLE_ROOM: usize = 64 << 20;
const LEAST_ROOM: usize = 1 << 20;
/// A curve ends at the first point that takes so many seconds.
const LONG_ENOUGH: f64 = 8e-3;
/// The elements in a row of the arithmetic, and in the timing of one op.
const ROW: usize = 4096;
const SAMPLE: usize = 8192;
const DEGREE: usize = 12;

/// A profile, and whether it had enough room to be worth keeping. It takes only spare memory, and
/// gives `None` if there is hardly any.
pub(crate) fn measure(tier: &'static Tier, request: &Request) -> Result<Option<(Profile, bool)>> {
    let (host, budget) = (Tier::host(), tier.budget(&request.settings));
    let wanted = if tier.is_host() { HOST_ROOM } else { GPU_ROOM };
    let spare = |tier: &Tier| tier.budget(&request.settings).usable.saturating_sub(tier.claimed());
    let halved = |from: usize, most: usize| from.min(1 << most.max(1).ilog2());
    let (room, _claim) = Turn::take(request, tier, budget, |turn| {
        let room = halved(wanted, (spare(tier) / 4).min(budget.largest_buffer));
        Ok((room, turn.claim(if room < LEAST_ROOM { 0 } else { 2 * room })?))
    })?;
    let transferred = halved(MOST_TRANSFERRED, room.min(spare(host) / 2));
    if transferred < LEAST_ROOM {
        return Ok(None);
    }
    match uncounted(|| Probe::new(tier.backend, room, request)?.profile(transferred)) {
        Err(why) if why.is_shortage() => Ok(None),
        profile => Ok(Some((profile?, transferred >= AMPLE_ROOM))),
    }
}

struct Probe<'a> {
    backend: &'static dyn Backend,
    request: &'a Request,
    room: usize,
    source: Buffer,
    target: Buffer,
}

impl<'a> Probe<'a> {
    fn new(backend: &'static dyn Backend, room: usize, request: &'a Request) -> Result<Self> {
        let (source, target) = (backend.allocate(room)?, backend.allocate(room)?);
        let mut probe = Self { backend, request, room, source, target };
        probe.fill(DType::Float32, room)?;
        Ok(probe)
    }

    /// Begins the source with ordinary numbers: fractions, or small integers.
    fn fill(&mut self, dtype: DType, bytes: usize) -> Result<()> {
        let scale = if dtype.is_integer() { 1.0 } else { 0.01 };
        let number = |at: usize| Literal::new((10 + at * 37 % 83) as f64 * scale).astype(dtype);
        let pattern: Vec<u8> = (0..ROW).flat_map(|at| number(at).bytes().to_vec()).collect();
        self.backend.upload(&mut self.source, 0..bytes, &|_, bytes| {
            let parts = bytes.chunks_mut(pattern.len());
            parts.for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
            Ok(())
        })
    }

    fn profile(mut self, transferred: usize) -> Result<Profile> {
        let growing = |from: usize, factor: usize, to: usize| {
            successors(Some(to), move |size| Some(size / factor).filter(|&size| size >= from))
        };
        let memory = self.curve(growing(128, 4, self.room), Self::copy)?.0;
        // The CPU's own copies soon reach their rate.
        let transferred =
            if self.backend.limits().is_none() { transferred.min(AMPLE_ROOM) } else { transferred };
        let upload = self.curve(growing(256, 4, transferred), Self::upload)?.0;
        let download = self.curve(growing(256, 4, transferred), Self::download)?.0;
        let most = (self.room / 64 * ROW).min(1 << 30);
        let (arithmetic, elements) =
            self.curve(growing(64, 4, most), |own, elements| own.add(DType::Float32, elements))?;
        let most = 1 << (self.room / 8).isqrt().ilog2().min(12);
        let (products, side) =
            self.curve(growing(16, 2, most), |own, side| own.multiply(DType::Float32, side))?;

        let (mut double_slowdown, mut double_product_slowdown) = (1.0, 1.0);
        if self.backend.limits().is_none_or(|limits| limits.has_float64) {
            // Smaller, since it may be 64 times slower.
            let slowdown = |curve: &Curve, [amount, time]: [f64; 2]| time / curve.seconds(amount);
            self.fill(DType::Float64, self.room)?;
            double_slowdown = slowdown(&arithmetic, self.add(DType::Float64, elements / 4)?);
            double_product_slowdown =
                slowdown(&products, self.multiply(DType::Float64, side.div_ceil(2))?);
        }
        // Each op would cost a GPU a kernel.
        let weights =
            if self.backend.limits().is_none() { self.weights(&arithmetic)? } else { Vec::new() };
        Ok(Profile {
            memory,
            arithmetic,
            products,
            upload,
            download,
            double_slowdown,
            double_product_slowdown,
            weights,
        })
    }

    /// The curve through the points of these falling `sizes`, and the size at which it ended.
    fn curve(
        &mut self,
        sizes: impl Iterator<Item = usize>,
        point: impl Fn(&mut Self, usize) -> Result<[f64; 2]>,
    ) -> Result<(Curve, usize)> {
        let (mut sizes, mut points, mut size) = (sizes.collect::<Vec<_>>(), Vec::new(), 0);
        while points.last().is_none_or(|&[_, seconds]: &[f64; 2]| seconds < LONG_ENOUGH)
            && let Some(next) = sizes.pop()
        {
            size = next;
            points.push(point(self, size)?);
            self.request.report()?;
        }
        let curve =
            Curve::through(points).ok_or_else(|| error!(Device, "the clock stood still"))?;
        Ok((curve, size))
    }

    /// The lower quartile of a few calls after the first, since other programs only ever add time.
    /// Each allocates and waits, as a stage does.
    fn seconds(&mut self, mut job: impl FnMut(&mut Self) -> Result<()>) -> Result<f64> {
        let mut once = || {
            let (begun, _result) = (Instant::now(), self.backend.allocate(256)?);
            job(self)?;
            self.backend.synchronize().map(|()| begun.elapsed().as_secs_f64().max(1e-9))
        };
        once()?;
        let mut times = vec![once()?];
        while times.len() < 3 || (times.len() < 15 && times[0] * (times.len() as f64) < 2e-3) {
            times.push(once()?);
            times.sort_by(f64::total_cmp);
        }
        Ok(times[times.len() / 4])
    }

    fn run(&mut self, stage: &Stage) -> Result<f64> {
        self.seconds(|own| {
            own.backend.run(Job::new(stage, vec![&own.source], vec![&mut own.target])?)
        })
    }

    fn copy(&mut self, bytes: usize) -> Result<[f64; 2]> {
        let (mut builder, extents) = (Builder::default(), [bytes / 4]);
        let value = builder.load(0, DType::Float32, Layout::dense(&extents), None);
        builder.store(value, Layout::dense(&extents));
        Ok([2.0 * bytes as f64, self.run(&builder.finish(&extents, &[true]))?])
    }

    /// The largest value of a polynomial in each row. Rows overlap, so that they stay in cache, but
    /// differ, so that no compiler computes them once.
    fn add(&mut self, dtype: DType, elements: usize) -> Result<[f64; 2]> {
        let (mut builder, row) = (Builder::default(), ROW.min(elements / 2));
        let x = builder.load(0, dtype, Layout { offset: 0, strides: vec![4, 1] }, None);
        let value = (0..DEGREE).fold(x, |value, _| {
            let coefficient = builder.scalar(Literal::new(0.5).astype(dtype));
            let product = builder.map(Op::Multiply, &[value, x]);
            builder.map(Op::Add, &[product, coefficient])
        });
        let largest = builder.reduce(Fold::Max, value);
        builder.store(largest, Layout { offset: 0, strides: vec![1, 0] });
        let stage = builder.finish(&[elements / row, row], &[false, true]);
        Ok([(elements * stage.program.cost()) as f64, self.run(&stage)?])
    }

    fn multiply(&mut self, dtype: DType, side: usize) -> Result<[f64; 2]> {
        let seconds = self.seconds(|Self { backend, source, target, .. }| {
            let (offset, batch_stride, line_stride) = (0, 0, side);
            let a =
                Matrices { buffer: source, offset, batch_stride, column_major: false, line_stride };
            let c =
                Products { buffer: target, offset, batch_stride, line_stride, accumulates: false };
            backend.gemm(Gemm { dtype, batch: 1, m: side, n: side, k: side, a, b: a, c })
        })?;
        Ok([(side as f64).powi(3), seconds])
    }

    fn upload(&mut self, bytes: usize) -> Result<[f64; 2]> {
        let ones = |_, part: &mut [u8]| {
            part.fill(1);
            Ok(())
        };
        let ordinary = outsize_cpu::collect::<u8>(bytes, |all| outsize_cpu::fill(all, &ones))?;
        let seconds = self.seconds(|own| {
            own.backend.upload(&mut own.target, 0..bytes, &|at, part| {
                part.copy_from_slice(&ordinary[at..][..part.len()]);
                Ok(())
            })
        })?;
        Ok([bytes as f64, seconds])
    }

    /// As reading an array's values does it.
    fn download(&mut self, bytes: usize) -> Result<[f64; 2]> {
        let seconds = self.seconds(|Self { backend, source, .. }| {
            let fetch = |start: usize, into: &mut [u8]| {
                let (part, into) = (start..start + into.len(), Mutex::new(into));
                let drain = |at: usize, from: &[u8]| {
                    into.lock()[at - start..][..from.len()].copy_from_slice(from);
                    Ok(())
                };
                uncounted(|| backend.download(source, part, &drain))
            };
            outsize_cpu::collect::<u8>(bytes, |all| outsize_cpu::fill(all, &fetch)).map(drop)
        })?;
        Ok([bytes as f64, seconds])
    }

    /// Each costly op in additions. Whether it is vectorised makes a difference of twenty times.
    fn weights(&mut self, arithmetic: &Curve) -> Result<Vec<f64>> {
        // Too little for a second thread.
        let (few, latency) = (5e5, arithmetic.latency());
        let of_few = (arithmetic.seconds(few) - latency).max(latency / 4.0);
        let of_additions = of_few / few * SAMPLE as f64;
        let mut weights = vec![0.0; Op::ALL.len() * TIMED_DTYPES.len()];
        for (column, dtype) in TIMED_DTYPES.into_iter().enumerate() {
            self.fill(dtype, 2 * SAMPLE * dtype.itemsize())?;
            let of_memory = self.apply(Op::Add, dtype)?;
            for &op in
                Op::ALL.iter().filter(|op| op.cost(dtype) > 1 && op.c_source(dtype).is_some())
            {
                let more = (self.apply(op, dtype)? - of_memory).max(0.0) / of_additions;
                weights[op as usize * TIMED_DTYPES.len() + column] =
                    dtype.itemsize() as f64 / 4.0 + more;
            }
        }
        Ok(weights)
    }

    fn apply(&mut self, op: Op, dtype: DType) -> Result<f64> {
        let (mut builder, at) = (Builder::default(), |offset| Layout { offset, strides: vec![1] });
        let operands =
            (0..op.arity() as isize).map(|number| builder.load(0, dtype, at(number), None));
        let operands: Vec<_> = operands.collect();
        let value = builder.map(op, &operands);
        builder.store(value, at(0));
        self.run(&builder.finish(&[SAMPLE], &[true]))
    }
}
