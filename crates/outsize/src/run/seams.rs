//! Takes apart the axes that a stage has merged, where a file in chunks has them apart.
//!
//! A tile of a merged axis is some whole rows, and so would touch every chunk that is a column.

use std::borrow::Cow;

use outsize_core::Stage;
use outsize_core::stage::{Expr, Output};

use crate::store::{Operand, Tier};

/// The same stage, whose axes each run along one axis of any file in chunks that it reads.
pub(super) fn opened<'a>(stage: &'a Stage, operands: &[Operand], tier: &Tier) -> Cow<'a, Stage> {
    let (program, mut opened) = (&stage.program, Cow::Borrowed(stage));
    // A scan runs along one axis.
    let is_scan = program.outputs.iter().any(|output| matches!(output, Output::Scan { .. }));
    for instruction in &program.instructions {
        let Expr::Load { source, layout, .. } = instruction.expr else { continue };
        for seam in operands[source].storage.seams(tier) {
            let (bindings, seam) = (&opened.bindings, seam / instruction.dtype.itemsize());
            let axes = 0..if is_scan { bindings.outer_rank } else { bindings.extents.len() };
            let crossing = axes.into_iter().find_map(|axis| {
                let (stride, extent) =
                    (bindings.layouts[layout].strides[axis].unsigned_abs(), bindings.extents[axis]);
                let steps = seam.checked_div(stride).filter(|steps| steps * stride == seam)?;
                ((2..extent).contains(&steps) && extent % steps == 0).then_some((axis, steps))
            });
            if let Some((axis, steps)) = crossing {
                split(opened.to_mut(), axis, steps);
            }
        }
    }
    opened
}

/// Makes two of an axis, the second of so many `steps`.
fn split(Stage { bindings, .. }: &mut Stage, axis: usize, steps: usize) {
    bindings.extents.splice(axis..=axis, [bindings.extents[axis] / steps, steps]);
    bindings.outer_rank += usize::from(axis < bindings.outer_rank);
    for layout in &mut bindings.layouts {
        layout.strides.insert(axis, layout.strides[axis].wrapping_mul(steps as isize));
    }
}
