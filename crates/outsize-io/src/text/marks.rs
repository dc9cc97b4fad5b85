//! Finding the delimiter and the decimal mark from some rows.

use std::collections::BTreeMap;

use super::cell::{Cell, Decimal};
use super::dialect::Dialect;

/// In order of preference. The last is runs of blanks.
const DELIMITERS: [Option<u8>; 5] = [Some(b'\t'), Some(b';'), Some(b','), Some(b'|'), None];
/// A wide row shows its kind in so many cells.
const CELLS_SEEN: usize = 256;

/// How some rows fare with one delimiter.
pub(super) struct Fit {
    /// Rows with a cell that another delimiter would trim, or cut into numbers.
    unsplit: usize,
    /// The number of cells in the rows that hold most numbers, and how many such rows there are.
    pub width: usize,
    pub rows: usize,
}

impl Fit {
    pub fn of(rows: &[&[u8]], dialect: Dialect<'_>) -> Self {
        let (mut by_width, mut unsplit, mut cells) =
            (BTreeMap::<usize, [usize; 2]>::new(), 0, Vec::new());
        for row in rows {
            dialect.split(row, &mut cells);
            // `1,2` alone is two columns unless the user says otherwise.
            let is_pair = cells.len() == 1
                && row.contains(&b',')
                && !row.contains(&b'"')
                && !dialect.decimal.has_groups;
            let is_number = |cell: &[u8]| !is_pair && Cell::is_number(cell);
            let seen = || cells.iter().take(CELLS_SEEN);
            unsplit += usize::from(seen().any(|cell| !is_number(cell) && is_unsplit(cell)));
            let has_values = || seen().all(|cell| Cell::parse(cell, Decimal::POINT).is_some());
            let numbers = seen().filter(|cell| is_number(cell)).count();
            if numbers > 0 || (!cells.is_empty() && !is_pair && has_values()) {
                let [total, rows] = by_width.entry(cells.len()).or_default();
                (*total, *rows) = (*total + numbers, *rows + 1);
            }
        }
        let (width, [_, rows]) =
            by_width.into_iter().max_by_key(|&(_, weight)| weight).unwrap_or_default();
        Self { unsplit, width, rows }
    }
}

fn is_unsplit(cell: &[u8]) -> bool {
    let is_delimiter = |byte: &u8| b"\t;,| ".contains(byte);
    let mut parts =
        cell.split(is_delimiter).filter(|part| !part.is_empty()).take(CELLS_SEEN).peekable();
    matches!(cell.last(), Some(b',' | b';'))
        || cell.iter().any(is_delimiter) && parts.peek().is_some() && parts.all(Cell::is_number)
}

/// The one that makes the most regular table of numbers.
pub(super) fn delimiter(rows: &[&[u8]], dialect: Dialect<'_>) -> Option<u8> {
    let occurs = |byte: u8| rows.iter().any(|row| row.contains(&byte));
    let is_possible = |delimiter: &Option<u8>| match *delimiter {
        Some(b',') if dialect.decimal.is_comma => occurs(b',') && occurs(b'"'),
        Some(b',') if dialect.decimal.has_groups => occurs(b',') && !is_one_grouped_column(rows),
        Some(b'\t') => occurs(b'\t') && !rows.iter().all(|row| row.starts_with(b"\t")),
        Some(byte) => occurs(byte),
        None => true,
    };
    let candidates: Vec<_> = DELIMITERS.into_iter().filter(is_possible).collect();
    let rank = |&delimiter: &Option<u8>| {
        let fit = Fit::of(rows, Dialect { delimiter, ..dialect });
        (fit.unsplit as isize - fit.rows as isize, fit.width < 2)
    };
    if candidates.len() == 1 { None } else { candidates.into_iter().min_by_key(rank).flatten() }
}

/// Whether each row that has digits is one number, some with commas between their thousands.
fn is_one_grouped_column(rows: &[&[u8]]) -> bool {
    let numeric = || {
        rows.iter()
            .map(|row| row.trim_ascii())
            .filter(|row| !row.iter().any(u8::is_ascii_alphabetic))
    };
    numeric().any(|row| row.contains(&b','))
        && numeric().all(|row| Cell::parse(row, Decimal::POINT).is_some())
}

/// A row of a table of bare commas that may as well be one number, if there is reason to think so.
pub(super) fn doubtful_pair<'a>(
    rows: &[&'a [u8]],
    width: usize,
    has_one_name: bool,
) -> Option<&'a [u8]> {
    let rows: Vec<_> = rows.iter().map(|row| row.trim_ascii()).collect();
    let with_commas = || rows.iter().copied().filter(|row| row.contains(&b','));
    // Three columns that all have three digits are likelier than millions that all do.
    let begins_short = |row: &[u8]| row.iter().take_while(|&&byte| byte != b',').count() < 3;
    if is_one_grouped_column(&rows) && (width <= 2 || with_commas().any(begins_short)) {
        return with_commas().next();
    }
    let is_odd_pair = |row: &&[u8]| {
        has_one_name
            || row.starts_with(b"-0,")
            || row.iter().any(|byte| b"eE".contains(byte))
            || row.windows(3).any(|three| three.starts_with(b",0") && three[2].is_ascii_digit())
    };
    let is_decimal =
        |row: &&[u8]| Cell::parse(row, Decimal { is_comma: true, has_groups: false }).is_some();
    // As in `Monday 1,5`.
    let ends_in_decimal = |row: &&[u8]| {
        let blank = row.iter().rposition(u8::is_ascii_whitespace);
        blank.is_some_and(|at| {
            !row[..at].contains(&b',') && row[at..].contains(&b',') && is_decimal(&&row[at + 1..])
        })
    };
    if rows.iter().all(ends_in_decimal) {
        return with_commas().next();
    }
    with_commas().find(is_odd_pair).filter(|_| rows.iter().all(is_decimal))
}

/// The decimal mark that some cells prove, or else one that has a comma which may be either.
pub(super) fn decimal<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Result<Decimal, &'a [u8]> {
    let (mut proven, mut doubtful, mut has_both_marks) = (None, None, false);
    for cell in cells {
        let (has_comma, has_point) = (cell.contains(&b','), cell.contains(&b'.'));
        match [Decimal::POINT, Decimal::COMMA].map(|decimal| Cell::parse(cell, decimal).is_some()) {
            [true, true] if has_comma => doubtful = doubtful.or(Some(cell)),
            [as_point, as_comma] if as_point != as_comma => {
                proven = proven.or(Some(as_comma));
                has_both_marks |= has_comma && has_point;
            }
            _ => {}
        }
    }
    match (proven, doubtful) {
        (None, Some(cell)) => Err(cell),
        (None, None) => Ok(Decimal::default()),
        (Some(is_comma), _) => Ok(Decimal {
            is_comma,
            has_groups: has_both_marks || (!is_comma && doubtful.is_some()),
        }),
    }
}
