//! Maps that cannot move aligned packets, as stencils cannot. Neighbouring threads take neighbouring
//! elements, and each takes several a fixed distance apart, which share their index arithmetic.

use std::ops::Range;

use outsize_core::stage::Expr;
use outsize_core::{Layout, Stage};

/// The threads that share a strip of the last axis.
pub(crate) const STRIP_THREADS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Strips {
    /// The layout slot of each guard that is the same all over the [`interior`], and whether its
    /// positions are negative there. Elements inside are computed by code without those guards.
    pub settled: Vec<(usize, bool)>,
}

impl Strips {
    pub(super) fn new(stage: &Stage) -> Self {
        let extents = &stage.bindings.extents;
        let inside: Vec<_> = (0..extents.len()).map(|axis| interior(stage, axis)).collect();
        let size: usize = inside.iter().map(ExactSizeIterator::len).product();
        // The rim is computed an element at a time.
        let pays = size > extents.iter().product::<usize>() / 4 * 3;
        let settle = |(slot, axis, layout): (usize, usize, &Layout)| {
            (
                slot,
                layout
                    .offset
                    .wrapping_add(layout.strides[axis].wrapping_mul(inside[axis].start as isize))
                    < 0,
            )
        };
        Self {
            settled: if pays { straight_guards(stage).map(settle).collect() } else { Vec::new() },
        }
    }
}

/// The longest stretch of an axis in which no guard along it changes.
pub(crate) fn interior(stage: &Stage, axis: usize) -> Range<usize> {
    let extent = stage.bindings.extents[axis];
    let seam = |(_, _, layout): (usize, usize, &Layout)| {
        let (offset, step) = (layout.offset as i128, layout.strides[axis] as i128);
        let last_alike =
            if step > 0 { (-1 - offset).div_euclid(step) } else { offset.div_euclid(-step) };
        (last_alike + 1).clamp(0, extent as i128) as usize
    };
    let own = straight_guards(stage).filter(|&(_, along, _)| along == axis);
    let mut seams: Vec<usize> = own.map(seam).chain([0, extent]).collect();
    seams.sort_unstable();
    seams
        .windows(2)
        .map(|pair| pair[0]..pair[1])
        .max_by_key(ExactSizeIterator::len)
        .unwrap_or(0..extent)
}

/// The slot, axis and layout of each guard that depends on one axis alone.
fn straight_guards(
    Stage { program, bindings }: &Stage,
) -> impl Iterator<Item = (usize, usize, &Layout)> {
    program.instructions.iter().filter_map(|instruction| {
        let Expr::Negative { layout: slot, .. } = instruction.expr else { return None };
        let layout = &bindings.layouts[slot];
        let mut axes = (0..layout.strides.len()).filter(|&axis| layout.strides[axis] != 0);
        let axis = axes.next()?;
        axes.next().is_none().then_some((slot, axis, layout))
    })
}
