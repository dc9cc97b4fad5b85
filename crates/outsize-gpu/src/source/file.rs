//! One of the user's files.

use std::ops::Range;
use std::path::PathBuf;

pub(super) struct File {
    /// What messages call it.
    pub shown: String,
    /// What the compiler calls it: the same, less anything that its log or PTX would escape.
    pub alias: String,
    /// Where its own `#include "..."` looks first.
    pub folder: Option<PathBuf>,
    pub text: String,
}

impl File {
    pub fn new(shown: &str, folder: Option<PathBuf>, text: &str, others: &[Self]) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-+/".contains(c);
        let mut alias = shown.replace(|c| !is_plain(c), "_");
        while alias.is_empty() || others.iter().any(|other| other.alias == alias) {
            alias.push('_');
        }
        Self { shown: shown.into(), alias, folder, text: tidy(text) }
    }

    /// The bytes of a line, counted from 1.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let mut lines = self.text.split('\n');
        let start = lines.by_ref().take(number.checked_sub(1)?).map(|line| line.len() + 1).sum();
        Some(start..start + lines.next()?.len())
    }
}

/// Undoes what editors and web pages do to source, and keeps every line's number.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace(['\u{feff}', '\u{200b}'], "").replace(['\0', '\x1a', '\u{a0}'], " ");
    // NVRTC alone reads `"C"__global__` as a literal with a suffix.
    let text = text.replace("extern \"C\"_", "extern \"C\" _");
    // Other compilers let spaces follow the backslash that continues a line.
    text.split('\n').flat_map(|line| [line.trim_end_matches([' ', '\t']), "\n"]).collect()
}
