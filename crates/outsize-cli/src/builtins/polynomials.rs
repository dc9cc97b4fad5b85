//! Polynomials.

use outsize::Array;
use outsize::linalg::{self, Cutoff, LeastSquares};

use super::{Arguments, Builtin, array};
use crate::diagnostic::{Result, mistake};
use crate::value::Value;

pub const TABLE: &[Builtin] = &[
    Builtin(&["polyval"], "p, x", |a| array(a.x()?.polyval(&a.get("p")?))),
    Builtin(&["polyfit"], "x, y, deg, rcond=, full=, w=, cov=", polyfit),
    Builtin(&["polyder"], "x|p, m=", |a| {
        array((0..a.get_or("m", 1_usize)?).try_fold(a.x()?, |p, _| p.polyder()))
    }),
    Builtin(&["polyint"], "x|p, m=, k=", polyint),
    Builtin(&["roots"], "x|p", |a| array(a.x()?.roots())),
    Builtin(&["vander"], "x, N=, increasing=", |a| {
        let x = a.x()?;
        let falling = x.vander(a.get_or("N", x.size())?)?;
        array(if a.get_or("increasing", false)? { falling.flip(1) } else { Ok(falling) })
    }),
];

fn polyint(a: &Arguments) -> Result<Value> {
    let times = a.get_or("m", 1_usize)?;
    let constants = a.get_or("k", Array::full(&[], 0.0, None)?)?.ravel()?;
    let given = constants.size();
    if given != 1 && given < times {
        return Err(mistake!("polyint needs 1 constant or {times}, but k has {given}"));
    }
    array((0..times).try_fold(a.x()?, |p, time| {
        p.polyint(&constants.slice(&[((time % given) as isize).into()])?)
    }))
}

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
