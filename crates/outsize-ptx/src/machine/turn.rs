//! One warp's turn: the loop that dispatches instructions.

use std::sync::atomic::{self, Ordering::SeqCst};
use std::{array, mem};

use super::block::Commons;
use super::strand::{Strand, Wait, Warp};
use super::{Stop, Tally, Thread, World};
use crate::arithmetic::Row;
use crate::detect::{Checker, Fault, Here, Sink};
use crate::lanes::{self, Lanes};
use crate::memory::Region;
use crate::program::{Compute, Op, PlaceId, Role, Slot, Source, Special};

/// The instructions after which a strand in a loop lets the others run.
const PATIENCE: u64 = 1 << 15;

pub(super) struct Turn<'a> {
    pub world: &'a World<'a>,
    pub block: &'a mut Commons,
    pub warp: &'a mut Warp,
    pub tally: &'a mut Tally,
    pub checker: Option<&'a mut Checker>,
    /// The one that is running.
    pub strand: Strand,
    pub place: PlaceId,
    /// The count of instructions at which it should yield.
    pub deadline: u64,
    /// Whether polling has brought that forward.
    pub is_polling: bool,
}

impl Turn<'_> {
    pub fn take(&mut self) -> Result<(), Stop> {
        let yielded = self.warp.strands.iter_mut().filter(|strand| strand.wait == Wait::NextTurn);
        yielded.for_each(|strand| strand.wait = Wait::No);
        self.renew_patience();
        loop {
            if let Some(strand) = self.warp.take_hindmost() {
                self.strand = strand;
                self.run_strand()?;
                self.put_back();
            } else if !self.gather()? {
                return Ok(());
            }
        }
    }

    pub fn put_back(&mut self) {
        if self.strand.lanes != 0 {
            self.warp.strands.push(mem::take(&mut self.strand));
        }
    }

    /// Runs until the strand waits or ends, or until it might meet another.
    fn run_strand(&mut self) -> Result<(), Stop> {
        let code = &self.world.program.code;
        loop {
            let instruction = &code[self.strand.frame.pc as usize];
            self.place = self.strand.place_of(instruction.place);
            if instruction.is_counted {
                self.tally.instructions += 1;
                self.tally.thread_instructions += u64::from(self.strand.lanes.count_ones());
            }
            let lanes = instruction.guard.map_or(self.strand.lanes, |guard| self.passing(guard));
            let may_meet = match &instruction.op {
                Op::Control(control) if lanes != 0 => {
                    self.control(control, lanes).map(|()| true)?
                }
                op => {
                    if lanes != 0 {
                        self.execute(op, lanes)?;
                    }
                    self.strand.frame.pc += 1;
                    code[self.strand.frame.pc as usize].is_join
                }
            };
            let is_alone = self.warp.strands.is_empty();
            if may_meet && (!is_alone || self.strand.wait != Wait::No || self.strand.lanes == 0) {
                return Ok(());
            }
        }
    }

    fn passing(&mut self, (predicate, runs_if): (Slot, bool)) -> Lanes {
        self.require_set(Source::Slot(predicate), self.strand.lanes, 1, Sink::Branch);
        let values = &self.warp.rows[self.row(predicate)];
        let holds = lanes::those(|lane| values[lane] & 1 == 1);
        self.strand.lanes & if runs_if { holds } else { !holds }
    }

    fn execute(&mut self, op: &Op, lanes: Lanes) -> Result<(), Stop> {
        match op {
            Op::Compute(compute) => self.compute(compute, lanes),
            &Op::Special { result, which } => self.set(result, &self.special(which, lanes), lanes),
            &Op::LocalAddress { result, local, offset } => {
                let depth = self.strand.callers.len() as u16;
                let start = Region::Local { depth, index: local as u16 }.start();
                self.set(result, &[start.wrapping_add_signed(offset); 32], lanes);
            }
            Op::Load { access, results } => self.load(access, results, lanes)?,
            Op::Store { access, values } => self.store(access, values, lanes)?,
            Op::Atomic(atomic) => self.atomic(atomic, lanes)?,
            &Op::Fence(scope) => {
                atomic::fence(SeqCst);
                if let (Some(checker), Some(watch)) = (&mut self.checker, &mut self.block.watch) {
                    watch.clocks.fence(&mut checker.chains, self.warp.index, lanes, scope);
                }
            }
            &Op::Print { result, format, values } => self.print(result, format, values, lanes),
            Op::Nothing | Op::Control(_) => {}
        }
        Ok(())
    }

    fn compute(&mut self, compute: &Compute, lanes: Lanes) {
        let (here, first_row) = (self.here(), self.strand.frame.first_row);
        let inputs = compute.sources.map(|source| match source {
            Source::Slot(slot) => &self.warp.rows[first_row + slot as usize],
            Source::Constant(index) => &self.world.program.constants[index as usize],
        });
        let mut result = [0; 32];
        (compute.form.compute)(&mut result, inputs, lanes);
        if let Some(taints) = &mut self.warp.taints {
            taints.follow(compute, first_row, inputs, lanes, here);
        }
        if let (Role::Compares, Some(trace)) = (compute.role, &mut self.tally.trace) {
            let mask = lanes::low_bits(compute.form.operands[0].bits);
            let pair = [0, 1].map(|side| inputs[side][lanes::first(lanes)] & mask);
            trace.sample(self.block.thread(here, lanes), self.strand.frame.pc, pair);
        }
        if let (Some(slot), Some(compute)) = (compute.second, &compute.form.second) {
            let mut second = [0; 32];
            compute(&mut second, inputs, lanes);
            lanes::blend(&mut self.warp.rows[first_row + slot as usize], &second, lanes);
        }
        lanes::blend(&mut self.warp.rows[first_row + compute.result as usize], &result, lanes);
    }

    fn special(&self, which: Special, lanes: Lanes) -> Row {
        let (shape, first_thread) = (self.world.shape, 32 * self.warp.index);
        let value = match which {
            Special::ThreadIndex(axis) => {
                return array::from_fn(|lane| {
                    shape.thread_position((first_thread + lane) as u32)[axis]
                });
            }
            Special::BlockIndex(axis) => shape.block_position(self.block.index)[axis],
            Special::BlockExtent(axis) => shape.block[axis].into(),
            Special::GridExtent(axis) => shape.grid[axis].into(),
            Special::WarpIndex => self.warp.index as u64,
            Special::DynamicSharedBytes => self.world.dynamic_shared_bytes as u64,
            Special::ActiveLanes => lanes.into(),
            Special::Clock => self.tally.instructions,
        };
        [value; 32]
    }

    pub fn renew_patience(&mut self) {
        (self.deadline, self.is_polling) = (self.tally.instructions + PATIENCE, false);
    }

    /// Notes a look at memory that only another thread can change.
    pub fn poll(&mut self) {
        self.deadline = self.deadline.saturating_sub(PATIENCE / 4);
        (self.is_polling, self.block.has_polled) = (true, true);
        let thread = self.thread(self.strand.lanes);
        if let Some(trace) = &mut self.tally.trace {
            trace.polled(thread);
        }
    }

    pub fn row(&self, slot: Slot) -> usize {
        self.strand.frame.first_row + slot as usize
    }

    /// `None` for a constant.
    pub fn row_of(&self, source: Source) -> Option<usize> {
        source.slot().map(|slot| self.row(slot))
    }

    pub fn values(&self, source: Source) -> &Row {
        match source {
            Source::Slot(slot) => &self.warp.rows[self.row(slot)],
            Source::Constant(index) => &self.world.program.constants[index as usize],
        }
    }

    pub fn set(&mut self, slot: Slot, values: &Row, lanes: Lanes) {
        self.warp.set(self.row(slot), values, lanes);
    }

    pub fn here(&self) -> Here {
        Here { place: self.place, warp: self.warp.index }
    }

    pub fn thread(&self, lanes: Lanes) -> Thread {
        self.block.thread(self.here(), lanes)
    }

    pub fn report(&mut self, fault: Fault, lanes: Lanes) {
        let thread = self.thread(lanes);
        self.tally.log.add(self.world.program, fault, self.place, thread, lanes.count_ones());
    }

    /// Reports the lanes in which one of the low `bits` of a value is not set, and returns them.
    pub fn require_set(&mut self, source: Source, lanes: Lanes, bits: u32, sink: Sink) -> Lanes {
        let (Some(taints), Some(row)) = (&self.warp.taints, self.row_of(source)) else { return 0 };
        let unset = taints.unset(row, lanes, bits);
        if unset != 0 {
            let origin = taints.origin(row).unwrap_or(self.here().in_register(unset));
            self.report(Fault::Unset { origin: origin.used_at(self.place), sink }, unset);
        }
        unset
    }
}
