//! The kernel for a map in [`Strips`]. Its main path has no branch, so all of a thread's loads are in
//! flight at once.

use outsize_core::stage::{Expr, Value};

use super::{Quantity, Writer, lines};
use crate::plan::{STRIP_THREADS, Strips};

impl Writer<'_> {
    pub(super) fn strips(&mut self, Strips { settled }: &Strips) -> String {
        let (rank, last) = (self.form.rank, self.form.rank - 1);
        let [works, strips, extent] =
            [Quantity::Works, Quantity::Packets, Quantity::Extent(last)].map(|q| self.take(q));
        let (opening, corner) = (self.open_map(), self.coordinates("strip", 0..rank));
        let in_lane = format!("const index i{last} = first + lane * {STRIP_THREADS};");

        let (mut is_inside, mut rim) = (format!("i{last} < {extent}"), String::new());
        if !settled.is_empty() {
            let of_axis = |axis| {
                let [start, end] = [Quantity::InteriorStart(axis), Quantity::InteriorEnd(axis)]
                    .map(|q| self.take(q));
                format!("(i{axis} >= {start}) & (i{axis} < {end})")
            };
            is_inside = (0..rank).map(of_axis).collect::<Vec<_>>().join(" & ");
            let (values, stores) =
                (self.values(|writer, value| writer.element(value)), self.stores());
            rim = format!(
                "NO_UNROLL for (int lane = 0; lane < LANES && !is_all_inside; lane++) {{
                    {in_lane}
                    if (i{last} < {extent} && !({is_inside})) {{
                        {values}
                        {stores}
                    }}
                }}"
            );
        }

        let outputs = &self.program.sweeps[0].outputs;
        let value_of = |output: usize| self.program.outputs[output].value();
        let declared = lines(outputs, |&output| {
            format!("{} out{output}[LANES];", self.type_of(value_of(output)))
        });
        let kept = lines(outputs, |&output| {
            format!("out{output}[lane] = {};", self.name(value_of(output)))
        });
        let values = self.values(|writer, value| writer.inside(value, settled));
        let stores = lines(outputs, |&output| {
            format!("{} = out{output}[lane];", self.target_element(output))
        });
        format!(
            "{opening}
            NO_UNROLL for (index work = BLOCK; work < {works}; work += BLOCKS) {{
                const index strip = work * (THREADS / {STRIP_THREADS}) + THREAD / {STRIP_THREADS};
                if (strip >= {strips}) continue;
                {corner}
                const index first = i{last} + THREAD % {STRIP_THREADS};
                boolean is_all_inside = 1;
                {declared}
                EACH_LANE {{
                    {in_lane}
                    const boolean is_inside = {is_inside};
                    is_all_inside &= is_inside;
                    {values}
                    {kept}
                }}
                EACH_LANE {{
                    {in_lane}
                    if ({is_inside}) {{
                        {stores}
                    }}
                }}
                {rim}
            }}"
        )
    }

    /// The expression for a value in the interior. Outside, it reads no memory but tables.
    fn inside(&mut self, value: Value, settled: &[(usize, bool)]) -> String {
        let instruction = &self.program[value];
        match instruction.expr {
            Expr::Negative { layout, within } => {
                match settled.iter().find(|(slot, _)| *slot == layout) {
                    Some((_, true)) => within.map_or("1".into(), |within| self.name(within)),
                    Some((_, false)) => "0".into(),
                    None => self.element(value),
                }
            }
            Expr::Load { .. } => {
                format!(
                    "is_inside ? ({}) : {}",
                    self.element(value),
                    self.library.zero(instruction.dtype)
                )
            }
            _ => self.element(value),
        }
    }
}
