//! A launch: as it is asked for, as it is planned, and what it gives.

use std::fmt;

use outsize_core::Device;
use outsize_core::user_kernel::Geometry;

use super::Times;
use super::wording::counted;
use crate::Array;

/// Extents along x, y and z. It is made from a number or an array of up to three, the rest being 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Dim3 {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

impl Dim3 {
    pub(super) fn axes(self) -> [usize; 3] {
        [self.x, self.y, self.z]
    }

    pub(super) fn count(self) -> u128 {
        self.axes().iter().fold(1, |count, &extent| count.saturating_mul(extent as u128))
    }

    /// As `16 x 16 threads`.
    pub(super) fn of(self, noun: &str) -> String {
        counted(self.to_string().replace(',', " x "), noun)
    }
}

impl From<usize> for Dim3 {
    fn from(x: usize) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<[usize; 1]> for Dim3 {
    fn from([x]: [usize; 1]) -> Self {
        x.into()
    }
}

impl From<[usize; 2]> for Dim3 {
    fn from([x, y]: [usize; 2]) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<[usize; 3]> for Dim3 {
    fn from([x, y, z]: [usize; 3]) -> Self {
        Self { x, y, z }
    }
}

/// Shows as `256` or `16,16`, without the ones at the end.
impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.axes() {
            [x, 1, 1] => write!(f, "{x}"),
            [x, y, 1] => write!(f, "{x},{y}"),
            [x, y, z] => write!(f, "{x},{y},{z}"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Given { grid: Dim3, block: Dim3 },
    Threads(Dim3),
}

/// How to launch a kernel.
///
/// ```
/// use outsize::kernel::Launch;
///
/// let tiles = Launch::new([8, 8], [16, 16]).shared_bytes(1024);
/// let one_for_each_element = Launch::threads(621 * 1176);
/// ```
#[derive(Clone, Debug)]
pub struct Launch {
    pub(super) shape: Shape,
    pub(super) shared_bytes: usize,
    pub(super) budget: u64,
    pub(super) is_quick: bool,
    pub(super) is_timed: bool,
}

impl Launch {
    /// A `grid` of blocks, each a `block` of threads, as in `kernel<<<grid, block>>>`.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self::of(Shape::Given { grid: grid.into(), block: block.into() })
    }

    /// At least so many `threads` along each axis, in blocks chosen for occupancy. An exact fit is
    /// preferred; where there is none, the kernel must guard against [`Plan::spare_threads`].
    pub fn threads(threads: impl Into<Dim3>) -> Self {
        Self::of(Shape::Threads(threads.into()))
    }

    fn of(shape: Shape) -> Self {
        let budget = outsize_ptx::DEFAULT_BUDGET;
        Self { shape, shared_bytes: 0, budget, is_quick: false, is_timed: false }
    }

    /// Gives each block so many bytes of dynamic shared memory, for an `extern __shared__` array.
    #[must_use]
    pub fn shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// Has the simulator give up after so many instructions, each of a whole warp.
    #[must_use]
    pub fn budget(self, warp_instructions: u64) -> Self {
        Self { budget: warp_instructions, ..self }
    }

    /// Has a check simulate only the first, last and edge blocks. A launch ignores it.
    #[must_use]
    pub fn quick(self, is_quick: bool) -> Self {
        Self { is_quick, ..self }
    }

    /// Has a launch give its [`Times`], and so bring its results to RAM. A check ignores it.
    #[must_use]
    pub fn timed(self, is_timed: bool) -> Self {
        Self { is_timed, ..self }
    }
}

/// A compiled kernel, and where and in what shape it runs. It displays as that shape.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The kernel's name.
    pub kernel: String,
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// What the compiler warned of.
    pub warnings: Vec<String>,
    /// A CUDA GPU, or [`Device::Cpu`] for the simulator.
    pub device: Device,
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in a block.
    pub block: Dim3,
    /// How many more threads there are than [`Launch::threads`] asked for.
    pub spare_threads: u128,
}

impl Plan {
    /// For a plan that is within its limits.
    pub(super) fn geometry(&self, launch: &Launch) -> Geometry {
        let [grid, block] = [self.grid, self.block].map(|dim| dim.axes().map(|axis| axis as u32));
        Geometry { grid, block, shared_bytes: launch.shared_bytes }
    }

    pub(super) fn threads(&self) -> u128 {
        self.grid.count().saturating_mul(self.block.count())
    }
}

/// Shows as `3 x 4 blocks of 16 x 16 threads`.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.grid.of("block"), self.block.of("thread"))
    }
}

/// What a launch gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launched {
    /// A new array for each [output](super::Argument::output) and
    /// [in-out](super::Argument::inout) argument, in order.
    pub results: Vec<Array>,
    /// Where and in what shape it ran.
    pub plan: Plan,
    /// What it printed in the simulator. A GPU's driver writes straight to stdout instead.
    pub printed: Vec<u8>,
    /// If it was [timed](Launch::timed).
    pub times: Option<Times>,
}
