//! Polynomials.

use outsize::Array;
use outsize::linalg::{self, Cutoff, LeastSquares};

use super::{Arguments, Builtin, array};
use crate::diagnostic::Result;
use crate::value::Value;

pub const TABLE: &[Builtin] = &[
    Builtin(&["polyval"], "p, x", |a| array(a.x()?.polyval(&a.get("p")?))),
    Builtin(&["polyfit"], "x, y, deg, rcond=, full=, w=, cov=", polyfit),
    Builtin(&["vander"], "x, N=, increasing=", |a| {
        let x = a.x()?;
        let falling = x.vander(a.get_or("N", x.size())?)?;
        array(if a.get_or("increasing", false)? { falling.flip(1) } else { Ok(falling) })
    }),
];

fn polyfit(a: &Arguments) -> Result<Value> {
    let (x, weights): (_, Option<Array>) = (a.x()?, a.get("w")?);
    let rcond = a.get_or("rcond", x.size() as f64 * f64::EPSILON)?;
    let cutoff = Cutoff::Relative(rcond.into());
    let fit = linalg::polyfit(&x, &a.get("y")?, a.get("deg")?, weights.as_ref(), cutoff)?;
    let LeastSquares { solution, residuals, rank, singular_values } = fit.least_squares.clone();
    if a.get_or("full", false)? {
        let rcond = Array::full(&[], rcond, None)?;
        return Value::tuple([solution, residuals, rank, singular_values, rcond]);
    }
    let is_scaled = a.convert("cov", |cov| match cov {
        Value::Str(word) if &**word == "unscaled" => Ok(Some(false)),
        _ => Ok(cov.to::<Option<bool>>()?.filter(|&is_wanted| is_wanted)),
    })?;
    match is_scaled {
        Some(is_scaled) => Value::tuple([solution, fit.covariance(is_scaled)?]),
        None => Ok(solution.into()),
    }
}
