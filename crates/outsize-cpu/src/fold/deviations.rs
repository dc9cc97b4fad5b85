//! The sum of squared deviations from the mean, in one pass over memory.

use std::marker::PhantomData;

use outsize_core::{Element, cast};

use super::sum::total;
use super::{Rule, State};
use crate::item::Item;

/// Keeps a row's first element as an origin, the mean's distance from it, and the squared
/// deviations, all in double precision. The origin keeps a large level out of the rounding.
pub(super) struct SquaredDeviations<T>(PhantomData<T>);

impl<T: Element> Rule for SquaredDeviations<T> {
    type Item = T;
    type Result = T;
    type Main = f64;
    type Extra = [f64; 2];

    const EMPTY: State<Self> = (0.0, [0.0; 2]);

    /// Welford's update.
    #[inline(always)]
    fn step((origin, [mean, squares]): State<Self>, seen: usize, item: T) -> State<Self> {
        let item: f64 = cast(item);
        let origin = if seen == 0 { item } else { origin };
        let deviation = (item - origin) - mean;
        let shift = deviation * (1.0 / (seen + 1) as f64);
        (origin, [mean + shift, squares + deviation * (deviation - shift)])
    }

    /// Two passes over elements that are in cache.
    #[inline(always)]
    fn run(state: State<Self>, seen: usize, items: &[Item<T>]) -> State<Self> {
        let origin = if seen == 0 { cast(items[0].get()) } else { state.0 };
        let mean = total(items, |item| cast::<T, f64>(item) - origin) / items.len() as f64;
        let squares = total(items, |item| {
            let deviation = (cast::<T, f64>(item) - origin) - mean;
            deviation * deviation
        });
        Self::merge(state, seen, (origin, [mean, squares]), items.len())
    }

    /// The update of Chan, Golub and LeVeque.
    #[inline(always)]
    fn merge(state: State<Self>, seen: usize, later: State<Self>, count: usize) -> State<Self> {
        if seen == 0 {
            return later;
        }
        let ((origin, [mean, squares]), (later_origin, [later_mean, later_squares])) =
            (state, later);
        let gap = (later_origin - origin) + (later_mean - mean);
        let shift = gap * (count as f64 / (seen + count) as f64);
        (origin, [mean + shift, squares + later_squares + gap * shift * seen as f64])
    }

    #[inline(always)]
    fn result((_, [_, squares]): State<Self>) -> T {
        cast(squares)
    }
}
