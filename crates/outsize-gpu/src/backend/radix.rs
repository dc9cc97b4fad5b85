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
        let [counts, sums, elements, more_elements, cargoes] =
            std::array::from_fn(|index| Place::from(&buffers[index]));
        // Passes write to these by turns, and the last to the first.
        let stops = [
            if cargo == Cargo::Positions { [more_elements, to[1]] } else { to },
            [elements, cargoes],
        ];

        let (chunks, digit_bits) = (self.chunks(), gpu.kernels.digit_bits());
        let works = rows * chunks.count;
        for digit in 0..self.digits() {
            let to_come = self.digits() - 1 - digit;
            let (to, numbers) =
                (stops[to_come % 2], [len, chunks.count, chunks.len, digit * digit_bits]);
            gpu.launch_pass(
                Pass::CountDigits(order),
                &[from[0], counts],
                Some(guide),
                works,
                &numbers,
            )?;
            self.add_up(counts, sums, works << digit_bits)?;
            let spans = [from[0], to[0], from[1], to[1], counts];
            let numbers = [&numbers[..], &[digit == 0, to_come == 0].map(usize::from)].concat();
            gpu.launch_pass(Pass::MoveByDigit(order, cargo), &spans, Some(guide), works, &numbers)?;
            from = to;
        }
        Ok(())
    }

    fn add_up(&self, counts: Place, sums: Place, len: usize) -> Result<()> {
        let gpu = self.gpu;
        let chunks = Chunks::new(len, gpu.kernels.tile(Pass::AddUp), gpu.most_chunks());
        let launch = |is_summing: bool| {
            let numbers = [len, chunks.len, is_summing.into()];
            gpu.launch_pass(Pass::AddUp, &[counts, sums], None, chunks.count, &numbers)
        };
        if chunks.count > 1 {
            launch(true)?;
        }
        launch(false)
    }

    fn digits(&self) -> usize {
        self.bits.div_ceil(self.gpu.kernels.digit_bits())
    }

    fn tile(&self) -> usize {
        self.gpu.kernels.tile(Pass::MoveByDigit(self.order, self.cargo))
    }

    /// Of one row.
    fn chunks(&self) -> Chunks {
        Chunks::new(self.len, self.tile(), self.gpu.most_chunks().div_ceil(self.rows))
    }

    /// In the order that [`run`](Self::run) names them.
    fn buffer_bytes(&self) -> [usize; 5] {
        let (most_chunks, digits) = (self.gpu.most_chunks(), self.digits());
        // Unlike the number of chunks, this bound never falls as rows are added.
        let chunks = (self.rows * self.len.div_ceil(self.tile())).min(self.rows + most_chunks);
        let each = |bytes, is_needed| if is_needed { self.rows * self.len * bytes } else { 0 };
        [
            (chunks << self.gpu.kernels.digit_bits()) * size_of::<u32>(),
            most_chunks * size_of::<u32>(),
            each(self.order.bytes(), digits > 1),
            each(self.order.bytes(), digits > 2 && self.cargo == Cargo::Positions),
            each(self.cargo.bytes(), digits > 1),
        ]
    }
}
