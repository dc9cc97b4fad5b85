//! From the rows of a block to their elements.

use outsize_core::{Complex64, DType, Kind, Literal};

use super::blocks::row_end;
use super::cell::Cell;
use super::dialect::Dialect;
use super::layout::Layout;
use super::mistake::{Mistake, Stop, shown};
use super::plain::{self, EXACT};
use super::preamble::has_width;
use crate::fault::listed;

/// The dtype of a table: the user's, or the narrowest that has held all its cells so far.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub dtype: DType,
    pub is_given: bool,
}

pub(super) struct Parser<'a> {
    pub layout: &'a Layout,
    pub dialect: Dialect<'a>,
    pub target: Target,
}

/// Why a cell has no value of the dtype.
enum Misfit {
    Needs(DType),
    Because(String),
}

impl Parser<'_> {
    /// The elements of up to so many rows, and how many rows those were.
    pub fn block(&self, bytes: &[u8], most: usize) -> Result<(Vec<u8>, usize), Stop> {
        let (&Layout { is_plain, has_short_numbers, .. }, dialect) = (self.layout, self.dialect);
        let form = (dialect, self.layout.names.width);
        let (mut out, mut cells) = (Vec::with_capacity(bytes.len()), Vec::new());
        let (mut at, mut count) = (0, 0);
        while count < most
            && let Some(gap) = bytes[at..].iter().position(|byte| !matches!(byte, b'\n' | b'\r'))
        {
            at += gap;
            let filled = out.len();
            let rest = match self.target.dtype {
                _ if !is_plain => None,
                DType::Float64 if has_short_numbers => {
                    plain::row(&bytes[at..], form, &mut out, plain::short_float)
                }
                DType::Float64 => plain::row(&bytes[at..], form, &mut out, plain::float),
                DType::Int64 => plain::row(&bytes[at..], form, &mut out, plain::integer),
                _ => None,
            };
            if let Some(rest) = rest {
                (at, count) = (bytes.len() - rest.len(), count + 1);
                continue;
            }
            out.truncate(filled);
            let end = row_end(bytes, at, dialect.comments, true).unwrap_or(bytes.len());
            dialect.split(&bytes[at..end], &mut cells);
            let checked = match cells.is_empty() {
                true => self.layout.check_comment(&bytes[at..end], dialect),
                false => self.row(&cells, &bytes[at..end], &mut out),
            };
            checked.map_err(|stop| stop.after(at))?;
            count += usize::from(!cells.is_empty());
            at = end;
        }
        Ok((out, count))
    }

    fn row(&self, cells: &[&[u8]], text: &[u8], out: &mut Vec<u8>) -> Result<(), Stop> {
        let (Layout { picked, names, .. }, dialect) = (self.layout, self.dialect);
        if !has_width(cells, names.width) {
            return Err(self.ragged(text, cells.len()).into());
        }
        for &column in picked {
            let cell = Cell::parse(cells[column], dialect.decimal);
            let value =
                cell.ok_or_else(|| Misfit::Because(self.not_a_number(cells[column], column)));
            match value.and_then(|cell| self.target.convert(cell)) {
                Ok(value) => out.extend_from_slice(value.bytes()),
                Err(Misfit::Needs(dtype)) => return Err(Stop::Widen(dtype)),
                Err(Misfit::Because(why)) => {
                    let name = names.of(column).map_or(String::new(), |name| format!(" ({name})"));
                    let cause = format!("{} {why}", shown(cells[column]));
                    return Err(Mistake {
                        at: 0,
                        column: Some(format!("{}{name}", column + 1)),
                        cause,
                    }
                    .into());
                }
            }
        }
        Ok(())
    }

    fn ragged(&self, text: &[u8], found: usize) -> Mistake {
        let width = self.layout.names.width;
        let advice = match self.dialect.delimiter {
            Some(b',') if found.max(width) == 2 => {
                "if commas are decimal marks, give the option decimal=','"
            }
            _ => "the options skip_rows and max_rows leave rows out",
        };
        let cause =
            format!("the table has {width} columns, and {} has {found}; {advice}", shown(text));
        Mistake { at: 0, column: Some((found.min(width) + 1).to_string()), cause }
    }

    fn not_a_number(&self, cell: &[u8], column: usize) -> String {
        let Layout { are_numeric, names, .. } = self.layout;
        let numeric = || (0..names.width).filter(|&column| are_numeric[column]);
        let label = |column| names.of(column).map_or(column.to_string(), String::from);
        let advice = [
            Cell::is_number(cell).then(|| "give the option decimal='.' or decimal=','".into()),
            (!are_numeric[column] && numeric().next().is_some()).then(|| {
                format!("pick columns that hold numbers ({})", listed(numeric().map(label)))
            }),
            (!are_numeric[column] && names.rows.is_empty())
                .then(|| "give the option header=true if this is the header".into()),
            Some("read it as NaN with the option missing".into()),
            Some("or leave its row out with skip_rows or max_rows".to_string()),
        ];
        format!("is not a number; {}", advice.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Target {
    fn convert(self, cell: Cell) -> Result<Literal, Misfit> {
        let Self { dtype, is_given } = self;
        let misfit = |needed: DType| match is_given {
            true => Err(Misfit::Because(format!("does not fit {dtype}"))),
            false => Err(Misfit::Needs(needed)),
        };
        let literal = match (cell, dtype.kind()) {
            (Cell::Complex(z), Kind::Complex) => Literal::new::<Complex64>(z),
            (Cell::Complex(_), _) => return misfit(DType::Complex128),
            (Cell::Bool(truth), _) => Literal::new(truth),
            (Cell::Missing, Kind::Float | Kind::Complex) => Literal::new(f64::NAN),
            (Cell::Real(real), Kind::Float | Kind::Complex) => Literal::new(real),
            (Cell::Real(real), _) if is_given && real.fract() == 0.0 && real.abs() < EXACT => {
                return self.convert(Cell::Integer(real as i128));
            }
            (Cell::Missing | Cell::Real(_), _) => return misfit(DType::Float64),
            (Cell::Integer(integer), Kind::Float | Kind::Complex) => {
                if !is_given && integer as f64 as i128 != integer {
                    let why = "would be rounded, since the table needs float64; pick its column alone, \
                               or give the option dtype=float64";
                    return Err(Misfit::Because(why.into()));
                }
                Literal::new(integer as f64)
            }
            (Cell::Integer(integer), kind) => {
                let bits = 8 * dtype.itemsize();
                let fits = match kind {
                    Kind::Bool => is_given && (0..2).contains(&integer),
                    Kind::Signed => (-1 << (bits - 1)..1 << (bits - 1)).contains(&integer),
                    _ => (0..1 << bits).contains(&integer),
                };
                match dtype {
                    _ if fits => Literal::new(integer as u64),
                    DType::Bool => return misfit(DType::Int64),
                    DType::Int64 if u64::try_from(integer).is_ok() => return misfit(DType::UInt64),
                    _ => return misfit(DType::Float64),
                }
            }
        };
        Ok(literal.astype(dtype))
    }
}
