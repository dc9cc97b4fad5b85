//! Finds a kernel in memory, on disk, or by compiling it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use outsize_core::counters::{self, KERNELS_COMPILED, KERNELS_LOADED};
use outsize_core::stage::Program;
use outsize_core::{Gemm, GpuLimits, Result, Stage, thread_count};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Api, Function};
use crate::cache::Cache;
use crate::codegen::{self, Dialect, Parameter, Source};
use crate::plan::{BlockLimits, Form, GemmForm, Pass, PassForm, PassLimits};

const CACHE: Cache = Cache::named("kernels-v1");
/// Compilers recurse deeply, and expect a main thread's stack.
const COMPILER_STACK: usize = 8 << 20;

pub(super) struct Kernel {
    pub function: Function,
    /// See [`Source`].
    pub parameters: Vec<Parameter>,
    pub overflow: Vec<Parameter>,
}

#[derive(PartialEq, Eq, Hash)]
#[allow(clippy::large_enum_variant, reason = "nearly every key is a stage's")]
enum Key {
    Stage(Program, Form),
    Gemm(GemmForm),
    Pass(PassForm),
}

/// The kernels of one GPU.
pub(super) struct Kernels {
    api: &'static dyn Api,
    dialect: Dialect,
    block: BlockLimits,
    parameter_bytes: usize,
    loaded: Mutex<FxHashMap<Key, Arc<Kernel>>>,
    /// What the cache said when asked. Asking again would take longer than a small stage.
    on_disk: Mutex<FxHashMap<Key, bool>>,
}

impl Kernels {
    pub fn new(api: &'static dyn Api, dialect: Dialect, limits: &GpuLimits) -> Self {
        let block = BlockLimits::new(limits.threads_per_block, limits.shared_memory_per_block);
        // OpenCL promises no such thing.
        let block = BlockLimits { may_wait: matches!(dialect, Dialect::Cuda), ..block };
        let (loaded, on_disk) = Default::default();
        Self { api, dialect, block, parameter_bytes: limits.parameter_bytes, loaded, on_disk }
    }

    /// For a stage whose table of counts, if it has one, has `bins` entries.
    pub fn for_stage(&self, stage: &Stage, bins: usize) -> Result<(Form, Arc<Kernel>)> {
        self.fitted(|block| {
            let form = Form::choose(stage, bins, block);
            (Key::Stage(stage.program.clone(), form.clone()), form)
        })
    }

    pub fn for_gemm(&self, gemm: &Gemm<'_>) -> Result<(GemmForm, Arc<Kernel>)> {
        self.fitted(|block| {
            let orders = [gemm.a.column_major, gemm.b.column_major];
            let form = GemmForm::new(gemm.dtype, [gemm.m, gemm.n], orders, block);
            (Key::Gemm(form), form)
        })
    }

    pub fn for_pass(&self, pass: Pass) -> Result<(PassForm, Arc<Kernel>)> {
        self.fitted(|block| {
            let form = self.pass_limits().form(pass, block.threads);
            (Key::Pass(form), form)
        })
    }

    pub fn pass_limits(&self) -> PassLimits {
        PassLimits { block: self.block, warp: self.dialect.warp() }
    }

    pub fn is_compiled(&self, stage: &Stage) -> bool {
        let key = self.likely_key(stage);
        if self.loaded().contains_key(&key) {
            return true;
        }
        let mut on_disk = self.on_disk.lock().unwrap_or_else(PoisonError::into_inner);
        *on_disk
            .entry(key)
            .or_insert_with_key(|key| CACHE.has(&self.cache_key(&self.source(key).text)))
    }

    pub fn prepare_stages(&self, stages: &[Stage]) {
        self.prepare(stages.iter().map(|stage| self.likely_key(stage)));
    }

    pub fn prepare_passes(&self, passes: &[Pass]) {
        self.prepare(
            passes.iter().map(|&pass| Key::Pass(self.pass_limits().form(pass, self.block.threads))),
        );
    }

    /// The size of a table of counts is not part of a stage.
    fn likely_key(&self, stage: &Stage) -> Key {
        Key::Stage(stage.program.clone(), Form::choose(stage, 1, self.block))
    }

    /// Gets those that are not loaded, on as many threads.
    fn prepare(&self, keys: impl Iterator<Item = Key>) {
        let missing: FxHashSet<_> = keys.filter(|key| !self.loaded().contains_key(key)).collect();
        if missing.len() < 2 {
            return;
        }
        let (begun, threads) = (Instant::now(), missing.len().min(thread_count()));
        let missing = Mutex::new(missing.into_iter());
        let next = || missing.lock().unwrap_or_else(PoisonError::into_inner).next();
        thread::scope(|scope| {
            for _ in 0..threads {
                let compile = || std::iter::from_fn(next).for_each(|key| drop(self.get(key)));
                thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, compile).ok();
            }
        });
        counters::note_compiling(begun.elapsed());
    }

    /// The kernel for the largest block that it can be launched with.
    fn fitted<F>(&self, choose: impl Fn(BlockLimits) -> (Key, F)) -> Result<(F, Arc<Kernel>)> {
        let mut block = self.block;
        loop {
            let (key, form) = choose(block);
            let kernel = self.get(key)?;
            if block.threads <= kernel.function.most_threads.max(1) {
                return Ok((form, kernel));
            }
            block.threads /= 2;
        }
    }

    fn loaded(&self) -> MutexGuard<'_, FxHashMap<Key, Arc<Kernel>>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, key: Key) -> Result<Arc<Kernel>> {
        if let Some(kernel) = self.loaded().get(&key) {
            return Ok(kernel.clone());
        }
        // Unlocked, so that other threads can launch and compile meanwhile.
        let (begun, Source { text, parameters, overflow }) = (Instant::now(), self.source(&key));
        let kernel = Kernel { function: self.function(&text)?, parameters, overflow };
        counters::note_compiling(begun.elapsed());
        Ok(self.loaded().entry(key).or_insert(Arc::new(kernel)).clone())
    }

    fn source(&self, key: &Key) -> Source {
        match key {
            Key::Stage(program, form) => {
                codegen::generate(program, form, self.dialect, self.parameter_bytes)
            }
            Key::Gemm(form) => {
                Source { text: codegen::gemm(form, self.dialect), ..Source::default() }
            }
            Key::Pass(form) => {
                Source { text: codegen::pass(form, self.dialect), ..Source::default() }
            }
        }
    }

    fn cache_key(&self, source: &str) -> String {
        format!("{}\n{source}", self.api.compiler())
    }

    fn function(&self, source: &str) -> Result<Function> {
        let key = self.cache_key(source);
        if let Some(function) = CACHE.read(&key).and_then(|binary| self.api.load(&binary).ok()) {
            KERNELS_LOADED.add(1);
            return Ok(function);
        }
        let (function, binary) = self.api.compile(source)?;
        KERNELS_COMPILED.add(1);
        binary.inspect(|binary| CACHE.write(&key, binary));
        Ok(function)
    }
}
