//! Cutting a row into cells.

use memchr::memmem;

use super::blocks::closing_quote;
use super::cell::{Cell, Decimal, is_error_code};

#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    /// `None` for runs of blanks.
    pub delimiter: Option<u8>,
    pub decimal: Decimal,
    pub comments: &'a [String],
    /// The user's own words for a missing value.
    pub missing: &'a [String],
}

impl Dialect<'_> {
    /// Padding around a cell. DOS ends a file with Ctrl-Z.
    pub fn is_blank(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t' | 0x0b | 0x0c | 0x1a) && Some(byte) != self.delimiter
    }

    pub fn skip_blanks<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[text.iter().take_while(|&&byte| self.is_blank(byte)).count()..]
    }

    /// What follows the mark, if the text begins with a comment.
    pub fn comment<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let text = self.skip_blanks(text);
        let rest = self.comments.iter().find_map(|mark| text.strip_prefix(mark.as_bytes()));
        rest.filter(|_| !is_error_code(text))
    }

    pub fn cells<'a>(&self, row: &'a [u8]) -> Vec<&'a [u8]> {
        let mut cells = Vec::new();
        self.split(row, &mut cells);
        cells
    }

    /// Leaves no cells for a comment, or for a row with nothing in it.
    pub fn split<'a>(&self, row: &'a [u8], cells: &mut Vec<&'a [u8]>) {
        cells.clear();
        let is_filler = |&byte: &u8| self.is_blank(byte) || Some(byte) == self.delimiter;
        if row.iter().all(is_filler) || self.comment(row).is_some() {
            return;
        }
        let has_mark = self.comments.iter().any(|mark| row.contains(&mark.as_bytes()[0]));
        let mut rest = self.skip_blanks(row);
        loop {
            let (cell, len) = self.quoted(rest).unwrap_or_else(|| self.bare(rest));
            if has_mark && let Some(before) = self.before_comment(rest, len) {
                return cells.extend(Some(before).filter(|before| !before.is_empty()));
            }
            let is_missing = self.missing.iter().any(|word| word.as_bytes() == cell);
            cells.push(if is_missing { b"NA" } else { cell });
            rest = match (self.skip_blanks(&rest[len..]), self.delimiter) {
                ([], _) => return,
                (rest, Some(_)) => self.skip_blanks(&rest[1..]),
                (rest, None) => rest,
            };
        }
    }

    /// The first cell, and how many bytes it takes.
    fn bare<'a>(&self, text: &'a [u8]) -> (&'a [u8], usize) {
        let len = text.iter().position(|&byte| self.ends_cell(byte)).unwrap_or(text.len());
        (
            text[..len]
                .trim_ascii_end()
                .strip_suffix(b"\x1a")
                .unwrap_or(text[..len].trim_ascii_end()),
            len,
        )
    }

    fn quoted<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], usize)> {
        let inside = text.strip_prefix(b"\"")?;
        let len = closing_quote(inside)?;
        let after = &inside[len + 1..];
        let next = if self.delimiter.is_some() { self.skip_blanks(after) } else { after };
        next.first()
            .is_none_or(|&byte| self.ends_cell(byte))
            .then(|| (inside[..len].trim_ascii(), len + 2))
    }

    fn ends_cell(&self, byte: u8) -> bool {
        self.delimiter.map_or_else(|| self.is_blank(byte), |delimiter| byte == delimiter)
    }

    /// What the first `len` bytes have before a comment, if one begins there. In a label such as
    /// `run #3`, or after `50`, a mark is only a character.
    fn before_comment<'a>(&self, text: &'a [u8], len: usize) -> Option<&'a [u8]> {
        self.comments.iter().find_map(|mark| {
            let at = memmem::find(&text[..len], mark.as_bytes())?;
            let (before, words) = (text[..at].trim_ascii_end(), self.comment(&text[at..])?);
            let follows_number = match before {
                [] => self.delimiter.is_none(),
                _ => Cell::is_number(before) && !Cell::is_number(&text[..len]),
            };
            let has_words = self.skip_blanks(words).first().is_some_and(u8::is_ascii_alphabetic);
            (follows_number && (mark != "%" || has_words)).then_some(before)
        })
    }
}
