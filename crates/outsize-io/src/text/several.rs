//! Many text files as one array. Small ones are its chunks, so that each is parsed by one thread
//! straight into its place.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use outsize_core::{DType, Result};

use super::blocks::BLOCK;
use super::cell::Decimal;
use super::collect::Collection;
use super::layout::Layout;
use super::mistake::Stop;
use super::parse::Target;
use super::table::Table;
use super::{comments, shape, widening};
use crate::chunked::{Chunk, Grid};
use crate::fault::{carried, fail, read_error, refuse};
use crate::input::Input;
use crate::open::Source;
use crate::options::Kept;
use crate::stored::Content;
use crate::{Format, Reading, Stored};

/// A larger file has blocks enough for all threads, and chances to stop between them.
const SMALL: usize = 8 * BLOCK;

/// What `take` makes of the stack. It is called again if a later file needs a wider dtype.
pub(crate) fn read_stack<T>(
    paths: &[PathBuf],
    reading: Reading<'_>,
    take: impl Fn(Stored) -> Result<T>,
) -> io::Result<T> {
    widening(reading.options, |target| {
        let mut all = Collection::new(reading);
        let first =
            First::read(&paths[0], target, reading, &mut all).map_err(said_of(&paths[0]))?;
        let (shape, len) = ([vec![paths.len()], shape(first.size)].concat(), first.len());
        let needed = Arc::new(OnceLock::new());
        let stack = if (1..=SMALL).contains(&len) && first.text_len <= SMALL {
            let content = first.into_chunks(paths, reading.kept(), needed.clone());
            Stored { must_be_read_now: true, ..Stored::new(target.dtype, shape, content) }
        } else {
            for (number, path) in paths.iter().enumerate().skip(1) {
                let total = paths.len() * first.text_len;
                let go_on = &|done, _| (reading.go_on)(number * first.text_len + done, total);
                go_on(0, 0).map_err(carried)?;
                let read =
                    first.read_other(path, Reading { go_on, ..reading }, &mut |part| all.add(part));
                read.map_err(said_of(path))?;
            }
            all.finish(target.dtype, shape)
        };
        take(stack).map_err(|why| {
            needed.get().map_or(Stop::Other(carried(why)), |&wider| Stop::Widen(wider))
        })
    })
}

fn said_of(path: &Path) -> impl Fn(Stop) -> Stop {
    move |stop| match stop {
        Stop::Other(why) => Stop::Other(carried(read_error(path, why))),
        other => other,
    }
}

fn open(path: &Path, reading: Reading<'_>) -> io::Result<Arc<Input>> {
    match Source::open(path, reading)? {
        Source::File(_, input, Format::Text) => Ok(input),
        _ => fail!("it is not text, as the first of the files is"),
    }
}

/// What the first file shows of the others.
struct First {
    path: PathBuf,
    comments: Vec<String>,
    target: Target,
    layout: Layout,
    preamble: Vec<u8>,
    /// Its rows and its picked columns.
    size: [usize; 2],
    text_len: usize,
}

impl First {
    fn read(
        path: &Path,
        target: Target,
        reading: Reading<'_>,
        all: &mut Collection<'_>,
    ) -> Result<Self, Stop> {
        let (input, comments) = (open(path, reading)?, comments(reading.options));
        let table = Table::open(&input, &comments, reading)?;
        let layout = table.layout()?;
        let preamble = table.preamble(&layout).unwrap_or_default().to_vec();
        let size = [table.read(&layout, target, &mut |part| all.add(part))?, layout.picked.len()];
        Ok(Self {
            path: path.into(),
            comments,
            target,
            layout,
            preamble,
            size,
            text_len: input.len()?,
        })
    }

    /// The bytes of its elements.
    fn len(&self) -> usize {
        self.size[0] * self.size[1] * self.target.dtype.itemsize()
    }

    /// A chunk that needs a wider dtype fails, and leaves that in `needed`.
    fn into_chunks(self, paths: &[PathBuf], kept: Kept, needed: Arc<OnceLock<DType>>) -> Content {
        let (paths, itemsize) = (paths.to_vec(), self.target.dtype.itemsize());
        let count = self.len() / itemsize;
        let grid = Grid::new(vec![count], vec![count], itemsize).stacked(paths.len());
        let decode = move |place: &[usize]| match self
            .read_small(&paths[place[0]], kept.reading())
            .map_err(said_of(&paths[place[0]]))
        {
            Ok(bytes) => Ok(Chunk { bytes, strides: vec![0, itemsize] }),
            Err(Stop::Other(why)) => Err(why),
            Err(Stop::Widen(dtype)) => fail!("it needs {}", needed.get_or_init(|| dtype)),
            Err(Stop::Mistake(_)) => unreachable!("a table gives each mistake its line"),
        };
        Content::Chunks(grid, Arc::new(decode))
    }

    /// A file that begins as the first did is most likely laid out as that is.
    fn read_small(&self, path: &Path, reading: Reading<'_>) -> Result<Vec<u8>, Stop> {
        let (input, mut bytes) = (open(path, reading)?, Vec::new());
        let table = Table::open(&input, &self.comments, reading)?;
        // `1.250` is not a thousand just because another file has decimal commas.
        let is_alike = (self.layout.decimal == Decimal::default()
            || reading.options.decimal.is_some())
            && table.preamble(&self.layout) == Some(&self.preamble)
            && (table.read(&self.layout, self.target, &mut |part| self.keep(part, &mut bytes)))
                .is_ok_and(|rows| rows == self.size[0]);
        if !is_alike {
            bytes.clear();
            self.read_other(path, reading, &mut |part| self.keep(part, &mut bytes))?;
        }
        Ok(bytes)
    }

    /// Keeps little more than a file of the right size has.
    fn keep(&self, part: Vec<u8>, bytes: &mut Vec<u8>) -> io::Result<()> {
        match bytes.len() {
            0 => *bytes = part,
            len if len < self.len() => bytes.extend(part),
            _ => {}
        }
        Ok(())
    }

    fn read_other(
        &self,
        path: &Path,
        reading: Reading<'_>,
        take: &mut dyn FnMut(Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Stop> {
        let input = open(path, reading)?;
        let table = Table::open(&input, &self.comments, reading)?;
        let layout = table.layout()?;
        let size = [table.read(&layout, self.target, take)?, layout.picked.len()];
        Ok(self.check(size, &layout)?)
    }

    fn check(&self, size: [usize; 2], layout: &Layout) -> io::Result<()> {
        let (first, told) =
            (self.path.display(), |[rows, columns]: [usize; 2]| format!("{rows} x {columns}"));
        if shape(size) != shape(self.size) {
            refuse!(
                "its table is {} (rows x columns), and that of {first} is {}",
                told(size),
                told(self.size)
            );
        }
        let names = |layout: &Layout| -> Vec<_> {
            layout
                .picked
                .iter()
                .filter_map(|&column| layout.names.of(column).map(String::from))
                .collect()
        };
        let (own, theirs) = (names(layout), names(&self.layout));
        let is_moved = |(name, other): (&String, &String)| name != other && theirs.contains(name);
        if own.iter().zip(&theirs).any(is_moved) {
            let (own, theirs) = (own.join(", "), theirs.join(", "));
            refuse!("its columns are {own}, and those of {first} are {theirs}; pick them by name");
        }
        Ok(())
    }
}
