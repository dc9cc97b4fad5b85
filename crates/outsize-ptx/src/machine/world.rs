//! What all the blocks of a launch share.

use std::sync::atomic::AtomicU64;

use crate::memory::{Region, Words};
use crate::{Access, Argument, Buffer, Launch, Program};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

/// Blocks and threads are numbered with x the fastest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Thread {
    pub block: u64,
    pub index: u32,
}

fn count(extents: [u32; 3]) -> u64 {
    extents.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

fn position(index: u64, extents: [u32; 3]) -> [u64; 3] {
    let [x, y, _] = extents.map(u64::from);
    [index % x, index / x % y, index / x / y]
}

impl Shape {
    pub fn blocks(self) -> u64 {
        count(self.grid)
    }

    pub fn block_threads(self) -> u64 {
        count(self.block)
    }

    pub fn threads(self) -> u64 {
        self.blocks().saturating_mul(self.block_threads())
    }

    pub fn block_position(self, block: u64) -> [u64; 3] {
        position(block, self.grid)
    }

    pub fn thread_position(self, thread: u32) -> [u64; 3] {
        position(thread.into(), self.block)
    }

    /// The blocks that are at an end, next to one, or in the middle, along each axis.
    pub fn edge_blocks(self) -> Vec<u64> {
        let mut blocks = vec![0];
        for extent in self.grid.into_iter().rev().map(u64::from) {
            let mut along = vec![0, 1, extent / 2, extent.saturating_sub(2), extent - 1];
            along.retain(|&at| at < extent);
            along.sort_unstable();
            along.dedup();
            blocks = blocks
                .iter()
                .flat_map(|outer| along.iter().map(move |at| outer * extent + at))
                .collect();
        }
        blocks
    }
}

pub(crate) struct World<'a> {
    pub program: &'a Program,
    pub shape: Shape,
    pub dynamic_shared_bytes: usize,
    /// The value of each of the kernel's rows of parameters.
    pub parameters: Vec<u64>,
    /// How many rounds, of any block on any core, have done more than wait.
    pub advances: AtomicU64,
    variables: Vec<Buffer>,
    buffers: Vec<&'a Buffer>,
}

impl<'a> World<'a> {
    /// Fails with the reason.
    pub fn new(program: &'a Program, launch: &Launch<'a>, shape: Shape) -> Result<Self, String> {
        let mut variables = Vec::new();
        for global in &program.globals {
            let access = if global.is_constant { Access::In } else { Access::InOut };
            let variable =
                Buffer::new(global.name.clone(), access, vec![global.bytes], 1, usize::MAX);
            let lack =
                || format!("there is no memory for the {} bytes of {}", global.bytes, global.name);
            variables.push(variable.inspect(|one| one.write(0, &global.initial)).ok_or_else(lack)?);
        }
        let (mut values, mut buffers) = (Vec::<Vec<u8>>::new(), Vec::new());
        for (argument, parameter) in launch.arguments.iter().zip(&program.parameters) {
            let mut bytes = match argument {
                Argument::Value { bytes, .. } => bytes.clone(),
                Argument::SameAs(earlier) => values.get(*earlier).cloned().unwrap_or_default(),
                Argument::Buffer(buffer) => {
                    let region = Region::Global((variables.len() + buffers.len()) as u32);
                    buffers.push(buffer);
                    region.start().to_le_bytes().into()
                }
            };
            bytes.resize(parameter.bytes.next_multiple_of(8), 0);
            values.push(bytes);
        }
        let parameters =
            values.concat().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let dynamic_shared_bytes = launch.shared_bytes;
        Ok(Self {
            program,
            shape,
            dynamic_shared_bytes,
            parameters,
            advances: 0.into(),
            variables,
            buffers,
        })
    }

    /// In the order of their regions.
    pub fn globals(&self) -> impl Iterator<Item = &Buffer> {
        self.variables.iter().chain(self.buffers.iter().copied())
    }

    pub fn global(&self, index: u32) -> Option<&Buffer> {
        self.variables.get(index as usize).or_else(|| self.argument(Region::Global(index)))
    }

    /// The buffer of a region, if it is one that the launch passes.
    pub fn argument(&self, region: Region) -> Option<&'a Buffer> {
        let Region::Global(index) = region else { return None };
        self.buffers.get((index as usize).checked_sub(self.variables.len())?).copied()
    }

    /// The size of a region, if there is such a one.
    pub fn bytes(&self, region: Region) -> Option<usize> {
        match region {
            Region::Null => None,
            Region::Global(index) => self.global(index).map(|buffer| buffer.words.bytes()),
            Region::Shared(index) => {
                let shared = self.program.shared.get(index as usize)?;
                Some(shared.bytes.unwrap_or(self.dynamic_shared_bytes))
            }
            Region::Local { index, .. } => {
                self.program.locals.get(usize::from(index)).map(|local| local.bytes.len())
            }
        }
    }

    /// A block's shared variables.
    pub fn new_shared(&self) -> Vec<Words> {
        let sizes = (0..).map_while(|index| self.bytes(Region::Shared(index)));
        sizes.map(|bytes| Words::zeroed(bytes).unwrap_or_default()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_blocks_reach_every_corner_once() {
        let edges = |grid| Shape { grid, block: [1; 3] }.edge_blocks();
        assert_eq!(edges([100, 1, 1]), [0, 1, 50, 98, 99]);
        assert_eq!(edges([2, 1, 3]), [0, 1, 2, 3, 4, 5]);
        assert_eq!(edges([1000, 60000, 9]).last(), Some(&(540_000_000 - 1)));
    }
}
