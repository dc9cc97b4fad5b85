//! Modules, such as `np.linalg`. Their functions also have bare names.

use super::random::RANDOM_MODULE;
use super::{Builtin, Function, fft, linalg, lookup};
use crate::value::Value;

/// The modules that are not also functions, as `fft` and `random` are.
pub const MODULES: &[&str] = &["np", "numpy", "linalg", "scipy", "special"];

const SPECIAL: &[&str] = &["erf", "erfc", "expit", "gammaln", "logsumexp"];

/// The names in the module of this name, if there is one.
pub fn members(module: &str) -> Option<Vec<&'static str>> {
    let own = |table: &'static [Builtin]| {
        let names = table.iter().flat_map(|builtin| builtin.0);
        names.filter_map(|name| name.rsplit('.').next())
    };
    Some(match module {
        "np" | "numpy" => super::names().collect(),
        "fft" => own(fft::TABLE).collect(),
        "linalg" => own(linalg::TABLE).chain(linalg::BORROWED.iter().copied()).collect(),
        "random" => RANDOM_MODULE.to_vec(),
        // SciPy's `linalg` has NumPy's names with other meanings.
        "scipy" => vec!["fft", "special"],
        "special" => SPECIAL.to_vec(),
        _ => return None,
    })
}

/// What one of a module's [`members`] stands for. Where that is not what the bare name does, the
/// function's own name has the module's before it.
pub fn member(module: &str, name: &str) -> Option<Value> {
    Function::named(&format!("{module}.{name}")).map(Value::Function).or_else(|| lookup(name))
}
