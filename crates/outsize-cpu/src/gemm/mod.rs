//! Matrix products. faer multiplies each tile on one thread, and the tiles follow from the sizes
//! alone, so that no result depends on the number of threads.

mod factor;
mod output;
mod tiles;

use std::sync::OnceLock;

use faer::linalg::matmul::matmul;
use faer::traits::ComplexField;
use faer::{Accum, MatMut, MatRef, Par};
use outsize_core::{Complex32, Complex64, DType, Gemm, Result, bail, cast, f16};

use self::factor::{Factor, Number, by_rows};
use self::output::Output;
use self::tiles::{Tile, Tiles};
use crate::threads::{self, Policy};

/// How many steps of the inner dimension are copied at a time, which bounds the scratch memory.
const PANEL_DEPTH: usize = 512;
/// How many columns of a panel faer is given at a time, so that its packed copy stays in L2.
const STRIP: usize = 96;
/// The least side of a tile that repays a copy of the left factor.
const REPAYS_PACKING: usize = 128;

pub fn run(gemm: Gemm<'_>, policy: Policy) -> Result<()> {
    match gemm.dtype {
        DType::Float16 => multiply::<f16>(gemm, policy),
        DType::Float32 => multiply::<f32>(gemm, policy),
        DType::Float64 => multiply::<f64>(gemm, policy),
        DType::Complex64 => multiply::<Complex32>(gemm, policy),
        DType::Complex128 => multiply::<Complex64>(gemm, policy),
        other => bail!(Internal, "no matrix product of {other} on the CPU, which is a bug"),
    }
}

fn multiply<T: Number>(gemm: Gemm<'_>, policy: Policy) -> Result<()> {
    let Gemm { batch, m, n, k, .. } = gemm;
    let a = Factor::<T>::new(gemm.a, [batch, m, k])?;
    let b = Factor::<T>::new(gemm.b, [batch, k, n])?;
    let tiles = Tiles::new(&gemm);
    let first = if gemm.c.accumulates { Accum::Add } else { Accum::Replace };
    let c = Output::<T>::new(gemm.c, &tiles)?;
    // A multiply-add in a product is cheaper than an addition that goes through memory.
    let threads = policy((batch * m * n).saturating_mul(k.div_ceil(4) + 4));

    if tiles.slabs == 1 {
        c.for_each_tile(threads, &|tile, out| match T::as_wide_mut(out) {
            Ok(out) => accumulate(&a, &b, tile, out, first),
            Err(out) => narrow(&partial(&a, &b, tile), out, first),
        });
        return Ok(());
    }
    let partials: Vec<_> = (0..tiles.count() * tiles.slabs).map(|_| OnceLock::new()).collect();
    threads::share(threads, partials.len(), &|tasks| {
        for task in tasks {
            let slab = tiles.get(task / tiles.slabs, task % tiles.slabs);
            partials[task].get_or_init(|| partial(&a, &b, &slab));
        }
    });
    c.for_each_tile(threads, &|tile, out| {
        let slabs = &partials[tile.number * tiles.slabs..][..tiles.slabs];
        narrow(&sum_in_pairs(slabs), out, first)
    });
    Ok(())
}

/// Puts the product for one tile into `out`, as `first` says.
fn accumulate<T: Number>(
    a: &Factor<T>,
    b: &Factor<T>,
    tile: &Tile,
    mut out: MatMut<'_, T::Wide>,
    first: Accum,
) {
    // faer packs `b` but reads `a` in place, where its lines may compete for the same cache sets.
    let repacks = tile.rows.len().min(tile.columns.len()) >= REPAYS_PACKING;
    let copies = repacks || size_of::<T>() < size_of::<T::Wide>();
    let step = if copies { PANEL_DEPTH } else { tile.depth.len() };
    let (mut widened, mut packed) = ((Vec::new(), Vec::new()), Vec::new());
    for start in tile.depth.clone().step_by(step) {
        let depth = start..tile.depth.end.min(start + step);
        let left = T::as_wide(a.part(tile.matrix, &tile.rows, &depth), &mut widened.0);
        let left = if repacks { by_rows(left, &mut packed) } else { left };
        let right = T::as_wide(b.part(tile.matrix, &depth, &tile.columns), &mut widened.1);
        let accum = if start == tile.depth.start { first } else { Accum::Add };
        let width = if repacks { STRIP } else { right.ncols() };
        for column in (0..right.ncols()).step_by(width) {
            let width = width.min(right.ncols() - column);
            let out = out.as_mut().subcols_mut(column, width);
            product(out, accum, left, right.subcols(column, width));
        }
    }
}

/// faer is fastest with a column-major result, so it is given the transposed product.
fn product<W: ComplexField>(out: MatMut<'_, W>, accum: Accum, a: MatRef<'_, W>, b: MatRef<'_, W>) {
    matmul(out.transpose_mut(), accum, b.transpose(), a.transpose(), W::one_impl(), Par::Seq);
}

/// The product for one tile, dense and row-major.
fn partial<T: Number>(a: &Factor<T>, b: &Factor<T>, tile: &Tile) -> Vec<T::Wide> {
    let (rows, columns) = (tile.rows.len(), tile.columns.len());
    let mut values = vec![T::Wide::default(); rows * columns];
    let out = MatMut::from_row_major_slice_mut(&mut values, rows, columns);
    accumulate(a, b, tile, out, Accum::Replace);
    values
}

fn sum_in_pairs<W: ComplexField>(slabs: &[OnceLock<Vec<W>>]) -> Vec<W> {
    if let [only] = slabs {
        return only.get().expect("every slab was computed").clone();
    }
    let (first, second) = slabs.split_at(slabs.len() / 2);
    let mut sums = sum_in_pairs(first);
    sums.iter_mut().zip(sum_in_pairs(second)).for_each(|(sum, more)| *sum += more);
    sums
}

fn narrow<T: Number>(values: &[T::Wide], out: MatMut<'_, T>, accum: Accum) {
    for (values, row) in values.chunks(out.ncols()).zip(out.row_iter_mut()) {
        for (out, &value) in row.iter_mut().zip(values) {
            *out = cast(if accum == Accum::Add { value + cast::<T, T::Wide>(*out) } else { value });
        }
    }
}
