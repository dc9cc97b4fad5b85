//! Runs PTX without a GPU, and says what is wrong with it.
//!
//! `syntax` parses a [`Module`], and `decode` makes a [`Program`] of one of its kernels. `machine`
//! runs that, `detect` watches it, and `report` puts what was seen into words.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.
#![forbid(unsafe_code)]

mod arithmetic;
mod decode;
mod detect;
mod error;
mod lanes;
mod launch;
mod machine;
mod memory;
mod outcome;
mod program;
mod report;
mod syntax;

#[doc(hidden)]
pub use arithmetic::forms;
pub use decode::Lines;
pub use error::Error;
pub use launch::{Argument, DEFAULT_BUDGET, Launch};
pub use memory::{Access, Buffer};
pub use outcome::{Advice, AdviceKind, Finding, Kind, Outcome, Place};
pub use program::{Parameter, ParameterKind, Program};
pub use syntax::Module;
