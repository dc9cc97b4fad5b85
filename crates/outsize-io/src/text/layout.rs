//! All that must be known of a file to read its rows, found from its first block.

use std::io;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use super::blocks::rows;
use super::cell::Decimal;
use super::columns::Names;
use super::dialect::Dialect;
use super::marks::{self, Fit};
use super::mistake::{Mistake, Stop, shown};
use super::preamble::{self, has_width};
use crate::Options;
use crate::fault::refuse;

/// So many rows of bare numbers are data.
pub(super) const SAMPLE: usize = 16;
const MOST_ROWS: usize = 1024;

#[derive(Clone)]
pub(super) struct Layout<'a> {
    pub dialect: Dialect<'a>,
    /// The byte of the first block where the data begins.
    pub start: usize,
    pub names: Names,
    /// For each column, whether its first rows are fit to be read.
    pub are_numeric: Vec<bool>,
    pub picked: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn find(block: &[u8], options: &Options, comments: &'a [String]) -> Result<Self, Stop> {
        let mut dialect = given_dialect(options, comments)?;
        let mut probe = probe(block, dialect, options);
        let sample = |probe: &[Range<usize>]| -> Vec<_> {
            probe[probe.len().saturating_sub(SAMPLE)..]
                .iter()
                .map(|row| &block[row.clone()])
                .collect()
        };
        if options.delimiter.is_none() {
            dialect.delimiter = marks::delimiter(&sample(&probe), dialect);
        }
        let cells_of = |row: &Range<usize>| {
            let mut cells = Vec::new();
            dialect.split(&block[row.clone()], &mut cells);
            cells
        };
        probe.retain(|row| !cells_of(row).is_empty());
        let table: Vec<_> = probe.iter().map(cells_of).collect();
        let full_width = Fit::of(&sample(&probe), dialect).width;
        let first = first_data_row(&table, full_width, options.header);
        let Some(start) = probe.get(first).filter(|_| full_width > 0).map(|row| row.start) else {
            let Some(last) = probe.last() else {
                return Err(io::Error::other("it holds no row of numbers").into());
            };
            let cause = format!(
                "there is no row of numbers up to here, which reads {}",
                shown(&block[last.clone()])
            );
            return Err(Mistake::in_row(last.start, cause).into());
        };
        if options.header.is_none() && first == 0 && preamble::is_numbering(&table[0]) {
            let cause = "it may be a header or data; give the option header=true or header=false";
            return Err(Mistake::in_row(start, cause).into());
        }

        let data = || {
            rows(&block[start..], comments)
                .map(|row| cells_of(&(start + row.start..start + row.end)))
        };
        let (header, body) = table.split_at(first);
        let width = without_empty_end(full_width, header.last(), body, data());
        let names = names(&block[..start], dialect, width);
        let in_column = |column: usize| {
            body.iter().filter(|cells| has_width(cells, width)).map(move |cells| cells[column])
        };
        let are_numeric =
            (0..width).map(|column| preamble::is_numeric(in_column(column).take(SAMPLE))).collect();
        let picked = names.pick(options)?.unwrap_or_else(|| (0..width).collect());

        let is_comma_free = |text: &[u8]| {
            !text.contains(if dialect.delimiter == Some(b',') { &b'"' } else { &b',' })
        };
        let mut decimal = dialect.decimal;
        if options.decimal.is_none() && !is_comma_free(&block[start..]) {
            let cells = data().take(MOST_ROWS).flat_map(|cells| {
                picked.iter().filter_map(|&column| cells.get(column).copied()).collect::<Vec<_>>()
            });
            decimal = marks::decimal(cells).map_err(|cell| doubtful_comma(block, cell, ""))?;
        }
        if (options.decimal, options.delimiter, dialect.delimiter) == (None, None, Some(b','))
            && (names.rows.is_empty() || width == 1)
        {
            let body: Vec<_> = probe[first..].iter().map(|row| &block[row.clone()]).collect();
            if let Some(row) = marks::doubtful_pair(
                &body,
                width,
                header.last().is_some_and(|cells| cells.len() == 1),
            ) {
                return Err(
                    doubtful_comma(block, row, "delimiter=',' if it separates columns, ").into()
                );
            }
        }
        Ok(Self { dialect: Dialect { decimal, ..dialect }, start, names, are_numeric, picked })
    }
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
fn probe(block: &[u8], dialect: Dialect<'_>, options: &Options) -> Vec<Range<usize>> {
    let (mut probe, mut plain) = (Vec::new(), 0);
    for row in rows(block, dialect.comments) {
        let text = &block[row.clone()];
        if text.iter().all(|byte| b" \t,;\x1a".contains(byte)) || dialect.comment(text).is_some() {
            continue;
        }
        let is_plain = text.iter().all(|byte| b"0123456789.,;+-eE \t".contains(byte));
        plain = if is_plain { plain + 1 } else { 0 };
        probe.push(row);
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
    let found = preamble::start(table, table.len().min(SAMPLE), width);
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

/// The rows before the data that have a cell for each column. `np.savetxt` makes its a comment.
fn names(preamble: &[u8], dialect: Dialect<'_>, width: usize) -> Names {
    let (mut found, mut cells, mut distance) = (Vec::new(), Vec::new(), 0_isize);
    for row in rows(preamble, dialect.comments).map(|row| &preamble[row]) {
        let comment = dialect.comment(row);
        Dialect { comments: &[], ..dialect }.split(comment.unwrap_or(row), &mut cells);
        // R gives no name to its column of labels.
        if cells.len() + 1 == width && row.starts_with(b"\"") && dialect.delimiter.is_none() {
            cells.insert(0, b"");
        }
        if !has_width(&cells, width) || cells.is_empty() {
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
    Names { width, rows: found.into_iter().map(|(_, names)| names).collect() }
}

/// Text that is not UTF-8 most likely comes from Windows.
pub(super) fn decoded(text: &[u8]) -> String {
    std::str::from_utf8(text).map_or_else(|_| WINDOWS_1252.decode(text).0.into(), String::from)
}

/// `text` is a part of the block.
fn doubtful_comma(block: &[u8], text: &[u8], other_way: &str) -> Mistake {
    let cause = format!(
        "the comma in {} is ambiguous; give the option {other_way}decimal=',' if it is a decimal mark, \
         or decimal='.' if it separates thousands",
        shown(text)
    );
    Mistake::in_row(text.as_ptr().addr() - block.as_ptr().addr(), cause)
}
