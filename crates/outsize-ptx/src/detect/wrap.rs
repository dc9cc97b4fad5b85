//! Notices 32-bit arithmetic whose true result does not fit.

use crate::arithmetic::Row;
use crate::lanes::{self, Lanes};
use crate::program::{PlaceId, Role, Wrapping};

/// One lane's wrap, as an example for a row.
#[derive(Clone, Copy)]
pub(crate) struct Wrap {
    pub place: PlaceId,
    pub how: Wrapping,
    pub operands: [i64; 3],
}

impl Wrap {
    /// The lanes that wrap, and one of them.
    #[inline]
    pub fn find(
        how: Wrapping,
        inputs: [&Row; 4],
        lanes: Lanes,
        place: PlaceId,
    ) -> Option<(Lanes, Self)> {
        let widest = |row: &Row| row.iter().fold(0, |all, value| all | value);
        let [a, b] = [inputs[0], inputs[1]].map(|row| u64::from(widest(row) as u32));
        let bound = match how {
            Wrapping::Add | Wrapping::Subtract => a + b,
            Wrapping::Multiply | Wrapping::MultiplyAdd => {
                a * b + u64::from(widest(inputs[2]) as u32)
            }
            Wrapping::ShiftLeft => a << b.min(32),
            Wrapping::Narrow => widest(inputs[0]),
        };
        if bound >> 31 == 0 {
            return None;
        }
        let of_lane = |lane: usize| Self::in_lane(how, [0, 1, 2].map(|at| inputs[at][lane]), place);
        let wrapped = lanes & lanes::those(|lane| of_lane(lane).is_some());
        Some((wrapped, of_lane(lanes::first(wrapped)).filter(|_| wrapped != 0)?))
    }

    /// PTX does not say whether the source's integers were signed, so a negative operand is taken
    /// as a large unsigned one only if it is far from 0.
    #[inline]
    fn in_lane(how: Wrapping, bits: [u64; 3], place: PlaceId) -> Option<Self> {
        let signed = match how {
            Wrapping::Narrow => bits.map(|bits| bits as i64),
            _ => bits.map(|bits| i64::from(bits as i32)),
        };
        let wrap = Self { place, how, operands: signed };
        if i32::try_from(wrap.exact()).is_err() {
            return Some(wrap);
        }
        let unsigned =
            Self { operands: signed.map(|n| if n < -1 << 30 { n + (1 << 32) } else { n }), ..wrap };
        (how != Wrapping::Narrow && unsigned.exact() > u32::MAX.into()).then_some(unsigned)
    }

    pub fn exact(&self) -> i128 {
        let [a, b, c] = self.operands.map(i128::from);
        match self.how {
            Wrapping::Add => a + b,
            Wrapping::Subtract => a - b,
            Wrapping::Multiply => a * b,
            Wrapping::MultiplyAdd => a * b + c,
            Wrapping::ShiftLeft => a << b.clamp(0, 32),
            Wrapping::Narrow => a,
        }
    }

    /// Whether a value that comes of it is still wrong after another computation.
    pub fn survives(&self, role: Role) -> bool {
        match role {
            Role::Compares => false,
            Role::ZeroExtends => u32::try_from(self.exact()).is_err(),
            _ => true,
        }
    }
}
