//! The least or the greatest element, and where it is.

use std::marker::PhantomData;

use outsize_core::Element;

use super::{Rule, State, in_lanes};
use crate::item::Item;

pub(super) trait Real: Element + PartialOrd {
    const LEAST: Self;
    const GREATEST: Self;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! real {
    ($least:ident..$greatest:ident: $($type:ty)+) => {$(
        impl Real for $type {
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;
        }
    )+};
}
real!(MIN..MAX: i8 i16 i32 i64 u8 u16 u32 u64);
real!(NEG_INFINITY..INFINITY: f32 f64);

pub(super) struct Extreme<T, const GREATEST: bool>(PhantomData<T>);

impl<T: Real, const GREATEST: bool> Extreme<T, GREATEST> {
    const WORST: T = if GREATEST { T::LEAST } else { T::GREATEST };

    #[inline(always)]
    fn exceeds(item: T, best: T) -> bool {
        if GREATEST { item > best } else { item < best }
    }

    #[inline(always)]
    fn better(best: T, item: T) -> T {
        if Self::exceeds(item, best) | item.is_nan() { item } else { best }
    }

    #[inline(always)]
    fn of(items: &[Item<T>]) -> T {
        if const { T::DTYPE.is_inexact() } {
            return in_lanes::<32, T, T>([items; 2], Self::WORST, |item, _| item, Self::better);
        }
        let mut best = Self::WORST;
        for item in items {
            best = Self::better(best, item.get());
        }
        best
    }
}

impl<T: Real, const GREATEST: bool> Rule for Extreme<T, GREATEST> {
    type Item = T;
    type Result = T;
    type Main = T;
    type Extra = ();

    const EMPTY: State<Self> = (Self::WORST, ());

    #[inline(always)]
    fn step((best, ()): State<Self>, _: usize, item: T) -> State<Self> {
        (Self::better(best, item), ())
    }

    #[inline(always)]
    fn run(state: State<Self>, seen: usize, items: &[Item<T>]) -> State<Self> {
        Self::step(state, seen, Self::of(items))
    }

    fn merge(state: State<Self>, seen: usize, later: State<Self>, _: usize) -> State<Self> {
        Self::step(state, seen, later.0)
    }

    #[inline(always)]
    fn result((best, ()): State<Self>) -> T {
        best
    }
}

pub(super) struct ArgExtreme<T, const GREATEST: bool>(PhantomData<T>);

impl<T: Real, const GREATEST: bool> ArgExtreme<T, GREATEST> {
    #[inline(always)]
    fn displaces(item: T, best: T) -> bool {
        Extreme::<T, GREATEST>::exceeds(item, best) | (item.is_nan() & !best.is_nan())
    }
}

impl<T: Real, const GREATEST: bool> Rule for ArgExtreme<T, GREATEST> {
    type Item = T;
    type Result = i64;
    type Main = T;
    type Extra = usize;

    const EMPTY: State<Self> = (Extreme::<T, GREATEST>::WORST, 0);

    #[inline(always)]
    fn step((best, at): State<Self>, seen: usize, item: T) -> State<Self> {
        let displaces = Self::displaces(item, best);
        (if displaces { item } else { best }, if displaces { seen } else { at })
    }

    /// Finds the extreme first, and looks for its position only if it is a new record.
    #[inline(always)]
    fn run(state: State<Self>, seen: usize, items: &[Item<T>]) -> State<Self> {
        let best = Extreme::<T, GREATEST>::of(items);
        if !Self::displaces(best, state.0) {
            return state;
        }
        // A block is far shorter than 2^32, and a minimum vectorises where an early exit does not.
        let mut first = u32::MAX;
        for (i, item) in items.iter().enumerate() {
            let is_best = (item.get() == best) | item.get().is_nan();
            first = first.min(if is_best { i as u32 } else { u32::MAX });
        }
        (best, seen + first as usize)
    }

    fn merge(state: State<Self>, seen: usize, (best, at): State<Self>, _: usize) -> State<Self> {
        Self::step(state, seen + at, best)
    }

    #[inline(always)]
    fn result((_, at): State<Self>) -> i64 {
        at as i64
    }
}
