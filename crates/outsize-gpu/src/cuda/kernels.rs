//! Finds a stage's kernel in memory, on disk, or by compiling it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use outsize_core::Result;
use outsize_core::counters::{KERNELS_COMPILED, KERNELS_LOADED};
use outsize_core::stage::Program;

use super::Nvrtc;
use super::context::{Context, Function};
use crate::cache::Cache;
use crate::codegen::{self, ENTRY, Parameter, Source};
use crate::plan::Form;

pub(super) struct Kernel {
    pub function: Function,
    pub parameters: Vec<Parameter>,
}

/// The kernels of one GPU.
pub(super) struct Kernels {
    compiler: &'static Nvrtc,
    capability: u32,
    loaded: Mutex<HashMap<(Program, Form), Arc<Kernel>>>,
}

impl Kernels {
    pub fn new(compiler: &'static Nvrtc, capability: u32) -> Self {
        Self { compiler, capability, loaded: Mutex::default() }
    }

    pub fn get(&self, context: &Context, program: &Program, form: &Form) -> Result<Arc<Kernel>> {
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (program.clone(), form.clone());
        if let Some(kernel) = loaded().get(&key) {
            return Ok(kernel.clone());
        }
        // Unlocked, so that other threads can launch and compile meanwhile.
        let Source { text, parameters } = codegen::generate(program, form);
        let function = context.load(&self.binary(&text)?, ENTRY)?;
        Ok(loaded().entry(key).or_insert(Arc::new(Kernel { function, parameters })).clone())
    }

    fn binary(&self, source: &str) -> Result<Vec<u8>> {
        let key = format!("{}\n{source}", self.compiler.identity(self.capability));
        let cache = Cache::locate();
        if let Some(binary) = cache.as_ref().and_then(|cache| cache.read(&key)) {
            KERNELS_LOADED.add(1);
            return Ok(binary);
        }
        let binary = self.compiler.compile(source, self.capability)?;
        KERNELS_COMPILED.add(1);
        if let Some(cache) = cache {
            // A read-only or full disk costs only the next process's time.
            cache.write(&key, &binary).ok();
        }
        Ok(binary)
    }
}
