//! Finds a kernel among the entries of PTX, whose names may be mangled.

use outsize_core::{Result, bail};

use super::wording::listed;

/// The entry of `file` with this mangled or plain name, or else its only one.
pub(super) fn find<'a>(entries: &[&'a str], name: Option<&str>, file: &str) -> Result<&'a str> {
    let is_meant = |entry: &str, name: &str| {
        let plain = plain_name(entry);
        plain.strip_suffix(name).is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
    };
    let meant: Vec<_> = match name {
        Some(name) if entries.contains(&name) => {
            entries.iter().filter(|&&it| it == name).take(1).collect()
        }
        Some(name) => entries.iter().filter(|entry| is_meant(entry, name)).collect(),
        None => entries.iter().collect(),
    };
    let all = || listed(entries.iter().map(|entry| plain_name(entry)));
    match (&meant[..], name) {
        ([only], _) => Ok(only),
        _ if entries.is_empty() => bail!(Value, "{file} has no kernel: there is no .entry in it"),
        (_, None) => bail!(Value, "{file} has several kernels, so name one of them: {}", all()),
        ([], Some(name)) => bail!(Value, "{file} has no kernel `{name}`; it has {}", all()),
        (_, Some(name)) => bail!(
            Value,
            "{file} has several kernels called `{name}`, so give the mangled name: {}",
            listed(meant)
        ),
    }
}

/// `image::blur` for `_ZN5image4blurEPf`, and any name that is not mangled as it is.
pub(super) fn plain_name(entry: &str) -> String {
    let Some(mangled) = entry.strip_prefix("_Z") else { return entry.into() };
    let (is_nested, mut parts) = (mangled.starts_with('N'), Vec::new());
    let mut rest = mangled.strip_prefix('N').unwrap_or(mangled);
    while let Some((part, after)) = counted_name(rest).filter(|_| is_nested || parts.is_empty()) {
        parts.push(part);
        rest = after;
    }
    if parts.is_empty() { entry.into() } else { parts.join("::") }
}

/// Splits `4blurE` into `blur` and `E`. An `L` before it marks a static function.
fn counted_name(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('L').unwrap_or(text);
    let (length, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}
