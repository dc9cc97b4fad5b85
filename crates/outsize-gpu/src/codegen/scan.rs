//! Scans. A row that is split takes two launches: one totals each split, and the other scans each
//! split on from the total of those before it. A long row on CUDA takes one instead, in
//! which each split learns that total from a chain, and finds its elements still in the cache.

use outsize_core::stage::Sweep;

use super::nest::{Accumulator, start};
use super::sweep::turns;
use super::{Parameter, Quantity, Writer};

impl Writer<'_> {
    /// The code for a scan into the layout `slot`, and the type that its threads exchange.
    pub(super) fn scan(
        &mut self,
        sweep: &Sweep,
        carry: &Accumulator,
        slot: usize,
    ) -> (String, String) {
        let (Accumulator { state, operand, .. }, folds) = (carry, std::slice::from_ref(carry));
        let row = self.row_of_lane();
        let totals = self.library.scan(state);
        let packet = self.library.packet(self.program[*operand].dtype, self.form.lanes);

        let total_split = self.sweep(sweep, folds, &[]);
        let opening = if self.form.is_chained {
            let (chain, links) = (self.library.chain(state), self.take(Parameter::Partials(0)));
            format!("{total_split}\ncarry[0] = {chain}({links}, split, carry[0], mailbox);")
        } else {
            let scans = self.take(Quantity::Scans);
            let merge =
                self.merge_splits(folds, &format!("({scans} ? split : 0)"), &format!("!{scans}"));
            format!("if (!{scans}) {total_split}\n{merge}")
        };
        let [loads, late] = self.loads(sweep);
        let feed = format!(
            "running[u][lane] = total[{row}].of[u] = {state}_feed(total[{row}].of[u], {}, 0);",
            self.name(*operand)
        );
        let body = self.body(sweep, &feed);
        let scan_packets = self.each_packet(&(late + &body));
        let store = self.store_output("out[u]", 0, slot);
        let store = self.each_packet(&store);
        let turn = format!(
            "{loads}
            {state}_batch running[PACKETS][LANES];
            {totals} total[ROWS], before[ROWS];
            EACH_PACKET EACH_LANE running[u][lane] = total[{row}].of[u] = {state}_open({state}_start());
            {scan_packets}
            EACH_ROW before[lane] = {totals}_scan(&total[lane], group, stride, mailbox);
            {packet} out[PACKETS];
            EACH_PACKET {{
                EACH_LANE {{
                    {state}_batch so_far = {state}_join(before[{row}].of[u], running[u][lane]);
                    out[u].lane[lane] = {state}_result({state}_close(carry[{row}], so_far));
                }}
                EACH_ROW carry[lane] = {state}_close(carry[lane], total[lane].of[u]);
            }}
            {store}"
        );
        (format!("{}\n{opening}\n{}", start(folds), turns(&turn)), totals)
    }
}
