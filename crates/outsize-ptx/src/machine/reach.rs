//! Finds the memory that each lane's address stands for, and refuses those that stand for none.

use std::array;

use super::Stop;
use super::turn::Turn;
use crate::arithmetic::Row;
use crate::detect::{Fault, Sink};
use crate::lanes::{self, Lanes};
use crate::memory::{Region, Spot, Words, address};
use crate::program::Access;

/// A block that has strayed so often is running away.
const MOST_STRAYS: u64 = 1 << 20;

/// The lanes of an access that fall soundly within one region.
pub(super) struct Reached {
    pub region: Region,
    pub lanes: Lanes,
    pub offsets: [usize; 32],
    /// For local memory, where the region begins among the bytes of the warp's rows.
    pub first_byte: usize,
}

impl Reached {
    pub fn spot(&self, lane: usize, bytes: usize) -> Spot {
        Spot { region: self.region, offset: self.offsets[lane] as i64, bytes: bytes as u32 }
    }

    /// The row and the shift of a lane's local memory.
    pub fn in_rows(&self, lane: usize) -> (usize, u32) {
        let byte = self.first_byte + self.offsets[lane];
        (byte / 8, byte as u32 % 8 * 8)
    }

    /// Moves on to the next element of a vector.
    pub fn advance(&mut self, bytes: usize) {
        self.offsets.iter_mut().for_each(|offset| *offset = offset.wrapping_add(bytes));
    }
}

impl Turn<'_> {
    /// Calls `visit` for each region that is reached, and returns the lanes that reach none.
    pub fn reach(
        &mut self,
        access: &Access,
        lanes: Lanes,
        mut visit: impl FnMut(&mut Self, Reached),
    ) -> Result<Lanes, Stop> {
        let bits = if access.is_short { 32 } else { 64 };
        let mut lost = self.require_set(access.address, lanes, bits, Sink::Address);
        let mut addresses =
            self.values(access.address).map(|a| a.wrapping_add_signed(access.offset));
        if access.is_short {
            addresses = addresses.map(address::lengthened);
        }
        let mut rest = lanes & !lost;
        while rest != 0 {
            let first = addresses[lanes::first(rest)];
            let alike = rest & lanes::those(|lane| address::range(addresses[lane] ^ first) == 0);
            let reached = self.within(Region::of(first), &addresses, alike, access);
            (rest, lost) = (rest & !alike, lost | alike & !reached.lanes);
            if reached.lanes != 0 {
                visit(self, reached);
            }
        }
        if lost == 0 {
            return Ok(0);
        }
        let Some(watch) = &mut self.block.watch else { return Err(Stop::Launch) };
        watch.strays += u64::from(lost.count_ones());
        if watch.strays > MOST_STRAYS {
            return Err(
                self.halt(format!("one block made more than {MOST_STRAYS} faulty accesses"))
            );
        }
        self.tally.log.has_lost_stores |= !access.action.is_read();
        Ok(lost)
    }

    fn within(
        &mut self,
        region: Region,
        addresses: &Row,
        lanes: Lanes,
        access: &Access,
    ) -> Reached {
        let (start, first_byte) = (region.start(), self.first_byte(region));
        let offsets = array::from_fn(|lane| addresses[lane].wrapping_sub(start) as usize);
        let room = first_byte.and_then(|_| self.bytes(region)).unwrap_or(0);
        let end = (room + 1).saturating_sub(access.bytes);
        let mut reached = Reached { region, lanes, offsets, first_byte: first_byte.unwrap_or(0) };

        let is_element_askew = !reached.first_byte.is_multiple_of(access.element.bits as usize / 8);
        let is_askew = |lane: usize| is_element_askew || offsets[lane] & (access.bytes - 1) != 0;
        reached.lanes &= lanes::those(|lane| offsets[lane] < end && !is_askew(lane));
        for lane in lanes::each(lanes & !reached.lanes) {
            let (spot, action) = (reached.spot(lane, access.bytes), access.action);
            let fault = if offsets[lane] < end {
                Fault::Misaligned { spot, action }
            } else {
                let taints = self.warp.taints.as_ref().zip(self.row_of(access.address));
                let wrap = taints.and_then(|(taints, row)| taints.wrap(row, 1 << lane));
                Fault::Stray { spot, action, wrap, room }
            };
            self.report(fault, 1 << lane);
        }
        reached
    }

    fn bytes(&self, region: Region) -> Option<usize> {
        match region {
            Region::Local { .. } => self.world.bytes(region),
            _ => self.words(region).map(Words::bytes),
        }
    }

    /// `None` for a local variable of a function that has returned.
    fn first_byte(&self, region: Region) -> Option<usize> {
        let Region::Local { depth, index } = region else { return Some(0) };
        let (program, frame) = (self.world.program, self.strand.frame_at(depth.into())?);
        let local = program.locals.get(usize::from(index))?;
        let is_live = program.functions[local.function as usize].code.contains(&frame.pc);
        is_live.then_some(frame.first_row * 8 + local.bytes.start)
    }

    /// The bytes of a shared or global region.
    pub fn words(&self, region: Region) -> Option<&Words> {
        match region {
            Region::Shared(index) => self.block.shared.get(index as usize),
            Region::Global(index) => self.world.global(index).map(|buffer| &buffer.words),
            _ => None,
        }
    }

    /// One byte that a lane can reach, unseen by the detectors.
    pub fn peek(&self, address: u64, lane: usize) -> Option<u8> {
        let region = Region::of(address);
        let offset = address.wrapping_sub(region.start()) as usize;
        let byte = self.first_byte(region).filter(|_| Some(offset) < self.bytes(region))? + offset;
        Some(match self.words(region) {
            Some(words) => words.get(byte, 8) as u8,
            None => self.warp.rows[byte / 8][lane].to_le_bytes()[byte % 8],
        })
    }
}
