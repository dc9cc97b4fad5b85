//! The index space of a stage, and how arrays lie in it.

use outsize_core::View;

/// Rows up to this long stay in cache between sweeps.
const CACHED_ROW: usize = 1 << 14;
/// The same for rows that run across memory, of which many are in flight at once.
const CACHED_STRIDED_ROW: usize = 64;

/// Axes to loop over. Rows run along the inner ones.
#[derive(Clone, Debug)]
pub(super) struct Space {
    pub extents: Vec<usize>,
    pub inner: Vec<bool>,
}

/// The extents that are more than 1, with their axes.
fn long_axes(extents: &[usize]) -> impl Iterator<Item = (usize, usize)> + Clone {
    extents.iter().copied().enumerate().filter(|(_, extent)| *extent > 1)
}

/// Pairs off two lists of axes, if their extents are the same.
fn pair(
    these: impl Iterator<Item = (usize, usize)> + Clone,
    those: impl Iterator<Item = (usize, usize)> + Clone,
) -> Option<Vec<(usize, usize)>> {
    let extent = |(_, extent): (usize, usize)| extent;
    let matches = these.clone().map(extent).eq(those.clone().map(extent));
    matches.then(|| these.zip(those).map(|((this, _), (that, _))| (this, that)).collect())
}

impl Space {
    /// One row through all of `shape`.
    pub fn one_row(shape: &[usize]) -> Self {
        Self { extents: shape.to_vec(), inner: vec![true; shape.len()] }
    }

    pub fn size(&self) -> usize {
        self.extents.iter().product()
    }

    /// The long axes that are inner, or those that are outer.
    pub fn axes(&self, inner: bool) -> impl Iterator<Item = (usize, usize)> + Clone {
        long_axes(&self.extents).filter(move |(axis, _)| self.inner[*axis] == inner)
    }

    /// The long axes along which `at` stays on one element.
    pub fn axes_ignored_by(&self, at: &View) -> impl Iterator<Item = (usize, usize)> + Clone {
        long_axes(&self.extents).filter(|(axis, _)| at.walks()[*axis].is_none())
    }

    /// How many elements `at` reads.
    pub fn reach(&self, at: &View) -> usize {
        self.size() / self.axes_ignored_by(at).map(|(_, extent)| extent).product::<usize>()
    }

    /// Whether `at` stays on one element along each row.
    pub fn is_per_row(&self, at: &View) -> bool {
        self.axes(true).all(|(axis, _)| at.walks()[axis].is_none())
    }

    /// How many times a stage would compute each element that it reads at `at`.
    pub fn repeats(&self, at: &View) -> usize {
        let is_hoisted = |axis: usize| self.inner[axis] && self.is_per_row(at);
        self.axes_ignored_by(at).filter(|(axis, _)| !is_hoisted(*axis)).map(|(_, n)| n).product()
    }

    /// Whether a second sweep would find its row in cache.
    pub fn can_revisit_rows(&self) -> bool {
        let is_trailing = long_axes(&self.extents).is_sorted_by_key(|(axis, _)| self.inner[axis]);
        let row_len: usize = self.axes(true).map(|(_, extent)| extent).product();
        row_len <= if is_trailing { CACHED_ROW } else { CACHED_STRIDED_ROW }
    }

    /// The view of an array with one element for each element of the space.
    pub fn per_element(&self, shape: &[usize]) -> Option<View> {
        Some(self.view(shape, &pair(long_axes(&self.extents), long_axes(shape))?))
    }

    /// The view of an array with one element for each row.
    pub fn per_row(&self, shape: &[usize]) -> Option<View> {
        Some(self.view(shape, &pair(self.axes(false), long_axes(shape))?))
    }

    /// The view of a result that a stage could store.
    pub fn holding(&self, shape: &[usize]) -> Option<View> {
        self.per_row(shape).or_else(|| self.per_element(shape))
    }

    fn view(&self, shape: &[usize], pairs: &[(usize, usize)]) -> View {
        let walk = |axis| pairs.iter().find(|(own, _)| *own == axis).map(|&(_, other)| (other, 1));
        let axes = self.extents.iter().enumerate().map(|(axis, &extent)| (extent, walk(axis)));
        View::new(vec![0; shape.len()], axes)
    }

    /// Where to read the input of a reduction that is read at `at`, if each row of this space is
    /// exactly one of its results. `reduced` marks the axes of `input` that it drops.
    pub fn under_reduction(&self, at: &View, input: &[usize], reduced: &[bool]) -> Option<View> {
        if !self.is_per_row(at) || self.repeats(at) > 1 {
            return None;
        }
        let pairs = pair(self.axes(true), long_axes(input).filter(|(axis, _)| reduced[*axis]))?;
        let kept: Vec<usize> = (0..input.len()).filter(|&axis| !reduced[axis]).collect();
        let mut start = vec![0; input.len()];
        kept.iter().zip(at.start()).for_each(|(&axis, &first)| start[axis] = first);
        let mut walks: Vec<_> =
            at.walks().iter().map(|walk| walk.map(|(axis, step)| (kept[axis], step))).collect();
        pairs.into_iter().for_each(|(own, other)| walks[own] = Some((other, 1)));
        Some(View::new(start, self.extents.iter().copied().zip(walks)))
    }

    /// A space that holds the same result as this one, and in which such a reduction would fit.
    pub fn around_reduction(&self, at: &View, input: &[usize], reduced: &[bool]) -> Option<Self> {
        let own = Self { extents: input.to_vec(), inner: reduced.to_vec() };
        if self.axes_ignored_by(at).next().is_some() {
            // The result is broadcast, so its rows must run along the broadcast axes.
            let inner = at.walks().iter().map(Option::is_none).collect();
            let space = Self { extents: self.extents.clone(), inner };
            let fits = pair(space.axes(true), own.axes(true)).is_some();
            (fits && space.can_revisit_rows()).then_some(space)
        } else if own.per_row(&self.extents).is_some() {
            Some(own)
        } else {
            let row = own.axes(true).map(|(_, extent)| (extent, true));
            let (extents, inner) = self.extents.iter().map(|&n| (n, false)).chain(row).unzip();
            Some(Self { extents, inner })
        }
    }
}
