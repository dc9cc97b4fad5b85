//! The part of an array that a tile touches, and the layouts that find it once it is packed.

use outsize_core::Layout;

use super::{Access, Tile};
use crate::store::Region;

/// A gap of so many bytes is read through, rather than begin another run.
const SMALL_GAP: usize = 32;

/// What one or more accesses touch, in elements. Nearby loads of a stencil share one, which grows
/// a halo to hold them.
#[derive(Clone)]
pub(crate) struct Footprint<'a> {
    /// The first of the accesses.
    pub access: &'a Access,
    /// Its layout over the tile.
    layout: Layout,
    /// First the contiguous run, then each axis that repeats it, by rising stride.
    levels: Vec<Level>,
    /// Each access, and how many steps along each level it lies from the first.
    members: Vec<(usize, Vec<isize>)>,
}

#[derive(Clone, Copy)]
struct Level {
    /// `None` for the run.
    axis: Option<usize>,
    stride: usize,
    /// Steps from the first access's first element, in either direction.
    before: usize,
    after: usize,
}

impl Level {
    fn len(&self) -> usize {
        self.before.saturating_add(self.after).saturating_add(1)
    }
}

impl<'a> Footprint<'a> {
    /// As few as cover these numbered accesses of a tile without waste.
    pub(super) fn cover(
        accesses: impl Iterator<Item = (usize, &'a Access)>,
        tile: &Tile,
    ) -> Vec<Self> {
        let mut footprints: Vec<Self> = Vec::new();
        for (number, access) in accesses {
            let own = Self::of(number, access, tile);
            if !footprints.iter_mut().any(|known| known.absorb(&own).is_some()) {
                footprints.push(own);
            }
        }
        footprints
    }

    fn of(number: usize, access: &'a Access, tile: &Tile) -> Self {
        let layout = tile.rebase(&access.layout);
        let mut axes: Vec<_> =
            (0..tile.extents.len()).filter(|&axis| layout.strides[axis] != 0).collect();
        axes.sort_by_key(|&axis| layout.strides[axis].unsigned_abs());

        let mut levels = vec![Level { axis: None, stride: 1, before: 0, after: access.width - 1 }];
        for axis in axes {
            let (stride, run) = (layout.strides[axis].unsigned_abs(), levels[0].len());
            // What lies in a gap belongs to others, so a write leaves none in its runs.
            let gap = if access.writes { 0 } else { (run / 8).max(SMALL_GAP / access.itemsize) };
            let mut steps = tile.extents[axis] - 1;
            if levels.len() == 1 && stride <= run.saturating_add(gap) {
                steps = steps.saturating_mul(stride);
            } else {
                levels.push(Level { axis: Some(axis), stride, before: 0, after: 0 });
            }
            let last = levels.last_mut().expect("there is a run");
            let side = if layout.strides[axis] < 0 { &mut last.before } else { &mut last.after };
            *side = side.saturating_add(steps);
        }
        Self { access, layout, members: vec![(number, vec![0; levels.len()])], levels }
    }

    /// Grows a halo to hold the one access of `other`, if that takes no more than the two apart.
    fn absorb(&mut self, other: &Self) -> Option<()> {
        let is_like_load =
            |access: &Access| !access.writes && access.is_exact == self.access.is_exact;
        // Alike in every tile: the plan is made for the first, where `a` and `a.T` may coincide.
        let is_alike = self.access.operand == other.access.operand
            && self.access.layout.strides == other.access.layout.strides;
        if !(is_alike && is_like_load(self.access) && is_like_load(other.access)) {
            return None;
        }
        let mut distance = other.layout.offset.wrapping_sub(self.layout.offset) as i128;
        let (mut levels, mut shifts) = (self.levels.clone(), vec![0; self.levels.len()]);
        for ((level, own), shift) in levels.iter_mut().zip(&other.levels).zip(&mut shifts).rev() {
            let stride = level.stride as i128;
            *shift = isize::try_from((distance + stride / 2).div_euclid(stride)).ok()?;
            distance -= *shift as i128 * stride;
            level.before = level.before.max(own.before.saturating_add_signed(shift.checked_neg()?));
            level.after = level.after.max(own.after.saturating_add_signed(*shift));
        }
        (elements(&levels) <= elements(&self.levels) + elements(&other.levels)).then(|| {
            self.levels = levels;
            self.members.push((other.members[0].0, shifts));
        })
    }

    pub fn bytes(&self) -> f64 {
        elements(&self.levels) * self.access.itemsize as f64
    }

    /// What moving it costs, in bytes, if a break between two runs costs at most `dearest_break`.
    pub fn cost(&self, dearest_break: f64) -> f64 {
        let (run, itemsize) = (self.levels[0].len(), self.access.itemsize as f64);
        let gap =
            self.levels.get(1).map_or(f64::MAX, |next| next.stride.abs_diff(run) as f64 * itemsize);
        self.bytes() + elements(&self.levels[1..]) * gap.min(dearest_break)
    }

    pub fn region(&self) -> Region {
        let itemsize = self.access.itemsize;
        let first = self.levels.iter().fold(self.layout.offset, |at, level| {
            at.wrapping_sub_unsigned(level.before.wrapping_mul(level.stride))
        });
        let repeat = |level: &Level| (level.len(), level.stride.wrapping_mul(itemsize));
        Region {
            start: first.wrapping_mul(itemsize as isize),
            run: self.levels[0].len().saturating_mul(itemsize),
            repeats: self.levels[1..].iter().map(repeat).collect(),
        }
    }

    /// Each access, with its layout over the tile: in a buffer that begins with the array's byte
    /// `origin`, or else in the packed region.
    pub fn layouts(&self, origin: Option<usize>) -> impl Iterator<Item = (usize, Layout)> {
        self.members.iter().map(move |(access, shifts)| {
            let (mut layout, levels) = (self.layout.clone(), self.levels.iter().zip(shifts));
            if let Some(origin) = origin {
                let first = layout.offset.wrapping_sub_unsigned(origin / self.access.itemsize);
                let distances =
                    levels.map(|(level, shift)| shift.wrapping_mul(level.stride as isize));
                return (
                    *access,
                    Layout { offset: distances.fold(first, isize::wrapping_add), ..layout },
                );
            }
            let mut dense = 1;
            layout.offset = 0;
            for (level, shift) in levels {
                layout.offset += (level.before as isize + shift) * dense;
                if let Some(axis) = level.axis {
                    layout.strides[axis] = layout.strides[axis].signum() * dense;
                }
                dense *= level.len() as isize;
            }
            (*access, layout)
        })
    }
}

fn elements(levels: &[Level]) -> f64 {
    levels.iter().map(|level| level.len() as f64).product()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regions(
        loads: &[(isize, [isize; 2])],
        start: [usize; 2],
        extents: [usize; 2],
    ) -> Vec<Region> {
        let load = |&(offset, strides): &(isize, [isize; 2])| {
            Access::new(0, Layout { offset, strides: strides.to_vec() }, 1, false)
        };
        let accesses: Vec<_> = loads.iter().map(load).collect();
        let tile = Tile { start: start.to_vec(), extents: extents.to_vec() };
        Footprint::cover(accesses.iter().enumerate(), &tile).iter().map(Footprint::region).collect()
    }

    #[test]
    fn a_stencil_is_read_once_with_its_halo() {
        let loads = [1001, 1, 2001, 1000, 1002].map(|offset| (offset, [1000, 1]));
        let haloed = Region { start: 5100, run: 102, repeats: vec![(12, 1000)] };
        assert_eq!(regions(&loads, [5, 100], [10, 100]), [haloed]);
        assert_eq!(regions(&loads, [0, 0], [10, 998]), [Region::of(1..11_999)]);
    }

    #[test]
    fn steps_and_distant_loads_are_kept_apart() {
        let stepped = |start| Region { start, run: 1, repeats: vec![(7, 1000)] };
        let loads = [(6000, [0, -1000]), (900_000, [0, -1000])];
        assert_eq!(regions(&loads, [0, 0], [3, 7]), [stepped(0), stepped(894_000)]);
    }
}
