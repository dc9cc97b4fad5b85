//! Finds the OpenCL drivers.
#![allow(unsafe_code)]

use std::env;
use std::ffi::{c_char, c_void};
use std::ptr::null;

use outsize_core::{Result, error};

use super::calls::{Answer, Calls, Handle, Status, listed};
use crate::library;

const LOADERS: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_os = "macos") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL"]
} else {
    &["libOpenCL.so.1", "libOpenCL.so"]
};
/// It comes with NVIDIA's driver, but a container seldom has a loader or the file that names it.
const NVIDIA_DRIVER: &str = "libnvidia-opencl.so.1";
pub(super) const CHOSEN_DRIVERS: &str = "OCL_ICD_VENDORS";
const PLATFORM_NAME: u32 = 0x0902;

type ListPlatforms = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> Status;

/// One driver.
#[derive(Clone, Copy)]
pub(crate) struct Platform {
    pub handle: Handle,
    pub(super) calls: Calls,
}

impl Platform {
    pub fn name(&self) -> String {
        // SAFETY: the handle is the driver's, and an answer is given as much room as it asks for.
        Answer::to(|room, to, len| unsafe {
            (self.calls.platform_info)(self.handle, PLATFORM_NAME, room, to, len)
        })
        .text()
    }
}

/// It fails if a broken loader leaves none.
pub(super) fn all() -> Result<Vec<Platform>> {
    let loaded = LOADERS.iter().find_map(|name| through_loader(name).transpose()).transpose();
    let mut platforms = loaded.clone().ok().flatten().unwrap_or_default();
    // Whoever sets this has chosen the drivers.
    if env::var_os(CHOSEN_DRIVERS).is_none()
        && !platforms.iter().any(|platform| platform.name().contains("NVIDIA"))
    {
        platforms.extend(without_loader(NVIDIA_DRIVER).unwrap_or_default());
    }
    if platforms.is_empty() { loaded.map(|_| platforms) } else { Ok(platforms) }
}

fn through_loader(name: &str) -> Result<Option<Vec<Platform>>> {
    let Some(loader) = library::open(name)? else { return Ok(None) };
    // SAFETY: each name is that of the call in cl.h, and the library stays loaded.
    let platforms = || unsafe {
        let calls = Calls::load(|name, _| loader.get(name).map_or(null(), |symbol| *symbol))?;
        let list: ListPlatforms = *loader.get("clGetPlatformIDs").ok()?;
        let handles = listed(|room, to, count| list(room, to, count));
        Some(handles.into_iter().map(|handle| Platform { handle, calls }).collect())
    };
    let incomplete = || error!(Device, "{name} lacks calls of OpenCL 1.2; update or reinstall it");
    platforms().ok_or_else(incomplete).map(Some)
}

/// Does a loader's work, as the extension `cl_khr_icd` lays it down.
fn without_loader(driver: &str) -> Option<Vec<Platform>> {
    type Find = unsafe extern "system" fn(*const c_char) -> Option<ListPlatforms>;
    // SAFETY: these are the extension's types. A platform begins with the address of its table of
    // calls, and the library stays loaded.
    unsafe {
        let find: Find = *library::open(driver).ok()??.get("clGetExtensionFunctionAddress").ok()?;
        let list = find(c"clIcdGetPlatformIDsKHR".as_ptr())?;
        let platform = |handle: Handle| {
            let table = *(handle as *const *const *const c_void);
            Some(Platform { handle, calls: Calls::load(|_, slot| *table.add(slot))? })
        };
        listed(|room, to, count| list(room, to, count)).into_iter().map(platform).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::{Card, start};

    #[test]
    fn a_driver_works_without_a_loader() {
        let Some(platforms) = without_loader("libpocl.so.2") else {
            assert!(env::var_os("OUTSIZE_TEST_REQUIRE").is_none(), "PoCL is required");
            return eprintln!("skipped: OpenCL without a loader, since PoCL is not installed");
        };
        assert_eq!(platforms[0].name(), "Portable Computing Language");
        let gpu = start(Box::leak(Box::new(Card::all_of(platforms[0]).remove(0)))).unwrap();
        let gpu: &dyn outsize_core::Backend = &gpu;
        let mut buffer = gpu.allocate(1 << 20).unwrap();
        let fill = |_, bytes: &mut [u8]| {
            bytes.fill(7);
            Ok(())
        };
        gpu.upload(&mut buffer, 0..1 << 20, &fill).unwrap();
        let found = std::sync::OnceLock::new();
        let drain = |_, bytes: &[u8]| {
            found.get_or_init(|| bytes.to_vec());
            Ok(())
        };
        gpu.download(&buffer, 5..9, &drain).unwrap();
        assert_eq!(found.into_inner(), Some(vec![7; 4]));
    }
}
