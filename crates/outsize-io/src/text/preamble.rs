//! Telling titles and the header from the data.
//!
//! A row is passed over only if it cannot be data. One that may be is left in, so that reading it
//! either works or names it.

use super::cell::{Cell, Decimal, is_error_code};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    /// Or a word for a missing one.
    Number,
    /// Such as `1.2.3`, `<0.5` or `1O`.
    Mistyped,
    Words,
}

impl Kind {
    fn of(cell: &[u8]) -> Self {
        let is_letter = |byte: &&u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        let letters = cell.iter().filter(is_letter).count();
        match cell {
            [] => Self::Empty,
            _ if Cell::is_number(cell) || Cell::parse(cell, Decimal::POINT).is_some() => {
                Self::Number
            }
            _ if is_error_code(cell) => Self::Mistyped,
            [first, ..]
                if letters <= 1 && !is_letter(&first) && cell.iter().any(u8::is_ascii_digit) =>
            {
                Self::Mistyped
            }
            _ => Self::Words,
        }
    }
}

/// Whether a row has so many cells, and perhaps empty ones after them.
pub(super) fn has_width(cells: &[&[u8]], width: usize) -> bool {
    cells.get(width..).is_some_and(|extra| extra.iter().all(|cell| cell.is_empty()))
}

/// Whether the first cells of a column are fit to be read.
pub(super) fn is_numeric<'a>(mut cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.all(|cell| matches!(Kind::of(cell), Kind::Empty | Kind::Number))
}

/// Where the data begins.
pub(super) struct Start {
    pub row: usize,
    /// Whether the row before it is all words.
    pub has_header: bool,
}

/// `sample` is the last few of the rows, most of which have `width` cells and are data.
pub(super) fn start(rows: &[Vec<&[u8]>], sample: &[Vec<&[u8]>], width: usize) -> Start {
    let typical = || sample.iter().filter(|cells| cells.len() == width);
    let is_valued = |column| typical().any(|cells| Kind::of(cells[column]) == Kind::Number);
    let valued: Vec<_> = (0..width).map(is_valued).collect();
    let last = valued.iter().rposition(|&is_valued| is_valued).map_or(width, |last| last + 1);

    let (mut first_doubtful, mut has_header) = (None, false);
    for (row, cells) in rows.iter().enumerate() {
        // Labels and dates say nothing of a row that has the table's columns.
        let is_full = (last..=width).contains(&cells.len()) || has_width(cells, width);
        let counted = cells
            .iter()
            .enumerate()
            .filter(|(column, _)| !is_full || valued.get(*column) == Some(&true));
        let kinds: Vec<_> = counted.map(|(_, cell)| Kind::of(cell)).collect();
        let count = |kind| kinds.iter().filter(|&&own| own == kind).count();
        let (numbers, mistyped, words) =
            (count(Kind::Number), count(Kind::Mistyped), count(Kind::Words));
        match (numbers, mistyped, words) {
            (1.., 0, 0) => return Start { row: first_doubtful.unwrap_or(row), has_header },
            // Units such as `1/s` look mistyped.
            (0, _, 1..) if words > mistyped || has_header => {
                (first_doubtful, has_header) = (None, true)
            }
            _ if is_full || numbers > mistyped + words => {
                first_doubtful = first_doubtful.or(Some(row))
            }
            _ => {}
        }
    }
    Start { row: first_doubtful.unwrap_or(rows.len()), has_header }
}

/// Whether a row is `,0,1,2`, as pandas heads a table that has no names.
pub(super) fn is_numbering(cells: &[&[u8]]) -> bool {
    let counts = |(position, cell): (usize, &&[u8])| **cell == *position.to_string().as_bytes();
    cells.len() > 1 && cells[0].is_empty() && cells[1..].iter().enumerate().all(counts)
}
