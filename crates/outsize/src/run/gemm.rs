//! Hands a matrix product to a backend's GEMM, reading views where they lie.

use std::sync::Arc;

use outsize_core::counters::STAGES;
use outsize_core::{Buffer, Gemm, Layout, Matrices, Result, View};

use super::allocate;
use crate::fuse::Needs;
use crate::graph::{Node, Operation, State};
use crate::place;
use crate::store::Storage;

/// GEMM does about this many multiply-adds in the time that a fused loop does one addition.
const GEMM_SPEED_UP: usize = 4;

/// Stores the product `node` of `inputs`, or returns what must be stored first.
pub(super) fn multiply(node: &Node, inputs: &[Arc<Node>]) -> Result<Needs> {
    let (a, b) = match [&inputs[0], &inputs[1]].map(|input| Factor::find(input, node.shape.len())) {
        [Ok(a), Ok(b)] => (a, b),
        factors => return Ok(factors.into_iter().filter_map(|factor| factor.err()).collect()),
    };
    let (batch_shape, &[m, n]) = node.shape.split_last_chunk().expect("a product has two axes");
    let k = inputs[0].shape[inputs[0].shape.len() - 1];

    // GEMM steps along one batch axis; the rest are a loop of calls.
    let (mut batch, mut strides) = (1, [0, 0]);
    for (axis, &extent) in batch_shape.iter().enumerate().rev().filter(|(_, n)| **n > 1) {
        let own = [&a, &b].map(|factor| factor.layout.strides[axis] as usize);
        if batch == 1 {
            strides = own;
        } else if own != strides.map(|stride| stride * batch) {
            break;
        }
        batch *= extent;
    }

    let work = node.size().saturating_mul(k) / GEMM_SPEED_UP;
    let storage = place::run(&[a.storage.clone(), b.storage.clone()], work, |chosen| {
        let backend = if chosen.has_gemm() { chosen } else { outsize_cpu::backend() };
        let buffers = [a.storage.keep_on(backend)?, b.storage.keep_on(backend)?];
        let mut product = allocate(backend, node)?;
        for first in (0..batch_shape.iter().product()).step_by(batch) {
            backend.gemm(Gemm {
                dtype: node.dtype,
                batch,
                m,
                n,
                k,
                a: a.matrices(&buffers[0], a.layout.position(batch_shape, first), strides[0]),
                b: b.matrices(&buffers[1], b.layout.position(batch_shape, first), strides[1]),
                c: &mut product,
                c_offset: first * m * n,
            })?;
        }
        Ok(Storage::new(backend, product))
    })?;
    STAGES.add(1);
    node.store(storage);
    Ok(Needs::new())
}

/// Stored matrices in a layout that GEMM can read.
struct Factor {
    storage: Arc<Storage>,
    /// Over the product's batch axes.
    layout: Layout,
    column_major: bool,
    line_stride: usize,
}

impl Factor {
    /// The stored matrices that `input` is a view of, or else the node to store first.
    fn find(input: &Arc<Node>, product_rank: usize) -> Result<Self, Arc<Node>> {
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

        let mut layout = view.locate(&Layout::dense(&base.shape));
        let matrix_axes = input.shape.len() - 2;
        let [rows, columns] = [0, 1]
            .map(|axis| (input.shape[matrix_axes + axis], layout.strides[matrix_axes + axis]));
        layout.strides.truncate(matrix_axes);
        layout.strides.splice(..0, vec![0; product_rank - input.shape.len()]);
        let by_rows = line_stride(rows, columns).map(|stride| (false, stride));
        match by_rows.or(line_stride(columns, rows).map(|stride| (true, stride))) {
            Some((column_major, line_stride)) if layout.strides.iter().all(|&step| step >= 0) => {
                Ok(Self { storage, layout, column_major, line_stride })
            }
            _ => Err(input.clone()),
        }
    }

    fn matrices<'a>(&self, buffer: &'a Buffer, offset: isize, batch_stride: usize) -> Matrices<'a> {
        let Self { column_major, line_stride, .. } = *self;
        Matrices { buffer, offset: offset as usize, batch_stride, column_major, line_stride }
    }
}

/// The step between lines, if each is contiguous and they follow each other without overlap.
fn line_stride((lines, between): (usize, isize), (len, along): (usize, isize)) -> Option<usize> {
    let between = if lines == 1 { len } else { usize::try_from(between).ok()? };
    ((len == 1 || along == 1) && between >= len).then_some(between)
}
