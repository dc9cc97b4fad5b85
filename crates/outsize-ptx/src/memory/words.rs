//! Bytes that the threads of the host may share, however a kernel races on them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::address::MIDDLE;
use crate::lanes::{low_bits, spliced};

/// A value has 8, 16, 32 or 64 bits, and is aligned to its size.
#[derive(Default)]
pub(crate) struct Words {
    words: Box<[AtomicU64]>,
    bytes: usize,
}

impl Words {
    /// Pages that are never touched take no memory.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let words =
            (bytes as u64 <= MIDDLE).then(|| bytemuck::try_zeroed_slice_box(bytes.div_ceil(8)));
        Some(Self { words: words?.ok()?, bytes })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn clear(&mut self) {
        self.words.fill_with(AtomicU64::default);
    }

    pub fn get(&self, at: usize, bits: u32) -> u64 {
        self.words[at / 8].load(Relaxed) >> shift(at) & low_bits(bits)
    }

    /// Stores a value, and says whether it differs from the old one.
    pub fn set(&self, at: usize, bits: u32, value: u64) -> bool {
        let word = &self.words[at / 8];
        let old = word.load(Relaxed);
        let new = spliced(old, value, shift(at), bits);
        match bits {
            _ if new == old => {}
            64 => word.store(new, Relaxed),
            _ => drop(self.update(at, bits, |_| value)),
        }
        new != old
    }

    /// The same, where no other thread of the host can write the word.
    pub fn set_alone(&self, at: usize, bits: u32, value: u64) -> bool {
        let word = &self.words[at / 8];
        let old = word.load(Relaxed);
        let new = spliced(old, value, shift(at), bits);
        word.store(new, Relaxed);
        new != old
    }

    /// Changes a value atomically, and returns the old one.
    pub fn update(&self, at: usize, bits: u32, change: impl Fn(u64) -> u64) -> u64 {
        let value = |word: u64| word >> shift(at) & low_bits(bits);
        let change = |word| Some(spliced(word, change(value(word)), shift(at), bits));
        value(self.words[at / 8].fetch_update(SeqCst, SeqCst, change).unwrap_or_default())
    }

    pub fn write(&self, at: usize, bytes: &[u8]) {
        let (head, rest) = bytes.split_at((at.wrapping_neg() % 8).min(bytes.len()));
        let (whole, tail) = rest.as_chunks();
        for (word, bytes) in self.words[at.div_ceil(8)..].iter().zip(whole) {
            word.store(u64::from_le_bytes(*bytes), Relaxed);
        }
        for (at, &byte) in (at..).zip(head).chain((at + bytes.len() - tail.len()..).zip(tail)) {
            self.set(at, 8, byte.into());
        }
    }

    pub fn read(&self, at: usize, bytes: &mut [u8]) {
        let end = at + bytes.len();
        let (head, rest) = bytes.split_at_mut((at.wrapping_neg() % 8).min(bytes.len()));
        let (whole, tail) = rest.as_chunks_mut();
        for (word, bytes) in self.words[at.div_ceil(8)..].iter().zip(whole) {
            *bytes = word.load(Relaxed).to_le_bytes();
        }
        for (at, byte) in (at..).zip(head).chain((end - tail.len()..).zip(tail)) {
            *byte = self.get(at, 8) as u8;
        }
    }
}

fn shift(at: usize) -> u32 {
    at as u32 % 8 * 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stretch_is_copied_without_its_neighbours() {
        for (start, end) in (0..=27).flat_map(|end| (0..=end).map(move |start| (start, end))) {
            let (words, bytes) = (Words::zeroed(27).unwrap(), Vec::from_iter(1..=27_u8));
            words.write(start, &bytes[start..end]);
            let (mut whole, mut part) = ([9; 27], vec![9; end - start]);
            words.read(0, &mut whole);
            words.read(start, &mut part);
            let expected = [&vec![0; start], &bytes[start..end], &vec![0; 27 - end]].concat();
            assert_eq!((&whole[..], &part[..]), (&expected[..], &bytes[start..end]));
        }
    }
}
