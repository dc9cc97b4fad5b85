//! Decides how threads cover a stage: the [`Form`], which is compiled into the kernel, and the
//! [`Launch`]es, which are only arguments.
//!
//! A thread moves *packets* of a few neighbouring elements. A *group* of threads shares each row,
//! and a long row is cut into *splits* that go to different blocks.

mod block;
mod counters;
mod divisor;
mod form;
mod gemm;
mod launch;
mod pass;
mod strips;

pub(crate) use block::BlockLimits;
pub(crate) use counters::{Counters, SharedCounters};
pub(crate) use divisor::Divisor;
pub(crate) use form::{Form, Step, Tiles};
pub(crate) use gemm::{DEPTH, GemmForm};
pub(crate) use launch::{Launch, launches};
pub(crate) use pass::{Cargo, Chunks, MASK_PACKET, Order, Pass, PassForm, PassLimits};
pub(crate) use strips::{STRIP_THREADS, Strips, interior};
