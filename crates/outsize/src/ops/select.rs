//! The elements that a sort would put at a few places, found without sorting.
//!
//! A sample suggests two values that bracket each place. One pass counts what lies below them, and
//! another keeps the few elements between. The counts make the answer exact: a poor sample only
//! costs time.

use outsize_core::shape::{self, Tuple};
use outsize_core::{DType, Kind, Result, bail};

use crate::parts::{Room, cuts};
use crate::{Array, Order, eval, s};

const SAMPLE: usize = 1 << 14;
/// Four standard deviations of where a median falls in the sample.
const MARGIN: usize = 2 * SAMPLE.isqrt();
/// Below this, a line is sorted sooner than the passes for one place are launched.
const LONG_LINE: usize = 1 << 18;
/// Each pair of neighbouring places takes its own passes.
const MOST_PLACES: usize = 16;
/// After so many samples, what is left is sorted.
const MOST_ROUNDS: usize = 8;

/// Whether selection beats a sort, for so many `places` in each of some `lines` of `len` elements.
pub(super) fn is_worthwhile(lines: usize, len: usize, places: usize) -> bool {
    places <= MOST_PLACES && len >= if lines == 1 { LONG_LINE } else { 16 * LONG_LINE }
}

impl Array {
    /// The first `k` of each line in the given order, and their int64 indices: the greatest if it
    /// is descending. Ties and NaN go as in a [sort](Order). Long lines are computed now.
    pub fn top_k(&self, k: usize, order: impl Into<Order>) -> Result<(Self, Self)> {
        let order = order.into();
        let axis = shape::axis(order.axis, self.ndim())?;
        let len = self.shape()[axis];
        if k > len {
            bail!(Value, "top_k cannot take {k} from axis {axis} of shape {}", Tuple(self.shape()));
        }
        let is_real = self.dtype().kind() != Kind::Complex;
        if !(is_real
            && self.size() > 0
            && (1..=len / 16).contains(&k)
            && is_worthwhile(self.size() / len, len, 1))
        {
            let indices = self.argsort(order)?.stretch(axis, 0..k)?;
            return Ok((self.gather_along(&indices, axis)?, indices));
        }
        let lines = self.moveaxis(&[order.axis], &[-1])?;
        let tops = cuts(lines.shape(), len)
            .map(|cut| lines.slice(&cut)?.ravel()?.top_of_vector(k, order.descending))
            .collect::<Result<Vec<_>>>()?;
        let shape = [&lines.shape()[..self.ndim() - 1], &[k]].concat();
        let joined = |part: usize| {
            let all = Self::concat(tops.iter().map(|top| &top[part]), 0)?;
            all.reshaped(&shape)?.moveaxis(&[-1], &[order.axis])
        };
        Ok((joined(0)?, joined(1)?.known_below(len)))
    }

    fn top_of_vector(&self, k: usize, descending: bool) -> Result<[Self; 2]> {
        let numbers = self.equal(self)?.count_nonzero(..)?.item::<i64>()? as usize;
        let is_candidate = match numbers.checked_sub(k) {
            Some(rest) if descending => self.greater_equal(&self.select(&[rest])?[0])?,
            Some(_) => self.less_equal(&self.select(&[k - 1])?[0])?,
            None => Self::ones(self.shape(), DType::Bool)?,
        };
        let candidates = is_candidate.compact(Some(self))?;
        let best = candidates.argsort(Order::from(0).descending(descending))?.stretch(0, 0..k)?;
        let top = [candidates.gather(&best, 0)?, is_candidate.flatnonzero()?.gather(&best, 0)?];
        eval(&top).map(|()| top)
    }

    /// The 0-d element at each of these rising `places` among all that are not NaN, sorted.
    pub(super) fn select(&self, places: &[usize]) -> Result<Vec<Self>> {
        self.before_reshaping().narrow(places, MOST_ROUNDS)
    }

    fn narrow(&self, places: &[usize], rounds: usize) -> Result<Vec<Self>> {
        if self.size() < LONG_LINE || rounds == 0 {
            let sorted = self.ravel()?.sort(0)?;
            return places.iter().map(|&place| sorted.slice(s![place as isize])?.eval()).collect();
        }
        let (sample, mut found) = (self.sample()?, Vec::new());
        let likely =
            |place: usize| (place as f64 / self.size() as f64 * sample.size() as f64) as usize;
        for close in places.chunk_by(|a, b| likely(*b) - likely(*a) < MARGIN) {
            let ends = [
                likely(close[0]).saturating_sub(MARGIN),
                (likely(close[close.len() - 1]) + MARGIN).min(sample.size() - 1),
            ];
            let [low, high] =
                [sample.slice(s![ends[0] as isize])?, sample.slice(s![ends[1] as isize])?];
            let below =
                [self.less(&low), self.less_equal(&low), self.less(&high), self.less_equal(&high)];
            let counts = below
                .into_iter()
                .map(|mask| mask?.count_nonzero(..))
                .collect::<Result<Vec<_>>>()?;
            eval(&counts)?;
            let counts = counts
                .iter()
                .map(|count| Ok(count.item::<i64>()? as usize))
                .collect::<Result<Vec<_>>>()?;

            let class = |place: usize| counts.iter().position(|&count| place < count);
            for alike in close.chunk_by(|a, b| class(*a) == class(*b)) {
                let (mask, skipped) = match class(alike[0]) {
                    Some(tie @ (1 | 3)) => {
                        found.extend(alike.iter().map(|_| [&low, &high][tie / 2].clone()));
                        continue;
                    }
                    Some(0) => (self.less(&low)?, 0),
                    Some(_) => (self.greater(&low)?.logical_and(self.less(&high)?)?, counts[1]),
                    None => (self.greater(&high)?, counts[3]),
                };
                let within: Vec<_> = alike.iter().map(|place| place - skipped).collect();
                found.extend(mask.compact(Some(self))?.narrow(&within, rounds - 1)?);
            }
        }
        Ok(found)
    }

    /// Evenly spaced elements, sorted, with infinity for NaN.
    fn sample(&self) -> Result<Self> {
        // A prime step is unlikely to stay in one column of a table.
        let is_prime = |n: &usize| (2..=n.isqrt()).all(|factor| !n.is_multiple_of(factor));
        let step = (self.size() / SAMPLE..).find(is_prime).expect("primes never end") as isize;
        let is_flat = self.ndim() == 1 || self.node.is_flat();
        let most =
            if is_flat { usize::MAX } else { (Room::now().part / self.dtype().itemsize()).max(1) };
        let (mut parts, mut passed) = (Vec::new(), 0_isize);
        for cut in cuts(self.shape(), most) {
            let part = self.slice(&cut)?.ravel()?;
            parts.push(part.slice(s![(-passed).rem_euclid(step)..;step])?.eval()?);
            passed += part.size() as isize;
        }
        let mut sample = Self::concat(&parts, 0)?;
        if self.dtype().is_inexact() {
            sample = sample.isnan()?.r#where(f64::INFINITY, &sample)?;
        }
        sample.sort(0)?.eval()
    }
}
