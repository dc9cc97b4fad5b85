//! Turns a user's .cu file into PTX or a cubin, and learns its kernel's signature.
//!
//! NVRTC refuses host code and has no standard headers, yet a whole program must work as it is. So
//! `preprocess` and `outline` find its declarations, `draft` blanks those of the host, and `headers`
//! stands in for what it includes. `choice` picks the kernel, and `report` words any errors.

mod choice;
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

use std::path::PathBuf;

use outsize_core::{Result, bail};

use crate::cuda::{Job, Nvrtc};
use choice::Menu;
use draft::Draft;
use headers::Search;
use log::{Log, Place};
use options::Options;
use outline::Outline;
pub use signature::{Parameter, Passing, Pointee};

const PRELUDE_NAME: &str = "outsize/prelude.h";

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
        let is_ours = path.ends_with(PRELUDE_NAME) || ptx_file.contains(headers::STAND_IN_FOLDER);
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
    let nvrtc = Nvrtc::load(match target {
        Target::Gpu { driver_major, .. } => Some(driver_major),
        Target::Check | Target::Simulate => None,
    })?;
    let options = Options::new(&source.options, target, nvrtc)?;
    let users = options.include_folders.iter().chain(&source.folder).cloned().collect();
    let search = Search { users, nvidias: nvrtc.include_folders() };
    let program = preprocess::read(source, &options, &search)?;
    let outline = Outline::of(&program.tokens);
    let menu = Menu { file: &source.name, kernels: &outline.kernels, tokens: &program.tokens };
    // If there is no such kernel the file is compiled all the same, since an error may be why.
    let choice = menu.choose(kernel);
    let expression = choice.as_ref().ok().map(|choice| &*choice.expression);

    let mut draft = Draft::new(&program, &outline, options.is_device_default);
    let (outcome, log) = loop {
        let job = job(&draft, &options, &search, expression);
        let outcome = memo::run(nvrtc, &job, &search.nvidias)?;
        let log = Log::read(&outcome.log, &program.files);
        if !outcome.image.is_empty() || !draft.omit_failed(&log.errors) {
            break (outcome, log);
        }
    };
    if log.errors.iter().any(|error| error.place != Place::Name) && outcome.image.is_empty() {
        bail!(Value, "{}", report::report(&draft, &log.errors, &search, nvrtc.major()));
    }
    let choice = choice?;
    let Ok([entry, probe]) = <[String; 2]>::try_from(outcome.mangled) else {
        let Some(error) = log.errors.last() else {
            bail!(Value, "{} did not compile: {}", source.name, outcome.log);
        };
        return Err(menu.refusal(&choice, &error.message));
    };

    let mut image = outcome.image;
    if matches!(target, Target::Check | Target::Simulate) {
        image.pop_if(|last| *last == 0);
    }
    let mut warnings: Vec<_> =
        log.warnings.iter().map(|one| one.heading("warning", &program.files)).collect();
    warnings.dedup();
    Ok(Compiled {
        image,
        entry,
        parameters: choice.parameters(signature::read(&probe)),
        name: choice.name,
        warnings,
        files: program.files.iter().map(|file| (file.alias.clone(), file.shown.clone())).collect(),
        nvidias_folders: search.nvidias,
    })
}

fn job(draft: &Draft, options: &Options, search: &Search, kernel: Option<&str>) -> Job {
    let (program, mut texts) = (draft.program, draft.texts().into_iter());
    let text = texts.next().unwrap_or_default();
    let users = program.files.iter().enumerate().skip(1).zip(texts).map(|((index, file), text)| {
        (preprocess::header_name(index), format!("#line 1 \"{}\"\n{text}", file.alias))
    });
    let prelude = (PRELUDE_NAME.into(), headers::PRELUDE.concat() + &options.definitions);
    let folders =
        search.nvidias.iter().chain(&search.users).filter(|folder| !folder.as_os_str().is_empty());
    let arguments =
        [format!("--pre-include={PRELUDE_NAME}")].into_iter().chain(options.arguments.clone());
    Job {
        name: program.files[0].alias.clone(),
        text,
        headers: users.chain(program.stand_ins.clone()).chain([prelude]).collect(),
        options: arguments.chain(folders.map(|folder| format!("-I{}", folder.display()))).collect(),
        expressions: kernel
            .iter()
            .flat_map(|&name| [name.into(), signature::probe(name)])
            .collect(),
        wants_cubin: options.wants_cubin,
    }
}
