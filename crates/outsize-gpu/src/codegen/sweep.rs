//! The loop along a row. Each turn, every member of the group takes `PACKETS` packets, spaced so
//! that the group's accesses are contiguous.

use outsize_core::stage::{Output, Sweep};

use super::library::unsigned_type;
use super::nest::Accumulator;
use super::values::Place;
use super::{Parameter, Quantity, Writer, lines};
use crate::plan::Counters;

impl Writer<'_> {
    /// Computes the body of `sweep` for each element, feeds `folds` and writes `outputs`.
    pub(super) fn sweep(
        &mut self,
        sweep: &Sweep,
        folds: &[Accumulator],
        outputs: &[usize],
    ) -> String {
        let (row, position) = (self.row_of_lane(), self.position_in_row());
        let feeds = lines(folds, |Accumulator { name, state, operand }| {
            format!(
                "{name}_batch[{row}] = {state}_feed({name}_batch[{row}], {}, {position});",
                self.name(*operand)
            )
        });
        let (mut packets, mut effects, mut stores) = (String::new(), feeds, String::new());
        for &output in outputs {
            let value = self.name(self.program.outputs[output].value());
            let Some(slot) = self.program.outputs[output].layout() else {
                effects += &self.count(output, &value);
                continue;
            };
            let packet = self.library.packet(self.program.target_dtype(output), self.form.lanes);
            packets += &format!("{packet} out{output};\n");
            effects += &format!("\nout{output}.lane[lane] = {value};");
            stores += &self.store_output(&format!("out{output}"), output, slot);
        }
        let ([loads, late], body) = (self.loads(sweep), self.body(sweep, &effects));
        let compute = self.each_packet(&format!("{packets}{late}{body}\n{stores}"));
        let open = lines(folds, |Accumulator { name, state, .. }| {
            format!(
                "{state}_batch {name}_batch[ROWS];
                EACH_ROW {name}_batch[lane] = {state}_open({name}[lane]);"
            )
        });
        let close = lines(folds, |Accumulator { name, state, .. }| {
            format!("EACH_ROW {name}[lane] = {state}_close({name}[lane], {name}_batch[lane]);")
        });
        turns(&format!("{loads}\n{open}\n{compute}\n{close}"))
    }

    /// Which of a thread's rows the lane numbered `lane` belongs to.
    pub(super) fn row_of_lane(&self) -> &'static str {
        if self.form.across { "lane" } else { "0" }
    }

    /// The row-major position of the current element in its row.
    fn position_in_row(&mut self) -> String {
        let first = self.form.outer_rank;
        let position = (first + 1..self.form.rank).fold(format!("i{first}"), |outer, axis| {
            format!("({outer}) * {} + i{axis}", self.take(Quantity::Extent(axis)))
        });
        if self.form.across { position } else { position + " + lane" }
    }

    /// Runs `code` for each of this thread's packets that exists, with its coordinates declared.
    pub(super) fn each_packet(&mut self, code: &str) -> String {
        let coordinates = self.coordinates("packet", self.form.outer_rank..self.form.rank);
        let filled = if self.form.across && self.form.ragged {
            "rows_here".into()
        } else {
            self.filled_lanes()
        };
        format!(
            "EACH_PACKET {{
                const index packet = first + u * group + member;
                if (rows_here && packet < end) {{
                    {coordinates}
                    const int filled = {filled};
                    {code}
                }}
            }}"
        )
    }

    fn place(&mut self, slot: usize) -> Place {
        let first = self.position(slot, self.form.rank);
        Place { slot, first, lanes: self.form.lanes, filled: "filled" }
    }

    /// The loads for all of a turn, and those that wait until their packet is computed.
    pub(super) fn loads(&mut self, sweep: &Sweep) -> [String; 2] {
        let [mut packets, mut early, mut late] = [const { String::new() }; 3];
        for &value in &sweep.body {
            if let Some((source, slot, dtype)) = self.plain_load(value) {
                let (number, place) = (value.0, self.place(slot));
                packets +=
                    &format!("{} in{number}[PACKETS];\n", self.library.packet(dtype, place.lanes));
                *if self.form.late.contains(&slot) { &mut late } else { &mut early } +=
                    &(self.load(&format!("in{number}[u]"), &source, &place, dtype) + "\n");
            }
        }
        [packets + &self.each_packet(&early), late]
    }

    /// Computes a packet's values and runs `effects`, lane by lane.
    pub(super) fn body(&mut self, sweep: &Sweep, effects: &str) -> String {
        let values = lines(&sweep.body, |&value| {
            let expression = if self.plain_load(value).is_some() {
                format!("in{}[u].lane[lane]", value.0)
            } else {
                let place = self.program[value].expr.layout().map(|slot| self.place(slot));
                let position = place.map(|place| self.lane_position(&place)).unwrap_or_default();
                self.expression(value, &position)
            };
            format!("const {} v{} = {expression};", self.type_of(value), value.0)
        });
        format!("EACH_LANE if (lane < filled) {{\n{values}\n{effects}\n}}")
    }

    pub(super) fn store_output(&mut self, packet: &str, output: usize, slot: usize) -> String {
        let (target, place) = (self.take(Parameter::Target(output)), self.place(slot));
        self.store(packet, &target, &place, self.program.target_dtype(output)) + "\n"
    }

    fn count(&mut self, output: usize, bin: &str) -> String {
        let Output::Count { value } = self.program.outputs[output] else {
            unreachable!("it has no layout")
        };
        if self.form.counters == Some(Counters::Shared) {
            let unsigned = unsigned_type(self.program[value].dtype);
            // A spare counter takes what is out of range, since a branch would stall the loads.
            let counter = format!("(({unsigned}){bin} < bins ? (uint32){bin} : bins)");
            let copies = self.take(Quantity::Copies);
            return format!("\nATOMIC_ADD_32(my_counters + {counter} * (uint32){copies}, 1u);");
        }
        let (bins, target) =
            (self.take(Parameter::Bins(output)), self.take(Parameter::Target(output)));
        format!(
            "\nif ((uint64){bin} < {bins}) ATOMIC_ADD_64((GLOBAL uint64*){target} + {bin}, (uint64)1);"
        )
    }
}

/// All threads of a block take the same number of turns, so a turn may hold a barrier.
pub(super) fn turns(turn: &str) -> String {
    format!(
        "NO_UNROLL for (index first = begin; first < end; first += group * PACKETS) {{\n{turn}\n}}"
    )
}
