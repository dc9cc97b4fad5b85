//! The general kernel: a loop over rows, each shared by a group of threads that sweep along it.

use outsize_core::stage::{Expr, Fold, Output, Sweep, Value};

use super::values::Place;
use super::{Parameter, Quantity, Writer, lines};
use crate::plan::Counters;

/// A fold in progress, whose states are the array `{name}[ROWS]`.
pub(super) struct Accumulator {
    pub name: String,
    pub state: String,
    pub operand: Value,
}

impl Writer<'_> {
    pub(super) fn nest(&mut self) -> String {
        let (program, form) = (self.program, self.form);
        let [bits, packets, chunk] =
            [Quantity::GroupBits, Quantity::Packets, Quantity::Chunk].map(|q| self.take(q));
        // Threads next to each other take memory that is next to each other.
        let place_in_block = if form.across {
            format!(
                "stride = THREADS >> {bits}, member = THREAD / stride, seat = THREAD & (stride - 1)"
            )
        } else {
            format!("stride = 1, member = THREAD & (group - 1), seat = THREAD >> {bits}")
        };
        let group = if form.is_chained { "THREADS".into() } else { format!("1 << {bits}") };
        let find_row = self.find_row(&bits);

        let mut exchanged = Vec::new();
        let sweeps = lines(&program.sweeps, |sweep| {
            let folds = self.accumulators(sweep);
            exchanged.extend(folds.iter().map(|fold| fold.state.clone()));
            let before = self.row_values(&sweep.before);
            match program.outputs[0] {
                Output::Scan { layout, .. } => {
                    let (scan, totals) = self.scan(sweep, &folds[0], layout);
                    exchanged.push(totals);
                    format!("{before}\n{scan}")
                }
                _ => format!("{before}\n{}", self.reduce(sweep, &folds)),
            }
        });
        let members = lines(exchanged.iter().enumerate(), |(n, state)| format!("{state} s{n};"));
        let mailbox = format!(
            "typedef union {{ uint32 word; {members} }} parcel;
            SHARED uint32 mailbox[sizeof(parcel) / 4 * THREADS];"
        );
        let mailbox = if exchanged.is_empty() { "" } else { &mailbox };
        let (open_counters, close_counters) = self.counters();
        let (row_outputs, each_work) = (self.row_outputs(), self.each_work());
        format!(
            "{mailbox}
            const int group = {group}, {place_in_block};
            {open_counters}
            {each_work}
                {find_row}
                const index begin = split * {chunk};
                const index end = {packets} - begin < {chunk} ? {packets} : begin + {chunk};
                {sweeps}
                {row_outputs}
            }}
            {close_counters}"
        )
    }

    /// Opens the loop over this block's pieces of `work`.
    fn each_work(&mut self) -> String {
        let works = self.take(Quantity::Works);
        if !self.form.is_chained {
            return format!(
                "NO_UNROLL for (index work = BLOCK; work < {works}; work += BLOCKS) {{"
            );
        }
        let chain = self.take(Parameter::Partials(0));
        format!(
            "SHARED uint32 ticket;
            NO_UNROLL for (index turn = BLOCK; turn < {works}; turn += BLOCKS) {{
                if (THREAD == 0) ticket = ATOMIC_ADD_32((GLOBAL uint32*){chain}, 1u);
                BARRIER;
                const index work = ticket;"
        )
    }

    /// Declares `split`, `row`, its coordinates, and `rows_here`: how many rows this thread has.
    /// A thread with none still takes part in its block's exchanges.
    fn find_row(&mut self, group_bits: &str) -> String {
        if self.form.outer_rank == 0 {
            return "const index split = work, row = 0;\nconst int rows_here = seat == 0;".into();
        }
        let (rows, row_blocks) = (self.take(Quantity::Rows), self.take(Quantity::RowBlocks));
        let split = self.quotient("work", Quantity::RowBlocks);
        let coordinates = self.coordinates("row", 0..self.form.outer_rank);
        let filled = if self.form.across { self.filled_lanes() } else { "1".into() };
        format!(
            "const index split = {split};
            const index wanted = (work - split * {row_blocks}) * (THREADS >> {group_bits}) + seat;
            const index row = wanted < {rows} ? wanted : 0;
            {coordinates}
            const int rows_here = wanted < {rows} ? {filled} : 0;"
        )
    }

    /// How many lanes of the packet at the current coordinates exist.
    pub(super) fn filled_lanes(&mut self) -> String {
        if !self.form.ragged {
            return "LANES".into();
        }
        let axis = self.form.packet_axis();
        let left = format!("{} - i{axis}", self.take(Quantity::Extent(axis)));
        format!("({left} < LANES ? (int)({left}) : LANES)")
    }

    fn row_place(&mut self, slot: usize) -> Place {
        let first = self.position(slot, self.form.outer_rank);
        Place { slot, first, lanes: self.form.rows_per_thread(), filled: "rows_here" }
    }

    pub(super) fn row_values(&mut self, values: &[Value]) -> String {
        lines(values, |&value| {
            let place = self.program[value].expr.layout().map(|slot| self.row_place(slot));
            let position = place.map(|place| self.lane_position(&place)).unwrap_or_default();
            let (number, c_type) = (value.0, self.type_of(value));
            let expression = self.expression(value, &position);
            format!(
                "{c_type} v{number}[ROWS];
                EACH_ROW if (lane < rows_here) v{number}[lane] = {expression};"
            )
        })
    }

    pub(super) fn row_outputs(&mut self) -> String {
        let program = self.program;
        if program.row_outputs.is_empty() {
            return String::new();
        }
        let after = self.row_values(&program.after);
        let stores = lines(&program.row_outputs, |&position| {
            let (output, dtype) = (program.outputs[position], program.target_dtype(position));
            let place = self.row_place(output.layout().expect("a row's output is a store"));
            let (packet, target) =
                (self.library.packet(dtype, place.lanes), self.take(Parameter::Target(position)));
            let store = self.store("out", &target, &place, dtype);
            format!(
                "{{
                    {packet} out;
                    EACH_ROW out.lane[lane] = v{}[lane];
                    {store}
                }}",
                output.value().0
            )
        });
        format!("if (rows_here && member == 0 && split == 0) {{\n{after}\n{stores}\n}}")
    }

    fn accumulators(&mut self, sweep: &Sweep) -> Vec<Accumulator> {
        let program = self.program;
        let reductions = sweep.reductions.iter().filter_map(|&value| match program[value].expr {
            Expr::Reduce(fold, operand) => Some((format!("s{}", value.0), fold, operand)),
            _ => None,
        });
        let scans = program.outputs.iter().filter_map(|output| match *output {
            Output::Scan { fold, value, .. } => Some(("carry".to_owned(), fold, value)),
            _ => None,
        });
        let accumulator = |(name, fold, operand): (String, Fold, Value)| Accumulator {
            name,
            state: self.library.shared_fold(fold, program[operand].dtype),
            operand,
        };
        reductions.chain(scans).map(accumulator).collect()
    }

    /// A sweep, and the results of its reductions.
    fn reduce(&mut self, sweep: &Sweep, folds: &[Accumulator]) -> String {
        let (start, elements) = (start(folds), self.sweep(sweep, folds, &sweep.outputs));
        if folds.is_empty() {
            return elements;
        }
        let merge = if self.program.sweeps.len() == 1 {
            let (partials, splits) = (self.take(Quantity::Partials), self.take(Quantity::Splits));
            self.merge_splits(folds, &partials, &format!("{splits} > 1"))
        } else {
            share(folds)
        };
        let results = lines(sweep.reductions.iter().zip(folds), |(&value, fold)| {
            let (Accumulator { name, state, .. }, number) = (fold, value.0);
            format!(
                "{} v{number}[ROWS];
                EACH_ROW v{number}[lane] = {state}_result({name}[lane]);",
                self.type_of(value)
            )
        });
        format!("{start}\n{elements}\n{merge}\n{results}")
    }

    /// Merges in a row's first `count` partial states and shares the result within the group.
    /// If `is_partial`, that is saved for the next launch and this piece of work ends.
    pub(super) fn merge_splits(
        &mut self,
        folds: &[Accumulator],
        count: &str,
        is_partial: &str,
    ) -> String {
        let rows = self.take(Quantity::Rows);
        let mut each = |split: &str, statement: fn(&Accumulator, String) -> String| {
            lines(folds.iter().enumerate(), |(position, fold)| {
                let partials = self.take(Parameter::Partials(position));
                let saved = format!(
                    "((GLOBAL {}*){partials})[({split} * {rows} + row) * ROWS + lane]",
                    fold.state
                );
                format!("EACH_ROW {}", statement(fold, saved))
            })
        };
        let read = each("part", |Accumulator { name, state, .. }, saved| {
            format!("{name}[lane] = {state}_merge({name}[lane], {saved});")
        });
        let write = each("split", |fold, saved| format!("{saved} = {}[lane];", fold.name));
        let share = share(folds);
        format!(
            "UNROLL_4 for (index part = member; part < {count}; part += group) {{
                {read}
            }}
            {share}
            if ({is_partial}) {{
                if (rows_here && member == 0) {{
                    {write}
                }}
                continue;
            }}"
        )
    }

    /// What a block does before and after its work to keep a histogram in shared memory. Threads
    /// of a warp use different copies of each counter, in different banks.
    fn counters(&mut self) -> (String, String) {
        let count = self.program.count_output();
        let (Some(output), Some(Counters::Shared)) = (count, self.form.counters) else {
            return Default::default();
        };
        let (bins, target) =
            (self.take(Parameter::Bins(output)), self.take(Parameter::Target(output)));
        let copies = self.take(Quantity::Copies);
        let open = format!(
            "SHARED_AT_LAUNCH(uint32, counters);
            const uint32 bins = {bins};
            IN_SHARED uint32* const my_counters = counters + (THREAD & ({copies} - 1));
            for (uint32 n = THREAD; n < (bins + 1) * {copies}; n += THREADS) counters[n] = 0;
            BARRIER;"
        );
        let close = format!(
            "BARRIER;
            for (uint32 bin = THREAD; bin < bins; bin += THREADS) {{
                uint64 total = 0;
                for (uint32 n = 0; n < {copies}; n++) total += counters[bin * {copies} + ((n + THREAD) & ({copies} - 1))];
                if (total) ATOMIC_ADD_64((GLOBAL uint64*){target} + bin, total);
            }}"
        );
        (open, close)
    }
}

pub(super) fn start(folds: &[Accumulator]) -> String {
    lines(folds, |Accumulator { name, state, .. }| {
        format!(
            "{state} {name}[ROWS];
            EACH_ROW {name}[lane] = {state}_start();"
        )
    })
}

fn share(folds: &[Accumulator]) -> String {
    lines(folds, |Accumulator { name, state, .. }| {
        format!("EACH_ROW {name}[lane] = {state}_share({name}[lane], group, stride, mailbox);")
    })
}
