//! Picking columns by name or position.

use std::io;

use crate::fault::{listed, refuse};
use crate::{Column, Options};

/// What the header says of the columns.
#[derive(Clone)]
pub(super) struct Names {
    pub width: usize,
    /// Each row that might name them, the likeliest first. Another may give their units.
    pub rows: Vec<Vec<String>>,
}

impl Names {
    pub fn of(&self, column: usize) -> Option<&str> {
        self.rows.first().map(|names| names[column].as_str()).filter(|name| !name.is_empty())
    }

    /// The columns that the user asked for, if any.
    pub fn pick(&self, options: &Options) -> io::Result<Option<Vec<usize>>> {
        let picked = match (&options.columns, &options.name) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => refuse!(
                "the name of a text file's array picks columns, so give only one of the two"
            ),
            (Some(columns), None) => {
                columns.iter().map(|column| self.find(column)).collect::<io::Result<_>>()?
            }
            (None, Some(name)) if self.is_known(name) => vec![self.find(&name.as_str().into())?],
            (None, Some(list)) => list
                .split(',')
                .map(|item| self.item(item.trim()))
                .collect::<io::Result<Vec<_>>>()?
                .concat(),
        };
        if picked.is_empty() {
            refuse!("no column is picked, of its {}", self.width);
        }
        Ok(Some(picked))
    }

    fn is_known(&self, name: &str) -> bool {
        self.rows.iter().flatten().any(|known| known == name)
    }

    /// A name, or else a position, or a range such as `1:`.
    fn item(&self, text: &str) -> io::Result<Vec<usize>> {
        let bound = |text: &str, absent: usize| match text {
            "" => Some(absent),
            _ => text.parse::<isize>().ok().map(|at| match at {
                0.. => self.width.min(at as usize),
                _ => self.width.saturating_add_signed(at),
            }),
        };
        let range = text
            .split_once(':')
            .and_then(|(start, end)| Some(bound(start, 0)?..bound(end, self.width)?));
        match (text.parse::<isize>(), range) {
            (Ok(position), _) if !self.is_known(text) => Ok(vec![self.find(&position.into())?]),
            (_, Some(range)) if !self.is_known(text) => Ok(range.collect()),
            _ => Ok(vec![self.find(&text.into())?]),
        }
    }

    fn find(&self, column: &Column) -> io::Result<usize> {
        let name = match column {
            Column::Name(name) => name,
            &Column::Position(at) => match outsize_core::shape::position(at, self.width) {
                Some(position) => return Ok(position),
                None => refuse!("it has no column {at}: there are {}, counted from 0", self.width),
            },
        };
        let matching = |names: &Vec<String>| {
            (0..self.width).filter(|&at| names[at] == *name).collect::<Vec<_>>()
        };
        match (
            self.rows.iter().map(matching).find(|found| !found.is_empty()).as_deref(),
            self.rows.first(),
        ) {
            (Some(&[only]), _) => Ok(only),
            (Some(several), _) => {
                refuse!("columns {} are all named '{name}'; pick by position", listed(several))
            }
            (None, Some(names)) => {
                refuse!("it has no column '{name}'; its columns are {}", listed(names))
            }
            (None, None) => refuse!(
                "it has no column '{name}', nor a header; pick by position, or give the option header=true"
            ),
        }
    }
}
