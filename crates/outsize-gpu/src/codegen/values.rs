//! The C for coordinates, loads, stores and instructions.
//!
//! Value 7 is `v7` for one element, and `v7[ROWS]` if it is per-row. Coordinates are `i0`, `i1`...

use std::ops::Range;

use outsize_core::stage::{Expr, Instruction, Value};
use outsize_core::{DType, Kind};

use super::library::{type_name, unsigned_type};
use super::{Parameter, Quantity, Writer, lines};
use crate::plan::Step;

/// Where a packet lies.
pub(super) struct Place {
    /// The layout that it follows.
    pub slot: usize,
    /// The position of its first lane.
    pub first: String,
    pub lanes: usize,
    /// How many of the lanes exist.
    pub filled: &'static str,
}

impl Writer<'_> {
    /// Declares the coordinates along `axes` of the first element of the piece numbered `flat`.
    pub(super) fn coordinates(&mut self, flat: &str, axes: Range<usize>) -> String {
        let outermost = axes.start;
        let steps = lines(axes.rev(), |axis| {
            let len = self.form.piece_len(axis);
            if axis == outermost {
                return format!("const index i{axis} = rest{outermost} * {len};");
            }
            let pieces = self.take(Quantity::Pieces(axis));
            let whole = self.quotient(&format!("rest{outermost}"), Quantity::Pieces(axis));
            format!(
                "const index whole{axis} = {whole};
                const index i{axis} = (rest{outermost} - whole{axis} * {pieces}) * {len};
                rest{outermost} = whole{axis};"
            )
        });
        if steps.is_empty() { steps } else { format!("index rest{outermost} = {flat};\n{steps}") }
    }

    pub(super) fn quotient(&mut self, dividend: &str, divisor: Quantity) -> String {
        let (magic, shift) =
            (self.take(Parameter::Magic(divisor)), self.take(Parameter::Shift(divisor)));
        format!("quotient({dividend}, {magic}, {shift})")
    }

    pub(super) fn stride(&mut self, slot: usize, axis: usize) -> String {
        match self.form.steps[slot][axis] {
            Step::Zero => "0".into(),
            Step::Aligned | Step::One => "1".into(),
            Step::Any => self.take(Quantity::Stride(slot, axis)),
        }
    }

    /// The position that a layout gives for the coordinates of the first `rank` axes.
    pub(super) fn position(&mut self, slot: usize, rank: usize) -> String {
        let mut terms = vec![self.take(Quantity::Offset(slot))];
        for axis in (0..rank).filter(|&axis| self.form.steps[slot][axis] != Step::Zero) {
            terms.push(format!("i{axis} * {}", self.stride(slot, axis)));
        }
        terms.join(" + ")
    }

    /// The position of the lane numbered `lane`.
    pub(super) fn lane_position(&mut self, place: &Place) -> String {
        format!("{} + lane * {}", place.first, self.stride(place.slot, self.form.packet_axis()))
    }

    /// Fills `packet` from `source`.
    pub(super) fn load(
        &mut self,
        packet: &str,
        source: &str,
        place: &Place,
        dtype: DType,
    ) -> String {
        if self.form.steps[place.slot][self.form.packet_axis()] == Step::Zero {
            let Place { first, lanes, .. } = place;
            return format!("EACH(lane, {lanes}) {packet}.lane[lane] = {source}[{first}];");
        }
        self.transfer(packet, source, place, dtype, |packet, memory| {
            format!("{packet} = {memory};")
        })
    }

    /// Writes `packet` to `target`.
    pub(super) fn store(
        &mut self,
        packet: &str,
        target: &str,
        place: &Place,
        dtype: DType,
    ) -> String {
        self.transfer(packet, target, place, dtype, |packet, memory| {
            format!("{memory} = {packet};")
        })
    }

    /// Moves a packet whole if it is aligned and full, else lane by lane.
    fn transfer(
        &mut self,
        packet: &str,
        buffer: &str,
        place: &Place,
        dtype: DType,
        assign: fn(String, String) -> String,
    ) -> String {
        let Place { slot, first, lanes, filled } = place;
        let one = assign(
            format!("{packet}.lane[lane]"),
            format!("{buffer}[{}]", self.lane_position(place)),
        );
        let singly = format!("EACH(lane, {lanes}) if (lane < {filled}) {one}");
        if self.form.steps[*slot][self.form.packet_axis()] != Step::Aligned {
            return singly;
        }
        let bytes = dtype.itemsize() * lanes;
        let whole = assign(
            format!("{packet}.whole"),
            format!("*(GLOBAL bytes{bytes}*)({buffer} + ({first}))"),
        );
        format!("if ({filled} == {lanes}) {{ {whole} }} else {{ {singly} }}")
    }

    /// A value that has been computed, for the lane numbered `lane`.
    pub(super) fn name(&self, value: Value) -> String {
        match (self.program[value].per_element, self.form.across) {
            (true, _) => format!("v{}", value.0),
            (false, true) => format!("v{}[lane]", value.0),
            (false, false) => format!("v{}[0]", value.0),
        }
    }

    /// The source, layout slot and dtype of a value that is a load with no guard. Those are made
    /// ahead of the arithmetic, so that several are in flight at once.
    pub(super) fn plain_load(&mut self, value: Value) -> Option<(String, usize, DType)> {
        let Instruction { expr: Expr::Load { source, layout, guard: None }, dtype, .. } =
            self.program[value]
        else {
            return None;
        };
        Some((self.take(Parameter::Source(source, dtype)), layout, dtype))
    }

    /// The expression for any other value. `position` is the one that its layout gives, if it has one.
    pub(super) fn expression(&mut self, value: Value, position: &str) -> String {
        let Instruction { expr, dtype, .. } = &self.program[value];
        let operands: Vec<_> =
            expr.operands().into_iter().map(|operand| self.name(operand)).collect();
        let call = |function: String| format!("{function}({})", operands.join(", "));
        match *expr {
            Expr::Constant(literal) => self.library.literal(literal),
            Expr::Scalar(slot) => self.take(Parameter::Scalar(slot, *dtype)),
            Expr::Index { .. } => position.into(),
            Expr::Negative { within: None, .. } => format!("{position} < 0"),
            Expr::Negative { .. } => format!("{} && {position} < 0", operands[0]),
            Expr::Load { source, guard, .. } => {
                let element =
                    format!("{}[{position}]", self.take(Parameter::Source(source, *dtype)));
                match guard {
                    Some(_) => {
                        format!("{} ? {element} : {}", operands[0], self.library.zero(*dtype))
                    }
                    None => element,
                }
            }
            Expr::Gather { source, index } => {
                let index_dtype = self.program[index].dtype;
                let unsigned = unsigned_type(index_dtype);
                let sign = if index_dtype.kind() == Kind::Signed { 2 } else { 1 };
                let table = self.take(Parameter::Source(source, *dtype));
                let len = self.take(Parameter::SourceLen(source, *dtype));
                let (index, zero) = (&operands[0], self.library.zero(*dtype));
                // A negative index wraps to beyond this, and one comparison checks both ends.
                let len = format!("({unsigned})min({len}, (uint64)(({unsigned})-1 / {sign}))");
                format!("({unsigned}){index} < {len} ? {table}[({unsigned}){index}] : {zero}")
            }
            Expr::Map(op, ref inputs) => call(self.library.op(op, self.program[inputs[0]].dtype)),
            Expr::Cast(input) => call(self.library.cast(self.program[input].dtype, *dtype)),
            Expr::Select { .. } => format!("{} ? {} : {}", operands[0], operands[1], operands[2]),
            Expr::Reduce(..) => unreachable!("a sweep computes its reductions"),
        }
    }

    pub(super) fn type_of(&self, value: Value) -> &'static str {
        type_name(self.program[value].dtype)
    }
}
