//! The names of the columns, and picking by name or position.

use std::io;

use super::blocks::{decoded, rows};
use super::dialect::Dialect;
use super::preamble::has_width;
use crate::fault::{listed, refuse};
use crate::{Column, Options};

/// What the header says of the columns.
pub(super) struct Names {
    pub width: usize,
    /// Each row that might name them, the likeliest first. Another may give their units.
    pub rows: Vec<Vec<String>>,
    /// Whether the likeliest is a comment.
    pub is_comment: bool,
}

impl Names {
    /// The rows before the data that have a cell for each column. `np.savetxt` makes that a comment.
    pub fn find(preamble: &[u8], dialect: Dialect<'_>, width: usize) -> Self {
        let (mut found, mut cells, mut distance) = (Vec::new(), Vec::new(), 0_isize);
        for row in rows(preamble, dialect.comments) {
            let comment = dialect.comment(row);
            Dialect { comments: &[], ..dialect }.split(comment.unwrap_or(row), &mut cells);
            // R gives no name to its column of labels.
            if cells.len() + 1 == width && row.starts_with(b"\"") && dialect.delimiter.is_none() {
                cells.insert(0, b"");
            }
            // LabVIEW names a column of remarks that its rows leave out.
            let has_one_more = cells.len() == width + 1 && dialect.delimiter.is_some() && width > 1;
            if !(has_width(&cells, width) || has_one_more) || cells.is_empty() {
                distance -= 1;
                continue;
            }
            let names: Vec<_> =
                cells[..width].iter().map(|cell| decoded(cell).replace("\"\"", "\"")).collect();
            let unnamed = names.iter().filter(|name| name.is_empty()).count();
            distance -= isize::from(comment.is_some() || width == 1);
            found.push(((comment.is_some(), unnamed, distance), names));
        }
        // Of rows that follow each other, the first has the names and the next their units.
        found.sort_by_key(|(rank, _)| *rank);
        let is_comment = found.first().is_some_and(|((is_comment, ..), _)| *is_comment);
        Self { width, is_comment, rows: found.into_iter().map(|(_, names)| names).collect() }
    }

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
                columns.iter().map(|column| self.locate(column)).collect::<io::Result<_>>()?
            }
            (None, Some(name)) if self.is_known(name) => vec![self.locate(&name.as_str().into())?],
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
            (Ok(position), _) if !self.is_known(text) => Ok(vec![self.locate(&position.into())?]),
            (_, Some(range)) if !self.is_known(text) => Ok(range.collect()),
            _ => Ok(vec![self.locate(&text.into())?]),
        }
    }

    fn locate(&self, column: &Column) -> io::Result<usize> {
        let name = match column {
            Column::Name(name) => name,
            &Column::Position(at) => match outsize_core::shape::position(at, self.width) {
                Some(position) => return Ok(position),
                None => refuse!("it has no column {at}: there are {}, counted from 0", self.width),
            },
        };
        let matching = |is_same: fn(&str, &str) -> bool| {
            let in_row = |names: &Vec<String>| {
                (0..self.width).filter(|&at| is_same(&names[at], name)).collect::<Vec<_>>()
            };
            self.rows.iter().map(in_row).find(|found| !found.is_empty())
        };
        let found = matching(str::eq).or_else(|| matching(str::eq_ignore_ascii_case));
        match (found.as_deref(), self.rows.first()) {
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
