//! Merges neighbouring axes, so that loops are long and kernels are few.

use crate::Layout;

/// Takes the axes in `order`, outer ones first, and merges each into the one before it where
/// every layout steps across both as if they were one. Returns the new extents, how many of them
/// are outer, and the new layouts.
pub(super) fn merge(
    order: &[usize],
    extents: &[usize],
    inner: &[bool],
    layouts: &[Layout],
) -> (Vec<usize>, usize, Vec<Layout>) {
    // Each merged axis keeps the strides of the last axis in it.
    let mut merged: Vec<(usize, usize)> = Vec::new();
    for &axis in order {
        let continues = |last: usize| {
            let steps_evenly = |Layout { strides, .. }: &Layout| {
                strides[axis].checked_mul(extents[axis] as isize) == Some(strides[last])
            };
            inner[last] == inner[axis] && layouts.iter().all(steps_evenly)
        };
        match merged.last_mut() {
            Some((last, extent)) if continues(*last) => {
                (*last, *extent) = (axis, *extent * extents[axis])
            }
            _ => merged.push((axis, extents[axis])),
        }
    }

    let outer_rank = merged.iter().filter(|(axis, _)| !inner[*axis]).count();
    let rank = merged.len().max(outer_rank + 1);
    let mut extents: Vec<usize> = merged.iter().map(|&(_, extent)| extent).collect();
    extents.resize(rank, 1);
    let relaid = |layout: &Layout| {
        let mut strides: Vec<isize> =
            merged.iter().map(|&(axis, _)| layout.strides[axis]).collect();
        strides.resize(rank, 0);
        Layout { offset: layout.offset, strides }
    };
    (extents, outer_rank, layouts.iter().map(relaid).collect())
}
