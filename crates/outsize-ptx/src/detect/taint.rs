//! Which bits of each register were never set, and which values come of a 32-bit wrap.
//!
//! An unset value is followed until it decides something, and only then reported: a struct's
//! padding is copied, and the upper lanes of a reduction add up values that nobody reads.

use std::array;
use std::ops::Range;

use super::Wrap;
use crate::arithmetic::Row;
use crate::lanes::{self, Lanes};
use crate::memory::Spot;
use crate::program::{Compute, NOWHERE, PlaceId, Role};

/// An instruction's place, and the warp that runs it.
#[derive(Clone, Copy)]
pub(crate) struct Here {
    pub place: PlaceId,
    pub warp: usize,
}

impl Here {
    pub fn origin(self, blank: Blank, lanes: Lanes) -> Origin {
        let thread = (32 * self.warp + lanes::first(lanes)) as u32;
        Origin { blank, read: self.place, first_use: NOWHERE, is_used: false, thread }
    }

    pub fn in_register(self, lanes: Lanes) -> Origin {
        self.origin(Blank::Register, lanes)
    }
}

/// Where an unset value came from. A row keeps one, so it is an example that stands for all lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub blank: Blank,
    pub read: PlaceId,
    pub first_use: PlaceId,
    /// Whether it has been computed with, and not only copied.
    pub is_used: bool,
    pub thread: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Blank {
    #[default]
    Register,
    Memory(Spot),
    /// A shuffle read this lane, which took no part.
    AbsentLane(u8),
}

impl Origin {
    pub fn used_at(self, place: PlaceId) -> Self {
        if self.is_used { self } else { Self { first_use: place, is_used: true, ..self } }
    }

    pub fn spot(&self) -> Option<Spot> {
        if let Blank::Memory(spot) = self.blank { Some(spot) } else { None }
    }
}

#[derive(Clone, Copy, Default)]
struct Marks {
    unset: Lanes,
    /// Of those, the lanes with some bits set.
    partly: Lanes,
    wrapped: Lanes,
    has_origin: bool,
}

/// For each of a warp's rows. Only `marks` is touched while all is well.
#[derive(Default)]
pub(crate) struct Taints {
    marks: Vec<Marks>,
    bits: Vec<Row>,
    origins: Vec<Origin>,
    wraps: Vec<Option<Wrap>>,
}

impl Taints {
    pub fn unset_all(&mut self, rows: Range<usize>, lanes: Lanes) {
        if self.marks.len() < rows.end {
            self.marks.resize(rows.end, Marks::default());
            self.origins.resize(rows.end, Origin::default());
            self.wraps.resize(rows.end, None);
        }
        for Marks { unset, partly, wrapped, has_origin } in &mut self.marks[rows] {
            *has_origin &= *unset & !lanes != 0;
            (*unset, *partly, *wrapped) = (*unset | lanes, *partly & !lanes, *wrapped & !lanes);
        }
    }

    pub fn clear(&mut self, row: usize, lanes: Lanes) {
        let Marks { unset, partly, wrapped, .. } = &mut self.marks[row];
        (*unset, *partly, *wrapped) = (*unset & !lanes, *partly & !lanes, *wrapped & !lanes);
    }

    /// Those of `lanes` in which one of the low `bits` is unset.
    pub fn unset(&self, row: usize, lanes: Lanes, bits: u32) -> Lanes {
        let Marks { unset, partly, .. } = self.marks[row];
        let are_set =
            lanes::each(partly & lanes).filter(|&lane| self.bits[row][lane] << (64 - bits) == 0);
        are_set.fold(unset & lanes, |unset, lane| unset & !(1 << lane))
    }

    pub fn unset_bits(&self, row: usize, lane: usize) -> u64 {
        match self.marks[row] {
            Marks { partly, .. } if lanes::has(partly, lane) => self.bits[row][lane],
            Marks { unset, .. } if lanes::has(unset, lane) => u64::MAX,
            _ => 0,
        }
    }

    /// `None` for a register that was never written, and for copies of one.
    pub fn origin(&self, row: usize) -> Option<Origin> {
        self.marks[row].has_origin.then(|| self.origins[row])
    }

    /// Says which bits of one lane are unset.
    pub fn put(&mut self, row: usize, lane: usize, bits: u64, origin: Option<Origin>) {
        let (marks, own) = (&mut self.marks[row], 1 << lane);
        (marks.unset, marks.partly) = (marks.unset & !own, marks.partly & !own);
        if bits == 0 {
            return;
        }
        marks.unset |= own;
        marks.has_origin = origin.inspect(|origin| self.origins[row] = *origin).is_some();
        if bits != u64::MAX {
            marks.partly |= own;
            if self.bits.len() <= row {
                self.bits.resize(row + 1, [0; 32]);
            }
            self.bits[row][lane] = bits;
        }
    }

    /// Onto lanes that are clear.
    pub fn copy(&mut self, from: usize, to: usize, lanes: Lanes) {
        for lane in lanes::each(self.marks[from].unset & lanes) {
            self.put(to, lane, self.unset_bits(from, lane), self.origin(from));
        }
        self.carry_wrap(from, to, lanes);
    }

    /// Follows a store of `bits` at `shift` in one lane of a row, from a row or a constant.
    pub fn splice(&mut self, from: Option<usize>, to: usize, lane: usize, shift: u32, bits: u32) {
        let stored = from.map_or(0, |from| self.unset_bits(from, lane) & lanes::low_bits(bits));
        let before = self.unset_bits(to, lane);
        if before | stored != 0 {
            let origin = self.origin(from.filter(|_| stored != 0).unwrap_or(to));
            self.put(to, lane, lanes::spliced(before, stored, shift, bits), origin);
        }
        self.marks[to].wrapped &= !(1 << lane);
        from.inspect(|&from| self.carry_wrap(from, to, 1 << lane));
    }

    pub fn wrap(&self, row: usize, lanes: Lanes) -> Option<Wrap> {
        if self.marks[row].wrapped & lanes == 0 { None } else { self.wraps[row] }
    }

    pub fn carry_wrap(&mut self, from: usize, to: usize, lanes: Lanes) {
        if let wrap @ Some(_) = self.wrap(from, lanes) {
            self.marks[to].wrapped |= self.marks[from].wrapped & lanes;
            self.wraps[to] = wrap;
        }
    }

    /// Marks the results of a computation.
    #[inline]
    pub fn follow(
        &mut self,
        compute: &Compute,
        first_row: usize,
        inputs: [&Row; 4],
        lanes: Lanes,
        here: Here,
    ) {
        let rows =
            compute.sources.map(|source| source.slot().map(|slot| first_row + slot as usize));
        let marks = rows.iter().flatten().map(|&row| self.marks[row]);
        let (unset, wrapped) =
            marks.fold((0, 0), |(a, b), marks| (a | marks.unset, b | marks.wrapped));
        let unset =
            (unset & lanes != 0).then(|| self.unset_in_result(compute, rows, inputs, lanes, here));
        let wrap = match compute.role {
            _ if wrapped & lanes != 0 => {
                let wrap = rows.iter().flatten().find_map(|&row| self.wrap(row, lanes));
                wrap.filter(|wrap| wrap.survives(compute.role)).map(|wrap| (wrapped & lanes, wrap))
            }
            Role::Wraps(how) => Wrap::find(how, inputs, lanes, here.place),
            _ => None,
        };
        for slot in [compute.result].into_iter().chain(compute.second) {
            let row = first_row + slot as usize;
            self.clear(row, lanes);
            if let Some((bits, origin)) = &unset {
                lanes::each(lanes).for_each(|lane| self.put(row, lane, bits[lane], *origin));
            }
            if let Some((lanes, wrap)) = wrap {
                self.marks[row].wrapped |= lanes;
                self.wraps[row] = Some(wrap);
            }
        }
    }

    #[cold]
    fn unset_in_result(
        &self,
        Compute { form, .. }: &Compute,
        rows: [Option<usize>; 4],
        inputs: [&Row; 4],
        lanes: Lanes,
        here: Here,
    ) -> (Row, Option<Origin>) {
        let width = |operand: usize| form.operands.get(operand).map_or(1, |of| of.bits);
        let unset: [Lanes; 4] =
            array::from_fn(|at| rows[at].map_or(0, |row| self.unset(row, lanes, width(at))));
        let origin = (0..4).filter(|&at| unset[at] != 0).find_map(|at| self.origin(rows[at]?));
        let tainted = unset.into_iter().fold(0, |all, lanes| all | lanes);
        if !form.only_routes_bits {
            let origin = origin.unwrap_or(here.in_register(tainted)).used_at(here.place);
            return (
                array::from_fn(|lane| if lanes::has(tainted, lane) { u64::MAX } else { 0 }),
                Some(origin),
            );
        }
        // The bits that depend on unset ones are those that differ when they are 0 and when 1.
        let [zeros, ones] = [0, u64::MAX].map(|fill| {
            let mut filled = inputs.map(|input| *input);
            for (at, row) in rows.into_iter().enumerate().filter_map(|(at, row)| Some((at, row?))) {
                for lane in lanes::each(unset[at]) {
                    let bits = self.unset_bits(row, lane);
                    filled[at][lane] = filled[at][lane] & !bits | fill & bits;
                }
            }
            let mut result = [0; 32];
            (form.compute)(&mut result, filled.each_ref(), lanes);
            result
        });
        let mask = lanes::low_bits(form.result.bits);
        let differing = |lane: usize| (zeros[lane] ^ ones[lane]) & mask;
        (
            array::from_fn(|lane| if differing(lane) == mask { u64::MAX } else { differing(lane) }),
            origin,
        )
    }
}
