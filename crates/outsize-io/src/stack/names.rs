//! The files that a pattern or a folder stands for, and their order.

use std::io;
use std::path::{Path, PathBuf};

use glob::MatchOptions;
use outsize_core::Result;

use crate::fault::{fail, read_error, refuse};
use crate::zarr;

/// What Windows leaves in folders. Other systems' litter is hidden by a dot.
const LITTER: [&str; 2] = ["Thumbs.db", "desktop.ini"];

/// The files of a folder or a pattern, in natural order, or `None` if the path names one array.
pub fn files_named(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let pattern = path.to_str().filter(|text| text.contains(['*', '?', '[']));
    let files = match pattern {
        _ if path.is_dir() && zarr::store_at(path).is_none() => in_folder(path),
        Some(pattern) if path.symlink_metadata().is_err() => matching(pattern),
        _ => return Ok(None),
    };
    files.map(|files| Some(in_natural_order(files))).map_err(|cause| read_error(path, cause))
}

fn is_array(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !LITTER.contains(&&*name) && (!path.is_dir() || zarr::store_at(path).is_some())
}

fn in_folder(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    files.retain(|path| !is_hidden(path) && is_array(path));
    if files.is_empty() {
        fail!("it is a directory with no files in it");
    }
    Ok(files)
}

fn matching(pattern: &str) -> io::Result<Vec<PathBuf>> {
    // A folder that exists is meant as it is spelled, whatever brackets its name has.
    let literal = Path::new(pattern)
        .ancestors()
        .find(|folder| folder.is_dir())
        .and_then(Path::to_str)
        .unwrap_or("");
    let escaped = glob::Pattern::escape(literal) + &pattern[literal.len()..];
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let found = match glob::glob_with(&escaped, options) {
        Ok(found) => found.map(|path| path.map_err(io::Error::from)),
        Err(why) => refuse!("there is no such file, and it is no pattern: {}", why.msg),
    };
    let mut files = found.collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| is_array(path));
    if files.is_empty() {
        fail!("no file matches");
    }
    Ok(files)
}

/// Sorted so that `run2` comes before `run10`.
pub fn in_natural_order(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    // Each run of digits is led by its length, so that the shorter number is the smaller.
    let spelled = |name: &[u8]| {
        let mut key = Vec::new();
        for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let number = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            if run[0].is_ascii_digit() {
                key.extend([b'0', number.len() as u8]);
            }
            key.extend(number.to_ascii_lowercase());
        }
        key
    };
    paths.sort_by_cached_key(|path| {
        // Without its extension, `run` comes before `run-2` and `t1` before `t1.5`.
        let key: Vec<_> =
            path.with_extension("").iter().map(|name| spelled(name.as_encoded_bytes())).collect();
        (key, spelled(path.extension().unwrap_or_default().as_encoded_bytes()), path.clone())
    });
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_are_in_order_of_their_values() {
        let sorted = [
            "a/9/x",
            "a/10/x",
            "r.1",
            "r.02",
            "r.10",
            "run.txt",
            "run1.txt",
            "run02.txt",
            "Run3.txt",
            "run10.txt",
        ];
        let sorted = sorted.map(PathBuf::from);
        assert_eq!(in_natural_order(sorted.iter().rev().cloned().collect()), sorted);
    }
}
