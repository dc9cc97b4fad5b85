//! The value of each kernel parameter.

use outsize_core::{Literal, Stage};

use super::Allocation;
use crate::codegen::{Parameter, Quantity};
use crate::plan::{Divisor, Form, Launch, interior};

/// Everything that one launch is made from.
pub(super) struct Arguments<'a> {
    pub stage: &'a Stage,
    pub form: &'a Form,
    pub launch: Launch,
    pub copies: usize,
    pub sources: &'a [&'a Allocation],
    pub targets: &'a [&'a Allocation],
    pub partials: &'a [Allocation],
}

impl Arguments<'_> {
    pub fn values(&self, parameters: &[Parameter]) -> Vec<Literal> {
        parameters.iter().map(|&parameter| self.value(parameter)).collect()
    }

    fn value(&self, parameter: Parameter) -> Literal {
        let divisor = |quantity| Divisor::new(self.number(quantity) as usize, self.form.index_bits);
        let index = |number: i64| match self.form.index_bits {
            32 => Literal::new(number as i32),
            _ => Literal::new(number),
        };
        match parameter {
            Parameter::Source(slot, _) => Literal::new(self.sources[slot].handle),
            Parameter::Target(output) => Literal::new(self.targets[output].handle),
            Parameter::Partials(fold) => Literal::new(self.partials[fold].handle),
            Parameter::SourceLen(slot, dtype) => {
                Literal::new((self.sources[slot].size / dtype.itemsize()) as u64)
            }
            Parameter::Bins(output) => {
                Literal::new((self.targets[output].size / size_of::<i64>()) as u64)
            }
            Parameter::Scalar(slot, _) => self.stage.bindings.scalars[slot],
            Parameter::Number(quantity) => index(self.number(quantity)),
            Parameter::Magic(quantity) => index(divisor(quantity).magic as i64),
            Parameter::Shift(quantity) => index(divisor(quantity).shift.into()),
        }
    }

    fn number(&self, quantity: Quantity) -> i64 {
        let (bindings, launch) = (&self.stage.bindings, &self.launch);
        let count = match quantity {
            Quantity::Offset(slot) => return bindings.layouts[slot].offset as i64,
            Quantity::Stride(slot, axis) => return bindings.layouts[slot].strides[axis] as i64,
            Quantity::Extent(axis) => bindings.extents[axis],
            Quantity::Pieces(axis) => self.form.pieces(axis, bindings.extents[axis]),
            Quantity::InteriorStart(axis) => interior(self.stage, axis).start,
            Quantity::InteriorEnd(axis) => interior(self.stage, axis).end,
            Quantity::Works => launch.works,
            Quantity::GroupBits => launch.group.ilog2() as usize,
            Quantity::Rows => launch.rows,
            Quantity::RowBlocks => launch.row_blocks,
            Quantity::Packets => launch.packets,
            Quantity::Splits => launch.splits,
            Quantity::Chunk => launch.chunk,
            Quantity::Partials => launch.partials,
            Quantity::Scans => launch.scans.into(),
            Quantity::Copies => self.copies,
        };
        count as i64
    }
}
