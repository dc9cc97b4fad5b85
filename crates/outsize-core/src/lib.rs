//! What the outsize engine and its backends agree on: dtypes, views, the op table, the [`Stage`]
//! that a backend runs, and the [`Backend`] trait. There is no graph and no I/O here.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

#[cfg(not(target_pointer_width = "64"))]
compile_error!("outsize counts elements in `usize` and needs a 64-bit target");

mod backend;
mod byte_size;
pub mod counters;
mod crew;
mod device;
mod dtype;
mod element;
mod error;
mod gemm;
mod layout;
pub mod op;
mod region;
pub mod routine;
mod seconds;
pub mod shape;
pub mod stage;
pub mod user_kernel;
mod view;

pub use backend::{Backend, Buffer, Drain, Fill, LaunchLimit, Memory};
pub use byte_size::ByteSize;
pub use crew::{Crew, thread_count};
pub use device::{Device, DeviceInfo, GpuLimits};
pub use dtype::{DType, Kind};
pub use element::{Element, Literal, cast};
pub use error::{Error, ErrorKind, Result};
pub use gemm::{Gemm, Matrices, Products};
pub use half::f16;
pub use layout::Layout;
pub use num_complex::{Complex, Complex32, Complex64};
pub use op::Op;
pub use region::Region;
pub use seconds::Seconds;
pub use stage::{Job, Stage};
pub use view::View;
