//! The most that a device has been seen to do.

use outsize_core::{Device, Result, bail, error};

use crate::devices;
use crate::place::Machine;
use crate::progress::Request;

/// A device's rates on large, plain work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Peaks {
    /// Bytes read and written each second by a copy in its own memory.
    pub memory: f64,
    /// Floating-point operations each second in a float32 matrix product.
    pub flops: f64,
    /// Bytes each second from the host's ordinary memory.
    pub upload: f64,
    /// Bytes each second into a new vector on the host.
    pub download: f64,
    /// The bytes that arrays could take on it at the time.
    pub budget: usize,
}

/// Measures a device afresh, which takes under a second. `auto` and [`timeit`](crate::timeit) go by
/// the result from now on, in later processes too.
///
/// They measure a device themselves when they first need to, so this is of use only if the machine
/// was busy then, or has changed.
pub fn calibrate(device: Device) -> Result<Peaks> {
    let (machine, request) = (Machine::current(), Request::begin()?);
    let tier = devices::open(device)?
        .ok_or_else(|| error!(Value, "name a device to calibrate, not auto"))?;
    let Some(profile) = machine.measure(tier, &request)? else {
        bail!(
            Capacity,
            "cannot measure {device}: its budget and the RAM's must have 8 MiB to spare"
        );
    };
    Ok(Peaks {
        memory: profile.memory.peak(),
        flops: 2.0 * profile.products.peak(),
        upload: profile.upload.peak(),
        download: profile.download.peak(),
        budget: tier.budget(&request.settings).usable,
    })
}
