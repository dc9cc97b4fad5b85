//! Lanes that are at one place in the code, and the warp that they belong to.

use std::cmp::Ordering;
use std::ops::Range;

use super::World;
use crate::arithmetic::Row;
use crate::detect::Taints;
use crate::lanes::{self, Lanes};
use crate::program::{NOWHERE, PlaceId};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Wait {
    #[default]
    No,
    /// It has let the others run first.
    NextTurn,
    Barrier(usize),
    /// For the other members of a collective.
    Warp,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// The next instruction; in a caller, the call.
    pub pc: u32,
    pub first_row: usize,
    /// The user's line that led into this function.
    pub called_from: PlaceId,
}

#[derive(Clone, Default)]
pub(super) struct Strand {
    pub lanes: Lanes,
    pub frame: Frame,
    pub callers: Vec<Frame>,
    pub wait: Wait,
}

impl Strand {
    /// Which is further on in the code.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.path().cmp(other.path())
    }

    fn path(&self) -> impl Iterator<Item = u32> {
        self.callers.iter().chain([&self.frame]).map(|frame| frame.pc)
    }

    pub fn frame_at(&self, depth: usize) -> Option<&Frame> {
        if depth == self.callers.len() { Some(&self.frame) } else { self.callers.get(depth) }
    }

    pub fn place(&self, world: &World<'_>) -> PlaceId {
        self.place_of(world.program.code[self.frame.pc as usize].place)
    }

    pub fn place_of(&self, own: PlaceId) -> PlaceId {
        if own == NOWHERE { self.frame.called_from } else { own }
    }

    pub fn split_off(&mut self, lanes: Lanes) -> Self {
        self.lanes &= !lanes;
        Self { lanes, ..self.clone() }
    }

    /// Goes on after the instruction that it waited at.
    pub fn resume(&mut self) {
        (self.frame.pc, self.wait) = (self.frame.pc + 1, Wait::No);
    }
}

#[derive(Default)]
pub(super) struct Warp {
    pub index: usize,
    /// The lanes that the block has, and those of them that have not exited.
    pub started: Lanes,
    pub live: Lanes,
    pub strands: Vec<Strand>,
    /// The frames, one after another. Lanes that are in different functions share rows.
    pub rows: Vec<Row>,
    /// Only in a check.
    pub taints: Option<Taints>,
}

impl Warp {
    pub fn start(&mut self, world: &World<'_>) {
        let threads = world.shape.block_threads() as usize - 32 * self.index;
        self.live = lanes::low_bits(threads.min(32) as u32) as Lanes;
        self.started = self.live;
        self.strands.clear();
        self.strands.push(Strand { lanes: self.live, ..Strand::default() });
        let kernel = &world.program.functions[0];
        self.open_frame(0..kernel.rows as usize, lanes::ALL);
        for (&slot, &value) in kernel.parameters.iter().zip(&world.parameters) {
            self.set(slot as usize, &[value; 32], lanes::ALL);
        }
    }

    pub fn open_frame(&mut self, rows: Range<usize>, lanes: Lanes) {
        if self.rows.len() < rows.end {
            self.rows.resize(rows.end, [0; 32]);
        }
        if let Some(taints) = &mut self.taints {
            taints.unset_all(rows, lanes);
        }
    }

    /// Writes values that owe nothing to other registers.
    pub fn set(&mut self, row: usize, values: &Row, lanes: Lanes) {
        lanes::blend(&mut self.rows[row], values, lanes);
        if let Some(taints) = &mut self.taints {
            taints.clear(row, lanes);
        }
    }

    /// The strand that can run and is furthest behind, joined by all that are at the same place.
    /// Lanes that part at a branch so meet again where their paths do.
    pub fn take_hindmost(&mut self) -> Option<Strand> {
        let ready = self.strands.iter().enumerate().filter(|(_, strand)| strand.wait == Wait::No);
        let (index, _) = ready.min_by(|(_, a), (_, b)| a.compare(b))?;
        let mut strand = self.strands.swap_remove(index);
        self.strands.retain(|other| {
            let joins = other.wait == Wait::No && other.compare(&strand).is_eq();
            strand.lanes |= if joins { other.lanes } else { 0 };
            !joins
        });
        Some(strand)
    }
}
