//! Launches one kernel of a sort, a compaction or a scatter.

use outsize_core::{Literal, Result};

use super::{Allocation, Gpu, Shape};
use crate::plan::Pass;

/// With this many chunks for each multiprocessor, little is lost while the last ones end.
const CHUNKS_EACH: usize = 32;

/// A place in a buffer. The default is for a parameter that a launch does not use.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub handle: u64,
    /// In bytes.
    pub offset: usize,
}

impl From<&Allocation> for Place {
    fn from(buffer: &Allocation) -> Self {
        Self { handle: buffer.handle, offset: 0 }
    }
}

impl Gpu {
    pub(super) fn tile(&self, pass: Pass) -> usize {
        self.kernels.pass_limits().tile(pass)
    }

    /// How many chunks are enough to keep the GPU busy.
    pub(super) fn most_chunks(&self) -> usize {
        CHUNKS_EACH * self.multiprocessors.max(1)
    }

    /// The arguments are in the order of the kernel's parameters: spans, perhaps one number of 64
    /// bits, the count of works, and other numbers of 32 bits.
    pub(super) fn launch_pass(
        &self,
        pass: Pass,
        spans: &[Place],
        wide: Option<u64>,
        works: usize,
        numbers: &[usize],
    ) -> Result<()> {
        let (form, kernel) = self.kernels.for_pass(pass)?;
        let spans = spans.iter().flat_map(|place| [place.handle, place.offset as u64]);
        let numbers = [&works].into_iter().chain(numbers).map(|&one| Literal::new(one as u32));
        let values: Vec<_> = spans.chain(wide).map(Literal::new).chain(numbers).collect();
        let blocks = works.min(self.limits.grid[0]);
        let shape = Shape { blocks, threads: form.threads, shared_bytes: 0 };
        self.queue.api.launch(kernel.function, shape, &values)
    }
}
