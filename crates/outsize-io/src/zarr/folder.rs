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
        Ok(_) => match stranger(path, false)? {
            Some(other) => {
                fail!("{} is no part of the Zarr store, so that is not replaced", other.display())
            }
            None => Ok(()),
        },
    }
}

/// Anything that is not metadata, nor a chunk of an array.
fn stranger(folder: &Path, mut is_in_array: bool) -> io::Result<Option<PathBuf>> {
    if let Some(path) = metadata_in(folder) {
        match json::read(&path) {
            Ok(json) if json["zarr_format"].is_u64() => is_in_array |= json["shape"].is_array(),
            _ => return Ok(Some(path)),
        }
    }
    for entry in folder.read_dir()? {
        let (kind, name, path) =
            entry.and_then(|entry| Ok((entry.file_type()?, entry.file_name(), entry.path())))?;
        let name = name.to_string_lossy();
        let is_key =
            is_in_array && name.split('.').all(|part| part == "c" || part.parse::<u64>().is_ok());
        let found = match kind.is_dir() {
            true if is_key || !is_in_array => stranger(&path, is_in_array)?,
            false if is_key || is_metadata(&name) || name == ".DS_Store" => None,
            _ => Some(path),
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
