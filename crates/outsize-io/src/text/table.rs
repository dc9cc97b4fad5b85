//! Reading one file from its first row to its last.

use std::io;
use std::sync::Arc;

use outsize_core::thread_count;

use super::blocks::{BLOCK, Block, Blocks, longest_line, rows};
use super::cell::Decimal;
use super::dialect::Dialect;
use super::layout::{Layout, SAMPLE};
use super::mistake::Stop;
use super::parse::{Parser, Target};
use crate::fault::carried;
use crate::input::Input;
use crate::{Reading, parallel};

/// An open file, and its first block.
pub(super) struct Table<'a> {
    input: &'a Arc<Input>,
    comments: &'a [String],
    reading: Reading<'a>,
    first: Block,
    rest: Blocks<'a>,
}

impl<'a> Table<'a> {
    pub fn open(
        input: &'a Arc<Input>,
        comments: &'a [String],
        reading: Reading<'a>,
    ) -> io::Result<Self> {
        let mut rest = Blocks::new(input, comments, reading.budget)?;
        let dialect =
            Dialect { delimiter: None, decimal: Decimal::default(), comments, missing: &[] };
        let mut first = rest
            .after_lines(reading.options.skip_rows)?
            .unwrap_or(Block { bytes: Vec::new(), offset: 0 });
        // It grows if it has too few rows to show the layout.
        while first.bytes.len() < longest_line(reading.budget).min(16 * BLOCK)
            && rows(&first.bytes, comments)
                .filter(|row| dialect.comment(row).is_none())
                .nth(SAMPLE)
                .is_none()
            && let Some(next) = rest.next()?
        {
            first.bytes.extend(next.bytes);
        }
        Ok(Self { input, comments, reading, first, rest })
    }

    pub fn layout(&self) -> Result<Layout, Stop> {
        let found = Layout::find(&self.first.bytes, self.reading.options, self.comments);
        found.map_err(|stop| self.located(stop.after(self.first.offset)))
    }

    /// What comes before the data.
    pub fn preamble(&self, layout: &Layout) -> Option<&[u8]> {
        self.first.bytes.get(..layout.start)
    }

    /// The line on which the data begins.
    pub fn first_line(&self, layout: &Layout) -> io::Result<usize> {
        Blocks::new(self.input, self.comments, self.reading.budget)?
            .line_of(self.first.offset + layout.start)
    }

    /// Gives `take` the elements in order, and returns the number of rows.
    pub fn read(
        mut self,
        layout: &Layout,
        target: Target,
        take: &mut dyn FnMut(Vec<u8>) -> io::Result<()>,
    ) -> Result<usize, Stop> {
        let dialect = Dialect {
            delimiter: layout.delimiter,
            decimal: layout.decimal,
            comments: self.comments,
            missing: &self.reading.options.missing,
        };
        let (parser, most) = (Parser { layout, dialect, target }, self.reading.options.max_rows);
        // A row past the last that is wanted must not be parsed, since it may be anything.
        let at_once = if most.is_some() {
            1
        } else {
            (2 * thread_count()).min(self.reading.room() / (8 * BLOCK)).max(1)
        };
        let first = std::mem::take(&mut self.first.bytes);
        let (mut count, mut batch) =
            (0, vec![(Block { bytes: first, offset: self.first.offset }, layout.start)]);
        while !batch.is_empty() {
            let left = most.map_or(usize::MAX, |most| most - count);
            let parse = |(block, start): &(Block, usize)| {
                parser
                    .block(&block.bytes[*start..], left)
                    .map_err(|stop| stop.after(block.offset + start))
            };
            for parsed in parallel::map(&batch, parse) {
                let (elements, rows) = parsed.map_err(|stop| self.located(stop))?;
                take(elements)?;
                count += rows;
            }
            batch.clear();
            while batch.len() < at_once
                && most != Some(count)
                && let Some(block) = self.rest.next()?
            {
                batch.push((block, 0));
            }
            if let Some((next, _)) = batch.first() {
                let len = if self.input.is_pipe() { 0 } else { self.input.len()? };
                (self.reading.go_on)(next.offset, len).map_err(carried)?;
            }
        }
        self.input.verify()?;
        Ok(count)
    }

    fn located(&self, stop: Stop) -> Stop {
        let Stop::Mistake(mistake) = stop else { return stop };
        let line = Blocks::new(self.input, self.comments, self.reading.budget)
            .and_then(|blocks| blocks.line_of(mistake.at));
        Stop::Other(line.map_or_else(|why| why, |line| mistake.on_line(line)))
    }
}
