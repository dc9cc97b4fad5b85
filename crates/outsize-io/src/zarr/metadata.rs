//! What the metadata of either version says of an array.

use std::io;

use outsize_core::DType;
use outsize_core::shape::Tuple;
use serde_json::Value;

use super::codec::{Codec, Pipeline};
use super::json;
use crate::fault::{byte_size, fail};
use crate::member::{MOST_AXES, other_kind};
use crate::npy::descr;
use crate::number::Number;

pub(super) struct Metadata {
    pub shape: Vec<usize>,
    /// What is decoded at once, which may be a part of a shard.
    pub chunk: Vec<usize>,
    pub pipeline: Pipeline,
    pub sharding: Option<Sharding>,
    pub fill: Vec<u8>,
    pub keys: Keys,
}

/// Several chunks in one file, with an index of their positions and lengths.
pub(super) struct Sharding {
    /// How many chunks a shard has along each axis.
    pub counts: Vec<usize>,
    pub index: Pipeline,
    pub is_index_first: bool,
}

/// How the files of chunks are named.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub has_prefix: bool,
    pub separator: &'static str,
}

impl Keys {
    fn new(has_prefix: bool, separator: &Value) -> io::Result<Self> {
        let separator = match separator.as_str() {
            Some("/") => "/",
            Some(".") => ".",
            None => [".", "/"][usize::from(has_prefix)],
            Some(other) => fail!("its chunks' names have the unknown separator '{other}'"),
        };
        Ok(Self { has_prefix, separator })
    }

    pub fn of(self, place: &[usize]) -> String {
        let prefix = self.has_prefix.then(|| "c".to_string());
        let parts: Vec<_> = prefix.into_iter().chain(place.iter().map(usize::to_string)).collect();
        if parts.is_empty() { "0".into() } else { parts.join(self.separator) }
    }
}

impl Metadata {
    pub fn of_version_2(json: &Value) -> io::Result<Self> {
        let number = match json["dtype"].as_str() {
            Some(text) if text.trim_start_matches(['<', '>', '|']).starts_with(['S', 'U', 'O']) => {
                return other_kind("text or Python objects");
            }
            Some(text) => descr::parse(text).map_err(io::Error::other)?,
            None => fail!("its dtype is structured; save each field as an array of its own"),
        };
        let (shape, chunk) = shapes(&json["shape"], &json["chunks"], number.dtype)?;
        let filters = json["filters"].as_array().into_iter().flatten();
        let codecs = filters.chain([&json["compressor"]]).filter(|codec| !codec.is_null());
        let codecs = codecs.map(|codec| Codec::named(codec["id"].as_str().unwrap_or(""), codec));
        let mut order: Vec<_> = (0..shape.len()).collect();
        if json["order"] == "F" {
            order.reverse();
        }
        Ok(Self {
            pipeline: Pipeline { order, number, codecs: codecs.collect::<io::Result<_>>()? },
            fill: json::fill(&json["fill_value"], number.dtype)?,
            keys: Keys::new(false, &json["dimension_separator"])?,
            sharding: None,
            shape,
            chunk,
        })
    }

    pub fn of_version_3(json: &Value) -> io::Result<Self> {
        let name = name_of(&json["data_type"]);
        let dtype = match name.parse::<DType>() {
            Ok(dtype) => dtype,
            Err(_) => return other_kind(format_args!("of the data type '{name}'")),
        };
        let (grid, keys) = (&json["chunk_grid"], &json["chunk_key_encoding"]);
        if name_of(grid) != "regular" || !["default", "v2"].contains(&name_of(keys)) {
            fail!("its chunk grid '{}' with keys '{}' is unknown", name_of(grid), name_of(keys));
        }
        if let Some(transformer) = json["storage_transformers"].get(0) {
            fail!("its storage transformer '{}' is unknown", name_of(transformer));
        }
        let (shape, outer) = shapes(&json["shape"], &grid["configuration"]["chunk_shape"], dtype)?;
        let (chunk, codecs, sharding) = match json["codecs"].as_array().map(Vec::as_slice) {
            Some([only]) if name_of(only) == "sharding_indexed" => {
                let settings = &only["configuration"];
                let (_, chunk) = shapes(&json["shape"], &settings["chunk_shape"], dtype)?;
                let sharding = Sharding::new(settings, &outer, &chunk)?;
                (chunk, &settings["codecs"], Some(sharding))
            }
            _ => (outer, &json["codecs"], None),
        };
        Ok(Self {
            pipeline: pipeline(codecs, dtype, shape.len())?,
            fill: json::fill(&json["fill_value"], dtype)?,
            keys: Keys::new(name_of(keys) == "default", &keys["configuration"]["separator"])?,
            shape,
            chunk,
            sharding,
        })
    }
}

impl Sharding {
    fn new(settings: &Value, shard: &[usize], chunk: &[usize]) -> io::Result<Self> {
        if shard.iter().zip(chunk).any(|(shard, chunk)| shard % chunk != 0) {
            fail!("its chunks of {} do not divide its shards of {}", Tuple(chunk), Tuple(shard));
        }
        let counts: Vec<_> = shard.iter().zip(chunk).map(|(shard, chunk)| shard / chunk).collect();
        byte_size(&counts, DType::Complex128)?;
        let index = pipeline(&settings["index_codecs"], DType::UInt64, shard.len() + 1)?;
        Ok(Self { counts, index, is_index_first: settings["index_location"] == "start" })
    }
}

/// Of `"name"` or `{"name": "name", ...}`.
fn name_of(value: &Value) -> &str {
    value.as_str().or(value["name"].as_str()).unwrap_or("")
}

fn shapes(shape: &Value, chunk: &Value, dtype: DType) -> io::Result<(Vec<usize>, Vec<usize>)> {
    let (shape, chunk) = (json::extents(shape, "shape")?, json::extents(chunk, "chunk shape")?);
    let is_empty = byte_size(&shape, dtype)? == 0;
    if shape.len() > MOST_AXES || chunk.len() != shape.len() || (chunk.contains(&0) && !is_empty) {
        fail!("its chunks of {} cannot make up shape {}", Tuple(&chunk), Tuple(&shape));
    }
    byte_size(&chunk, dtype)?;
    Ok((shape, chunk.into_iter().map(|side| side.max(1)).collect()))
}

fn pipeline(codecs: &Value, dtype: DType, rank: usize) -> io::Result<Pipeline> {
    let mut pipeline =
        Pipeline { order: (0..rank).collect(), number: Number::native(dtype), codecs: Vec::new() };
    for codec in codecs.as_array().into_iter().flatten() {
        let settings = &codec["configuration"];
        match name_of(codec) {
            "transpose" if pipeline.codecs.is_empty() => {
                let order = json::extents(&settings["order"], "order of axes")?;
                if order.len() != rank || (0..rank).any(|axis| !order.contains(&axis)) {
                    fail!("its order of axes {} is not one of {rank} axes", Tuple(&order));
                }
                pipeline.order = order.into_iter().map(|axis| pipeline.order[axis]).collect();
            }
            "bytes" => pipeline.number = Number::new(dtype, settings["endian"] == "big"),
            name => {
                pipeline.codecs.push(Codec::named(name.trim_start_matches("numcodecs."), settings)?)
            }
        }
    }
    Ok(pipeline)
}
