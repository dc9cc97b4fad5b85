//! Reductions, scans, matrix products and counts. Bounds hold for any order of combination.

use outsize::{DType, Kind};

use super::dtypes::{Precision, precision, promote, round, total, working};
use super::elementwise::apply;
use super::value::{Number, finite_size};
use super::{Tensor, Value, broadcast};

/// The error of a sum of any length, in epsilons of the sum of its terms' sizes.
const SUM_ERROR: f64 = 8.0;
/// Sums of multiples of this are exact for as long as they stay small.
const GRID: f64 = 1.0 / 16.0;

/// A running sum or product.
#[derive(Clone)]
struct Running {
    dtype: DType,
    is_product: bool,
    whole: i128,
    number: Number,
    /// What rounding has kept out of a sum.
    lost: Number,
    /// From the terms: absolute for a sum, relative for a product.
    error: f64,
    /// The largest that any partial result can be, and the least that a nonzero product can.
    ceiling: f64,
    floor: f64,
    /// How many terms can cause rounding.
    roundings: f64,
    /// A sum's own error, as in [`SUM_ERROR`].
    epsilons: f64,
}

impl Running {
    fn new(dtype: DType, is_product: bool) -> Self {
        let start = f64::from(is_product);
        Self {
            dtype,
            is_product,
            whole: is_product.into(),
            number: start.into(),
            lost: Number::ZERO,
            error: 0.0,
            ceiling: start,
            floor: 1.0,
            roundings: 0.0,
            epsilons: SUM_ERROR,
        }
    }

    fn push(&mut self, term: Value) {
        match term {
            Value::Unknown => self.error = f64::INFINITY,
            Value::Int(n) if self.is_product => self.whole = self.whole.wrapping_mul(n),
            Value::Int(n) => self.whole = self.whole.wrapping_add(n),
            Value::Float(z, error) if self.is_product => {
                let size = z.norm();
                self.number = match self.dtype.kind() {
                    Kind::Complex => self.number * z,
                    _ => (self.number.re * z.re).into(),
                };
                self.error += if error > 0.0 { 2.0 * error / size } else { 0.0 };
                if size.is_finite() && size > 0.0 {
                    self.ceiling *= size.max(1.0);
                    self.floor *= size.min(1.0);
                }
                self.roundings += f64::from(z.im != 0.0 || (size != 1.0 && size != 0.0));
            }
            Value::Float(z, error) => {
                let sum = self.number + z;
                let taken = sum - self.number;
                self.lost += (self.number - (sum - taken)) + (z - taken);
                self.number = sum;
                self.error += error;
                self.ceiling += finite_size(z);
                self.roundings +=
                    f64::from((z.re / GRID).fract() != 0.0 || (z.im / GRID).fract() != 0.0);
            }
        }
    }

    fn value(&self) -> Value {
        let Precision { epsilon, tiny, max } = precision(working(self.dtype));
        let is_complex = self.dtype.kind() == Kind::Complex;
        let is_exact = self.roundings == 0.0 && self.error == 0.0;
        if !self.error.is_finite() {
            Value::Unknown
        } else if !self.dtype.is_inexact() {
            Value::wrapped(self.whole, self.dtype)
        } else if self.ceiling > max / 4.0 {
            Value::Unknown
        } else if self.is_product {
            let relative = self.error + 3.0 * epsilon * self.roundings;
            let is_sound = relative < 0.01 && self.floor > 4.0 * tiny / epsilon;
            match is_sound && (self.number.is_finite() || !is_complex) {
                false => Value::Unknown,
                true if is_exact && !is_complex => Value::rounded(self.number, self.dtype),
                true => {
                    Value::near(self.number, 1.5 * relative * finite_size(self.number), self.dtype)
                }
            }
        } else {
            let mend = |sum: f64, lost: f64| if sum.is_finite() { sum + lost } else { sum };
            let sum =
                Number::new(mend(self.number.re, self.lost.re), mend(self.number.im, self.lost.im));
            // The sign of a zero sum depends on the order.
            let has_zero = sum.re == 0.0 || (is_complex && sum.im == 0.0);
            match is_exact && self.ceiling * epsilon < GRID {
                true if has_zero => Value::near(sum, 0.0, self.dtype),
                true => Value::rounded(sum, self.dtype),
                false => Value::near(
                    sum,
                    self.error + self.epsilons * (epsilon * self.ceiling + tiny),
                    self.dtype,
                ),
            }
        }
    }

    fn of(mut self, terms: impl IntoIterator<Item = Value>) -> Value {
        terms.into_iter().for_each(|term| self.push(term));
        self.value()
    }
}

/// The reduction `name` over `axes`, which are in order and are dropped. `correction` is for `var`
/// and `std`.
pub fn reduce(name: &str, x: &Tensor, axes: &[usize], correction: f64) -> Option<Tensor> {
    let kept: Vec<_> = (0..x.shape.len()).filter(|axis| !axes.contains(axis)).collect();
    let shape: Vec<_> = kept.iter().map(|&axis| x.shape[axis]).collect();
    let len: usize = axes.iter().map(|&axis| x.shape[axis]).product();
    let by_rows = |x: &Tensor, dtype, fold: &dyn Fn(&[Value]) -> Value| {
        let rows = x.permute(&[&kept, axes].concat()).values;
        let values = (0..shape.iter().product()).map(|row: usize| fold(&rows[row * len..][..len]));
        Tensor { shape: shape.clone(), dtype, values: values.collect() }
    };
    let totals = |x: &Tensor, dtype, is_product| {
        by_rows(&x.astype(dtype), dtype, &|row| {
            Running::new(dtype, is_product).of(row.iter().copied())
        })
    };
    let divided = |x: Tensor, by: f64| {
        apply("divide", &x, &Tensor::from_fn(&[], x.dtype, |_| Value::rounded(by, x.dtype)))
    };
    let fractional = if x.dtype.is_inexact() { x.dtype } else { DType::Float64 };
    let truths = || x.astype(DType::Bool);
    Some(match name {
        "sum" | "prod" => totals(x, total(x.dtype), name == "prod"),
        "count_nonzero" => totals(&truths(), DType::Int64, false),
        "any" | "all" => totals(&truths(), DType::Bool, name == "all"),
        "mean" => divided(totals(x, working(fractional), false), len as f64)?.astype(fractional),
        "var" | "std" => {
            let wide = working(fractional);
            let squares =
                by_rows(&x.astype(wide), wide.real(), &|row| squared_deviations(row, wide));
            let variance = divided(squares, (len as f64 - correction).max(0.0))?;
            let result =
                if name == "std" { apply("sqrt", &variance, &variance)? } else { variance };
            result.astype(fractional.real())
        }
        _ if len == 0 || x.dtype.kind() == Kind::Complex => return None,
        "min" | "max" => by_rows(x, x.dtype, &|row| extreme(row, name == "max", x.dtype).0),
        _ => by_rows(x, DType::Int64, &|row| extreme(row, name == "argmax", x.dtype).1),
    })
}

/// The greatest or least value, and its position.
fn extreme(row: &[Value], is_greatest: bool, dtype: DType) -> (Value, Value) {
    let beats = |a: Value, b: Value| match (a, b) {
        (Value::Int(a), Value::Int(b)) => a != b && (a > b) == is_greatest,
        _ if a.is_nan() || b.is_nan() => !b.is_nan(),
        _ => a.number() != b.number() && (a.number().re > b.number().re) == is_greatest,
    };
    if !row.iter().all(Value::is_known) {
        return (Value::Unknown, Value::Unknown);
    }
    let at =
        (0..row.len()).fold(0, |best, next| if beats(row[next], row[best]) { next } else { best });
    let (best, position) = (row[at], Value::Int(at as i128));
    let Value::Float(z, own_error) = best else { return (best, position) };
    let is_close = |other: &&Value| (other.number().re - z.re).abs() <= other.error() + own_error;
    let rivals = || row.iter().filter(is_close);
    let error = rivals().map(|rival| rival.error()).fold(0.0, f64::max);
    let is_certain = rivals().all(|rival| best.allows(*rival)) && error == 0.0;
    (
        if is_certain { best } else { Value::near(z, error, dtype) },
        if error == 0.0 || rivals().count() == 1 { position } else { Value::Unknown },
    )
}

fn squared_deviations(row: &[Value], dtype: DType) -> Value {
    let Precision { epsilon, tiny, max } = precision(dtype);
    if !row.iter().all(Value::is_known) {
        return Value::Unknown;
    } else if !row.iter().all(|value| value.number().is_finite()) {
        return Value::rounded(f64::NAN, dtype.real());
    }
    let len = row.len() as f64;
    let sum = |term: &dyn Fn(Value) -> Number| {
        let mut sum = Running::new(DType::Complex128, false);
        row.iter().for_each(|&value| sum.push(Value::Float(term(value), 0.0)));
        sum.number + sum.lost
    };
    let mean = sum(&|value| value.number()) / len;
    let squares = sum(&|value| (value.number() - mean).norm_sqr().into()).re;
    let blur = |value: Value| value.error() + SUM_ERROR * epsilon * value.number().norm();
    let shift = sum(&|value| (2.0 * blur(value).powi(2)).into()).re.sqrt();
    let error =
        shift * (2.0 * squares.sqrt() + shift) + SUM_ERROR * (epsilon * squares + len * tiny);
    let is_in_range = sum(&|value| value.number().norm_sqr().into()).re * len < max / 16.0;
    if is_in_range { Value::near(squares.into(), error, dtype.real()) } else { Value::Unknown }
}

/// The cumulative sum or product along `axis`.
pub fn scan(x: &Tensor, axis: usize, is_product: bool, include_initial: bool) -> Tensor {
    let dtype = total(x.dtype);
    let mut shape = x.shape.clone();
    shape[axis] += usize::from(include_initial);
    let lanes: usize = shape[axis + 1..].iter().product();
    let (mut running, mut position) = (vec![Running::new(dtype, is_product); lanes], 0);
    let mut source = x.shape.clone();
    Tensor::from_fn(&shape, dtype, |index| {
        let lane = &mut running[position % lanes];
        position += 1;
        if index[axis] == 0 {
            *lane = Running::new(dtype, is_product);
        }
        if let Some(along) = index[axis].checked_sub(include_initial.into()) {
            source.copy_from_slice(index);
            source[axis] = along;
            lane.push(x.at(&source));
        }
        lane.value()
    })
}

/// The matrix product, if the shapes fit.
pub fn matmul(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let dtype = promote(a.dtype, b.dtype);
    let (has_rows, has_columns) = (a.shape.len() > 1, b.shape.len() > 1);
    let k = *a.shape.last()?;
    let a = if has_rows { a.clone() } else { a.reshape(&[1, k]) };
    let b = if has_columns { b.clone() } else { b.reshape(&[*b.shape.last()?, 1]) };
    let ((a_batch, &[m, _]), (b_batch, &[rows, n])) =
        (a.shape.split_last_chunk()?, b.shape.split_last_chunk()?);
    let batch = broadcast([a_batch, b_batch]).filter(|_| k == rows)?;

    let widened =
        |x: &Tensor, shape: &[usize]| x.astype(dtype).astype(working(dtype)).reshape(shape);
    let (a, b) = (
        widened(&a, &[a_batch, &[m, k, 1]].concat()),
        widened(&b, &[b_batch, &[1, k, n]].concat()),
    );
    // A product that overflows by itself may not when it is fused with an addition.
    let limit = precision(working(dtype)).max.sqrt();
    let [a, b] = [a, b].map(|mut factor| {
        let huge = factor.values.iter_mut().filter(|value| finite_size(value.number()) > limit);
        huge.for_each(|value| *value = Value::Unknown);
        factor
    });
    let products = apply("multiply", &a, &b)?;
    let mut position = 0;
    let mut product = Tensor::from_fn(&[&batch[..], &[m, n]].concat(), dtype, |_| {
        let first = position / n * n * k + position % n;
        position += 1;
        // GEMM adds up one term after another, and may fuse each with its product.
        let sum = Running { epsilons: SUM_ERROR + k as f64, ..Running::new(dtype, false) };
        sum.of((0..k).map(|step| products.values[first + step * n]))
    });
    product.shape =
        batch.into_iter().chain(has_rows.then_some(m)).chain(has_columns.then_some(n)).collect();
    Some(product)
}

/// The counts in equal bins, if every value is certain and the edges are distinct.
pub fn histogram(x: &Tensor, bins: usize, range: Option<(f64, f64)>) -> Option<Tensor> {
    let dtype = if x.dtype.is_inexact() { x.dtype } else { DType::Float64 };
    if dtype.kind() == Kind::Complex || x.share(|value| value.error() == 0.0) < 1.0 {
        return None;
    }
    let values = || x.values.iter().map(|value| value.number().re);
    let (spacing, (low, high)) = match range {
        Some(range) => (DType::Float64, range),
        None if !values().all(|x| x.abs() < 1e4) => return None,
        None => (dtype, (values().reduce(f64::min)?, values().reduce(f64::max)?)),
    };
    let step = round(round(high - low, spacing) / round(bins as f64, spacing), spacing);
    let edge = |at: usize| round(round(round(at as f64, spacing) * step, spacing) + low, spacing);
    let edges: Vec<_> = (0..bins).map(edge).chain([high]).map(|edge| round(edge, dtype)).collect();
    if !edges.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let inside = values().filter(|x| (edges[0]..=edges[bins]).contains(x));
    Some(count(inside.map(|x| edges[..bins].partition_point(|&edge| edge <= x) - 1), bins))
}

/// The counts of small whole numbers, if that is what the vector `x` holds.
pub fn bincount(x: &Tensor, minlength: usize) -> Option<Tensor> {
    let small = |value: &Value| match *value {
        Value::Int(n @ 0..100_000) => Some(n as usize),
        _ => None,
    };
    let bins = x.values.iter().map(small).collect::<Option<Vec<_>>>()?;
    let len = bins.iter().map(|bin| bin + 1).fold(minlength, usize::max);
    Some(count(bins.into_iter(), len))
}

fn count(bins: impl Iterator<Item = usize>, len: usize) -> Tensor {
    let mut counts = vec![0; len];
    bins.for_each(|bin| counts[bin] += 1);
    Tensor::from_fn(&[len], DType::Int64, |index| Value::Int(counts[index[0]]))
}
