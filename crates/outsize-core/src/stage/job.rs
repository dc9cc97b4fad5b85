//! A stage with its buffers, checked so that a backend may trust every position.

use super::{Expr, Stage};
use crate::{Buffer, DType, Result, bail};

/// A stage and the buffers that it reads and writes.
///
/// Every unguarded load and every store stays inside its buffer, and no two stores of an output
/// share a position.
pub struct Job<'a> {
    stage: &'a Stage,
    sources: Vec<&'a Buffer>,
    targets: Vec<&'a mut Buffer>,
}

impl<'a> Job<'a> {
    /// Checks the promises above. A failure is a bug in whatever built the stage.
    pub fn new(
        stage: &'a Stage,
        sources: Vec<&'a Buffer>,
        targets: Vec<&'a mut Buffer>,
    ) -> Result<Self> {
        let Stage { program, bindings } = stage;
        let fits = |buffer: &Buffer, dtype: DType, slot: usize| {
            let span = bindings.layouts[slot].span(&bindings.extents);
            *span.start() >= 0 && (*span.end() as usize) < buffer.size() / dtype.itemsize()
        };
        let loads_fit = program.instructions.iter().all(|instruction| match instruction.expr {
            Expr::Load { source, layout, guard: None } => {
                fits(sources[source], instruction.dtype, layout)
            }
            _ => true,
        });
        let stores_fit = program.outputs.iter().enumerate().all(|(position, output)| {
            let per_row = program.row_outputs.contains(&position);
            let extents = if per_row { bindings.outer() } else { &bindings.extents };
            output.layout().is_none_or(|slot| {
                fits(targets[position], program.target_dtype(position), slot)
                    && bindings.layouts[slot].is_one_to_one(extents)
            })
        });
        if !(loads_fit && stores_fit) {
            bail!(Internal, "a stage reaches outside its buffers, which is a bug: {stage:?}");
        }
        Ok(Self { stage, sources, targets })
    }

    /// The stage, the buffers that it reads, and the one that each output writes.
    pub fn into_parts(self) -> (&'a Stage, Vec<&'a Buffer>, Vec<&'a mut Buffer>) {
        (self.stage, self.sources, self.targets)
    }
}
