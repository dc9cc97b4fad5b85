//! Decides how threads cover a stage: the [`Form`], which is compiled into the kernel, and the
//! [`Launch`]es, which are only arguments.
//!
//! A thread moves *packets* of a few neighbouring elements. A *group* of threads shares each row,
//! and a long row is cut into *splits* that go to different blocks.

mod counters;
mod divisor;
mod form;
mod launch;

pub(crate) use counters::{Counters, SharedCounters};
pub(crate) use divisor::Divisor;
pub(crate) use form::{Form, Step, Tiles};
pub(crate) use launch::{Launch, launches};

/// Threads in a block. Every GPU allows this many.
pub(crate) const THREADS: usize = 256;
/// Bytes of shared memory for a block's counters or tiles, which leaves room for its reductions.
const SHARED_BYTES: usize = 36 << 10;
