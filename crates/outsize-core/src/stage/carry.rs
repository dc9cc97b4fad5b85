//! Folds of rows that are cut into stretches, each a stage of its own.
//!
//! What one stretch leaves for the next is a few values for each row, its state. They are computed
//! with ordinary ops, so a backend needs nothing new.

use super::{Builder, Fold, Value};
use crate::op::term::{Term, with_terms};
use crate::{DType, Kind, Layout, Literal, Op};

/// A box in the inner axes of a stage. Boxes are taken in row-major order.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    /// How many outer axes come before those below.
    pub outer_rank: usize,
    /// The extents of the whole row.
    pub row: &'a [usize],
    /// Where the box begins.
    pub start: &'a [usize],
    /// Its extents.
    pub extents: &'a [usize],
    /// How many elements of the row came before.
    pub seen: usize,
}

impl Fold {
    /// The most bytes in the state of a fold of `dtype`.
    pub fn state_bytes(self, dtype: DType) -> usize {
        match self {
            Self::Prod | Self::Min | Self::Max => dtype.itemsize(),
            Self::Sum => 2 * dtype.itemsize(),
            Self::ArgMin | Self::ArgMax => dtype.itemsize() + size_of::<i64>(),
            Self::SquaredDeviations => 5 * dtype.itemsize(),
        }
    }

    /// The state before any stretch, given the row's `first` element.
    pub fn open(self, builder: &mut Builder, first: Value) -> Vec<Value> {
        let dtype = builder.dtype(first);
        let zero = builder.constant(Literal::new(false).astype(dtype));
        match self {
            Self::Sum if dtype.is_inexact() => vec![zero; 2],
            Self::Sum => vec![zero],
            Self::Prod | Self::Min | Self::Max => vec![first],
            Self::ArgMin | Self::ArgMax => vec![first, builder.constant(Literal::new(0_i64))],
            // Measuring from the first element keeps a large level out of the rounding.
            Self::SquaredDeviations => vec![zero, zero, zero, zero, first],
        }
    }

    /// The state after a stretch whose elements are `x`.
    pub fn advance(
        self,
        builder: &mut Builder,
        state: &[Value],
        x: Value,
        stretch: Stretch<'_>,
    ) -> Vec<Value> {
        // A product goes on strictly in order, or `0 * 1e30 * 1e30` might be `0 * inf`.
        let x = if self == Self::Prod { self.resume(builder, state, x, stretch) } else { x };
        with_terms(builder, &[&[x], state].concat(), |terms| {
            let (x, state) = (terms[0], &terms[1..]);
            let next = match self {
                Self::Sum => add(state, folded(self, x)),
                Self::Prod => vec![folded(self, x)],
                Self::Min => vec![state[0].min(folded(self, x))],
                Self::Max => vec![state[0].max(folded(self, x))],
                Self::ArgMin | Self::ArgMax => first_extreme(self, state, x, stretch),
                Self::SquaredDeviations => deviations(state, x, stretch),
            };
            next.into_iter().map(|term| term.value).collect()
        })
    }

    /// The fold of all the stretches so far.
    pub fn close(self, builder: &mut Builder, state: &[Value]) -> Value {
        match (self, state) {
            (Self::Sum | Self::SquaredDeviations, &[total, lost, ..]) => {
                builder.map(Op::Add, &[total, lost])
            }
            (Self::ArgMin | Self::ArgMax, _) => state[1],
            _ => state[0],
        }
    }

    /// The elements `x`, with all that came before them added or multiplied into the first.
    pub fn resume(
        self,
        builder: &mut Builder,
        state: &[Value],
        x: Value,
        stretch: Stretch<'_>,
    ) -> Value {
        let mut within = Layout::dense(stretch.extents);
        within.strides.splice(..0, vec![0; stretch.outer_rank]);
        let position = builder.index(within);
        let first = builder.scalar(Literal::new(if stretch.seen > 0 { 0_i64 } else { -1 }));
        let resumes = builder.map(Op::Equal, &[position, first]);
        let before = self.close(builder, state);
        let op = if self == Self::Prod { Op::Multiply } else { Op::Add };
        let joined = builder.map(op, &[before, x]);
        builder.select(resumes, joined, x)
    }
}

fn folded(fold: Fold, x: Term<'_>) -> Term<'_> {
    x.then(|builder| builder.reduce(fold, x.value))
}

/// A number of the dtype of `like` that is no part of the program.
fn scalar(like: Term<'_>, number: Literal) -> Term<'_> {
    let number = number.astype(like.dtype());
    like.then(|builder| builder.scalar(number))
}

/// Adds to a sum. That of floats comes with what rounding has kept out of it, by Knuth's two-sum.
fn add<'a>(sum: &[Term<'a>], term: Term<'a>) -> Vec<Term<'a>> {
    let &[total, lost] = sum else { return vec![sum[0] + term] };
    let term = term + lost;
    let next = total + term;
    let taken = next - total;
    let lost = (total - (next - taken)) + (term - taken);
    // An infinite sum has NaN for its error.
    let finite = |part: Term<'a>| part.unless(!part.isfinite(), 0.0);
    match lost.dtype().kind() {
        Kind::Complex => vec![next, finite(lost.re()).plus_i(finite(lost.im()))],
        _ => vec![next, finite(lost)],
    }
}

fn first_extreme<'a>(
    fold: Fold,
    state: &[Term<'a>],
    x: Term<'a>,
    stretch: Stretch<'_>,
) -> Vec<Term<'a>> {
    let (extreme, passes) =
        if fold == Fold::ArgMax { (Fold::Max, Op::Greater) } else { (Fold::Min, Op::Less) };
    let (best, best_at) = (state[0], state[1]);
    let (rival, rival_at) = (folded(extreme, x), position_in_row(folded(fold, x), stretch));
    let beats = |a: Term<'a>, b: Term<'a>| a.with(passes, b) | (a.differs(a) & b.equals(b));
    let wins = beats(rival, best) | (!beats(best, rival) & rival_at.below(best_at));
    vec![best.unless(wins, rival), best_at.unless(wins, rival_at)]
}

fn position_in_row<'a>(mut in_box: Term<'a>, stretch: Stretch<'_>) -> Term<'a> {
    let like = in_box;
    let number = |n: usize| scalar(like, Literal::new(n as i64));
    let row = Layout::dense(stretch.row).strides;
    let mut position = like.constant(0.0);
    for axis in (0..row.len()).rev() {
        let extent = number(stretch.extents[axis]);
        let index = in_box.with(Op::Remainder, extent) + number(stretch.start[axis]);
        position = position + index * number(row[axis] as usize);
        in_box = in_box.with(Op::FloorDivide, extent);
    }
    position
}

/// The merge of Chan, Golub and LeVeque. The state is the squares, the sum, and their origin.
fn deviations<'a>(state: &[Term<'a>], x: Term<'a>, stretch: Stretch<'_>) -> Vec<Term<'a>> {
    let (squares, sum, origin) = (&state[..2], &state[2..4], state[4]);
    let (seen, len) = (stretch.seen as f64, stretch.extents.iter().product::<usize>() as f64);
    let number = |n: f64| scalar(x, Literal::new(n));
    let own_sum = folded(Fold::Sum, x - origin);
    let gap = own_sum / number(len) - (sum[0] + sum[1]) / number(seen.max(1.0));
    let between = gap * (gap * number(seen * len / (seen + len)));
    let more_squares = folded(Fold::SquaredDeviations, x) + between;
    [add(squares, more_squares), add(sum, own_sum), vec![origin]].concat()
}
