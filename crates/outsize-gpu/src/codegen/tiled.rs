//! The kernel for a map that reads some of its input transposed. A block loads a square tile along
//! the input's contiguous axis, and then computes along the output's.

use super::{Quantity, Writer, lines};
use crate::plan::Tiles;

impl Writer<'_> {
    pub(super) fn tiled(&mut self, tiles: &Tiles) -> String {
        let (program, rank) = (self.program, self.form.rank);
        let (sweep, Tiles { axis, side, staged }) = (&program.sweeps[0], tiles);
        let is_staged =
            |value| program[value].expr.layout().is_some_and(|slot| staged.contains(&slot));
        let staged: Vec<_> = sweep.body.iter().copied().filter(|&value| is_staged(value)).collect();

        // The odd row length puts a tile's columns in different banks.
        let shared = lines(&staged, |&value| {
            format!("SHARED {} tile{}[{side}][{side} + 1];", self.type_of(value), value.0)
        });
        let fill =
            lines(&staged, |&value| format!("tile{}[y][x] = {};", value.0, self.element(value)));
        let values = self.values(|writer, value| {
            if is_staged(value) { format!("tile{}[x][y]", value.0) } else { writer.element(value) }
        });
        let stores = self.stores();

        let (works, corner) = (self.take(Quantity::Works), self.coordinates("work", 0..rank));
        let opening = self.open_map();
        let fill = self.each_in_tile(*side, [*axis, rank - 1], &fill);
        let compute = self.each_in_tile(*side, [rank - 1, *axis], &format!("{values}\n{stores}"));
        format!(
            "{shared}
            {opening}
            NO_UNROLL for (index work = BLOCK; work < {works}; work += BLOCKS) {{
                {corner}
                {fill}
                BARRIER;
                {compute}
                BARRIER;
            }}"
        )
    }

    /// Runs `code` for each element `x`, `y` of the tile, with neighbouring threads along `x`.
    fn each_in_tile(&mut self, side: usize, [x_axis, y_axis]: [usize; 2], code: &str) -> String {
        let [width, height] = [x_axis, y_axis].map(|axis| self.take(Quantity::Extent(axis)));
        let unroll = if self.program.cost() <= 32 { "UNROLL" } else { "NO_UNROLL" };
        format!(
            "{unroll} for (int line = 0; line < {side}; line += THREADS / {side}) {{
                const int x = THREAD % {side}, y = THREAD / {side} + line;
                const index at_x = i{x_axis} + x, at_y = i{y_axis} + y;
                if (at_x < {width} && at_y < {height}) {{
                    const index i{x_axis} = at_x, i{y_axis} = at_y;
                    {code}
                }}
            }}"
        )
    }
}
