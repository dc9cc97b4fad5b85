//! Telling titles and the header from the data.
//!
//! A row is passed over only if it cannot be data. One that may be is left in, so that reading it
//! either works or names it.

use super::cell::{Cell, Decimal, is_error_code};

/// What instruments and people write for a reading that failed, in lower case and without dots.
const FAILURES: [&str; 13] = [
    "err", "error", "fail", "failed", "bad", "missing", "invalid", "ovr", "over", "overflow",
    "bdl", "lod", "nd",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Number,
    /// A word that has a value, such as `NA` or `true`, and may as well be a name.
    Valued,
    /// Digits that are no number, such as `<0.5`, `1O` or a date.
    Mistyped,
    Words,
}

impl Kind {
    fn of(cell: &[u8]) -> Self {
        let is_letter = |byte: &&u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        let (letters, has_digit) =
            (cell.iter().filter(is_letter).count(), cell.iter().any(u8::is_ascii_digit));
        match cell {
            [] => Self::Empty,
            _ if has_digit && Cell::is_number(cell) => Self::Number,
            _ if Cell::parse(cell, Decimal::POINT).is_some() => Self::Valued,
            // Fortran writes stars for a number that is too wide.
            _ if is_error_code(cell) || cell.iter().all(|&byte| byte == b'*') => Self::Mistyped,
            [first, ..] if has_digit && letters <= 2 && !is_letter(&first) && !is_name(cell) => {
                Self::Mistyped
            }
            _ => Self::Words,
        }
    }
}

/// Such as `1st`, `450nm` or `1/s`.
fn is_name(cell: &[u8]) -> bool {
    let last_two = &cell[cell.len().saturating_sub(2)..];
    !last_two.iter().any(u8::is_ascii_digit)
}

fn is_failure(cell: &[u8]) -> bool {
    let word: Vec<_> =
        cell.iter().filter(|byte| !b".-?".contains(byte)).map(u8::to_ascii_lowercase).collect();
    word.is_empty() || FAILURES.iter().any(|failure| failure.as_bytes() == word)
}

/// Whether a row has so many cells, and perhaps empty ones after them.
pub(super) fn has_width(cells: &[&[u8]], width: usize) -> bool {
    cells.get(width..).is_some_and(|extra| extra.iter().all(|cell| cell.is_empty()))
}

/// Whether the first cells of a column are fit to be read.
pub(super) fn is_numeric<'a>(mut cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.all(|cell| !matches!(Kind::of(cell), Kind::Mistyped | Kind::Words))
}

/// Where the data begins.
pub(super) struct Start {
    pub row: usize,
    /// Whether an earlier row names the columns.
    pub has_header: bool,
    /// Whether it has words where all later rows have numbers or dates, and so may be a title after all.
    pub is_odd: bool,
}

/// What the data looks like.
struct Table {
    /// For each column, whether any of it is numbers. The others are labels or dates.
    valued: Vec<bool>,
    /// Those up to the last that is not empty.
    used: usize,
    has_labels: bool,
    begins_with_dates: bool,
}

/// What a row before the data may be.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Data,
    /// Data with something wrong in it, whatever follows.
    Damaged,
    /// The same, unless a header follows.
    Doubtful,
    /// A word for each column.
    Names,
    Title,
}

impl Table {
    fn of(sample: &[Vec<&[u8]>], width: usize) -> Self {
        let kinds = |column: usize| {
            sample
                .iter()
                .filter(move |cells| cells.len() == width)
                .map(move |cells| Kind::of(cells[column]))
        };
        // A header may be in the sample, and the last row is the least likely to be that.
        let is_valued = |column| {
            kinds(column).any(|kind| kind == Kind::Number)
                || kinds(column).next_back() == Some(Kind::Valued)
        };
        let valued: Vec<_> = (0..width).map(is_valued).collect();
        let last = |column| kinds(column).next_back().unwrap_or(Kind::Empty);
        let is_label = |column: usize| !valued[column] && last(column) != Kind::Empty;
        Self {
            used: (0..width)
                .rfind(|&column| valued[column] || is_label(column))
                .map_or(width, |last| last + 1),
            has_labels: (0..width).any(is_label),
            begins_with_dates: width > 0 && is_label(0) && last(0) == Kind::Mistyped,
            valued,
        }
    }

    fn is_full(&self, cells: &[&[u8]]) -> bool {
        (self.used..=self.valued.len()).contains(&cells.len())
            || has_width(cells, self.valued.len())
    }

    /// Labels and dates say nothing of a row that has the table's columns.
    fn telling<'a>(&self, cells: &[&'a [u8]]) -> Vec<&'a [u8]> {
        let is_full = self.is_full(cells);
        let tells = |(column, _): &(usize, _)| !is_full || self.valued.get(*column) == Some(&true);
        cells
            .iter()
            .copied()
            .enumerate()
            .filter(tells)
            .map(|(_, cell)| cell)
            .filter(|cell| !cell.is_empty())
            .collect()
    }

    fn role(&self, cells: &[&[u8]], follows_names: bool) -> Role {
        let (telling, first, is_full) =
            (self.telling(cells), Kind::of(cells[0]), self.is_full(cells));
        let count = |kind| telling.iter().filter(|cell| Kind::of(cell) == kind).count();
        let [numbers, valued, mistyped, words] =
            [Kind::Number, Kind::Valued, Kind::Mistyped, Kind::Words].map(count);
        let is_dated = self.begins_with_dates && first == Kind::Mistyped;
        let is_units = follows_names && is_full && words > numbers + mistyped;
        // A row in which every reading failed says the same of each, and a header does not.
        let is_varied = telling.len() > 1 && telling.iter().any(|cell| *cell != telling[0]);
        let has_label = self.has_labels
            && !is_unit(cells[0])
            && (is_dated || !(self.begins_with_dates || is_varied));
        match () {
            _ if self.begins_with_dates && first == Kind::Words && words == 0 && numbers > 0 => {
                Role::Doubtful
            }
            _ if mistyped + words == 0 && numbers + valued > 0 => Role::Data,
            _ if first == Kind::Number && (is_full || numbers > words) => Role::Damaged,
            _ if is_units && (has_label || telling.iter().all(|cell| is_failure(cell))) => {
                Role::Damaged
            }
            _ if is_units => Role::Title,
            _ if !follows_names
                && numbers == 0
                && mistyped > 0
                && first == Kind::Words
                && self.valued[0] =>
            {
                Role::Title
            }
            _ if telling.is_empty() && !is_dated && !follows_names => Role::Title,
            _ if is_dated || words == 0 => Role::Doubtful,
            _ if numbers + mistyped > 0 && (is_full || follows_names || numbers > words) => {
                Role::Doubtful
            }
            _ if numbers + mistyped == 0 && self.is_named_by(cells) => Role::Names,
            _ => Role::Title,
        }
    }

    /// pandas leaves the first name empty, R leaves it out, and LabVIEW adds one more.
    fn is_named_by(&self, cells: &[&[u8]]) -> bool {
        let names = cells.iter().filter(|cell| !cell.is_empty()).count();
        names >= self.used.min(2).max(self.used - 1)
            || (cells[0].is_empty() && names + 1 >= self.used)
    }
}

/// What a row of units has for a column of labels.
fn is_unit(cell: &[u8]) -> bool {
    let is_pattern = cell
        .windows(2)
        .any(|two| two.eq_ignore_ascii_case(b"yy") || two.eq_ignore_ascii_case(b"hh"));
    is_pattern
        || matches!(cell, [] | [b'(' | b'[' | b'-', ..] | b"TS")
        || cell.to_ascii_lowercase().starts_with(b"unit")
}

/// `sample` is the last few of the rows, most of which have `width` cells and are data. Each row
/// comes with whether an empty one or a comment is just before it.
pub(super) fn start<'a>(
    rows: impl Iterator<Item = (&'a Vec<&'a [u8]>, bool)>,
    sample: &[Vec<&[u8]>],
    width: usize,
) -> Start {
    let (table, mut rows) = (Table::of(sample, width), rows.enumerate());
    let (mut doubtful, mut has_header, mut follows_names, mut end) = (None, false, false, 0);
    let found = rows.find_map(|(row, (cells, is_apart))| {
        end = row + 1;
        match table.role(cells, follows_names && !is_apart) {
            Role::Data | Role::Damaged => return Some(doubtful.unwrap_or((row, cells))),
            Role::Doubtful => (doubtful, follows_names) = (doubtful.or(Some((row, cells))), false),
            Role::Names => {
                (doubtful, has_header, follows_names) = (None, true, table.is_full(cells))
            }
            Role::Title => follows_names &= table.is_full(cells),
        }
        None
    });
    let Some((row, cells)) = found.or(doubtful) else {
        return Start { row: end, has_header, is_odd: false };
    };
    let later = || {
        sample
            .iter()
            .filter(|other| other.len() == width)
            .rev()
            .take_while(|other| !std::ptr::eq(*other, cells))
    };
    let is_odd = |(column, cell): (usize, &&[u8])| {
        let has_digits =
            |other: &Vec<&[u8]>| matches!(Kind::of(other[column]), Kind::Number | Kind::Mistyped);
        Kind::of(cell) == Kind::Words && later().next().is_some() && later().all(has_digits)
    };
    Start {
        row,
        has_header,
        is_odd: !has_header && cells.iter().take(width).enumerate().any(is_odd),
    }
}

/// Whether a row is `,0,1,2`, as pandas heads a table that has no names.
pub(super) fn is_numbering(cells: &[&[u8]]) -> bool {
    let counts = |(position, cell): (usize, &&[u8])| **cell == *position.to_string().as_bytes();
    cells.len() > 1 && cells[0].is_empty() && cells[1..].iter().enumerate().all(counts)
}
