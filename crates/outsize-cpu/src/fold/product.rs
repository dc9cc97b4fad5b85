//! Products.

use std::marker::PhantomData;
use std::ops::Mul;

use bytemuck::Zeroable;
use outsize_core::Element;

use super::sum::wrapping_rule;
use super::{Rule, State};

/// Floats, strictly in order. In any other, `0 * 1e30 * 1e30` might be `0 * inf`.
pub(super) struct Product<T>(PhantomData<T>);

impl<T: Element + Zeroable + Mul<Output = T>> Rule for Product<T> {
    type Item = T;
    type Result = T;
    type Main = T;
    type Extra = ();

    const EMPTY: State<Self> = (bytemuck::zeroed(), ());
    const SCANS: bool = true;

    /// Starts from the first element, since complex 1 times an infinity has a NaN part.
    #[inline(always)]
    fn step((product, ()): State<Self>, seen: usize, item: T) -> State<Self> {
        (if seen == 0 { item } else { product * item }, ())
    }

    fn merge(state: State<Self>, seen: usize, later: State<Self>, _: usize) -> State<Self> {
        Self::step(state, seen, later.0)
    }

    #[inline(always)]
    fn result((product, ()): State<Self>) -> T {
        product
    }
}

wrapping_rule!(WrappingProduct, 1, wrapping_mul);
