//! Keeps the elements that a mask picks, or their positions.

use outsize_core::Result;

use super::Gpu;
use super::pass::Place;
use super::routine::Own;
use crate::plan::{Cargo, Chunks, MASK_PACKET, Pass};

pub(super) struct Compact<'a> {
    pub gpu: &'a Gpu,
    pub cargo: Cargo,
    pub len: usize,
    pub kept: usize,
}

impl Own for Compact<'_> {
    fn scratch(&self) -> usize {
        self.gpu.most_chunks() * size_of::<u32>()
    }

    fn run(&self, inputs: &[Place], to: Place) -> Result<()> {
        let Self { gpu, cargo, len, kept } = *self;
        if kept == 0 {
            return Ok(());
        }
        let (pass, begin) = (Pass::Compact(cargo), inputs[0].offset % MASK_PACKET);
        let mask = Place { offset: inputs[0].offset - begin, ..inputs[0] };
        let chunks = Chunks::new(begin + len, gpu.tile(pass), gpu.most_chunks());
        let counts = gpu.buffer(self.scratch())?;
        let spans = [mask, inputs.get(1).copied().unwrap_or_default(), to, (&counts).into()];
        let launch = |is_counting: bool| {
            let numbers = [begin, begin + len, chunks.len, kept, is_counting.into()];
            gpu.launch_pass(pass, &spans, None, chunks.count, &numbers)
        };
        if chunks.count > 1 {
            launch(true)?;
        }
        launch(false)
    }
}
