//! From the rows of a block to their elements.

use outsize_core::{Complex64, DType, Kind, Literal};

use super::blocks::row_end;
use super::cell::{Cell, Decimal};
use super::layout::Layout;
use super::mistake::{Mistake, Stop, shown};
use super::preamble::has_width;
use crate::fault::listed;

/// Above this, not every integer is a float64.
const EXACT: f64 = (1_u64 << 53) as f64;

/// The dtype of a table: the user's, or the narrowest that has held all its cells so far.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub dtype: DType,
    pub is_given: bool,
}

pub(super) struct Parser<'a> {
    pub layout: &'a Layout<'a>,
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
        let Layout { dialect, picked, names, .. } = self.layout;
        let is_plain = !dialect.decimal.is_comma && picked.iter().copied().eq(0..names.width);
        let (mut out, mut cells) = (Vec::with_capacity(bytes.len()), Vec::new());
        let (mut at, mut count) = (0, 0);
        while count < most
            && let Some(gap) = bytes[at..].iter().position(|byte| !matches!(byte, b'\n' | b'\r'))
        {
            at += gap;
            let filled = out.len();
            let rest = match self.target.dtype {
                DType::Float64 if is_plain => self.plain_row(&bytes[at..], &mut out, plain_float),
                DType::Int64 if is_plain => self.plain_row(&bytes[at..], &mut out, plain_integer),
                _ => None,
            };
            if let Some(rest) = rest {
                (at, count) = (bytes.len() - rest.len(), count + 1);
                continue;
            }
            out.truncate(filled);
            let end = row_end(bytes, at, dialect.comments, true).unwrap_or(bytes.len());
            dialect.split(&bytes[at..end], &mut cells);
            if !cells.is_empty() {
                self.row(&cells, &bytes[at..end], &mut out).map_err(|stop| stop.after(at))?;
                count += 1;
            }
            at = end;
        }
        Ok((out, count))
    }

    /// Reads a row that is nothing but everyday numbers in one pass, and returns what follows it.
    #[inline(always)]
    fn plain_row<'b>(
        &self,
        mut text: &'b [u8],
        out: &mut Vec<u8>,
        number: impl Fn(&[u8]) -> Option<([u8; 8], usize)>,
    ) -> Option<&'b [u8]> {
        let dialect = self.layout.dialect;
        for column in 0..self.layout.names.width {
            let mut start = dialect.skip_blanks(text);
            match dialect.delimiter {
                _ if column == 0 => {}
                Some(delimiter) => start = dialect.skip_blanks(start.strip_prefix(&[delimiter])?),
                None if start.len() == text.len() => return None,
                None => {}
            }
            let (bytes, len) = number(start)?;
            out.extend_from_slice(&bytes);
            text = &start[len..];
        }
        Some(dialect.skip_blanks(text)).filter(|rest| matches!(rest, [] | [b'\n' | b'\r', ..]))
    }

    fn row(&self, cells: &[&[u8]], text: &[u8], out: &mut Vec<u8>) -> Result<(), Stop> {
        let Layout { dialect, picked, names, .. } = self.layout;
        if !has_width(cells, names.width) {
            let (found, width) = (cells.len(), names.width);
            let advice = match dialect.delimiter {
                Some(b',') if found.max(width) == 2 => {
                    "; if commas are decimal marks, give the option decimal=','"
                }
                _ => "; the options skip_rows and max_rows leave rows out",
            };
            let cause =
                format!("{} has {found} of the table's {width} columns{advice}", shown(text));
            let cause = if found > width {
                format!("{} has {found} columns, and the table has {width}{advice}", shown(text))
            } else {
                cause
            };
            return Err(
                Mistake { at: 0, column: Some((found.min(width) + 1).to_string()), cause }.into()
            );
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

    fn not_a_number(&self, cell: &[u8], column: usize) -> String {
        let Layout { are_numeric, names, .. } = self.layout;
        let numeric = || (0..names.width).filter(|&column| are_numeric[column]);
        let label = |column| names.of(column).map_or(column.to_string(), String::from);
        let parses = |decimal| Cell::parse(cell, decimal).is_some();
        let advice = match () {
            _ if parses(Decimal::POINT) || parses(Decimal::COMMA) => {
                "with the decimal mark of the rows before; give the option decimal='.' or decimal=','".into()
            }
            _ if !are_numeric[column] && numeric().next().is_some() => format!(
                "pick columns that hold numbers ({}), or if this row is no data, give the option header=true or skip_rows",
                listed(numeric().map(label))
            ),
            _ => "if this row is no data, the options skip_rows, max_rows and comments leave it out".to_string(),
        };
        format!("is not a number{} {advice}", if advice.starts_with("with") { "" } else { ";" })
    }
}

#[inline(always)]
fn plain_float(text: &[u8]) -> Option<([u8; 8], usize)> {
    let (value, len): (f64, _) = fast_float2::parse_partial(text).ok()?;
    let may_be_rounded = value.abs() >= EXACT && text[1..len].iter().all(u8::is_ascii_digit);
    (!may_be_rounded).then_some((value.to_ne_bytes(), len))
}

#[inline(always)]
fn plain_integer(text: &[u8]) -> Option<([u8; 8], usize)> {
    let sign = usize::from(text.first() == Some(&b'-'));
    let (mut value, mut len) = (0_i64, sign);
    while let Some(digit @ b'0'..=b'9') = text.get(len) {
        value = value.checked_mul(10)?.checked_add(i64::from(digit - b'0'))?;
        len += 1;
    }
    (len > sign && (value > 0 || sign == 0))
        .then_some((if sign == 1 { -value } else { value }.to_ne_bytes(), len))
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
