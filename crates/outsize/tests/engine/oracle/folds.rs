//! Reductions, scans and matrix products.

use outsize::{DType, Kind};

use super::dtypes::{Precision, precision, promote, total, working};
use super::elementwise::apply;
use super::functions::precedes;
use super::running::{Running, SUM_ERROR};
use super::value::{Number, finite_size};
use super::{Tensor, Value, broadcast};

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
        _ if len == 0 => return None,
        "min" | "max" => by_rows(x, x.dtype, &|row| extreme(row, name == "max", x.dtype).0),
        _ => by_rows(x, DType::Int64, &|row| extreme(row, name == "argmax", x.dtype).1),
    })
}

/// The greatest or least value, and its position.
fn extreme(row: &[Value], is_greatest: bool, dtype: DType) -> (Value, Value) {
    let beats = |a: Value, b: Value| match (a, b) {
        (Value::Int(a), Value::Int(b)) => a != b && (a > b) == is_greatest,
        _ if a.is_nan() || b.is_nan() => !b.is_nan(),
        _ => a.number() != b.number() && precedes(b.number(), a.number()) == is_greatest,
    };
    // The least error in a real part can break a tie between complex numbers.
    let is_complex = dtype.kind() == Kind::Complex;
    if !row.iter().all(|value| value.is_known() && (!is_complex || value.error() == 0.0)) {
        return (Value::Unknown, Value::Unknown);
    }
    let at =
        (0..row.len()).fold(0, |best, next| if beats(row[next], row[best]) { next } else { best });
    let (best, position) = (row[at], Value::Int(at as i128));
    let (Value::Float(z, own_error), false) = (best, is_complex) else { return (best, position) };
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
        sum.estimate()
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
        let sum = Running::plain_sum(dtype, k);
        sum.of((0..k).map(|step| products.values[first + step * n]))
    });
    product.shape =
        batch.into_iter().chain(has_rows.then_some(m)).chain(has_columns.then_some(n)).collect();
    Some(product)
}
