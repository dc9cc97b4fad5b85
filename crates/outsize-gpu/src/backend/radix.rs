//! A stable radix sort, from the lowest digit up. For each digit it counts, adds up the counts and
//! moves, so no block waits for another.

use outsize_core::Result;

use super::Gpu;
use super::pass::Place;
use crate::plan::{Cargo, Chunks, Order, Pass};

/// Sorts each of some rows.
pub(super) struct Radix<'a> {
    pub gpu: &'a Gpu,
    pub order: Order,
    /// See `key.c`.
    pub guide: u64,
    /// How many of a key's low bits decide.
    pub bits: usize,
    pub cargo: Cargo,
    pub rows: usize,
    pub len: usize,
}

impl Radix<'_> {
    pub fn scratch(&self) -> usize {
        self.buffer_bytes().iter().sum()
    }

    /// Each pair is of elements and their cargo. If that is positions, they start from nowhere and
    /// end as int64, and the elements end nowhere.
    pub fn run(&self, mut from: [Place; 2], to: [Place; 2]) -> Result<()> {
        let Self { gpu, order, guide, cargo, rows, len, .. } = *self;
        let buffers = self.buffer_bytes().map(|bytes| gpu.buffer(bytes));
        let buffers = buffers.into_iter().collect::<Result<Vec<_>>>()?;
        let [counts, earlier, sums, elements, more_elements, cargoes] =
            std::array::from_fn(|index| Place::from(&buffers[index]));
        // Passes write to these by turns, and the last to the first.
        let stops = [
            if cargo == Cargo::Positions { [more_elements, to[1]] } else { to },
            [elements, cargoes],
        ];

        let (tile, digit_bits) = (gpu.tile(self.mover()), self.digit_bits());
        let chunks = Chunks::new(len, tile, gpu.most_chunks().div_ceil(rows));
        let (counter, all_chunks) = (Pass::CountDigits { order, tile }, rows * chunks.count);
        gpu.kernels.prepare_passes(&[counter, Pass::AddUp, self.mover()]);
        for digit in 0..self.digits() {
            let numbers = [len, chunks.count, chunks.len, digit * digit_bits];
            gpu.launch_pass(
                counter,
                &[from[0], counts, earlier],
                Some(guide),
                all_chunks,
                &numbers,
            )?;
            self.add_up(counts, sums, all_chunks << digit_bits)?;

            let to_come = self.digits() - 1 - digit;
            let to = stops[to_come % 2];
            let spans = [from[0], to[0], from[1], to[1], counts, earlier];
            let numbers = [&numbers[..], &[digit == 0, to_come == 0].map(usize::from)].concat();
            gpu.launch_pass(self.mover(), &spans, Some(guide), self.tiles(), &numbers)?;
            from = to;
        }
        Ok(())
    }

    fn add_up(&self, counts: Place, sums: Place, len: usize) -> Result<()> {
        let gpu = self.gpu;
        let chunks = Chunks::new(len, gpu.tile(Pass::AddUp), gpu.most_chunks());
        let launch = |is_summing: bool| {
            let numbers = [len, chunks.len, is_summing.into()];
            gpu.launch_pass(Pass::AddUp, &[counts, sums], None, chunks.count, &numbers)
        };
        if chunks.count > 1 {
            launch(true)?;
        }
        launch(false)
    }

    fn mover(&self) -> Pass {
        Pass::MoveByDigit(self.order, self.cargo)
    }

    fn digit_bits(&self) -> usize {
        self.gpu.kernels.pass_limits().digit_bits()
    }

    fn digits(&self) -> usize {
        self.bits.div_ceil(self.digit_bits())
    }

    /// Of all rows.
    fn tiles(&self) -> usize {
        self.rows * self.len.div_ceil(self.gpu.tile(self.mover()))
    }

    /// In the order that [`run`](Self::run) names them.
    fn buffer_bytes(&self) -> [usize; 6] {
        let (most_chunks, digits) = (self.gpu.most_chunks(), self.digits());
        let counts = |parts: usize| (parts << self.digit_bits()) * size_of::<u32>();
        let each = |bytes, is_needed| if is_needed { self.rows * self.len * bytes } else { 0 };
        [
            // Unlike the number of chunks, this bound never falls as rows are added.
            counts(self.tiles().min(self.rows + most_chunks)),
            counts(self.tiles()),
            most_chunks * size_of::<u32>(),
            each(self.order.bytes(), digits > 1),
            each(self.order.bytes(), digits > 2 && self.cargo == Cargo::Positions),
            each(self.cargo.bytes(), digits > 1),
        ]
    }
}
