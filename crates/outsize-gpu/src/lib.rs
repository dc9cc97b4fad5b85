//! Runs stages on NVIDIA GPUs: `plan` picks a kernel's form and launch shape, `codegen` writes
//! its C, and `cuda` compiles and launches it. NVIDIA's libraries are loaded at run time.
//!
//! This crate is internal and may change in any release. Use the `outsize` crate.

mod cache;
mod codegen;
mod cuda;
mod plan;

use outsize_core::{Result, Stage};

pub use cuda::{backend, describe};

/// The CUDA C of the kernel that would run `stage`. It needs no GPU.
pub fn kernel_source(stage: &Stage) -> String {
    // The size of a table of counts is not part of the stage.
    codegen::generate(&stage.program, &plan::Form::choose(stage, 1)).text
}

/// Compiles CUDA C for a compute capability such as 90. It needs NVRTC but no GPU.
pub fn compile(source: &str, capability: u32) -> Result<Vec<u8>> {
    cuda::Nvrtc::load(None)?.compile(source, capability)
}
