//! Sums whose error does not grow with their length.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use outsize_core::{Complex32, Complex64, Element, cast};

use super::{Rule, State, in_lanes};
use crate::item::Item;

/// So many doubles are few enough to add plainly.
const STRETCH: usize = 512;

/// A real or complex number in double precision.
pub(super) trait Double:
    Element + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    const ZERO: Self;

    /// The same, with zero for any part that is infinite or NaN.
    fn finite_part(self) -> Self;
}

impl Double for f64 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn finite_part(self) -> Self {
        if self.abs() < f64::INFINITY { self } else { 0.0 }
    }
}

impl Double for Complex64 {
    const ZERO: Self = Self::new(0.0, 0.0);

    #[inline(always)]
    fn finite_part(self) -> Self {
        Self::new(self.re.finite_part(), self.im.finite_part())
    }
}

/// A real or complex number in single precision.
pub(super) trait Single: Element + Mul<Output = Self> {
    type Double: Double;
}

impl Single for f32 {
    type Double = f64;
}

impl Single for Complex32 {
    type Double = Complex64;
}

/// The sum of the `term` of each item.
#[inline(always)]
pub(super) fn total<T: Element, D: Double>(items: &[Item<T>], term: impl Fn(T) -> D) -> D {
    in_lanes::<16, T, D>([items; 2], D::ZERO, |item, _| term(item), D::add)
}

#[inline(always)]
fn total_of_products<T: Element + Mul<Output = T>, D: Double>(factors: [&[Item<T>]; 2]) -> D {
    in_lanes::<16, T, D>(factors, D::ZERO, |a, b| cast(a * b), D::add)
}

/// Single precision, added up in double.
pub(super) struct WidenedSum<T>(PhantomData<T>);

impl<T: Single> Rule for WidenedSum<T> {
    type Item = T;
    type Result = T;
    type Main = T::Double;
    type Extra = ();

    const EMPTY: State<Self> = (Double::ZERO, ());
    const SCANS: bool = true;
    const PRODUCTS: bool = true;

    #[inline(always)]
    fn step((sum, ()): State<Self>, _: usize, item: T) -> State<Self> {
        (sum + cast(item), ())
    }

    #[inline(always)]
    fn run((sum, ()): State<Self>, _: usize, items: &[Item<T>]) -> State<Self> {
        (sum + total(items, cast), ())
    }

    #[inline(always)]
    fn product(a: T, b: T) -> T {
        a * b
    }

    #[inline(always)]
    fn run_products((sum, ()): State<Self>, factors: [&[Item<T>]; 2]) -> State<Self> {
        (sum + total_of_products(factors), ())
    }

    fn merge((sum, ()): State<Self>, _: usize, later: State<Self>, _: usize) -> State<Self> {
        (sum + later.0, ())
    }

    #[inline(always)]
    fn result((sum, ()): State<Self>) -> T {
        cast(sum)
    }
}

/// Double precision: the plain sum, and beside it the sum of its rounding errors.
pub(super) struct CompensatedSum<T>(PhantomData<T>);

impl<T: Double> Rule for CompensatedSum<T> {
    type Item = T;
    type Result = T;
    type Main = T;
    type Extra = T;

    const EMPTY: State<Self> = (T::ZERO, T::ZERO);
    const SCANS: bool = true;
    const PRODUCTS: bool = true;

    /// Knuth's two-sum.
    #[inline(always)]
    fn step((sum, error): State<Self>, _: usize, item: T) -> State<Self> {
        let next = sum + item;
        let taken = next - sum;
        (next, error + ((sum - (next - taken)) + (item - taken)))
    }

    #[inline(always)]
    fn run(mut state: State<Self>, _: usize, items: &[Item<T>]) -> State<Self> {
        for stretch in items.chunks(STRETCH) {
            state = Self::step(state, 0, total(stretch, |item| item));
        }
        state
    }

    #[inline(always)]
    fn product(a: T, b: T) -> T {
        a * b
    }

    #[inline(always)]
    fn run_products(mut state: State<Self>, [a, b]: [&[Item<T>]; 2]) -> State<Self> {
        for (a, b) in a.chunks(STRETCH).zip(b.chunks(STRETCH)) {
            state = Self::step(state, 0, total_of_products([a, b]));
        }
        state
    }

    fn merge((sum, error): State<Self>, _: usize, later: State<Self>, _: usize) -> State<Self> {
        Self::step((sum, error + later.1), 0, later.0)
    }

    /// An infinite sum has NaN for its error.
    #[inline(always)]
    fn result((sum, error): State<Self>) -> T {
        sum + error.finite_part()
    }
}

/// Defines a rule for integers. Signed ones wrap to the same bits as unsigned ones.
macro_rules! wrapping_rule {
    ($rule:ident, $identity:literal, $method:ident) => {
        pub(super) struct $rule<T>(PhantomData<T>);
        wrapping_rule!($rule, $identity, $method for u8 u16 u32 u64);
    };
    ($rule:ident, $identity:literal, $method:ident for $($type:ty)+) => {$(
        impl Rule for $rule<$type> {
            type Item = $type;
            type Result = $type;
            type Main = $type;
            type Extra = ();

            const EMPTY: State<Self> = ($identity, ());
            const SCANS: bool = true;

            #[inline(always)]
            fn step(state: State<Self>, _: usize, item: $type) -> State<Self> {
                (state.0.$method(item), ())
            }

            fn merge(state: State<Self>, _: usize, later: State<Self>, _: usize) -> State<Self> {
                Self::step(state, 0, later.0)
            }

            #[inline(always)]
            fn result(state: State<Self>) -> $type {
                state.0
            }
        }
    )+};
}
pub(super) use wrapping_rule;

wrapping_rule!(WrappingSum, 0, wrapping_add);
