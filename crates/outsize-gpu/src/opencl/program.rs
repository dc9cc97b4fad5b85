//! Has an OpenCL driver compile a kernel.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::ptr::{null, null_mut};

use outsize_core::{Result, bail};

use super::calls::{Answer, Handle, Status, check, created, explain};
use super::context::Context;
use crate::backend::Function;
use crate::codegen::ENTRY;

// From cl.h.
const BINARY_SIZES: u32 = 0x1165;
const BINARIES: u32 = 0x1166;
const BUILD_LOG: u32 = 0x1183;
const WORK_GROUP_SIZE: u32 = 0x11b0;

pub(super) struct Program<'a> {
    context: &'a Context,
    handle: Handle,
}

impl Context {
    pub fn options(&self) -> String {
        let limits = self.card.info.limits.clone().unwrap_or_default();
        format!(
            "-cl-std=CL1.2 -w -DIS_GPU={} -DHAS_FLOAT64={} -DHAS_ATOMICS_64={}{}",
            u8::from(self.card.info.is_gpu),
            u8::from(limits.has_float64),
            u8::from(limits.has_atomics_64),
            if limits.has_exact_division { " -cl-fp32-correctly-rounded-divide-sqrt" } else { "" }
        )
    }

    pub fn program_from_source(&self, source: &str) -> Result<Program<'_>> {
        let (text, len) = (source.as_ptr(), source.len());
        // SAFETY: the driver copies the text, whose length is given.
        self.program(|status| unsafe {
            (self.calls.program_from_source)(self.handle, 1, &text, &len, status)
        })
    }

    pub fn program_from_binary(&self, binary: &[u8]) -> Result<Program<'_>> {
        let (device, bytes, len) = (&self.card.handle, &binary.as_ptr(), &binary.len());
        // SAFETY: the driver copies the bytes, which are its own output, checksummed.
        self.program(|status| unsafe {
            (self.calls.program_from_binary)(self.handle, 1, device, len, bytes, null_mut(), status)
        })
    }

    fn program(&self, create: impl FnOnce(*mut Status) -> Handle) -> Result<Program<'_>> {
        let handle = created(create).map_err(|status| self.failure("take a kernel", status))?;
        Ok(Program { context: self, handle })
    }
}

impl Program<'_> {
    pub fn build(&self) -> Result<Function> {
        let Self { context: context @ Context { calls, card, .. }, handle: program } = *self;
        let options = CString::new(context.options()).unwrap_or_default();
        // SAFETY: the handles are this context's, the strings outlive the calls, and an answer is
        // given as much room as it asks for.
        unsafe {
            let status =
                (calls.build)(program, 1, &card.handle, options.as_ptr(), null(), null_mut());
            if status != 0 {
                let log = Answer::to(|room, to, len| {
                    (calls.build_info)(program, card.handle, BUILD_LOG, room, to, len)
                });
                let (id, why, log) = (card.info.id, explain(status), log.text());
                bail!(Device, "{id} could not compile a kernel: {why}\n{log}");
            }
            let handle = created(|status| (calls.kernel)(program, ENTRY.as_ptr(), status))
                .map_err(|status| context.failure("load a kernel", status))?;
            let most = Answer::to(|room, to, len| {
                (calls.kernel_info)(handle, card.handle, WORK_GROUP_SIZE, room, to, len)
            });
            Ok(Function { handle, most_threads: most.number() })
        }
    }

    /// What it was built into.
    pub fn binary(&self) -> Option<Vec<u8>> {
        let ask = self.context.calls.program_info;
        // SAFETY: the program has one device, whose binary is given the room that it asks for.
        unsafe {
            let len = Answer::to(|room, to, len| ask(self.handle, BINARY_SIZES, room, to, len));
            let mut binary = vec![0_u8; len.number()];
            let (mut start, room) = (binary.as_mut_ptr(), size_of::<*mut u8>());
            check(ask(self.handle, BINARIES, room, (&raw mut start).cast(), null_mut())).ok()?;
            Some(binary).filter(|binary| !binary.is_empty())
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is ours, and the driver keeps it for as long as its kernel.
        unsafe { (self.context.calls.release_program)(self.handle) };
    }
}
