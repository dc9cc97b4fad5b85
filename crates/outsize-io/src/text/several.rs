//! Many text files as one array, each parsed by one thread.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use outsize_core::thread_count;

use super::blocks::BLOCK;
use super::collect::Collection;
use super::layout::Layout;
use super::mistake::Stop;
use super::parse::Target;
use super::table::Table;
use super::{comments, shape, widening};
use crate::fault::{carried, fail, read_error, refuse};
use crate::input::Input;
use crate::open::Source;
use crate::{Format, Reading, Stored, parallel};

/// The bytes that each thread parses between two chances to stop.
const PER_THREAD: usize = 8 * BLOCK;

pub(crate) fn read_stack(paths: &[PathBuf], reading: Reading<'_>) -> io::Result<Stored> {
    let comments = &comments(reading.options);
    widening(reading.options, |target| {
        let mut all = Collection::new(reading);
        let first = First::read(&paths[0], comments, target, reading, &mut all)
            .map_err(said_of(&paths[0]))?;
        let at_once = (thread_count() * PER_THREAD).min(reading.room) / first.bytes.max(4096);
        let for_helper = reading.for_helpers();
        for (number, batch) in paths[1..].chunks(at_once.max(1)).enumerate() {
            (reading.go_on)((1 + number * at_once.max(1)) * first.bytes, paths.len() * first.bytes)
                .map_err(carried)?;
            if let [path] = batch {
                first
                    .read_other(path, reading, &mut |part| all.add(part))
                    .map_err(said_of(path))?;
                continue;
            }
            let parsed = parallel::map(batch, |path| {
                first.read_small(path, for_helper()).map_err(said_of(path))
            });
            for parts in parsed {
                parts?.into_iter().try_for_each(|part| all.add(part))?;
            }
        }
        Ok(all.finish(target.dtype, [vec![paths.len()], shape(first.size)].concat()))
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
struct First<'a> {
    path: &'a Path,
    target: Target,
    layout: Layout<'a>,
    preamble: Vec<u8>,
    /// Its rows and its picked columns.
    size: [usize; 2],
    /// The larger of its text and its elements.
    bytes: usize,
}

impl<'a> First<'a> {
    fn read(
        path: &'a Path,
        comments: &'a [String],
        target: Target,
        reading: Reading<'_>,
        all: &mut Collection<'_>,
    ) -> Result<Self, Stop> {
        let input = open(path, reading)?;
        let table = Table::open(&input, comments, reading)?;
        let layout = table.layout(comments)?;
        let preamble = table.preamble(&layout).unwrap_or_default().to_vec();
        let size = [table.read(&layout, target, &mut |part| all.add(part))?, layout.picked.len()];
        let bytes = input.len()?.max(size[0] * size[1] * target.dtype.itemsize());
        Ok(Self { path, target, layout, preamble, size, bytes })
    }

    /// A file that begins as the first did is most likely laid out as that is.
    fn read_small(&self, path: &Path, reading: Reading<'_>) -> Result<Vec<Vec<u8>>, Stop> {
        let (input, mut parts) = (open(path, reading)?, Vec::new());
        let table = Table::open(&input, self.layout.dialect.comments, reading)?;
        let mut keep = self.keeping(&mut parts);
        if table.preamble(&self.layout) == Some(&self.preamble)
            && table
                .read(&self.layout, self.target, &mut keep)
                .is_ok_and(|rows| rows == self.size[0])
        {
            drop(keep);
            return Ok(parts);
        }
        let mut parts = Vec::new();
        self.read_other(path, reading, &mut self.keeping(&mut parts))?;
        Ok(parts)
    }

    /// Keeps no more than a file of the right size has.
    fn keeping<'b>(
        &self,
        parts: &'b mut Vec<Vec<u8>>,
    ) -> impl FnMut(Vec<u8>) -> io::Result<()> + use<'b> {
        let mut left = Some(self.bytes);
        move |part| {
            left = left.and_then(|left| left.checked_sub(part.len()));
            parts.extend(left.map(|_| part));
            Ok(())
        }
    }

    fn read_other(
        &self,
        path: &Path,
        reading: Reading<'_>,
        take: &mut dyn FnMut(Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Stop> {
        let (input, comments) = (open(path, reading)?, self.layout.dialect.comments);
        let table = Table::open(&input, comments, reading)?;
        let layout = table.layout(comments)?;
        let size = [table.read(&layout, self.target, take)?, layout.picked.len()];
        Ok(self.check(size, &layout)?)
    }

    fn check(&self, size: [usize; 2], layout: &Layout<'_>) -> io::Result<()> {
        let (first, told) =
            (self.path.display(), |[rows, columns]: [usize; 2]| format!("{rows} x {columns}"));
        if shape(size) != shape(self.size) {
            refuse!(
                "its table is {} (rows x columns), and that of {first} is {}",
                told(size),
                told(self.size)
            );
        }
        let names = |layout: &Layout<'_>| -> Vec<_> {
            layout
                .picked
                .iter()
                .filter_map(|&column| layout.names.of(column).map(String::from))
                .collect()
        };
        let (own, theirs) = (names(layout), names(&self.layout));
        if own != theirs
            && own.len() == theirs.len()
            && own.iter().all(|name| theirs.contains(name))
        {
            let (own, theirs) = (own.join(", "), theirs.join(", "));
            refuse!("its columns are {own}, and those of {first} are {theirs}; pick them by name");
        }
        Ok(())
    }
}
