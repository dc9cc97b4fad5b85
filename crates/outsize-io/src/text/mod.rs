//! Tables of numbers as text. They are parsed whole when they are opened, since nothing else
//! gives their shape or their dtype.

mod blocks;
mod cell;
mod collect;
mod columns;
mod dialect;
mod layout;
mod marks;
mod mistake;
mod parse;
mod plain;
mod preamble;
mod several;
mod table;
mod write;

use std::io;
use std::sync::Arc;

use outsize_core::DType;

use crate::fault::refuse;
use crate::input::Input;
use crate::member::Member;
use crate::{Contents, Options, Reading, Stored, TextColumn};
pub(crate) use blocks::is_start;
use collect::Collection;
use layout::Layout;
use mistake::Stop;
use parse::Target;
pub(crate) use several::read_stack;
use table::Table;
pub(crate) use write::write;

pub(crate) fn read(input: &Arc<Input>, reading: Reading<'_>) -> io::Result<Stored> {
    let comments = &comments(reading.options);
    widening(reading.options, |target| {
        let (table, mut all) = (Table::open(input, comments, reading)?, Collection::new(reading));
        let layout = table.layout()?;
        let rows = table.read(&layout, target, &mut |elements| all.add(elements))?;
        Ok(all.finish(target.dtype, shape([rows, layout.picked.len()])))
    })
}

pub(crate) fn contents(input: &Arc<Input>, reading: Reading<'_>) -> io::Result<Contents> {
    let comments = &comments(reading.options);
    let open = || Table::open(input, comments, reading);
    let mut layout = widening(reading.options, |_| open()?.layout())?;
    if layout.picked.iter().any(|&column| layout.are_numeric[column]) {
        layout.picked.retain(|&column| layout.are_numeric[column]);
    }
    let array = widening(reading.options, |target| {
        let rows = open()?.read(&layout, target, &mut |_| Ok(()))?;
        Ok(Collection::new(reading).finish(target.dtype, shape([rows, layout.picked.len()])))
    });
    let array = match array {
        Err(why) if why.kind() != io::ErrorKind::InvalidInput => return Err(why),
        array => array,
    };
    let column = |at| TextColumn {
        name: layout.names.of(at).map(String::from),
        is_numeric: layout.are_numeric[at],
    };
    Ok(Contents {
        columns: (0..layout.names.width).map(column).collect(),
        notes: notes(&layout, open()?.first_line(&layout)?),
        ..Contents::new("text".into(), vec![Member::new("", array)])
    })
}

fn notes(Layout { delimiter, decimal, names, .. }: &Layout, first_line: usize) -> Vec<String> {
    let delimiter = match *delimiter {
        None => "blanks".into(),
        Some(b'\t') => "tabs".into(),
        Some(other) => format!("'{}'", char::from(other)),
    };
    let notes = [
        (names.width > 1).then(|| format!("separated by {delimiter}")),
        decimal.is_comma.then(|| "decimal commas".into()),
        Some(format!("data from line {first_line}")),
    ];
    notes.into_iter().flatten().collect()
}

fn comments(options: &Options) -> Vec<String> {
    let marks =
        options.comments.clone().unwrap_or_else(|| ["#", "%", "//"].map(String::from).into());
    marks.into_iter().filter(|mark| !mark.is_empty()).collect()
}

/// Calls `read` with the narrowest dtype, and again with each wider one that a cell asks for.
fn widening<T>(
    options: &Options,
    mut read: impl FnMut(Target) -> Result<T, Stop>,
) -> io::Result<T> {
    let mut target =
        Target { dtype: options.dtype.unwrap_or(DType::Bool), is_given: options.dtype.is_some() };
    loop {
        match read(target) {
            Ok(result) => return Ok(result),
            Err(Stop::Widen(dtype)) => target.dtype = dtype,
            Err(Stop::Other(why)) => return Err(why),
            Err(Stop::Mistake(_)) => unreachable!("a table gives each mistake its line"),
        }
    }
}

/// As `np.loadtxt` has it: without the axes of length 1.
fn shape(table: [usize; 2]) -> Vec<usize> {
    table.into_iter().filter(|&extent| extent != 1).collect()
}

fn check_delimiter(delimiter: char) -> io::Result<u8> {
    if !(delimiter.is_ascii_punctuation() || " \t".contains(delimiter))
        || "\".+-".contains(delimiter)
    {
        refuse!(
            "{delimiter:?} cannot be a delimiter; use a blank, a tab or a mark that no number has"
        );
    }
    Ok(delimiter as u8)
}
