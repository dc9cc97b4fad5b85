//! Turns a user's .cu file into PTX or a cubin, and learns its kernel's signature.

mod signature;

use std::path::PathBuf;

use outsize_core::{Result, bail};

use crate::cuda::{Job, Nvrtc};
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
    file: String,
}

impl Compiled {
    /// How to show a file that the PTX names, unless it is not one of the user's.
    pub fn users_file(&self, ptx_file: &str) -> Option<String> {
        ptx_file.ends_with(&self.file).then(|| self.file.clone())
    }
}

/// Compiles the kernel of that name, or else the file's only one.
pub fn compile(source: &Source, kernel: Option<&str>, target: Target) -> Result<Compiled> {
    let (nvrtc, architecture) = match target {
        Target::Gpu { capability, driver_major } => {
            let nvrtc = Nvrtc::load(Some(driver_major))?;
            (nvrtc, nvrtc.target(capability)?)
        }
        _ => {
            let nvrtc = Nvrtc::load(None)?;
            (nvrtc, format!("compute_{}", nvrtc.nearest_capability(80)))
        }
    };
    let after = source.text.split("__global__").nth(1).unwrap_or_default();
    let (head, list) = after.split(')').next().and_then(|text| text.split_once('(')).unzip();
    let name = kernel.or(head.and_then(|head| head.split_whitespace().last())).unwrap_or_default();
    let mut options = vec![format!("-arch={architecture}"), "--fmad=false".into()];
    options.extend(["-default-device".into(), "--pre-include=outsize/signature.h".into()]);
    options.push(if target == Target::Check { "-G" } else { "-lineinfo" }.into());
    options.extend(nvrtc.include_folders().iter().map(|folder| format!("-I{}", folder.display())));
    options.extend(source.options.iter().cloned());
    let mut outcome = nvrtc.run(&Job {
        name: source.name.clone(),
        text: source.text.clone(),
        headers: vec![("outsize/signature.h".into(), include_str!("c/signature.h").into())],
        options,
        expressions: vec![name.into(), signature::probe(name)],
        wants_cubin: architecture.starts_with("sm_"),
    })?;
    let [entry, probe] = &outcome.mangled[..] else { bail!(Value, "{}", outcome.log) };
    if !matches!(target, Target::Gpu { .. }) {
        outcome.image.pop();
    }
    let mut declared = list.unwrap_or_default().split(',');
    let parameters = signature::read(probe).into_iter().map(|passing| {
        let text = declared.next().unwrap_or_default().trim();
        let (written, name) = text.split_at(text.rfind([' ', '*']).map_or(0, |at| at + 1));
        Parameter { name: name.into(), written: written.trim().into(), passing }
    });
    Ok(Compiled {
        image: outcome.image,
        entry: entry.clone(),
        name: name.into(),
        parameters: parameters.collect(),
        warnings: Vec::new(),
        file: source.name.clone(),
    })
}
