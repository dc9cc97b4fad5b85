//! Tests whether a device is faulty.

mod answers;
mod patterns;

use outsize_core::{Device, Error, ErrorKind, Result, bail};

use crate::Config;

/// The outcome of one test of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HealthCheck {
    /// What was tried.
    pub name: String,
    /// What went wrong, or `None` if it passed.
    pub fault: Option<String>,
}

/// Fills the spare part of a device's budget with patterns and reads them back, and runs jobs whose
/// answers are known. Of memory that is the host's RAM, it tests at most 1 GiB. It takes seconds.
///
/// A fault is no error: that is for a device that cannot be started, or has no memory to spare.
pub fn test_device(device: Device) -> Result<Vec<HealthCheck>> {
    if device == Device::Auto {
        bail!(Value, "name a device to test, not auto");
    }
    let _on_device = Config::new().device(device).apply()?;
    let outcomes = patterns::checks(device)?.into_iter().chain(answers::checks(device));
    let check = |(name, run): Check| {
        let fault = run().or_else(|why: Error| match why.kind() {
            ErrorKind::Device => Ok(Some(why.to_string())),
            _ => Err(why),
        });
        fault.map(|fault| HealthCheck { name, fault })
    };
    outcomes.map(check).collect()
}

/// A name, and a test that returns the fault that it finds.
type Check = (String, Box<dyn FnOnce() -> Result<Option<String>>>);
