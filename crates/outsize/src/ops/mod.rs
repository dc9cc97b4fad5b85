//! The public operations, each composed from the graph's few primitives.

mod assign;
mod axes;
mod bins;
mod creation;
mod dtypes;
mod elementwise;
mod histogram;
mod index;
mod join;
mod matmul;
mod operators;
mod random;
mod reduce;
mod round;
mod scan;
mod views;

pub use axes::Axes;
pub use elementwise::Elementwise;
pub use index::Index;
pub use random::Rng;
pub use scan::Running;
