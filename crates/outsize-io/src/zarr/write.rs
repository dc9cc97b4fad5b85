//! Writing a store: one array, or a group of them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use outsize_core::{DType, Kind};
use rust_hdf5::FilterPipeline;
use rust_hdf5::format::messages::filter::apply_filters;
use serde_json::{Value, json};

use super::metadata::Keys;
use super::{ARRAY_2, GROUP_2, NODE, folder};
use crate::chunked::Grid;
use crate::fault::guarded;
use crate::npy::descr;
use crate::output::OutputFolder;
use crate::save::groups_of;
use crate::{Values, Writing, platform};

const CHUNK_BYTES: usize = 4 << 20;
const ZSTD_LEVEL: u32 = 1;

pub(crate) fn write(
    path: &Path,
    arrays: &[(String, &Values<'_>)],
    writing: Writing<'_>,
) -> io::Result<()> {
    let (store, is_version_2) =
        (OutputFolder::create(path)?, writing.style.version.as_deref() == Some("2"));
    let compresses = writing.style.compress != Some(false);
    let named = arrays.iter().filter(|(name, _)| !name.is_empty());
    for group in named.flat_map(|(name, _)| groups_of(name).chain([""])).collect::<BTreeSet<_>>() {
        let (name, json) = match is_version_2 {
            true => (GROUP_2, json!({"zarr_format": 2})),
            false => (NODE, json!({"zarr_format": 3, "node_type": "group", "attributes": {}})),
        };
        put(&store, &Path::new(group).join(name), format!("{json:#}").as_bytes())?;
    }
    for (name, values) in arrays {
        let (folder, grid) =
            (Path::new(name), Grid::balanced(&values.shape, values.dtype.itemsize(), CHUNK_BYTES));
        let (file, json, keys) = match is_version_2 {
            true => (
                ARRAY_2,
                version_2(&grid, values.dtype, compresses),
                Keys { has_prefix: false, separator: "." },
            ),
            false => (
                NODE,
                version_3(&grid, values.dtype, compresses),
                Keys { has_prefix: true, separator: "/" },
            ),
        };
        put(&store, &folder.join(file), format!("{json:#}").as_bytes())?;
        let encode = |place: &[usize], mut bytes: Vec<u8>| {
            if compresses {
                bytes = guarded(|| apply_filters(&FilterPipeline::zstd(ZSTD_LEVEL), &bytes))?;
            }
            put(&store, &folder.join(keys.of(place)), &bytes)
        };
        values.in_chunks(&grid, writing, encode, |_, ()| Ok(()))?;
    }
    // What is there may have changed while the arrays were computed.
    folder::check_replaceable(path)?;
    store.publish()
}

fn put(store: &OutputFolder, name: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = store.add(name, |path| {
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(path))
    })?;
    platform::write_at(&file, 0, bytes).and_then(|()| file.sync_data())
}

fn zero(dtype: DType) -> Value {
    match dtype.kind() {
        Kind::Bool => json!(false),
        Kind::Signed | Kind::Unsigned => json!(0),
        Kind::Float => json!(0.0),
        Kind::Complex => json!([0.0, 0.0]),
    }
}

fn version_2(grid: &Grid, dtype: DType, compresses: bool) -> Value {
    json!({
        "zarr_format": 2,
        "shape": grid.shape,
        "chunks": grid.chunk,
        "dtype": descr::format(dtype),
        "order": "C",
        // Every chunk is written, and xarray would take a value here to mean "missing".
        "fill_value": null,
        "filters": null,
        "compressor": compresses.then(|| json!({"id": "zstd", "level": ZSTD_LEVEL})),
    })
}

fn version_3(grid: &Grid, dtype: DType, compresses: bool) -> Value {
    let endian = if cfg!(target_endian = "big") { "big" } else { "little" };
    let mut codecs = vec![json!({"name": "bytes", "configuration": {"endian": endian}})];
    codecs.extend(compresses.then(
        || json!({"name": "zstd", "configuration": {"level": ZSTD_LEVEL, "checksum": false}}),
    ));
    json!({
        "zarr_format": 3,
        "node_type": "array",
        "shape": grid.shape,
        "data_type": dtype.name(),
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": grid.chunk}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        "fill_value": zero(dtype),
        "codecs": codecs,
        "attributes": {},
    })
}
