//! Elements whose number is not known until all have come.

use std::fs::File;
use std::io;
use std::sync::Arc;

use outsize_core::DType;

use crate::fault::within;
use crate::stored::Content;
use crate::{Reading, Stored, platform};

/// They are in RAM for as long as they fit their room, and then in a file that has no name.
pub(super) struct Collection<'a> {
    reading: Reading<'a>,
    /// Each with its position.
    parts: Vec<(usize, Vec<u8>)>,
    file: Option<File>,
    len: usize,
}

impl<'a> Collection<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        Self { reading, parts: Vec::new(), file: None, len: 0 }
    }

    pub fn add(&mut self, mut bytes: Vec<u8>) -> io::Result<()> {
        bytes.shrink_to_fit();
        let at = self.len;
        self.len += bytes.len();
        self.parts.push((at, bytes));
        let folder = self.reading.spill_folder;
        match self.len > self.reading.room() {
            true => self
                .spill()
                .map_err(|why| within(format_args!("cannot spill to {}", folder.display()), why)),
            false => Ok(()),
        }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = self
            .file
            .take()
            .map_or_else(|| tempfile::tempfile_in(self.reading.spill_folder), Ok)?;
        let file = self.file.insert(file);
        self.parts.drain(..).try_for_each(|(at, bytes)| platform::write_at(file, at, &bytes))
    }

    pub fn finish(self, dtype: DType, shape: Vec<usize>) -> Stored {
        let Self { parts, file, .. } = self;
        let is_in_memory = file.is_none();
        let fetch = move |at: usize, mut into: &mut [u8]| {
            if let Some(file) = &file {
                return platform::read_at(file, at, into);
            }
            for (start, bytes) in
                &parts[parts.partition_point(|(start, bytes)| start + bytes.len() <= at)..]
            {
                io::Write::write(&mut into, &bytes[at.saturating_sub(*start)..])?;
                if into.is_empty() {
                    break;
                }
            }
            Ok(())
        };
        Stored {
            must_be_read_now: is_in_memory,
            holds_file: !is_in_memory,
            ..Stored::new(dtype, shape, Content::Plain(Arc::new(fetch)))
        }
    }
}
