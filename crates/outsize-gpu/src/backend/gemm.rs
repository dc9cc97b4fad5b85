//! Launches our own matrix product.

use outsize_core::{Gemm, Literal, Result};

use super::{Allocation, Gpu, Shape};

impl Gpu {
    /// `buffers` are those of `a`, `b` and `c`.
    pub(super) fn multiply(&self, gemm: &Gemm<'_>, buffers: [&Allocation; 3]) -> Result<()> {
        let Gemm { batch, m, n, k, a, b, ref c, .. } = *gemm;
        let (form, kernel) = self.kernels.for_gemm(gemm)?;
        let (tiles, results) = (batch * form.tiles([m, n]), batch * m * n);
        let one_partial = results * form.sum_dtype().itemsize();
        let chunk = form.chunk(k, tiles, self.multiprocessors, self.scratch_bytes() / one_partial);
        let splits = k.div_ceil(chunk);
        let partials = self.buffer(if splits > 1 { splits * one_partial } else { 0 })?;

        let threads = form.side * form.side;
        let launch = |works: usize, merges: usize| {
            let handles = buffers.into_iter().chain([&partials]).map(|buffer| buffer.handle);
            // In the order of the parameters in `gemm.c`.
            let numbers = [
                [m, n, k],
                [a.offset, a.batch_stride, a.line_stride],
                [b.offset, b.batch_stride, b.line_stride],
                [c.offset, c.batch_stride, c.line_stride],
                [c.accumulates.into(), splits, chunk],
            ];
            let numbers = numbers.into_iter().flatten().chain([works, merges]);
            let values = handles.chain(numbers.map(|number| number as u64)).map(Literal::new);
            let blocks = works.max(merges.div_ceil(threads)).min(self.limits.grid[0]);
            let shape = Shape { blocks, threads, shared_bytes: 0 };
            self.queue.api.launch(kernel.function, shape, &values.collect::<Vec<_>>())
        };
        launch(tiles * splits, 0)?;
        if splits > 1 { launch(0, results) } else { Ok(()) }
    }
}
