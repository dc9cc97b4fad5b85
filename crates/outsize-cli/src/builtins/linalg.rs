//! Linear algebra.

use outsize::Operand;
use outsize::linalg::{
    self, Cutoff, Eigen, FactorSize, LeastSquares, LogDeterminant, NormOrder, Qr, Svd, Triangle,
};

use super::reduce::axes;
use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::{FromValue, Value};

/// The functions of other tables that `linalg.` reaches too.
pub const BORROWED: &[&str] = &["matmul", "matrix_transpose", "tensordot", "vecdot"];

pub const TABLE: &[Builtin] = &[
    Builtin(&["solve"], "x1|a, x2|b", |a| array(linalg::solve(&a.get("a")?, &a.get("b")?))),
    Builtin(&["inv"], "x|a", |a| array(linalg::inv(&a.x()?))),
    Builtin(&["det"], "x|a", |a| array(linalg::det(&a.x()?))),
    Builtin(&["slogdet"], "x|a", |a| {
        let LogDeterminant { sign, logabsdet } = linalg::slogdet(&a.x()?)?;
        Value::record(&["sign", "logabsdet"], [sign, logabsdet])
    }),
    Builtin(&["cholesky"], "x|a, *, upper=", |a| {
        let triangle = if a.get_or("upper", false)? { Triangle::Upper } else { Triangle::Lower };
        array(linalg::cholesky(&a.x()?, triangle))
    }),
    Builtin(&["qr"], "x|a, mode=", qr),
    Builtin(&["svd"], "x|a, full_matrices=, compute_uv=", svd),
    Builtin(&["svdvals"], "x", |a| array(linalg::svdvals(&a.x()?))),
    Builtin(&["eigh"], "x|a, UPLO=", |a| eigen(linalg::eigh(&a.x()?, triangle(a)?)?)),
    Builtin(&["eigvalsh"], "x|a, UPLO=", |a| array(linalg::eigvalsh(&a.x()?, triangle(a)?))),
    Builtin(&["eig"], "x|a", |a| eigen(linalg::eig(&a.x()?)?)),
    Builtin(&["eigvals"], "x|a", |a| array(linalg::eigvals(&a.x()?))),
    Builtin(&["pinv"], "x|a, rtol|rcond=", |a| array(linalg::pinv(&a.x()?, relative(a)?))),
    Builtin(&["matrix_rank"], "x|A, tol=, *, rtol=", |a| {
        let cutoff = match (a.get::<Option<Operand>>("tol")?, relative(a)?) {
            (None, cutoff) => cutoff,
            (Some(size), Cutoff::Rounding) => Cutoff::Absolute(size),
            _ => return Err(mistake!("matrix_rank takes tol or rtol, not both")),
        };
        array(linalg::matrix_rank(&a.x()?, cutoff))
    }),
    Builtin(&["lstsq"], "a, b, rcond|rtol=", |a| {
        let LeastSquares { solution, residuals, rank, singular_values } =
            linalg::lstsq(&a.get("a")?, &a.get("b")?, relative(a)?)?;
        let fields = &["solution", "residuals", "rank", "singular_values"];
        Value::record(fields, [solution, residuals, rank, singular_values])
    }),
    Builtin(&["norm"], "x, ord=, axis=, keepdims=", |a| {
        array(linalg::norm(&a.x()?, axes(a)?, a.get("ord")?))
    }),
    Builtin(&["vector_norm"], "x, *, axis=, keepdims=, ord=", |a| {
        array(linalg::vector_norm(&a.x()?, axes(a)?, a.get_or("ord", 2.0)?))
    }),
    Builtin(&["matrix_norm"], "x, *, keepdims=, ord=", |a| {
        let order = a.get_or("ord", NormOrder::Frobenius)?;
        array(linalg::matrix_norm(&a.x()?, order, a.get_or("keepdims", false)?))
    }),
    Builtin(&["cond"], "x, p=", |a| {
        array(linalg::cond(&a.x()?, a.get_or("p", NormOrder::Power(2.0))?))
    }),
    Builtin(&["matrix_power"], "x|a, n", |a| array(linalg::matrix_power(&a.x()?, a.get("n")?))),
    Builtin(&["cross"], "x1|a, x2|b, *, axis=", |a| {
        array(linalg::cross(&a.get("x1")?, &a.get("x2")?, a.get_or("axis", -1)?))
    }),
    Builtin(&["linalg.outer"], "x1, x2", |a| array(linalg::outer(&a.get("x1")?, &a.get("x2")?))),
    Builtin(&["linalg.diagonal"], "x, *, offset=", |a| {
        array(linalg::diagonal(&a.x()?, a.get_or("offset", 0)?))
    }),
    Builtin(&["linalg.trace"], "x, *, offset=, dtype=", |a| {
        array(linalg::trace(&a.x()?, a.get_or("offset", 0)?, a.get("dtype")?))
    }),
];

impl FromValue for NormOrder {
    fn from_value(value: &Value) -> Result<Self> {
        match value {
            Value::Str(name) => Ok(name.parse()?),
            _ => value.to().map(Self::Power),
        }
    }
}

/// The meaning of a parameter that takes one of a few words. The first is its default.
fn choice<T: Copy>(a: &Arguments, name: &str, words: &[(&str, T)]) -> Result<T> {
    a.convert(name, |value| {
        let chosen = words.iter().find(|(word, _)| match value {
            Value::Str(given) => given.eq_ignore_ascii_case(word),
            other => matches!(other, Value::None),
        });
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let quoted: Vec<_> = words.iter().map(|(word, _)| format!("'{word}'")).collect();
            value.is_not(&quoted.join(" or "))
        })
    })
}

fn triangle(a: &Arguments) -> Result<Triangle> {
    choice(a, "UPLO", &[("L", Triangle::Lower), ("U", Triangle::Upper)])
}

fn relative(a: &Arguments) -> Result<Cutoff> {
    Ok(a.get::<Option<Operand>>("rtol")?.map_or(Cutoff::Rounding, Cutoff::Relative))
}

fn eigen(Eigen { eigenvalues, eigenvectors }: Eigen) -> Result<Value> {
    Value::record(&["eigenvalues", "eigenvectors"], [eigenvalues, eigenvectors])
}

fn qr(a: &Arguments) -> Result<Value> {
    let modes = [
        ("reduced", Some(FactorSize::Reduced)),
        ("complete", Some(FactorSize::Complete)),
        ("r", None),
    ];
    let Some(size) = choice(a, "mode", &modes)? else { return array(linalg::qr_r(&a.x()?)) };
    let Qr { q, r } = linalg::qr(&a.x()?, size)?;
    Value::record(&["Q", "R"], [q, r])
}

fn svd(a: &Arguments) -> Result<Value> {
    let x = a.x()?;
    if !a.get_or("compute_uv", true)? {
        return array(linalg::svdvals(&x));
    }
    let size =
        if a.get_or("full_matrices", true)? { FactorSize::Complete } else { FactorSize::Reduced };
    let Svd { u, s, vh } = linalg::svd(&x, size)?;
    Value::record(&["U", "S", "Vh"], [u, s, vh])
}
