//! Steps that reduce, scan, count and multiply matrices.

use outsize::{Array, Axes, Result, Running};

use super::graph::{Graph, Id};
use super::leaves::fits;
use super::maps::Argument;
use crate::oracle::{counts, folds};

/// The reductions, then the rest.
#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "count_nonzero", "mean", "var",
    "std", "cumulative_sum", "cumulative_prod", "histogram", "bincount", "matmul",
];
const REDUCTIONS: &[&str] = WORDS.split_at(12).0;
/// No matrix product takes more multiplications than this.
const MAX_PRODUCTS: usize = 1_500_000;

fn reduce(name: &str, x: &Array, axes: Axes, correction: f64) -> Result<Array> {
    match name {
        "sum" => x.sum(axes),
        "prod" => x.prod(axes),
        "min" => x.min(axes),
        "max" => x.max(axes),
        "argmin" => x.argmin(axes),
        "argmax" => x.argmax(axes),
        "any" => x.any(axes),
        "all" => x.all(axes),
        "count_nonzero" => x.count_nonzero(axes),
        "mean" => x.mean(axes),
        "var" => x.var(axes, correction),
        _ => x.std(axes, correction),
    }
}

impl Graph {
    pub fn random_fold(&mut self, x: Id) -> Option<Id> {
        let mut axes: Vec<_> = (0..self[x].shape.len()).collect();
        match self.rng.u8(..4) {
            0 => {}
            1 => axes.retain(|_| self.rng.bool()),
            _ => axes = self.random_axis(x).into_iter().collect(),
        }
        match self.rng.u8(..16) {
            0..5 => {
                let (name, keepdims) = (self.pick(REDUCTIONS), self.one_in(3));
                self.reduction(name, x, &axes, keepdims)
            }
            5..8 => self.reduce_and_reuse(x, &axes),
            8 => self.softmax(x, &axes),
            9..11 => self.random_scan(x),
            11 => self.random_histogram(x),
            12 => self.random_bincount(x),
            _ => self.random_matmul(x),
        }
    }

    fn reduction(
        &mut self,
        name: &'static str,
        x: Id,
        axes: &[usize],
        keepdims: bool,
    ) -> Option<Id> {
        let (correction, mut kept) = (self.pick(&[0.0, 1.0]), self[x].shape.clone());
        let mut expected = folds::reduce(name, &self[x], axes, correction)?;
        let mut listed: Vec<_> = axes.iter().map(|&axis| self.spell(axis, kept.len())).collect();
        self.rng.shuffle(&mut listed);
        let given = if axes.len() == kept.len() { Axes::from(..) } else { listed[..].into() };
        if keepdims {
            axes.iter().for_each(|&axis| kept[axis] = 1);
            expected.shape = kept;
        }
        let text =
            format!("{name}(v{x}, {listed:?}, keepdims={keepdims}, correction={correction})");
        self.step(text, expected, move |v| {
            reduce(name, &v[x], given.clone().keepdims(keepdims), correction)
        })
    }

    /// Combines rows with their own reductions, several times over.
    fn reduce_and_reuse(&mut self, mut x: Id, axes: &[usize]) -> Option<Id> {
        for _ in 0..self.rng.usize(1..3) {
            let name = self.pick(REDUCTIONS);
            let of_row = self.reduction(name, x, axes, true)?;
            let function = self.pick(&["subtract", "subtract", "add", "multiply", "maximum"]);
            x = self.call(function, &[x, of_row].map(Argument::Step))?;
        }
        let name = self.pick(REDUCTIONS);
        if self.one_in(3) { self.reduction(name, x, axes, false) } else { Some(x) }
    }

    fn softmax(&mut self, x: Id, axes: &[usize]) -> Option<Id> {
        let peak = self.reduction("max", x, axes, true)?;
        let below = self.call("subtract", &[x, peak].map(Argument::Step))?;
        let weights = self.call("exp", &[Argument::Step(below)])?;
        let total = self.reduction("sum", weights, axes, true)?;
        self.call("divide", &[weights, total].map(Argument::Step))
    }

    fn random_scan(&mut self, mut x: Id) -> Option<Id> {
        let (axis, is_product, include_initial) =
            (self.random_axis(x)?, self.one_in(3), self.one_in(4));
        // A long product stays away from zero and infinity only if its factors are odd, or units.
        if is_product && self[x].shape[axis] > 20 {
            x = match self[x].dtype.is_inexact() {
                true => self.call("copysign", &[Argument::Number(1.into()), Argument::Step(x)])?,
                false => {
                    self.call("bitwise_or", &[Argument::Step(x), Argument::Number(1.into())])?
                }
            };
        }
        let expected = folds::scan(&self[x], axis, is_product, include_initial);
        let along =
            Running::from(self.spell(axis, expected.shape.len())).include_initial(include_initial);
        let name = if is_product { "cumulative_prod" } else { "cumulative_sum" };
        self.step(
            format!("{name}(v{x}, {axis}, include_initial={include_initial})"),
            expected,
            move |v| {
                if is_product { v[x].cumulative_prod(along) } else { v[x].cumulative_sum(along) }
            },
        )
    }

    fn random_histogram(&mut self, x: Id) -> Option<Id> {
        let bins = self.pick(&[1, 3, 8, 10, 64, 256, 1000, 20_000]);
        let range = self.pick(&[None, Some((-2.0, 2.0)), Some((0.1, 1.7)), Some((0.0, 100.0))]);
        let expected = counts::histogram(&self[x], bins, range)?;
        let text = format!("histogram(v{x}, {bins}, {range:?})");
        self.step(text, expected, move |v| Ok(v[x].histogram(bins, range)?.0))
    }

    fn random_bincount(&mut self, x: Id) -> Option<Id> {
        let mut x =
            self.reshape(x, &[self[x].values.len()]).filter(|&x| !self[x].dtype.is_inexact())?;
        if self.rng.bool() {
            let bins = Argument::Number(self.pick(&[2, 7, 100, 5000, 30_000]).into());
            x = self.call("remainder", &[Argument::Step(x), bins])?;
        }
        let minlength = self.pick(&[0, 0, 5, 300]);
        let expected = counts::bincount(&self[x], minlength)?;
        self.step(format!("bincount(v{x}, {minlength})"), expected, move |v| {
            v[x].bincount(minlength)
        })
    }

    fn random_matmul(&mut self, x: Id) -> Option<Id> {
        let (own, is_left) = (self[x].shape.clone(), self.rng.bool());
        let k = if is_left { *own.last()? } else { *own.get(own.len().saturating_sub(2))? };
        let mut batch = own[..own.len().saturating_sub(2)].to_vec();
        let (side, repeats) = (self.pick(&[1, 2, 3, 5, 16, 33, 70]), self.pick(&[1, 1, 1, 3]));
        match self.rng.u8(..3) {
            _ if repeats > 1 => batch.insert(0, repeats),
            0 => batch.clear(),
            1 => batch.iter_mut().for_each(|extent| *extent = self.pick(&[1, *extent])),
            _ => {}
        }
        let shape = match (self.one_in(6), is_left) {
            (true, _) => vec![k],
            (_, true) => [&batch[..], &[k, side]].concat(),
            _ => [&batch[..], &[side, k]].concat(),
        };
        let size: usize = own.iter().map(|&extent| extent.max(1)).product();
        if size * side * repeats > MAX_PRODUCTS || !fits(&shape) {
            return None;
        }
        let dtype = if self.one_in(4) { self.random_dtype() } else { self[x].dtype };
        let is_gram = self.one_in(5) && own.iter().all(|&extent| extent * size <= MAX_PRODUCTS);
        let other = if is_gram { self.matrix_transpose(x) } else { self.input(&shape, dtype) }?;
        let (a, b) = if is_left { (x, other) } else { (other, x) };
        let expected = folds::matmul(&self[a], &self[b])?;
        self.step(format!("matmul(v{a}, v{b})"), expected, move |v| v[a].matmul(&v[b]))
    }
}
