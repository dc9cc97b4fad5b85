//! A deflate stream that can be read at any position.
//!
//! The decoder's state is saved at regular marks and where the latest reads ended, and each read
//! goes on from the nearest. So reading in order decodes each byte once.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};
use parking_lot::Mutex;

use crate::fault::fail;
use crate::input::{Bytes, Section};

/// The most that deflate can shrink anything.
const BEST_RATIO: usize = 1032;
/// A state takes 43 kB.
const MOST_MARKS: usize = 128;
const LATEST_KEPT: usize = 8;
const CLOSEST_MARKS: usize = 2 << 20;
/// A read that ends this near the end goes on to the checksum.
const PADDING: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Wrapping {
    Zlib,
    /// None, and a checksum that is kept elsewhere.
    Zip {
        crc: u32,
    },
}

pub(crate) struct Inflated {
    packed: Section,
    wrapping: Wrapping,
    len: usize,
    saved: Mutex<Saved>,
}

#[derive(Default)]
struct Saved {
    marks: BTreeMap<usize, Cursor>,
    latest: VecDeque<Cursor>,
}

#[derive(Clone)]
struct Cursor {
    state: Box<InflateState>,
    consumed: usize,
    produced: usize,
    crc: crc32fast::Hasher,
}

impl Inflated {
    /// A stream that is said to inflate to `len` bytes.
    pub fn new(packed: Section, wrapping: Wrapping, len: usize) -> io::Result<Self> {
        if len / BEST_RATIO > packed.1.len() {
            fail!(
                "it claims {len} bytes, which its {} compressed bytes cannot hold",
                packed.1.len()
            );
        }
        Ok(Self { packed, wrapping, len, saved: Mutex::default() })
    }

    /// The first bytes of a zlib stream whose length is not known.
    pub fn beginning<const N: usize>(packed: Section) -> io::Result<[u8; N]> {
        let whole =
            Self { packed, wrapping: Wrapping::Zlib, len: usize::MAX, saved: Mutex::default() };
        let mut bytes = [0; N];
        whole.read(0, &mut bytes).map(|()| bytes)
    }

    /// Lets go of the saved states.
    pub fn forget(&self) {
        *self.saved.lock() = Saved::default();
    }

    fn cursor_before(&self, at: usize) -> Cursor {
        let Saved { marks, latest } = &mut *self.saved.lock();
        let mark = marks.range(..=at).next_back().map(|(_, cursor)| cursor);
        let useful = mark.map_or(0, |mark| mark.produced)..=at;
        let nearest = (0..latest.len())
            .filter(|&number| useful.contains(&latest[number].produced))
            .max_by_key(|&number| latest[number].produced);
        let saved = match nearest {
            // One that is far behind belongs to another reader, which will be back for it.
            Some(number) if at - latest[number].produced <= PADDING => latest.remove(number),
            Some(number) => Some(latest[number].clone()),
            None => mark.cloned(),
        };
        saved.unwrap_or_else(|| {
            let is_zlib = matches!(self.wrapping, Wrapping::Zlib);
            let state =
                InflateState::new_boxed(if is_zlib { DataFormat::Zlib } else { DataFormat::Raw });
            Cursor { state, consumed: 0, produced: 0, crc: crc32fast::Hasher::new() }
        })
    }

    /// Decodes until `into` is full or the stream ends, and returns how many bytes that gave.
    fn decode(&self, cursor: &mut Cursor, into: &mut [u8]) -> io::Result<usize> {
        let (mut filled, mut input, mut used) = (0, Vec::new(), 0);
        while filled < into.len() {
            if used == input.len() {
                let wanted = ((into.len() - filled) / 2).clamp(512, 64 << 10);
                (input, used) = (self.packed.get(cursor.consumed..cursor.consumed + wanted)?, 0);
            }
            let step =
                inflate(&mut cursor.state, &input[used..], &mut into[filled..], MZFlush::None);
            used += step.bytes_consumed;
            cursor.consumed += step.bytes_consumed;
            filled += step.bytes_written;
            match step.status {
                Ok(MZStatus::StreamEnd) => break,
                Ok(_) | Err(MZError::Buf) if step.bytes_consumed + step.bytes_written > 0 => {}
                Ok(_) | Err(MZError::Buf) => {
                    fail!("it is truncated: its compressed data ends early")
                }
                Err(_) => fail!("its compressed data is damaged"),
            }
        }
        cursor.produced += filled;
        if let Wrapping::Zip { .. } = self.wrapping {
            cursor.crc.update(&into[..filled]);
        }
        Ok(filled)
    }

    fn advance(&self, cursor: &mut Cursor, into: &mut [u8]) -> io::Result<()> {
        let (spacing, start) = ((self.len / MOST_MARKS).max(CLOSEST_MARKS), cursor.produced);
        if self.decode(cursor, into)? < into.len() {
            fail!("its compressed data ends after {} bytes, which is too few", cursor.produced);
        }
        if start / spacing < cursor.produced / spacing {
            let marks = &mut self.saved.lock().marks;
            if marks.range(cursor.produced / spacing * spacing..).next().is_none() {
                marks.insert(cursor.produced, cursor.clone());
            }
        }
        Ok(())
    }

    fn finish(&self, mut cursor: Cursor) -> io::Result<()> {
        let left = self.len - cursor.produced;
        if self.decode(&mut cursor, &mut [0; 2 * PADDING])? > left + PADDING / 2 {
            fail!("it inflates to more than the {} bytes that it claims", self.len);
        }
        match self.wrapping {
            Wrapping::Zip { crc } if crc != cursor.crc.finalize() => {
                fail!("its compressed data is damaged: the checksum is wrong")
            }
            _ => Ok(()),
        }
    }
}

impl Bytes for Inflated {
    fn read(&self, at: usize, into: &mut [u8]) -> io::Result<()> {
        if into.is_empty() {
            return Ok(());
        }
        if at.saturating_add(into.len()) > self.len {
            fail!("it is truncated: it inflates to only {} bytes", self.len);
        }
        let mut cursor = self.cursor_before(at);
        let mut skipped = vec![0; (at - cursor.produced).min(256 << 10)];
        while let count @ 1.. = skipped.len().min(at - cursor.produced) {
            self.advance(&mut cursor, &mut skipped[..count])?;
        }
        self.advance(&mut cursor, into)?;
        if self.len - cursor.produced <= PADDING {
            self.finish(cursor.clone())?;
        }
        let latest = &mut self.saved.lock().latest;
        latest.truncate(LATEST_KEPT - 1);
        latest.push_front(cursor);
        Ok(())
    }

    fn len_up_to(&self, wanted: usize) -> io::Result<usize> {
        Ok(wanted.min(self.len))
    }

    fn is_compressed(&self) -> bool {
        true
    }
}
