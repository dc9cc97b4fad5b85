//! The tagged elements of which versions 6 and 7 are made.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::class::NUMERIC;
use crate::fault::fail;
use crate::input::Bytes;
use crate::number::Number;

pub(super) const MATRIX: u32 = 14;
pub(super) const COMPRESSED: u32 = 15;

/// Far more than any name, shape or list of fields takes.
const LONGEST_DESCRIPTION: usize = 4 << 20;

pub(super) struct Element {
    pub code: u32,
    pub data: Range<usize>,
    /// Where the next one begins.
    pub end: usize,
}

impl Element {
    /// The element whose `tag` is `at` a position. One of four bytes or fewer may be inside it.
    pub fn parse(tag: [u8; 8], at: usize, is_big_endian: bool) -> Self {
        let [first, second] = words(&tag, is_big_endian).collect::<Vec<_>>()[..] else {
            unreachable!()
        };
        if let len @ 1.. = (first >> 16) as usize {
            return Self { code: first & 0xffff, data: at + 4..at + 4 + len.min(4), end: at + 8 };
        }
        let (start, len) = (at + 8, second as usize);
        let padded = if first == COMPRESSED { len } else { len.next_multiple_of(8) };
        Self { code: first, data: start..start + len, end: start + padded }
    }
}

pub(super) fn words(bytes: &[u8], is_big_endian: bool) -> impl Iterator<Item = u32> {
    let word = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    bytes.as_chunks().0.iter().map(move |bytes| word(*bytes))
}

/// The elements that follow each other in a stretch of bytes.
#[derive(Clone)]
pub(super) struct Elements {
    pub bytes: Arc<dyn Bytes>,
    pub left: Range<usize>,
    pub is_big_endian: bool,
}

impl Elements {
    pub fn next(&mut self) -> io::Result<Element> {
        let (Range { start, end }, mut tag) = (self.left.clone(), [0; 8]);
        if self.left.len() < tag.len() {
            fail!("it is truncated: it ends at byte {end}, where more should follow");
        }
        self.bytes.read(start, &mut tag)?;
        let element = Element::parse(tag, start, self.is_big_endian);
        if element.data.end > end {
            let (claimed, left) = (element.data.len(), end - element.data.start);
            fail!(
                "it is truncated: the element at byte {start} claims {claimed} bytes, and {left} follow"
            );
        }
        self.left.start = element.end;
        Ok(element)
    }

    /// Those that are inside one of these.
    pub fn inside(&self, element: &Element) -> Self {
        Self { left: element.data.clone(), ..self.clone() }
    }

    /// The bytes of the next, which describes an array.
    pub fn description(&mut self) -> io::Result<Vec<u8>> {
        match self.next()?.data {
            data if data.len() <= LONGEST_DESCRIPTION => self.bytes.get(data),
            data => fail!("it is damaged: a name or a shape claims {} bytes", data.len()),
        }
    }

    pub fn words(&mut self) -> io::Result<Vec<u32>> {
        Ok(words(&self.description()?, self.is_big_endian).collect())
    }

    pub fn text(&mut self) -> io::Result<String> {
        self.description().map(|bytes| text(&bytes))
    }

    /// Where the next begins, which must be so many numbers, and their type. That may be narrower
    /// than their class.
    pub fn numbers(&mut self, count: usize) -> io::Result<(usize, Number)> {
        let Element { code, data, .. } = self.next()?;
        let Some(class) = NUMERIC.iter().find(|class| class.data_code == code) else {
            fail!("it is damaged: its numbers have the unknown type {code}")
        };
        let present = data.len() / class.dtype.itemsize();
        if present != count {
            fail!("it is damaged: its shape is for {count} numbers, and it holds {present}");
        }
        Ok((data.start, Number::new(class.dtype, self.is_big_endian)))
    }
}

/// Up to any zero byte.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
