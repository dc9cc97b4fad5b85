//! Opens the drivers' libraries.
#![allow(unsafe_code)]

use std::error::Error;

use libloading::Library;
use outsize_core::{Result, bail};

/// A library that then stays loaded, or `None` if the system has none of that name.
pub(crate) fn open(name: &str) -> Result<Option<&'static Library>> {
    // SAFETY: the initialisers of CUDA's and OpenCL's libraries have no preconditions.
    let why = match unsafe { Library::new(name) } {
        Ok(library) => return Ok(Some(Box::leak(Box::new(library)))),
        Err(why) => why.source().map_or(why.to_string(), ToString::to_string),
    };
    // Linux begins with the whole path of a file that it found and could not use.
    if cfg!(target_os = "linux") && why.starts_with(['/', '.']) {
        bail!(Device, "the driver's library does not load ({why}); reinstall the driver");
    }
    Ok(None)
}
