//! Turns a user's .cu file into PTX or a cubin, and learns its kernel's signature.
//!
//! NVRTC refuses host code and has no standard headers, yet a whole program must work as it is. So
//! `preprocess` and `outline` find its declarations, `draft` blanks those of the host, and
//! `headers` stands in for what it includes. `choice` picks the kernel, `compiler` runs NVRTC until
//! only device code is left, and `report` words any errors.

mod branches;
mod choice;
mod compiler;
mod condition;
mod draft;
mod file;
mod headers;
mod kernel;
mod lexer;
mod log;
mod macros;
mod memo;
mod options;
mod outline;
mod preprocess;
mod report;
mod shape;
mod signature;
mod unset;

use std::path::PathBuf;

use outsize_core::Result;

use compiler::Compiler;
use headers::{PRELUDE_NAME, STAND_IN_FOLDER};
pub use signature::{Parameter, Passing, Pointee};

/// A file of CUDA C++.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// What messages call it: the path as it was typed, or "kernel.cu".
    pub name: String,
    /// Its text.
    pub text: String,
    /// Where `#include "..."` looks first.
    pub folder: Option<PathBuf>,
    /// The user's options for the compiler, such as `-DTILE=16`, `-Iinclude` or `--fmad=true`.
    pub options: Vec<String>,
}

/// What to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Unoptimised PTX with line numbers: optimisation hides some faults and invents others.
    Check,
    /// Optimised PTX with line numbers.
    Simulate,
    /// A cubin, or PTX that ends in a NUL for a GPU that is newer than the compiler.
    Gpu {
        /// The compute capability, such as 90.
        capability: u32,
        /// The major version of CUDA that the driver supports.
        driver_major: u32,
    },
}

/// A compiled file, and the kernel that was chosen from it.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// What the [`Target`] asked for.
    pub image: Vec<u8>,
    /// The kernel's name in the image.
    pub entry: String,
    /// The kernel's name as a user writes it.
    pub name: String,
    /// The kernel's parameters.
    pub parameters: Vec<Parameter>,
    /// The compiler's warnings on the user's lines that hint at a fault.
    pub warnings: Vec<String>,

    /// What the compiler calls each of the user's files, and how to show it.
    files: Vec<(String, String)>,
    nvidias_folders: Vec<PathBuf>,
}

impl Compiled {
    /// How to show a file that the PTX names, unless it is not one of the user's.
    pub fn users_file(&self, ptx_file: &str) -> Option<String> {
        // The compiler puts the working folder before a relative name.
        let path = PathBuf::from(ptx_file.replace("\\\\", "/"));
        let is_ours = path.ends_with(PRELUDE_NAME) || ptx_file.contains(STAND_IN_FOLDER);
        if is_ours || self.nvidias_folders.iter().any(|folder| path.starts_with(folder)) {
            return None;
        }
        let named =
            self.files.iter().filter(|(alias, _)| path.ends_with(alias.trim_start_matches("./")));
        named.max_by_key(|(alias, _)| alias.len()).map(|(_, shown)| shown.clone())
    }
}

/// Compiles the kernel of that name, or else the file's only one.
pub fn compile(source: &Source, kernel: Option<&str>, target: Target) -> Result<Compiled> {
    Compiler::new(source, target)?.compile(kernel)
}
