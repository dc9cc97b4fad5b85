//! The devices of this machine, and their backends.

use outsize_core::{Backend, Device, DeviceInfo, Result, bail};

/// The CPU, then every GPU, including those that cannot be used.
pub fn devices() -> Vec<DeviceInfo> {
    let gpus = outsize_gpu::describe(&outsize_cpu::display_vendors());
    std::iter::once(outsize_cpu::describe()).chain(gpus).collect()
}

/// The backend of a named device, started if need be; `None` for [`Device::Auto`].
pub(crate) fn open(device: Device) -> Result<Option<&'static dyn Backend>> {
    match device {
        Device::Auto => Ok(None),
        Device::Cpu => Ok(Some(outsize_cpu::backend())),
        Device::Cuda(ordinal) => outsize_gpu::backend(ordinal).map(Some),
        other => bail!(Device, "there is no backend for device {other}"),
    }
}
