//! What this project's own tests need beyond a backend.

use outsize_core::{Backend, DType, DeviceInfo, Result, Stage};

use crate::codegen::{self, Dialect};
use crate::plan::{BlockLimits, Form, GemmForm};
pub use crate::simulated::{HostLaunch, Launcher, Memory, Passed, simulated_cuda};
use crate::{cuda, opencl};

fn any_nvidia() -> BlockLimits {
    BlockLimits { may_wait: true, ..BlockLimits::new(1024, 48 << 10) }
}

/// The CUDA C of the kernel that would run `stage`. It needs no GPU.
pub fn kernel_source(stage: &Stage) -> String {
    // The size of a table of counts is not part of the stage.
    let form = Form::choose(stage, 1, any_nvidia());
    codegen::generate(&stage.program, &form, Dialect::Cuda, 4096).text
}

/// The same for a large matrix product.
pub fn gemm_source(dtype: DType) -> String {
    codegen::gemm(&GemmForm::new(dtype, [4096; 2], [false, true], any_nvidia()), Dialect::Cuda)
}

/// Compiles CUDA C for a compute capability such as 90. It needs NVRTC but no GPU.
pub fn compile(source: &str, capability: u32) -> Result<Vec<u8>> {
    cuda::Nvrtc::load(None)?.compile(source, capability)
}

/// A second backend for an OpenCL device, which goes by the name and limits in `info`.
pub fn opencl_posing_as(ordinal: usize, info: DeviceInfo) -> Result<&'static dyn Backend> {
    let card = opencl::Card { info, ..opencl::card(ordinal)?.clone() };
    Ok(Box::leak(Box::new(opencl::start(Box::leak(Box::new(card)))?)))
}
