//! Array maths at any size, on the CPU or a GPU.
//!
//! Operations on an [`Array`] check their arguments at once and compute nothing. When values are
//! wanted, the engine fuses the pending work into as few passes as it can and picks a device.
//!
//! ```
//! use outsize::{Array, Axes, DType, Rng};
//!
//! let frames = Rng::new(7).normal(3000.0, 15.0, &[100, 200, 60], DType::Float32)?;
//! let level = frames.mean(Axes::from(-1).keepdims(true))?;
//! let events = (&frames - level)?.abs()?.greater(45.0)?.count_nonzero(..)?;
//! assert!((2000..4000).contains(&events.item::<i64>()?));
//!
//! // Never stored, so it needs no memory.
//! let counting = Array::arange(0, 1_i64 << 40, 1, None)?;
//! assert_eq!(counting.slice(outsize::s![-1])?.item::<i64>()?, (1 << 40) - 1);
//! # Ok::<(), outsize::Error>(())
//! ```

mod array;
mod config;
mod devices;
mod explain;
pub mod fft;
mod file;
#[doc(hidden)]
pub mod front;
mod fuse;
mod graph;
mod health;
pub mod kernel;
pub mod linalg;
mod operand;
mod ops;
mod parts;
mod place;
mod print;
mod profile;
mod progress;
mod run;
mod stats;
mod store;
#[doc(hidden)]
pub mod testing;
mod tile;
mod timing;
mod weak_list;

pub use array::{Array, eval};
pub use config::{Config, ConfigGuard};
pub use devices::devices;
pub use explain::{Estimate, ExplainedStage, Explanation, explain, explain_running, explain_save};
pub use file::{Column, Contents, Entry, Loading, Saving, TextColumn, info, load, save};
pub use health::{HealthCheck, test_device};
#[doc(no_inline)]
pub use kernel::Kernel;
pub use operand::{Operand, Scalar};
pub use ops::{
    Axes, Beyond, Bins, Choosing, Counting, Differences, Elementwise, Index, Interpolation, Mesh,
    Order, Overlap, Padding, PairedAxes, Rng, Running, Side, Tolerance, Unique, Variables,
};
pub use outsize_core::{
    Complex, DType, Device, DeviceInfo, Element, Error, ErrorKind, GpuLimits, Kind, Result, f16,
};
pub use progress::{Progress, Rate};
pub use stats::{Stats, stats};
pub use timing::{Bound, Breakdown, Peaks, Timed, Timing, calibrate, timeit, timeit_for};
