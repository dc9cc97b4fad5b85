//! Hands a matrix product to a backend's GEMM, a block at a time, reading views where they lie.

use std::sync::Arc;

use outsize_core::{Buffer, DType, Gemm, Layout, Matrices, Products, Result, View};

use super::pipeline::{self, Seat, Work};
use crate::fuse::{Need, Needs, Refusal};
use crate::graph::{Node, Operation, State};
use crate::place::{self, Demand};
use crate::progress::{Rate, Request};
use crate::store::{Operand, Storage, Tier};
use crate::tile::{Access, Nest, Phase, Step};
use crate::{Array, profile};

/// GEMM does about this many multiply-adds in the time that a fused loop does one addition.
const GEMM_SPEED_UP: f64 = 4.0;
/// A product takes about as long as if `m`, `n` and `k` were this much longer.
const OVERHEAD: [f64; 3] = [8.0, 8.0, 384.0];
/// A tile of float16 holds whole sums, and needs room for this many lines to be of use.
const FEWEST_LINES: usize = 256;
/// The least `k` and `m` at which a symmetric product saves more than joining its blocks costs.
const HALVED_DEPTH: usize = 1024;
const HALVED_SIDE: usize = 256;
/// The fewest multiply-adds whose quarters still keep a device busy.
const HALVED_ON_HOST: usize = 1 << 30;
const HALVED_ON_GPU: usize = 1 << 35;

/// A product of stored factors.
pub(super) struct Product<'a> {
    node: &'a Node,
    factors: [Factor; 2],
    /// The batch axes, then `m`, `n` and `k`.
    extents: Vec<usize>,
}

/// The work of the product `node` of `inputs`, in additions.
pub(super) fn work(node: &Node, inputs: &[Arc<Node>]) -> f64 {
    node.size() as f64 * depth(inputs) as f64 / GEMM_SPEED_UP
}

fn depth(inputs: &[Arc<Node>]) -> usize {
    inputs[0].shape[inputs[0].shape.len() - 1]
}

/// The same product by way of float32, if it is of float16 and its sums might have to be cut:
/// they would be rounded at every cut.
pub(super) fn widened(
    node: &Node,
    inputs: &[Arc<Node>],
    request: &Request,
) -> Result<Option<Arc<Node>>> {
    let room = || request.settings.tile_limit.unwrap_or(usize::MAX).min(place::budget().working());
    if node.dtype != DType::Float16
        || depth(inputs) <= room() / FEWEST_LINES / node.dtype.itemsize()
    {
        return Ok(None);
    }
    let cast = |node: &Arc<Node>, dtype| {
        Node::pending(Operation::Cast, vec![node.clone()], &node.shape, dtype)
    };
    let wide = inputs.iter().map(|input| cast(input, DType::Float32)).collect::<Result<_>>()?;
    cast(&Node::pending(Operation::MatMul, wide, &node.shape, DType::Float32)?, node.dtype)
        .map(Some)
}

impl<'a> Product<'a> {
    /// The product `node` of `inputs`, or what must be stored first.
    pub fn new(node: &'a Node, inputs: &[Arc<Node>]) -> Result<Self, Needs> {
        let extents = [&node.shape[..], &[depth(inputs)]].concat();
        let [m, n, k] = [3, 2, 1].map(|from_last| extents.len() - from_last);
        match [(0, [m, k]), (1, [k, n])]
            .map(|(input, axes)| Factor::find(&inputs[input], axes, extents.len()))
        {
            [Ok(a), Ok(b)] => Ok(Self { node, factors: [a, b], extents }),
            factors => {
                let pending = factors.into_iter().filter_map(|factor| factor.err());
                Err(pending.map(|node| Need { node, why: Refusal::Factor }).collect())
            }
        }
    }

    fn is_on_host(&self) -> bool {
        place::expected().is_host()
            && !self.factors.iter().any(|factor| factor.storage.is_on_a_gpu())
    }

    /// The same from three products of half the size, if it is a large `a @ a.T`. Those on the
    /// diagonal are halved in their turn, so the work tends to a half.
    pub fn halved(&self, inputs: &[Arc<Node>]) -> Result<Option<Arc<Node>>> {
        let ([a, b], &[m, n, k]) = (&self.factors, &self.extents[..]) else { return Ok(None) };
        let [a_steps, b_steps] = [a, b].map(|factor| &factor.layout.strides);
        let is_symmetric = Arc::ptr_eq(&a.storage, &b.storage)
            && (m, a.layout.offset, a_steps[0], a_steps[2])
                == (n, b.layout.offset, b_steps[1], b_steps[2]);
        let least_work = if self.is_on_host() { HALVED_ON_HOST } else { HALVED_ON_GPU };
        let pays = k >= HALVED_DEPTH
            && m >= HALVED_SIDE
            && self.node.size().saturating_mul(k) >= least_work
            && self.node.bytes().saturating_add(a.storage.len) <= place::budget().spare();
        if !(is_symmetric && pays) {
            return Ok(None);
        }
        let (rows, middle) = (Array { node: inputs[0].clone() }, (m / 2).next_multiple_of(64));
        let [upper, lower] = [rows.stretch(0, 0..middle)?, rows.stretch(0, middle..m)?];
        let product = |left: &Array, right: &Array| left.matmul(&right.transpose()?);
        let corner = product(&upper, &lower)?;
        let top = Array::concat([&product(&upper, &upper)?, &corner], 1)?;
        let bottom = Array::concat([&corner.transpose()?, &product(&lower, &lower)?], 1)?;
        Ok(Some(Array::concat([&top, &bottom], 0)?.node))
    }

    /// Its factors, each once, and then `targets`.
    pub fn operands(&self, targets: &[Operand]) -> Vec<Operand> {
        let mut sources = self.factors.each_ref().map(|factor| factor.storage.clone()).to_vec();
        sources.dedup_by(|a, b| Arc::ptr_eq(a, b));
        Operand::list(&sources, targets)
    }

    pub fn demand<'o>(&self, operands: &'o [Operand], is_delivered: bool) -> Demand<'o> {
        let (batch, &sides) = self.extents.split_last_chunk().expect("it has m, n and k");
        let (dtype, sources) = (self.node.dtype, operands.len() - 1);
        let mut touched = vec![self.node.bytes() as f64; operands.len()];
        for (number, factor) in [0, sources - 1].into_iter().zip(&self.factors) {
            touched[number] = factor.layout.reach(&self.extents) * dtype.itemsize() as f64;
        }
        let work = profile::Work::Product { batch: batch.iter().product(), sides, dtype };
        Demand { work, operands, touched, is_delivered }
    }

    pub fn run(
        &mut self,
        operands: &[Operand],
        tier: &'static Tier,
        request: &Request,
    ) -> Result<()> {
        let nest = self.nest(operands.len() - 1, tier);
        pipeline::run(self, &nest, operands, tier, request)
    }

    /// The share of its time that goes to arithmetic.
    fn efficiency(&self) -> f64 {
        let sides = self.extents.iter().rev().zip(OVERHEAD.iter().rev());
        sides.map(|(&extent, overhead)| extent as f64 / (extent as f64 + overhead)).product()
    }

    fn nest(&self, sources: usize, tier: &Tier) -> Nest {
        let (dtype, rank) = (self.node.dtype, self.extents.len());
        let mut product = Layout::dense(&self.node.shape);
        product.strides.push(0);
        let access = |(operand, layout): (usize, &Layout)| {
            Access::new(operand, layout.clone(), dtype.itemsize(), operand == sources)
        };
        let [a, b] = self.factors.each_ref().map(|factor| &factor.layout);
        let limit = tier.backend.launch_limit().multiply_adds_of(dtype);
        let mut least = vec![1; rank];
        if dtype == DType::Float16 {
            least[rank - 1] = self.extents[rank - 1];
        }
        Nest {
            extents: self.extents.clone(),
            least,
            outer_rank: rank - 1,
            accesses: [(0, a), (sources - 1, b), (sources, &product)].map(access).into(),
            phases: vec![Phase { accesses: vec![0, 1, 2], is_per_row: false }],
            most_indices: (limit as f64 * self.efficiency()) as usize,
            is_compute_bound: true,
            ..Nest::default()
        }
    }
}

impl Work for Product<'_> {
    fn size(&self) -> (f64, Rate) {
        let multiply_adds: f64 = self.extents.iter().map(|&extent| extent as f64).product();
        let flops = if self.node.dtype == self.node.dtype.real() { 2.0 } else { 8.0 };
        (multiply_adds / GEMM_SPEED_UP, Rate::Flops(multiply_adds * flops))
    }

    fn launch(&mut self, step: &Step, seats: &[Option<Seat>], tier: &'static Tier) -> Result<()> {
        let [a, b, c] = [0, 1, 2].map(|access| seats[access].as_ref().expect("it has one phase"));
        let (batch_shape, &[m, n, k]) =
            step.tile.extents.split_last_chunk().expect("it has m, n and k");
        let line = |seat: &Seat, axis: usize, extent| {
            (extent, seat.layout.strides[batch_shape.len() + axis])
        };

        // GEMM steps along one batch axis; the rest are a loop of calls.
        let (mut batch, mut strides) = (1, [0; 3]);
        for (axis, &extent) in batch_shape.iter().enumerate().rev().filter(|(_, n)| **n > 1) {
            let own = [a, b, c].map(|seat| seat.layout.strides[axis] as usize);
            if batch == 1 {
                strides = own;
            } else if own != strides.map(|stride| stride * batch) {
                break;
            }
            batch *= extent;
        }

        let factors = [a, b].map(|seat| seat.block.buffer.read_recursive());
        let mut product = c.block.buffer.write();
        for first in (0..batch_shape.iter().product()).step_by(batch) {
            let offset =
                |seat: &Seat| seat.layout.position(&step.tile.extents, first * m * n * k) as usize;
            tier.backend.gemm(Gemm {
                dtype: self.node.dtype,
                batch,
                m,
                n,
                k,
                a: matrices(&factors[0], offset(a), strides[0], [line(a, 0, m), line(a, 2, k)]),
                b: matrices(&factors[1], offset(b), strides[1], [line(b, 2, k), line(b, 1, n)]),
                c: Products {
                    buffer: &mut product,
                    offset: offset(c),
                    batch_stride: strides[2],
                    line_stride: n.max(line(c, 0, m).1 as usize),
                    accumulates: c.continues,
                },
            })?;
        }
        Ok(())
    }
}

/// Stored matrices in a layout that GEMM can read.
struct Factor {
    storage: Arc<Storage>,
    /// Over the product's nest.
    layout: Layout,
}

impl Factor {
    /// The stored matrices that `input` is a view of, or else the node to store first. Their rows
    /// and columns run along these `axes` of a nest with `rank` of them.
    fn find(input: &Arc<Node>, axes: [usize; 2], rank: usize) -> Result<Self, Arc<Node>> {
        let (mut base, mut view) = (input.clone(), View::identity(&input.shape));
        let storage = loop {
            let recipe = match base.state() {
                State::Stored(storage) => break storage,
                State::Pending(recipe) => recipe,
            };
            let step = match &recipe.operation {
                Operation::View(step) => Some(step.clone()),
                Operation::Reshape => View::split(&recipe.inputs[0].shape, &base.shape),
                _ => None,
            };
            let Some(step) = step else {
                return Err(if base.size() <= input.size() { base } else { input.clone() });
            };
            (base, view) = (recipe.inputs[0].clone(), view.through(&step));
        };

        let Layout { offset, strides: own } = view.locate(&Layout::dense(&base.shape));
        let (batch, &[down, along]) = own.split_last_chunk().expect("a matrix has two axes");
        let lines = [(input.shape[batch.len()], down), (input.shape[batch.len() + 1], along)];
        if order(lines).is_none() || batch.iter().any(|&step| step < 0) {
            return Err(input.clone());
        }
        let mut strides = [&vec![0; rank - 3 - batch.len()], batch, &[0; 3]].concat();
        (strides[axes[0]], strides[axes[1]]) = (down, along);
        Ok(Self { storage, layout: Layout { offset, strides } })
    }
}

/// The extent and stride of a matrix's rows, and of its columns.
type Lines = [(usize, isize); 2];

fn matrices(buffer: &Buffer, offset: usize, batch_stride: usize, lines: Lines) -> Matrices<'_> {
    let (column_major, line_stride) = order(lines).expect("a block is laid out as its matrix is");
    Matrices { buffer, offset, batch_stride, column_major, line_stride }
}

/// Whether a matrix is column-major, and its line stride, if GEMM can read it.
fn order([rows, columns]: Lines) -> Option<(bool, usize)> {
    let by_rows = line_stride(rows, columns).map(|stride| (false, stride));
    by_rows.or(line_stride(columns, rows).map(|stride| (true, stride)))
}

/// The step between lines, if each is contiguous and they follow each other without overlap.
fn line_stride((lines, between): (usize, isize), (len, along): (usize, isize)) -> Option<usize> {
    let between = if lines == 1 { len } else { usize::try_from(between).ok()? };
    ((len == 1 || along == 1) && between >= len).then_some(between)
}
