//! From a path to the array that it holds.

use std::io;
use std::path::Path;
use std::sync::Arc;

use outsize_core::Result;

use crate::fault::{fail, read_error, refuse};
use crate::input::{Bytes, Input};
use crate::member::{Member, Members, pick};
use crate::stored::Origin;
use crate::{Format, Reading, Stored, hdf5, mat, npy, npz, raw, text, zarr};

/// The array in one file or Zarr store. Only text is read now.
pub fn open(path: &Path, reading: Reading<'_>) -> Result<Stored> {
    let array = Source::open(path, reading).and_then(|source| source.array(reading));
    array.map_err(|cause| read_error(path, cause))
}

/// Something whose format is known.
pub(crate) enum Source<'a> {
    File(&'a Path, Arc<Input>, Format),
    Store(&'a Path),
}

impl<'a> Source<'a> {
    pub fn open(
        path: &'a Path,
        Reading { options, spill_folder, .. }: Reading<'_>,
    ) -> io::Result<Self> {
        if let Some(store) = zarr::store_at(path) {
            return Ok(Self::Store(store));
        }
        let input = Input::open(path, spill_folder)?;
        let is_named_raw = options.dtype.is_some() && Format::named(path) == Some(Format::Raw);
        // Raw numbers may begin with any bytes at all.
        let format = match options.shape.is_some() || options.offset > 0 {
            true => Format::Raw,
            false => match Format::of(&input) {
                Ok(format) if !is_named_raw || format == Format::Npy => format,
                Err(why) if !is_named_raw => return Err(why),
                _ => Format::Raw,
            },
        };
        if format == Format::Raw && options.dtype.is_none() && options.shape.is_none() {
            let start = input.get(0..8)?;
            fail!(
                "it begins \"{}\", as no known format does; for raw numbers, give their dtype and shape",
                start.escape_ascii()
            );
        }
        Ok(Self::File(path, input, format))
    }

    pub fn array(&self, reading: Reading<'_>) -> io::Result<Stored> {
        if let Self::File(_, input, Format::Text) = self {
            return text::read(input, reading);
        }
        if reading.options.columns.is_some() {
            refuse!("it is not text, so it has no columns to pick; take a slice of the array");
        }
        let array = pick(reading.options.name.as_deref(), |members| self.list(members, reading))?;
        Ok(match self {
            Self::File(path, input, _) => {
                let input = input.clone();
                Stored {
                    origin: Origin::new(path, move || input.verify()),
                    holds_file: true,
                    ..array
                }
            }
            Self::Store(_) => array,
        })
    }

    /// Finds what is in anything but text.
    pub fn list(&self, members: &mut Members<'_>, reading: Reading<'_>) -> io::Result<()> {
        match self {
            Self::Store(path) => zarr::list(path, members),
            Self::File(_, input, Format::Npz) => npz::list(input, members),
            Self::File(_, input, Format::Mat) => mat::list(input, members),
            Self::File(_, input, Format::Hdf5) => hdf5::list(input, members),
            Self::File(_, input, Format::Npy) => {
                members.add(Member::new("", Ok(npy::read(input.clone())?)))
            }
            Self::File(_, input, _) => {
                members.add(Member::new("", Ok(raw::read(input, reading.options)?)))
            }
        }
    }
}
