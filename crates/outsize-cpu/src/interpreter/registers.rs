//! One thread's values.

use std::ops::Index;

use super::plan::Register;

const CACHE_LINE: usize = 64;

/// Bytes that begin a cache line, and grow when first needed.
#[derive(Default)]
struct Scratch {
    bytes: Vec<u8>,
    start: usize,
}

impl Scratch {
    fn bytes_mut(&mut self, len: usize) -> &mut [u8] {
        if self.bytes.len() < self.start + len {
            self.bytes = vec![0; len + CACHE_LINE];
            self.start = self.bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        }
        &mut self.bytes[self.start..][..len]
    }
}

/// What tells one block's value of a kept step from another's: its position and its shape.
pub type Key = (isize, u64);

#[derive(Default)]
struct Contents<'a> {
    own: Scratch,
    /// The value, if it lies in a buffer instead.
    borrowed: Option<&'a [u8]>,
    /// The value of a guard that is the same for the whole block, and then has no bytes.
    verdict: Option<bool>,
    key: Option<Key>,
}

/// Indexing gives a register's value, perhaps followed by stale bytes.
pub struct Registers<'a>(Vec<Contents<'a>>);

impl<'a> Registers<'a> {
    pub fn new(count: usize) -> Self {
        Self(std::iter::repeat_with(Contents::default).take(count).collect())
    }

    /// Has `fill` write a register's `len` bytes while it reads any of the others. They go to
    /// `window`, if there is one.
    pub fn write(
        &mut self,
        register: Register,
        window: Option<&'a mut [u8]>,
        len: usize,
        fill: impl FnOnce(&Self, &mut [u8]),
    ) {
        if let Some(window) = window {
            fill(self, window);
            return self.point(register, window);
        }
        let mut own = std::mem::take(&mut self.0[register].own);
        fill(self, own.bytes_mut(len));
        let contents = &mut self.0[register];
        (contents.own, contents.borrowed, contents.verdict) = (own, None, None);
    }

    /// Makes `bytes` a register's value without copying them.
    pub fn point(&mut self, register: Register, bytes: &'a [u8]) {
        (self.0[register].borrowed, self.0[register].verdict) = (Some(bytes), None);
    }

    /// Makes a register a guard that is the same for the whole block.
    pub fn decide(&mut self, register: Register, verdict: bool) {
        self.0[register].verdict = Some(verdict);
    }

    pub fn verdict(&self, register: Register) -> Option<bool> {
        self.0[register].verdict
    }

    /// A register's value, if it lies in a buffer and so outlasts the block.
    pub fn borrowed(&self, register: Register) -> Option<&'a [u8]> {
        self.0[register].borrowed
    }

    /// Whether a register already has the value for `key`, which it is about to get if not.
    pub fn keeps(&mut self, register: Register, key: Key) -> bool {
        self.0[register].key.replace(key) == Some(key)
    }
}

impl Index<Register> for Registers<'_> {
    type Output = [u8];

    fn index(&self, register: Register) -> &[u8] {
        let Contents { own, borrowed, .. } = &self.0[register];
        borrowed.unwrap_or_else(|| &own.bytes[own.start..])
    }
}
