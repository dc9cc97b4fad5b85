//! Chooses a block for a number of threads.

use super::Dim3;

const WARP: usize = 32;
/// Among equals, the block nearest this size, and then this width.
const USUAL_THREADS: f64 = 256.0;
const USUAL_WIDTH: f64 = 32.0;
/// Threads that read floats side by side fill a sector of memory in runs of this many.
const SECTOR_THREADS: usize = 8;
/// A kernel with no guard needs an exact fit, which is so worth half the occupancy.
const EXACT_FIT_BONUS: f64 = 2.0;

/// The blocks that may be chosen.
pub(super) struct Choices {
    pub largest_block: [usize; 3],
    pub largest_grid: [usize; 3],
    pub most_threads: usize,
    pub required_block: Option<Dim3>,
    /// A tree of sums or a shuffle is wrong, with no fault to show for it, in any other block.
    pub needs_powers_of_two: bool,
    /// How many blocks of 1, 2, 3... warps a multiprocessor holds.
    pub blocks_at_once: Vec<usize>,
}

impl Choices {
    /// The sizes that `blocks_at_once` is for.
    pub fn sizes(most_threads: usize) -> impl Iterator<Item = usize> {
        (1..=most_threads.div_ceil(WARP)).map(move |warps| most_threads.min(warps * WARP))
    }

    /// The best grid and block for `threads`, none of them 0, if any grid is large enough.
    pub fn best(&self, threads: Dim3) -> Option<(Dim3, Dim3)> {
        let blocks = self.required_block.map_or_else(|| self.blocks(threads), |block| vec![block]);
        let is_legal = |(grid, _): &(Dim3, Dim3)| {
            grid.axes().iter().zip(self.largest_grid).all(|(&extent, most)| extent <= most)
        };
        let shapes = blocks.into_iter().map(|block| (covering(threads, block), block));
        let scored = shapes.filter(is_legal).map(|shape| (self.score(threads, shape), shape));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shape)| shape)
    }

    /// Those whose every side divides its axis, or is a power of two.
    fn blocks(&self, threads: Dim3) -> Vec<Dim3> {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let (extent, most) = (threads.axes()[axis], self.largest_block[axis]);
            let is_worth_trying = |&side: &usize| {
                (extent.is_multiple_of(side) && !self.needs_powers_of_two)
                    || (side.is_power_of_two() && side / 2 < extent)
            };
            (1..=most.min(self.most_threads)).filter(is_worth_trying).collect::<Vec<_>>()
        });
        let mut blocks = Vec::new();
        for &x in &xs {
            for &y in &ys {
                let fitting = zs.iter().take_while(|&&z| x * y * z <= self.most_threads);
                blocks.extend(fitting.map(|&z| Dim3 { x, y, z }));
            }
        }
        blocks
    }

    /// About how many threads of a multiprocessor would be doing useful work.
    fn score(&self, threads: Dim3, (grid, block): (Dim3, Dim3)) -> f64 {
        let size = block.count() as usize;
        let at_once = self.blocks_at_once.get((size - 1) / WARP).map_or(1, |&blocks| blocks.max(1));
        let launched = grid.count() * block.count();
        let useful = match threads.count() {
            wanted if wanted == launched => EXACT_FIT_BONUS,
            wanted => wanted as f64 / launched as f64,
        };
        let coalesced = match block.x {
            width if width >= threads.x || width == size => 1.0,
            width => width as f64 / width.next_multiple_of(SECTOR_THREADS) as f64,
        };
        let distance = |own: usize, usual: f64| (own as f64 / usual).log2().abs();
        let oddness = 0.01 * distance(size, USUAL_THREADS)
            + 0.002 * distance(block.x, USUAL_WIDTH)
            + 0.001 * distance(block.z, 1.0);
        (at_once * size) as f64 * useful * coalesced * (1.0 - oddness)
    }
}

/// The least grid of such blocks that has `threads`.
pub(super) fn covering(threads: Dim3, block: Dim3) -> Dim3 {
    [0, 1, 2].map(|axis| threads.axes()[axis].div_ceil(block.axes()[axis])).into()
}

/// The blocks that a recent multiprocessor holds of a kernel with few registers.
pub(super) fn modelled_blocks_at_once(threads: usize, shared_bytes: usize) -> usize {
    let by_shared_memory = (228 << 10) / shared_bytes.saturating_add(1 << 10);
    (2048 / threads.next_multiple_of(WARP)).min(32).min(by_shared_memory)
}
