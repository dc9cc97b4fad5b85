//! Evaluates nodes: asks the fuser for stages, has them placed, and runs them.

mod gemm;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use outsize_core::counters::{BYTES_STORED, STAGES};
use outsize_core::shape::Tuple;
use outsize_core::{Backend, Buffer, Error, ErrorKind, Job, Layout, Result};

use crate::fuse::{self, Fused, MAX_OUTPUTS, Needs, Policy};
use crate::graph::{Node, Operation, Recipe};
use crate::store::Storage;
use crate::{place, testing};

/// Stores every node of `roots`. The work may still be under way on a GPU when this returns.
pub(crate) fn evaluate(roots: Vec<Arc<Node>>) -> Result<()> {
    let evaluation = Evaluation::begin();
    match evaluation.store_all(roots.clone()) {
        // What did not fit may have been a temporary that only saved time.
        Err(error) if error.kind() == ErrorKind::Memory => {
            Evaluation(Policy { is_frugal: true, ..evaluation.0 }).store_all(roots)
        }
        outcome => outcome,
    }
}

/// The values of a node, computed if need be.
pub(crate) fn storage(node: &Arc<Node>) -> Result<Arc<Storage>> {
    evaluate(vec![node.clone()])?;
    Ok(node.storage().expect("the node was evaluated"))
}

/// Writes the elements of `node` into `buffer`, at the positions that `layout` gives.
pub(crate) fn write(
    node: &Arc<Node>,
    backend: &dyn Backend,
    buffer: &mut Buffer,
    layout: &Layout,
) -> Result<()> {
    Evaluation::begin().write(node, backend, buffer, layout)
}

/// One request for values.
#[derive(Clone, Copy)]
struct Evaluation(Policy);

impl Evaluation {
    fn begin() -> Self {
        static BEGUN: AtomicU64 = AtomicU64::new(0);
        Self(Policy { evaluation: BEGUN.fetch_add(1, Relaxed), is_frugal: false })
    }

    fn store_all(self, roots: Vec<Arc<Node>>) -> Result<()> {
        let mut groups = vec![distinct(roots)];
        while let Some(group) = groups.last_mut() {
            // Letting go of stored nodes lets a temporary be freed as soon as it has been read.
            let pending = std::iter::from_fn(|| group.pop_front())
                .filter_map(|node| node.recipe().map(|recipe| (node, recipe)));
            let next: Vec<_> = pending.take(MAX_OUTPUTS).collect();
            next.iter().rev().for_each(|(node, _)| group.push_front(node.clone()));
            if next.is_empty() {
                groups.pop();
            } else {
                groups.push(distinct(self.advance(&next)?));
            }
        }
        Ok(())
    }

    /// Stores at least one of `roots`, or returns what must be stored first.
    fn advance(self, roots: &[(Arc<Node>, Arc<Recipe>)]) -> Result<Needs> {
        for (node, recipe) in roots {
            match recipe.operation {
                _ if node.size() == 0 => {
                    node.store(place::run(&[], 0, |home| {
                        Ok(Storage::new(home, home.allocate(0)?))
                    })?);
                }
                Operation::Reshape => match recipe.inputs[0].storage() {
                    Some(same_bytes) => node.store(same_bytes),
                    None => return Ok(recipe.inputs.clone()),
                },
                Operation::Concat { axis } if fuse::is_written_by_parts(node, recipe, axis) => {
                    node.store(self.concatenate(node, recipe, axis)?);
                }
                Operation::MatMul => return gemm::multiply(node, &recipe.inputs),
                _ => continue,
            }
            return Ok(Needs::new());
        }
        match fuse::compute(roots, self.0) {
            Ok(fused) => self.store_results(&fused).map(|()| Needs::new()),
            Err(needs) => Ok(needs),
        }
    }

    fn store_results(self, fused: &Fused) -> Result<()> {
        let bindings = &fused.stage.bindings;
        let work = fused.stage.program.cost().saturating_mul(bindings.rows() * bindings.row_len());
        let stored = place::run(&fused.sources, work, |backend| {
            let buffers = fused.results.iter().map(|node| allocate(backend, node));
            let mut buffers = buffers.collect::<Result<Vec<_>>>()?;
            self.launch(fused, backend, buffers.iter_mut().collect())?;
            Ok(buffers.into_iter().map(move |buffer| Storage::new(backend, buffer)))
        })?;
        fused.results.iter().zip(stored).for_each(|(node, storage)| node.store(storage));
        Ok(())
    }

    fn concatenate(self, node: &Arc<Node>, recipe: &Recipe, axis: usize) -> Result<Arc<Storage>> {
        let work = node.size().saturating_mul(recipe.weight.cost / recipe.inputs.len() + 1);
        place::run(&node.sources(), work, |backend| {
            let mut buffer = allocate(backend, node)?;
            let mut layout = Layout::dense(&node.shape);
            for part in &recipe.inputs {
                self.write(part, backend, &mut buffer, &layout)?;
                layout.offset += part.shape[axis] as isize * layout.strides[axis];
            }
            Ok(Storage::new(backend, buffer))
        })
    }

    fn write(
        self,
        node: &Arc<Node>,
        backend: &dyn Backend,
        buffer: &mut Buffer,
        layout: &Layout,
    ) -> Result<()> {
        loop {
            match fuse::write(node, layout, self.0) {
                Ok(fused) => return self.launch(&fused, backend, vec![buffer]),
                Err(needs) => self.store_all(needs)?,
            }
        }
    }

    fn launch(self, fused: &Fused, backend: &dyn Backend, targets: Vec<&mut Buffer>) -> Result<()> {
        let sources = fused.sources.iter().map(|source| source.keep_on(backend));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        backend.run(Job::new(&fused.stage, sources.iter().map(Arc::as_ref).collect(), targets)?)?;
        STAGES.add(1);
        testing::note(&fused.stage);
        fused.inlined.iter().for_each(|node| node.note_inlined(self.0.evaluation));
        Ok(())
    }
}

fn allocate(backend: &dyn Backend, node: &Node) -> Result<Buffer> {
    let buffer = backend.allocate(node.bytes()).map_err(|why| {
        let (shape, dtype) = (Tuple(&node.shape), node.dtype);
        Error::new(
            why.kind(),
            format!("cannot store an array of shape {shape} and dtype {dtype}: {why}"),
        )
    })?;
    BYTES_STORED.add(node.bytes());
    Ok(buffer)
}

fn distinct(mut nodes: Vec<Arc<Node>>) -> VecDeque<Arc<Node>> {
    let mut seen = HashSet::new();
    nodes.retain(|node| seen.insert(Arc::as_ptr(node)));
    nodes.into()
}
