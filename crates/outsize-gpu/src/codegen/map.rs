//! What the kernels for maps in tiles and in strips share: each computes an element at a time.

use outsize_core::stage::Value;

use super::{Parameter, Writer, lines};

impl Writer<'_> {
    /// Computes the values that are the same for every element, and stores those that are results.
    pub(super) fn open_map(&mut self) -> String {
        let (uniform, outputs) =
            (self.row_values(&self.program.sweeps[0].before), self.row_outputs());
        format!(
            "const int rows_here = 1, member = THREAD;
            const index split = BLOCK;
            {uniform}
            {outputs}"
        )
    }

    /// Declares each of an element's values, given how to write it.
    pub(super) fn values(
        &mut self,
        mut expression: impl FnMut(&mut Self, Value) -> String,
    ) -> String {
        lines(&self.program.sweeps[0].body, |&value| {
            format!("const {} v{} = {};", self.type_of(value), value.0, expression(self, value))
        })
    }

    /// The expression for a value at the current coordinates.
    pub(super) fn element(&mut self, value: Value) -> String {
        let position =
            self.program[value].expr.layout().map(|slot| self.position(slot, self.form.rank));
        self.expression(value, &position.unwrap_or_default())
    }

    pub(super) fn stores(&mut self) -> String {
        lines(&self.program.sweeps[0].outputs, |&output| {
            format!(
                "{} = {};",
                self.target_element(output),
                self.name(self.program.outputs[output].value())
            )
        })
    }

    /// Where an output goes at the current coordinates.
    pub(super) fn target_element(&mut self, output: usize) -> String {
        let slot = self.program.outputs[output].layout().expect("a map only stores");
        format!("{}[{}]", self.take(Parameter::Target(output)), self.position(slot, self.form.rank))
    }
}
