//! Addresses. Every variable and buffer lies in the middle of a vast range of its own, so even a
//! stray address tells which one it came from, and never lands in a neighbour.

const RANGE_BITS: u32 = 38;
/// The size of the largest buffer.
pub(crate) const MIDDLE: u64 = 1 << (RANGE_BITS - 1);
/// Shared memory also has addresses of 32 bits, with ranges of this many.
const SHORT_RANGE_BITS: u32 = 24;
const SHORT_MIDDLE: u64 = 1 << (SHORT_RANGE_BITS - 1);

const FIRST_GLOBAL: u64 = 1 << (32 - SHORT_RANGE_BITS);
const FIRST_LOCAL: u64 = 1 << (63 - RANGE_BITS);
pub(crate) const MOST_SHARED: usize = FIRST_GLOBAL as usize - 1;
pub(crate) const MOST_LOCALS: usize = 1 << 16;
pub(crate) const DEEPEST_CALL: usize = FIRST_LOCAL as usize / MOST_LOCALS - 1;
/// Functions are numbered from here, in the range of the null pointer.
pub(crate) const FIRST_FUNCTION: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Region {
    #[default]
    Null,
    Shared(u32),
    /// The program's variables, and after them the launch's buffers.
    Global(u32),
    /// In the frame that is `depth` calls deep.
    Local {
        depth: u16,
        index: u16,
    },
}

impl Region {
    pub fn of(address: u64) -> Self {
        match range(address) {
            0 => Self::Null,
            range @ 1..FIRST_GLOBAL => Self::Shared(range as u32 - 1),
            range @ FIRST_GLOBAL..FIRST_LOCAL => Self::Global((range - FIRST_GLOBAL) as u32),
            range => {
                Self::Local { depth: ((range - FIRST_LOCAL) >> 16) as u16, index: range as u16 }
            }
        }
    }

    /// The address of its first byte.
    pub fn start(self) -> u64 {
        let range = match self {
            Self::Null => return 0,
            Self::Shared(index) => u64::from(index) + 1,
            Self::Global(index) => u64::from(index) + FIRST_GLOBAL,
            Self::Local { depth, index } => {
                FIRST_LOCAL + (u64::from(depth) << 16) + u64::from(index)
            }
        };
        range << RANGE_BITS | MIDDLE
    }
}

/// Some bytes in a region, or outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spot {
    pub region: Region,
    pub offset: i64,
    pub bytes: u32,
}

pub(crate) fn range(address: u64) -> u64 {
    address >> RANGE_BITS
}

/// The generic address for a short one.
pub(crate) fn lengthened(short: u64) -> u64 {
    let (range, within) = (u64::from(short as u32) >> SHORT_RANGE_BITS, short % (2 * SHORT_MIDDLE));
    (range << RANGE_BITS) + MIDDLE - SHORT_MIDDLE + within
}

pub(crate) fn shortened(address: u64) -> u64 {
    let offset = (address % (2 * MIDDLE)).wrapping_sub(MIDDLE);
    u64::from((range(address) << SHORT_RANGE_BITS | SHORT_MIDDLE).wrapping_add(offset) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_that_is_off_by_2_to_the_32_still_names_its_region() {
        let deepest = Region::Local { depth: DEEPEST_CALL as u16, index: u16::MAX };
        for region in [Region::Shared(0), Region::Shared(254), Region::Global(0), deepest] {
            for offset in [0, 16 << 32, -16 << 32] {
                assert_eq!(Region::of(region.start().wrapping_add_signed(offset)), region);
            }
        }
    }

    #[test]
    fn short_addresses_keep_offsets_on_both_sides() {
        for offset in [0, -4, 1 << 20] {
            let address = Region::Shared(254).start().wrapping_add_signed(offset);
            assert_eq!(lengthened(shortened(address)), address);
        }
    }
}
