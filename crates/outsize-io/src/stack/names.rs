//! The files that a pattern or a folder stands for, and their order.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use outsize_core::Result;

use crate::fault::{fail, read_error, refuse};
use crate::zarr;

/// What Windows leaves in folders. Other systems' litter is hidden by a dot.
const LITTER: [&str; 2] = ["Thumbs.db", "desktop.ini"];

/// The files of a folder or a pattern, in natural order, or `None` if the path names one array.
pub fn files_named(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let (files, lack) = match path.symlink_metadata() {
        Ok(_) if path.is_dir() && zarr::store_at(path).is_none() => {
            (arrays(matching(path, "*".as_ref())), "it is a directory with no files in it")
        }
        Err(_) if is_pattern(path.as_os_str()) => (arrays(expanded(path)), "no file matches"),
        _ => return Ok(None),
    };
    let found = files.and_then(|files| if files.is_empty() { fail!("{lack}") } else { Ok(files) });
    found.map(|files| Some(in_natural_order(files))).map_err(|cause| read_error(path, cause))
}

/// A path, and whether it is a folder.
type Found = (PathBuf, bool);

fn is_pattern(name: &OsStr) -> bool {
    name.as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte))
}

fn arrays(found: io::Result<Vec<Found>>) -> io::Result<Vec<PathBuf>> {
    let is_array = |(path, is_folder): &Found| match is_folder {
        true => zarr::store_at(path).is_some(),
        false => !LITTER.iter().any(|name| path.ends_with(name)),
    };
    Ok(found?.into_iter().filter(is_array).map(|(path, _)| path).collect())
}

/// The `glob` crate's own walk passes over names that are not UTF-8, or panics at them.
fn expanded(pattern: &Path) -> io::Result<Vec<Found>> {
    let mut found = vec![(PathBuf::new(), true)];
    for name in pattern {
        let mut folders: Vec<_> =
            found.drain(..).filter(|(_, is_folder)| *is_folder).map(|(path, _)| path).collect();
        while let Some(folder) = folders.pop() {
            // A name that exists is meant as it is spelled, whatever brackets it has.
            if let Ok(literal) = folder.join(name).metadata() {
                found.push((folder.join(name), literal.is_dir()));
            } else if name == "**" {
                let inner = matching(&folder, "*".as_ref())?.into_iter();
                folders.extend(
                    inner
                        .filter(|(path, is_folder)| *is_folder && !path.is_symlink())
                        .map(|(path, _)| path),
                );
                found.push((folder, true));
            } else if is_pattern(name) {
                found.extend(matching(&folder, name)?);
            }
        }
    }
    Ok(found)
}

/// What has a name that fits, in one folder.
fn matching(folder: &Path, pattern: &OsStr) -> io::Result<Vec<Found>> {
    let pattern = match Pattern::new(&pattern.to_string_lossy()) {
        Ok(pattern) => pattern,
        Err(why) => refuse!("there is no such file, and it is no pattern: {}", why.msg),
    };
    let (options, mut found) =
        (MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() }, Vec::new());
    for entry in Path::new(".").join(folder).read_dir()? {
        let (name, kind) = entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))?;
        if pattern.matches_with(&name.to_string_lossy(), options) {
            let path = folder.join(name);
            found.push((path.clone(), kind.is_dir() || (kind.is_symlink() && path.is_dir())));
        }
    }
    Ok(found)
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
