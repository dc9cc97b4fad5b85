//! All that must be known of a file to read its rows, found from its first block.

use std::io;

use super::blocks::rows;
use super::cell::{Cell, Decimal};
use super::columns::Names;
use super::dialect::Dialect;
use super::marks::{self, Fit};
use super::mistake::{Mistake, Stop, shown};
use super::plain;
use super::preamble::{self, has_width};
use crate::Options;
use crate::fault::refuse;

/// So many rows of bare numbers are data.
pub(super) const SAMPLE: usize = 16;
const MOST_ROWS: usize = 1024;

pub(super) struct Layout {
    /// `None` for runs of blanks.
    pub delimiter: Option<u8>,
    pub decimal: Decimal,
    /// The byte of the first block where the data begins.
    pub start: usize,
    pub names: Names,
    /// For each column, whether its first rows are fit to be read.
    pub are_numeric: Vec<bool>,
    pub picked: Vec<usize>,
    /// Whether a comment mark may be the start of a label, as in `#1` or `#ff0000`.
    pub doubts_comments: bool,
    /// Whether all are picked in order, a decimal mark is a point, and no number means "missing".
    pub is_plain: bool,
    pub has_short_numbers: bool,
}

impl Layout {
    pub fn find(block: &[u8], options: &Options, comments: &[String]) -> Result<Self, Stop> {
        let mut dialect = given_dialect(options, comments)?;
        let mut probe = probe(block, dialect, options);
        if options.delimiter.is_none() {
            dialect.delimiter = marks::delimiter(sample(&probe), dialect);
        }
        probe.retain(|row| !dialect.cells(row).is_empty());
        let table: Vec<_> = probe.iter().map(|row| dialect.cells(row)).collect();
        let full_width = Fit::of(sample(&probe), dialect).width;
        let first = first_data_row(block, (&probe, &table), full_width, dialect, options)?;
        let (start, (header, body)) = (position(block, probe[first]), table.split_at(first));

        let data = || rows(&block[start..], comments).map(|row| dialect.cells(row));
        let width = without_empty_end(full_width, header.last(), body, data());
        let names = Names::find(&block[..start], dialect, width);
        let picked = names.pick(options)?.unwrap_or_else(|| (0..width).collect());

        let is_between_commas = dialect.delimiter == Some(b',');
        let mut decimal = dialect.decimal;
        if options.decimal.is_none()
            && block[start..].contains(if is_between_commas { &b'"' } else { &b',' })
        {
            let wanted =
                |cells: Vec<_>| picked.iter().filter_map(move |&column| cells.get(column).copied());
            decimal = marks::decimal(data().take(MOST_ROWS).flat_map(wanted))
                .map_err(|cell| doubtful_comma(block, cell, ""))?;
        }
        let has_one_name = header.last().is_some_and(|cells| cells.len() == 1);
        if is_between_commas
            && (options.decimal, options.delimiter) == (None, None)
            && (names.rows.is_empty() || has_one_name)
            && let Some(row) = marks::doubtful_pair(&probe[first..], width, has_one_name)
        {
            return Err(doubtful_comma(block, row, "delimiter=',' if it separates columns, "));
        }

        let regular = || body.iter().filter(|cells| has_width(cells, width)).take(SAMPLE);
        let is_numeric = |column: usize| preamble::is_numeric(regular().map(|cells| cells[column]));
        let are_numeric: Vec<_> = (0..width).map(is_numeric).collect();
        let layout = Self {
            delimiter: dialect.delimiter,
            doubts_comments: options.comments.is_none() && width > 1 && !are_numeric[0],
            is_plain: !decimal.is_comma
                && picked.iter().copied().eq(0..width)
                && options.missing.is_empty(),
            has_short_numbers: body[0].iter().filter(|cell| plain::is_short(cell)).count() * 2
                > width,
            decimal,
            start,
            names,
            are_numeric,
            picked,
        };
        for row in rows(&block[..start], comments) {
            layout.check_comment(row, dialect).map_err(|stop| stop.after(position(block, row)))?;
        }
        Ok(layout)
    }

    /// Fails if a row is a comment that may as well be data.
    pub fn check_comment(&self, row: &[u8], dialect: Dialect<'_>) -> Result<(), Stop> {
        if !self.doubts_comments || dialect.comment(row).is_none() {
            return Ok(());
        }
        let cells = Dialect { comments: &[], ..dialect }.cells(row);
        let mut values = cells
            .iter()
            .zip(&self.are_numeric)
            .filter(|(_, is_numeric)| **is_numeric)
            .map(|(cell, _)| *cell);
        if has_width(&cells, self.names.width)
            && values.clone().any(Cell::is_number)
            && preamble::is_numeric(&mut values)
        {
            let cause = format!(
                "{} may be a comment or data; give the option comments='#' with its mark, or comments='' for none",
                shown(row)
            );
            return Err(Mistake::in_row(0, cause).into());
        }
        Ok(())
    }
}

/// The last few rows, which are the likeliest to be data.
fn sample<T>(rows: &[T]) -> &[T] {
    &rows[rows.len().saturating_sub(SAMPLE)..]
}

/// Where a part of a block begins.
fn position(block: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - block.as_ptr().addr()
}

fn no_numbers(block: &[u8], probe: &[&[u8]]) -> Stop {
    let Some(last) = probe.last() else {
        return io::Error::other("it holds no row of numbers").into();
    };
    let cause = format!("there is no row of numbers up to here, which reads {}", shown(last));
    Mistake::in_row(position(block, last), cause).into()
}

fn given_dialect<'a>(options: &'a Options, comments: &'a [String]) -> io::Result<Dialect<'a>> {
    let decimal = match options.decimal {
        None => Decimal::default(),
        Some('.') => Decimal::POINT,
        Some(',') => Decimal::COMMA,
        Some(other) => refuse!("the option decimal must be '.' or ',', not {other:?}"),
    };
    let delimiter =
        options.delimiter.map(super::check_delimiter).transpose()?.filter(|&byte| byte != b' ');
    Ok(Dialect { delimiter, decimal, comments, missing: &options.missing })
}

/// The first rows that are no comments, up to a run that is plainly data.
fn probe<'a>(block: &'a [u8], dialect: Dialect<'_>, options: &Options) -> Vec<&'a [u8]> {
    let (mut probe, mut plain) = (Vec::new(), 0);
    for text in rows(block, dialect.comments) {
        if text.iter().all(|byte| b" \t,;\x1a".contains(byte)) || dialect.comment(text).is_some() {
            continue;
        }
        let is_plain = text.iter().all(|byte| b"0123456789.,;+-eE \t".contains(byte));
        plain = if is_plain { plain + 1 } else { 0 };
        probe.push(text);
        // One more than the user wants, which may be a header.
        if plain == SAMPLE
            || options.max_rows.is_some_and(|most| plain > most)
            || probe.len() == MOST_ROWS
        {
            break;
        }
    }
    probe
}

/// Of some rows, and the same as cells.
fn first_data_row(
    block: &[u8],
    (probe, table): (&[&[u8]], &[Vec<&[u8]>]),
    width: usize,
    dialect: Dialect<'_>,
    options: &Options,
) -> Result<usize, Stop> {
    let end = |row: &[u8]| position(block, row) + row.len();
    let gaps = probe.windows(2).map(|pair| &block[end(pair[0])..position(block, pair[1])]);
    let are_apart =
        [false].into_iter().chain(gaps.map(|gap| gap.len() > 3 || gap.ends_with(b"\n\n")));
    let found =
        (width > 0).then(|| preamble::start(table.iter().zip(are_apart), sample(table), width));
    let Some(found) = found.filter(|found| found.row < probe.len()) else {
        return Err(no_numbers(block, probe));
    };

    let (start, are_picked) =
        (position(block, probe[found.row]), options.columns.is_some() || options.name.is_some());
    let is_commented = || width > 1 && Names::find(&block[..start], dialect, width).is_comment;
    match options.header {
        Some(false) => Ok(0),
        Some(true) if found.has_header || is_commented() => Ok(found.row),
        Some(true) if found.row + 1 == probe.len() => Err(no_numbers(block, probe)),
        Some(true) => Ok(found.row + 1),
        None if (found.is_odd && are_picked)
            || (found.row == 0 && preamble::is_numbering(&table[0])) =>
        {
            let cause = "may be a header or data; give the option header=true or header=false";
            Err(Mistake::in_row(start, format!("{} {cause}", shown(probe[found.row]))).into())
        }
        None => Ok(found.row),
    }
}

/// The width without the columns that a delimiter at the end of each row seems to add.
fn without_empty_end<'a>(
    width: usize,
    header: Option<&Vec<&'a [u8]>>,
    first_rows: &[Vec<&'a [u8]>],
    all_rows: impl Iterator<Item = Vec<&'a [u8]>>,
) -> usize {
    let used = |cells: &Vec<&[u8]>| {
        cells.iter().rposition(|cell| !cell.is_empty()).map_or(1, |last| last + 1)
    };
    let most = first_rows
        .iter()
        .chain(header.filter(|cells| used(cells) <= width))
        .map(used)
        .max()
        .unwrap_or(1);
    if most >= width {
        width
    } else {
        all_rows.map(|cells| used(&cells)).fold(most, usize::max).min(width)
    }
}

fn doubtful_comma(block: &[u8], text: &[u8], other_way: &str) -> Stop {
    let cause = format!(
        "the comma in {} is ambiguous; give the option {other_way}decimal=',' if it is a decimal mark, \
         or decimal='.' if it separates thousands",
        shown(text)
    );
    Mistake::in_row(position(block, text), cause).into()
}
