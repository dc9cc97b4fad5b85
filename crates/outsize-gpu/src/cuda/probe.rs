//! Describes the NVIDIA GPUs, and says why one cannot be used.

use outsize_core::{Device, DeviceInfo, Result};

use super::Nvrtc;
use super::driver::{Card, Driver};

const NVIDIA: u16 = 0x10de;

/// Every NVIDIA GPU. Where the driver cannot list them, one entry says why; `display_vendors`,
/// the makers on the PCI bus, reveal a card that has no driver at all.
pub fn describe(display_vendors: &[u16]) -> Vec<DeviceInfo> {
    match Driver::get() {
        Ok(driver) => driver.cards.iter().map(|card| describe_card(driver, card)).collect(),
        Err(why) if Driver::is_installed() || display_vendors.contains(&NVIDIA) => {
            let mut info = DeviceInfo::new(Device::Cuda(0), "NVIDIA GPU".into());
            info.problem = Some(why.to_string());
            vec![info]
        }
        Err(_) => Vec::new(),
    }
}

fn describe_card(driver: &Driver, card: &Card) -> DeviceInfo {
    let mut info = DeviceInfo::new(card.id, card.name.clone());
    info.memory = card.memory;
    info.processors = card.multiprocessors;
    info.limits = Some(card.limits.clone());
    info.driver = format!("CUDA {}.{}", driver.version.0, driver.version.1);
    match compiler_for(driver, card) {
        Ok(Nvrtc { version: (major, minor), path, .. }) => {
            info.driver += &format!(", NVRTC {major}.{minor} from {}", path.display());
        }
        Err(why) => info.problem = Some(why.to_string()),
    }
    info
}

/// A compiler whose output this driver and GPU can run.
pub(super) fn compiler_for(driver: &Driver, card: &Card) -> Result<&'static Nvrtc> {
    let compiler = Nvrtc::load(Some(driver.version.0))?;
    compiler.target(card.capability())?;
    Ok(compiler)
}
