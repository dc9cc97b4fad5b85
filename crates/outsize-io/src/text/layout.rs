//! All that must be known of a file to read its rows, found from its first block.

use std::io;

use super::blocks::rows;
use super::cell::Decimal;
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
    /// Whether all are picked in order, and a decimal mark is a point.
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
        let first = first_data_row(&table, full_width, options.header);
        if first >= probe.len() || full_width == 0 {
            return Err(no_numbers(block, &probe));
        }
        let (start, (header, body)) = (position(block, probe[first]), table.split_at(first));
        if options.header.is_none() && first == 0 && preamble::is_numbering(&body[0]) {
            let cause = "it may be a header or data; give the option header=true or header=false";
            return Err(Mistake::in_row(start, cause).into());
        }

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
            && (names.rows.is_empty() || width == 1)
            && let Some(row) = marks::doubtful_pair(&probe[first..], width, has_one_name)
        {
            return Err(doubtful_comma(block, row, "delimiter=',' if it separates columns, "));
        }

        let regular = || body.iter().filter(|cells| has_width(cells, width)).take(SAMPLE);
        let is_numeric = |column: usize| preamble::is_numeric(regular().map(|cells| cells[column]));
        Ok(Self {
            delimiter: dialect.delimiter,
            are_numeric: (0..width).map(is_numeric).collect(),
            is_plain: !decimal.is_comma && picked.iter().copied().eq(0..width),
            has_short_numbers: body[0].iter().filter(|cell| plain::is_short(cell)).count() * 2
                > width,
            decimal,
            start,
            names,
            picked,
        })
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

fn given_dialect<'a>(options: &Options, comments: &'a [String]) -> io::Result<Dialect<'a>> {
    let decimal = match options.decimal {
        None => Decimal::default(),
        Some('.') => Decimal::POINT,
        Some(',') => Decimal::COMMA,
        Some(other) => refuse!("the option decimal must be '.' or ',', not {other:?}"),
    };
    let delimiter =
        options.delimiter.map(super::check_delimiter).transpose()?.filter(|&byte| byte != b' ');
    Ok(Dialect { delimiter, decimal, comments })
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

fn first_data_row(table: &[Vec<&[u8]>], width: usize, has_header: Option<bool>) -> usize {
    let found = preamble::start(table, sample(table), width);
    let is_named = |row: usize| {
        found.has_header
            && table[..row]
                .last()
                .is_some_and(|cells| cells.len() == width && !cells[width - 1].is_empty())
    };
    match has_header {
        Some(false) => 0,
        Some(true) if !is_named(found.row) => found.row + 1,
        _ => found.row,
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
