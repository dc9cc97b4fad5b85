//! Even unoptimised, the compiler folds away straight-line uses of a variable that is set nowhere.
//! It does warn of them. Passing the variable through a function keeps it in memory, where the
//! checker sees what becomes of it.

use super::log::{Diagnostic, Place};

/// Declared in `c/signature.h`.
const KEEP: &str = "::__outsize::in_memory";

/// Rewrites the text of each file at such warnings, and says whether there were any.
pub(super) fn keep_in_memory(texts: &mut [String], warnings: &[Diagnostic]) -> bool {
    let mut uses: Vec<_> = warnings.iter().filter_map(|warning| find(texts, warning)).collect();
    uses.sort_unstable();
    uses.dedup();
    for &(file, start, name) in uses.iter().rev() {
        texts[file].replace_range(start..start + name.len(), &format!("{KEEP}({name})"));
    }
    !uses.is_empty()
}

/// The file, the offset and the name of the variable, unless a macro hides it.
fn find<'a>(texts: &[String], warning: &'a Diagnostic) -> Option<(usize, usize, &'a str)> {
    let Place::Users { file, line, column: Some(column) } = warning.place else { return None };
    let quoted = warning.message.strip_prefix("variable \"")?;
    let name = quoted.strip_suffix("\" is used before its value is set")?;
    let text = texts.get(file)?;
    let line_start: usize =
        text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let start = line_start + text[line_start..].char_indices().nth(column)?.0;
    let after = text[start..].strip_prefix(name)?;
    (!after.starts_with(|c: char| c.is_alphanumeric() || c == '_')).then_some((file, start, name))
}
