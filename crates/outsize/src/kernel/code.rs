//! A kernel's text, and what it is compiled to for each purpose.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use outsize_core::user_kernel::CudaTarget;
use outsize_core::{Result, bail, error};
use outsize_gpu::source::{self, Source, Target};
use outsize_ptx::{Lines, Module, Program};
use parking_lot::Mutex;

use super::signature::Signature;
use super::simulator::Purpose;
use super::{Place, entry};

/// Far more than any source, so that a wrong file such as a disk image is not read whole.
const MOST_BYTES: u64 = 256 << 20;

pub(super) struct Code {
    file: String,
    text: String,
    folder: Option<PathBuf>,
    options: Vec<String>,
    kernel: Option<String>,
    is_ptx: bool,
    for_check: OnceLock<Decoded>,
    for_simulator: OnceLock<Decoded>,
    for_gpus: Mutex<HashMap<CudaTarget, Arc<Image>>>,
}

/// A kernel for the simulator.
pub(super) struct Decoded {
    pub program: Program,
    pub signature: Signature,
}

/// A kernel for a GPU.
pub(super) struct Image {
    /// A cubin, or NUL-terminated PTX.
    pub bytes: Vec<u8>,
    pub entry: String,
    pub signature: Signature,
}

impl Code {
    pub fn new(text: String, kernel: Option<&str>) -> Self {
        let text = text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text);
        let is_ptx = begins_with_directive(&text);
        Self {
            file: if is_ptx { "kernel.ptx" } else { "kernel.cu" }.into(),
            text,
            folder: None,
            options: Vec::new(),
            kernel: kernel.map(Into::into),
            is_ptx,
            for_check: OnceLock::new(),
            for_simulator: OnceLock::new(),
            for_gpus: Mutex::default(),
        }
    }

    pub fn read(path: &Path, kernel: Option<&str>) -> Result<Self> {
        let file = path.display().to_string();
        let text = read_text(path).map_err(|why| error!(Io, "cannot read {file}: {why}"))?;
        let code = Self::new(text, kernel);
        // PTX whose beginning is damaged should get the errors of PTX.
        let is_named_ptx = path.extension().is_some_and(|extension| extension == "ptx");
        let is_ptx = code.is_ptx || (is_named_ptx && !code.text.contains("__global__"));
        Ok(Self { file, folder: path.parent().map(Path::to_path_buf), is_ptx, ..code })
    }

    /// The same with more options, and so with nothing compiled.
    pub fn with_options(&self, more: impl Iterator<Item = String>) -> Self {
        Self {
            file: self.file.clone(),
            folder: self.folder.clone(),
            options: self.options.iter().cloned().chain(more).collect(),
            is_ptx: self.is_ptx,
            ..Self::new(self.text.clone(), self.kernel.as_deref())
        }
    }

    /// A failure is not kept: the compiler may yet be installed.
    pub fn decoded(&self, purpose: Purpose) -> Result<&Decoded> {
        let (kept, target) = match purpose {
            Purpose::Check if !self.is_ptx => (&self.for_check, Target::Check),
            _ => (&self.for_simulator, Target::Simulate),
        };
        if let Some(decoded) = kept.get() {
            return Ok(decoded);
        }
        let decoded = if self.is_ptx { self.decode_ptx()?.0 } else { self.decode(target)? };
        Ok(kept.get_or_init(|| decoded))
    }

    pub fn image(&self, target: CudaTarget) -> Result<Arc<Image>> {
        let mut images = self.for_gpus.lock();
        if let Some(image) = images.get(&target) {
            return Ok(image.clone());
        }
        let image = if self.is_ptx {
            let (Decoded { signature, .. }, entry) = self.decode_ptx()?;
            let bytes = [self.text.as_bytes(), b"\0"].concat();
            Image { bytes, entry, signature }
        } else {
            let CudaTarget { capability, driver_major } = target;
            let compiled = self.compile(Target::Gpu { capability, driver_major })?;
            let declared = || Ok(self.decoded(Purpose::Launch)?.program.parameters());
            let signature = Signature::of_source(&compiled, declared)?;
            Image { bytes: compiled.image, entry: compiled.entry, signature }
        };
        Ok(images.entry(target).or_insert(image.into()).clone())
    }

    /// A place of the simulator's, with the text of its line.
    pub fn place(&self, outsize_ptx::Place { file, line, column }: outsize_ptx::Place) -> Place {
        let line_of =
            |text: &str| text.lines().nth((line as usize).checked_sub(1)?).map(String::from);
        let text = match file == self.file {
            true => line_of(&self.text),
            false => read_text(Path::new(&file)).ok().and_then(|text| line_of(&text)),
        };
        Place { file, line, column: (column > 0).then_some(column), text }
    }

    fn compile(&self, target: Target) -> Result<source::Compiled> {
        let source = Source {
            name: self.file.clone(),
            text: self.text.clone(),
            folder: self.folder.clone(),
            options: self.options.clone(),
        };
        source::compile(&source, self.kernel.as_deref(), target)
    }

    fn decode(&self, target: Target) -> Result<Decoded> {
        let compiled = self.compile(target)?;
        let ptx = String::from_utf8_lossy(&compiled.image);
        let users_file = |file: &str| compiled.users_file(file);
        let program = Module::parse(ptx.trim_end_matches('\0'))
            .and_then(|module| module.program(&compiled.entry, Lines::Source(&users_file)))
            .map_err(|why| {
                error!(
                    Value,
                    "the simulator cannot read the PTX that {} compiles to: {why}", self.file
                )
            })?;
        let signature = Signature::of_source(&compiled, || Ok(program.parameters()))?;
        Ok(Decoded { program, signature })
    }

    /// Also gives the entry's own name.
    fn decode_ptx(&self) -> Result<(Decoded, String)> {
        if let Some(option) = self.options.first() {
            bail!(Value, "{} is PTX, and so takes no compiler option such as {option}", self.file);
        }
        let malformed = |outsize_ptx::Error { line, message }| match line {
            0 => error!(Value, "{}: {message}", self.file),
            _ => error!(Value, "{}:{line}: {message}", self.file),
        };
        let module = Module::parse(&self.text).map_err(malformed)?;
        let entry = entry::find(&module.entries(), self.kernel.as_deref(), &self.file)?;
        let program = module.program(entry, Lines::Ptx(&self.file)).map_err(malformed)?;
        let signature = Signature::of_ptx(entry::plain_name(entry), entry, &program);
        Ok((Decoded { program, signature }, entry.into()))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kernel.iter().try_for_each(|kernel| write!(f, "{kernel} in "))?;
        f.write_str(&self.file)
    }
}

/// Comments in an old encoding are no reason to refuse a file.
fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    // Programs that dump PTX often keep the NUL that ends it.
    let text = text.trim_end_matches('\0');
    if text.contains('\0') || bytes.len() as u64 == MOST_BYTES {
        return Err(io::Error::other("it is not CUDA source or PTX, as text in UTF-8"));
    }
    Ok(text.into())
}

/// Whether the first thing after the comments is such as `.version`, which no C++ begins with.
fn begins_with_directive(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        let after_comment = match text.split_at_checked(2) {
            Some(("//", rest)) => rest.split_once('\n'),
            Some(("/*", rest)) => rest.split_once("*/"),
            _ => return text.starts_with('.'),
        };
        text = after_comment.map_or("", |(_, rest)| rest);
    }
}
