//! Reading version 7.3: HDF5, with each variable's class in an attribute, and its axes reversed.

use std::io;
use std::sync::Arc;

use outsize_core::DType;
use rust_hdf5::{H5Dataset, H5File, H5Group};

use super::class::{self, NUMERIC};
use crate::Stored;
use crate::fault::{byte_size, fail, guarded};
use crate::hdf5;
use crate::input::Input;
use crate::member::{DEEPEST, MOST_AXES, Member, Members, other_kind};
use crate::stored::Content;

pub(super) const CLASS: &str = "MATLAB_class";
/// Marks a data set that holds the shape of an empty array.
pub(super) const EMPTY: &str = "MATLAB_empty";

pub(super) fn list(input: &Input, members: &mut Members<'_>) -> io::Result<()> {
    let file = hdf5::open(input)?;
    Walk { file: &file, members }.group(&file.root_group(), "", 0)
}

struct Walk<'a, 'b> {
    file: &'a H5File,
    members: &'a mut Members<'b>,
}

impl Walk<'_, '_> {
    /// Adds what is in the file or in a struct, with a `prefix` for each name.
    fn group(&mut self, group: &H5Group, prefix: &str, depth: usize) -> io::Result<()> {
        // These hold the insides of cells and objects.
        for own in guarded(|| group.link_names())?.iter().filter(|own| !own.starts_with('#')) {
            let name = format!("{prefix}{own}");
            if self.members.wanted != Some(&name) && !self.members.may_be_in(&name) {
                continue;
            }
            match guarded(|| group.group(own)) {
                Ok(inner) => self.compound(&inner, name, depth)?,
                Err(_) => self.members.add(match self.dataset(group, own) {
                    Ok(dataset) => variable(name, dataset),
                    Err(why) => Member::new(name, Err(why)),
                })?,
            }
        }
        Ok(())
    }

    fn compound(&mut self, group: &H5Group, name: String, depth: usize) -> io::Result<()> {
        let class = guarded(|| group.attr_string(CLASS)).unwrap_or_default();
        let fields = guarded(|| group.link_names())?;
        // The fields of a struct array are lists of references, and have no class.
        let is_list =
            |own: &String| self.dataset(group, own).is_ok_and(|field| class_of(&field).is_none());
        let refusal = match &*class {
            _ if guarded(|| group.attr("MATLAB_sparse")).is_ok() => class::refusal("sparse"),
            "struct" if fields.is_empty() => other_kind("a struct with no fields"),
            "struct" if depth == DEEPEST => other_kind("a struct that is too deep to open"),
            "struct" if !fields.first().is_some_and(is_list) => {
                return self.group(group, &format!("{name}."), depth + 1);
            }
            other => class::refusal(other),
        };
        self.members.add(Member::new(name, refusal))
    }

    fn dataset(&self, group: &H5Group, own: &str) -> io::Result<H5Dataset> {
        guarded(|| self.file.dataset(&format!("{}/{own}", group.name().trim_end_matches('/'))))
    }
}

fn class_of(dataset: &H5Dataset) -> Option<String> {
    guarded(|| dataset.attr(CLASS)?.read_string()).ok()
}

fn variable(name: String, dataset: H5Dataset) -> Member {
    let class_name = class_of(&dataset);
    let class = NUMERIC.iter().find(|class| Some(class.name) == class_name.as_deref());
    let is_empty =
        guarded(|| dataset.attr(EMPTY)?.read_numeric_as::<u64>()).is_ok_and(|flag| flag != [0]);
    let array = match (class, class_name.as_deref()) {
        (Some(class), _) if is_empty => empty(&dataset, class.dtype),
        (None, Some("canonical empty")) => empty(&dataset, DType::Float64),
        (Some(class), _) => {
            hdf5::read(dataset, |is_complex| Some(class.dtype(is_complex))).map(Stored::transposed)
        }
        (None, Some(other)) => {
            let shape = hdf5::shape(&dataset)
                .ok()
                .filter(|_| ["char", "cell"].contains(&other) && !is_empty);
            let shape = shape.map(|shape| shape.into_iter().rev().collect());
            return Member { name, shape, array: class::refusal(other) };
        }
        (None, None) => hdf5::read(dataset, |_| None).map(Stored::transposed),
    };
    Member::new(name, array)
}

fn empty(dataset: &H5Dataset, dtype: DType) -> io::Result<Stored> {
    let is_short = guarded(|| dataset.total_elements())? <= MOST_AXES as u64;
    let shape = if is_short { guarded(|| dataset.read_numeric_as::<u64>())? } else { Vec::new() };
    let shape: Vec<_> = shape.into_iter().map(|extent| extent as usize).collect();
    if byte_size(&shape, dtype)? > 0 {
        fail!("it is damaged: it is marked as empty, and its shape has no zero");
    }
    Ok(Stored::new(dtype, shape, Content::Plain(Arc::new(|_, _| Ok(())))))
}
