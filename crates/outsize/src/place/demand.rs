//! What a pass asks of whichever device runs it.

use outsize_core::stage::Expr;
use outsize_core::{Device, Stage};

use crate::profile::Work;
use crate::store::{Operand, Role};

/// Bytes and additions that the CPU gets through sooner than any GPU answers.
const TRIVIAL: f64 = (1 << 16) as f64;

pub(crate) struct Demand<'a> {
    pub work: Work<'a>,
    pub operands: &'a [Operand],
    /// The bytes of each that are read or written.
    pub touched: Vec<f64>,
    /// Whether the host is waiting for the values of what is created.
    pub is_delivered: bool,
}

impl<'a> Demand<'a> {
    /// `operands` are the stage's sources, and then a target for each output.
    pub fn of_stage(stage: &'a Stage, operands: &'a [Operand], is_delivered: bool) -> Self {
        let Stage { program, bindings } = stage;
        let mut touched = vec![0.0; operands.len()];
        let mut touch = |operand: usize, slot: Option<usize>, itemsize: usize| {
            let elements =
                slot.map_or(f64::INFINITY, |slot| bindings.layouts[slot].reach(&bindings.extents));
            let all = operands[operand].storage.len as f64;
            touched[operand] = all.min(touched[operand] + elements * itemsize as f64);
        };
        for instruction in &program.instructions {
            if let Expr::Load { source, .. } | Expr::Gather { source, .. } = instruction.expr {
                touch(source, instruction.expr.layout(), instruction.dtype.itemsize());
            }
        }
        let first_target = operands.len() - program.outputs.len();
        for (number, output) in program.outputs.iter().enumerate() {
            touch(first_target + number, output.layout(), program.target_dtype(number).itemsize());
        }
        Self { work: Work::Stage(stage), operands, touched, is_delivered }
    }

    pub fn bytes(&self) -> f64 {
        self.touched.iter().sum()
    }

    /// Each operand, with the bytes of it that are touched.
    pub(super) fn uses(&self) -> impl Iterator<Item = (&Operand, f64)> {
        self.operands.iter().zip(self.touched.iter().copied())
    }

    /// Whether it belongs on the CPU whatever the machine.
    pub(super) fn is_trivial(&self) -> bool {
        let is_near = |Operand { storage, role }: &Operand| match role {
            Role::Create => true,
            Role::Write if storage.whole_copy().is_some() => false,
            _ => storage.share_away_from(Device::Cpu) == 0.0,
        };
        self.bytes() + self.work.nominal() < TRIVIAL && self.operands.iter().all(is_near)
    }
}
