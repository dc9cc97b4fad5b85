//! Packs a key and a position into one word, which sorts by the key first.

/// What is known of the bits of some keys.
#[derive(Clone, Copy)]
pub struct Spread {
    least: i64,
    most: i64,
    /// The bits that are set in any.
    ones: i64,
}

impl Spread {
    pub const EMPTY: Self = Self { least: i64::MAX, most: i64::MIN, ones: 0 };

    #[inline(always)]
    pub fn of(key: i64) -> Self {
        Self { least: key, most: key, ones: key }
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        Self { least, most, ones: self.ones | other.ones }
    }
}

/// How a key and a position share a word.
#[derive(Clone, Copy)]
pub struct Packing {
    /// Keys are counted from this.
    least: i64,
    position_bits: u32,
    /// How many low bits of a key do not fit. They are no more than a position has.
    left_out: u32,
    /// Whether keys may differ in those.
    pub is_lossy: bool,
}

impl Packing {
    pub fn new(len: usize, Spread { least, most, ones }: Spread) -> Self {
        let position_bits = len.next_power_of_two().ilog2();
        let left_out = position_bits.saturating_sub(most.abs_diff(least).leading_zeros());
        Self { least, position_bits, left_out, is_lossy: ones.trailing_zeros() < left_out }
    }

    /// The word with the bits of a key that fit.
    #[inline(always)]
    pub fn coarse(self, key: i64, position: usize) -> i64 {
        self.pack(key.wrapping_sub(self.least) as u64 >> self.left_out, position)
    }

    /// The word with the rest.
    pub fn fine(self, key: i64, position: usize) -> i64 {
        self.pack(key.wrapping_sub(self.least) as u64 % (1 << self.left_out), position)
    }

    #[inline(always)]
    fn pack(self, rank: u64, position: usize) -> i64 {
        (rank << self.position_bits | position as u64) as i64 ^ i64::MIN
    }

    pub fn rank(self, word: i64) -> i64 {
        word >> self.position_bits
    }

    pub fn position(self, word: i64) -> usize {
        word as usize % (1 << self.position_bits)
    }
}
