//! Whether a folder may be replaced by a new store.

use std::io;
use std::path::{Path, PathBuf};

use super::{is_metadata, is_node, json, metadata_in};
use crate::fault::fail;
use crate::output::OutputFolder;

/// Fails now if a store could not be written to `path` later.
pub(crate) fn probe(path: &Path) -> io::Result<()> {
    check_replaceable(path).and_then(|()| OutputFolder::create(path)).map(drop)
}

/// Only an empty folder may be replaced, or a store that holds nothing but its own files.
pub(super) fn check_replaceable(path: &Path) -> io::Result<()> {
    match path.read_dir() {
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(why) if why.kind() == io::ErrorKind::NotADirectory => {
            fail!("it is a file, and a Zarr store is a folder")
        }
        Err(why) => Err(why),
        Ok(entries) if !is_node(path) => match entries.count() {
            0 => Ok(()),
            _ => fail!("it is a folder that is not a Zarr store, so it is not replaced"),
        },
        Ok(_) => match stranger(path)? {
            Some(other) => {
                fail!("{} is no part of the Zarr store, so that is not replaced", other.display())
            }
            None => Ok(()),
        },
    }
}

/// Anything in a group or an array that is not metadata, nor a chunk.
fn stranger(folder: &Path) -> io::Result<Option<PathBuf>> {
    let rank = match metadata_in(folder).map(|path| (json::read(&path), path)) {
        Some((Ok(json), _)) if json["zarr_format"].is_u64() => {
            json["shape"].as_array().map(Vec::len)
        }
        Some((_, path)) => return Ok(Some(path)),
        None => None,
    };
    first_in(folder, |name, path, is_folder| match rank {
        _ if !is_folder && is_metadata(name) => Ok(None),
        Some(rank) => not_a_chunk(name.strip_prefix("c.").unwrap_or(name), path, is_folder, rank),
        None if is_folder => stranger(&path),
        None => Ok(Some(path)),
    })
}

/// The same within an array, where the name should give the first of so many `indices`.
fn not_a_chunk(
    name: &str,
    path: PathBuf,
    is_folder: bool,
    indices: usize,
) -> io::Result<Option<PathBuf>> {
    let is_index = |part: &str| part.parse::<u64>().is_ok_and(|index| index.to_string() == part);
    let given = if name == "c" {
        Some(0)
    } else {
        name.split('.').all(is_index).then(|| name.split('.').count())
    };
    match given.and_then(|given| indices.checked_sub(given)) {
        Some(0) if !is_folder => Ok(None),
        Some(left @ 1..) if is_folder => {
            first_in(&path, |name, path, is_folder| not_a_chunk(name, path, is_folder, left))
        }
        // The one chunk of a scalar in version 2.
        None if name == "0" && !is_folder => Ok(None),
        _ => Ok(Some(path)),
    }
}

/// The first thing that `find` finds, given each entry's name and path, and whether it is a folder.
fn first_in(
    folder: &Path,
    find: impl Fn(&str, PathBuf, bool) -> io::Result<Option<PathBuf>>,
) -> io::Result<Option<PathBuf>> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        if name != ".DS_Store"
            && let Some(found) =
                find(&name.to_string_lossy(), entry.path(), entry.file_type()?.is_dir())?
        {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
