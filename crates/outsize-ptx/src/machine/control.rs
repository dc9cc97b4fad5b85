//! Branches, calls and exits.

use super::Stop;
use super::strand::{Frame, Wait};
use super::turn::Turn;
use crate::detect::{Fault, Sink};
use crate::lanes::{self, Lanes};
use crate::memory::address::{DEEPEST_CALL, FIRST_FUNCTION};
use crate::program::{Call, Control, Op, Source};

/// Bounds the memory of a warp's frames, at 32 MiB.
const MOST_ROWS: usize = 1 << 17;

impl Turn<'_> {
    pub fn control(&mut self, control: &Control, lanes: Lanes) -> Result<(), Stop> {
        if lanes != self.strand.lanes {
            let mut others = self.strand.split_off(self.strand.lanes & !lanes);
            others.resume();
            self.warp.strands.push(others);
        }
        if let Some(trace) = &mut self.tally.trace {
            trace.has_met |= matches!(control, Control::Barrier(_) | Control::Collective(_));
        }
        match control {
            &Control::Branch(target) => self.jump(target),
            Control::BranchIndexed { index, targets } => {
                let index = self.uniform(*index, 32) as usize;
                let target = targets.get(index).ok_or_else(|| self.fail(Fault::WildJump))?;
                self.jump(*target);
            }
            Control::Call(call) => self.call(call)?,
            Control::Return => self.r#return(),
            Control::Exit => self.exit(),
            Control::Barrier(barrier) => self.arrive(barrier),
            Control::Collective(_) => self.strand.wait = Wait::Warp,
            &Control::FailAssertion { condition } => {
                let lane = lanes::first(lanes);
                let condition = self.string(self.values(condition)[lane], lane);
                return Err(self.halt(format!("the assertion `{condition}` failed")));
            }
            Control::Halt(why) => return Err(self.halt(why.clone())),
        }
        Ok(())
    }

    /// Ends the block with a fault of the running strand's.
    pub fn fail(&mut self, fault: Fault) -> Stop {
        self.report(fault, self.strand.lanes);
        Stop::Block
    }

    pub fn halt(&mut self, why: String) -> Stop {
        self.tally.halt = Some((why, self.place, self.thread(self.strand.lanes)));
        Stop::Launch
    }

    /// The value in the first lane. Lanes with another are left to run the instruction again.
    pub fn uniform(&mut self, source: Source, bits: u32) -> u64 {
        let (all, mask) = (self.strand.lanes, lanes::low_bits(bits));
        self.require_set(source, all, bits, Sink::Branch);
        let values = self.values(source);
        let value = values[lanes::first(all)] & mask;
        let others = all & lanes::those(|lane| values[lane] & mask != value);
        if others != 0 {
            self.warp.strands.push(self.strand.split_off(others));
        }
        value
    }

    fn jump(&mut self, target: u32) {
        let (pc, thread) = (self.strand.frame.pc, self.thread(self.strand.lanes));
        self.strand.frame.pc = target;
        if target <= pc {
            if let Some(trace) = &mut self.tally.trace {
                trace.looped(thread, target..pc, self.strand.callers.len(), self.place);
            }
            self.yield_if_due();
        }
    }

    /// Without this, a lane that spins on a lock would starve the lane that holds it.
    fn yield_if_due(&mut self) {
        if self.tally.instructions >= self.deadline {
            self.block.has_advanced |= !self.is_polling;
            self.strand.wait = Wait::NextTurn;
            self.renew_patience();
        }
    }

    fn call(&mut self, call: &Call) -> Result<(), Stop> {
        let functions = &self.world.program.functions;
        let index = self.uniform(call.callee, 64).wrapping_sub(FIRST_FUNCTION) as usize;
        let callee = functions.get(index).ok_or_else(|| self.fail(Fault::WildJump))?;
        let first_row = self.row(functions[call.caller as usize].rows);
        let rows = first_row..first_row + callee.rows as usize;
        if self.strand.callers.len() >= DEEPEST_CALL || rows.end > MOST_ROWS {
            return Err(self.fail(Fault::StackOverflow { depth: self.strand.callers.len() }));
        }
        self.warp.open_frame(rows, self.strand.lanes);
        for (&argument, &parameter) in call.arguments.iter().zip(&callee.parameters) {
            self.copy(argument, first_row + parameter as usize);
        }
        self.strand.callers.push(self.strand.frame);
        self.strand.frame = Frame { pc: callee.code.start, first_row, called_from: self.place };
        self.yield_if_due();
        Ok(())
    }

    fn r#return(&mut self) {
        let Some(caller) = self.strand.callers.pop() else { return self.exit() };
        let program = self.world.program;
        let callee = program.functions.partition_point(|one| one.code.end <= self.strand.frame.pc);
        if let Op::Control(Control::Call(call)) = &program.code[caller.pc as usize].op {
            for (&from, &to) in program.functions[callee].results.iter().zip(&call.results) {
                self.copy(Source::Slot(from), caller.first_row + to as usize);
            }
        }
        self.strand.frame = caller;
        self.strand.resume();
    }

    fn exit(&mut self) {
        self.warp.live &= !self.strand.lanes;
        self.strand.lanes = 0;
    }

    fn copy(&mut self, from: Source, to: usize) {
        let (values, lanes, from) = (*self.values(from), self.strand.lanes, self.row_of(from));
        self.warp.set(to, &values, lanes);
        if let (Some(taints), Some(from)) = (&mut self.warp.taints, from) {
            taints.copy(from, to, lanes);
        }
    }
}
