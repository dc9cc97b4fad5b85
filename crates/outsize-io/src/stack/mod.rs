//! Many files as one array, whose first axis runs over them.

mod names;

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lru::LruCache;
use outsize_core::shape::Tuple;
use outsize_core::{DType, Result, thread_count};
use parking_lot::Mutex;

use crate::chunked::{Chunk, Decode, Grid};
use crate::fault::{byte_size, carried, read_error};
use crate::input::Stamp;
use crate::open::Source;
use crate::options::Kept;
use crate::stored::{Content, Origin};
use crate::{Format, Reading, Stored, open, parallel, text, zarr};
pub use names::{files_named, in_natural_order};

/// Files that are looked at between two chances to stop.
const OPENED_AT_ONCE: usize = 256;

/// What `take` makes of the stack of one or more files, which all have one shape.
///
/// It is `None` if they differ in dtype or in layout, and so must each be an array of its own.
pub fn open_stack<T>(
    paths: &[PathBuf],
    reading: Reading<'_>,
    take: impl Fn(Stored) -> Result<T>,
) -> Result<Option<T>> {
    // A pipe can be opened only once.
    if paths[0].metadata().is_ok_and(|first| !first.is_file() && !first.is_dir()) {
        return Ok(None);
    }
    let in_first = |cause| read_error(&paths[0], cause);
    if let Source::File(.., Format::Text) = Source::open(&paths[0], reading).map_err(in_first)? {
        return text::read_stack(paths, reading, take).map(Some).map_err(in_first);
    }
    let (kept, mut stamps) = (reading.kept(), Vec::new());
    let (_, first) = Form::of(&paths[0], reading)?;
    let mut are_alike = first.is_lazy;
    for batch in paths.chunks(OPENED_AT_ONCE) {
        (reading.go_on)(stamps.len(), paths.len())?;
        for (path, found) in
            batch.iter().zip(parallel::map(batch, |path| Form::of(path, kept.reading())))
        {
            let (stamp, form) = found?;
            if form.shape != first.shape {
                let (own, theirs, first) =
                    (Tuple(&form.shape), Tuple(&first.shape), paths[0].display());
                let cause = format!("its shape is {own}, and that of {first} is {theirs}");
                return Err(read_error(path, io::Error::new(io::ErrorKind::InvalidInput, cause)));
            }
            are_alike &= form == first;
            stamps.push(stamp);
        }
    }
    if !are_alike {
        return Ok(None);
    }
    let shape = [&[paths.len()], &first.stored_shape[..]].concat();
    byte_size(&shape, first.dtype).map_err(in_first)?;
    let most_open = NonZero::new(2 * thread_count()).unwrap_or(NonZero::<usize>::MIN);
    let layers = Layers { stamps, kept, open: Mutex::new(LruCache::new(most_open)) };
    let content = Content::Chunks(
        first.grid.stacked(paths.len()),
        Arc::new(move |place| layers.decode(place)),
    );
    let (reversed_from, origin) = (1 + first.reversed_from, Origin::new(&paths[0], || Ok(())));
    take(Stored { reversed_from, origin, ..Stored::new(first.dtype, shape, content) }).map(Some)
}

/// All that decides where a file's elements are.
#[derive(PartialEq)]
struct Form {
    shape: Vec<usize>,
    dtype: DType,
    stored_shape: Vec<usize>,
    reversed_from: usize,
    grid: Grid,
    /// Whether it can be opened again at little cost.
    is_lazy: bool,
}

impl Form {
    fn of(path: &Path, reading: Reading<'_>) -> Result<(Stamp, Self)> {
        let stamp = Stamp::of(path).map_err(|cause| read_error(path, cause))?;
        let array = open(path, reading)?;
        let form = Self {
            shape: array.in_order(&array.shape),
            dtype: array.dtype,
            reversed_from: array.reversed_from,
            grid: array.chunks().0,
            is_lazy: !array.must_be_read_now && (path.is_file() || zarr::store_at(path).is_some()),
            stored_shape: array.shape,
        };
        Ok((stamp, form))
    }
}

/// There may be more files than a process can have open, so each is opened again when it is read.
struct Layers {
    stamps: Vec<Stamp>,
    kept: Kept,
    open: Mutex<LruCache<usize, (Decode, Origin)>>,
}

impl Layers {
    fn decode(&self, place: &[usize]) -> io::Result<Chunk> {
        let (decode, origin) = self.layer(place[0]).map_err(carried)?;
        let chunk = decode(&place[1..]).map_err(|cause| carried(origin.blame(cause)))?;
        origin.verify().map_err(carried)?;
        Ok(Chunk { strides: [&[0], &chunk.strides[..]].concat(), ..chunk })
    }

    fn layer(&self, number: usize) -> Result<(Decode, Origin)> {
        if let Some(known) = self.open.lock().get(&number) {
            return Ok(known.clone());
        }
        let stamp = &self.stamps[number];
        let array = open(stamp.path(), self.kept.reading());
        stamp.verify().map_err(|cause| read_error(stamp.path(), cause))?;
        let layer = array.map(|array| (array.chunks().1, array.origin))?;
        self.open.lock().put(number, layer.clone());
        Ok(layer)
    }
}
