//! Lists the devices of all drivers, and tells which of them are the same GPU.

use outsize_core::{Device, DeviceInfo, Error};

use crate::{cuda, fork, opencl};

/// A device as one driver shows it.
#[derive(Clone)]
pub(crate) struct Listed {
    pub info: DeviceInfo,
    /// Equal for the devices of one driver.
    pub platform: usize,
    /// Its PCI domain, bus and slot.
    pub address: Option<[u32; 3]>,
}

impl Listed {
    /// Stands for the devices of a driver that cannot list them.
    pub fn unusable(id: Device, name: &str, why: &Error) -> Self {
        let mut info = DeviceInfo::new(id, name.into());
        info.problem = Some(why.to_string());
        Self { info, platform: 0, address: None }
    }

    fn is_twin_of(&self, other: &Self) -> bool {
        let is_same = match self.address.zip(other.address) {
            Some((own, others)) => own == others,
            None => self.info.name == other.info.name,
        };
        is_same && self.platform != other.platform
    }
}

/// Every CUDA and then every OpenCL device. It starts none of them. `display_vendors`, the makers
/// on the PCI bus, reveal an NVIDIA card that has no driver at all.
pub fn describe(display_vendors: &[u16]) -> Vec<DeviceInfo> {
    let mut all = with_twins_marked(&[cuda::list(display_vendors), opencl::list()].concat());
    if let Err(why) = fork::check() {
        all.iter_mut().for_each(|info| info.problem = Some(why.to_string()));
    }
    all
}

fn with_twins_marked(all: &[Listed]) -> Vec<DeviceInfo> {
    let describe = |(position, listed): (usize, &Listed)| {
        let mut info = listed.info.clone();
        let twin = all[..position].iter().find(|earlier| earlier.is_twin_of(listed));
        info.same_as = twin.map(|twin| twin.info.id);
        info
    };
    all.iter().enumerate().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use outsize_core::Device::{Cuda, OpenCl};

    use super::*;

    #[test]
    fn a_gpu_is_known_again_by_its_address_or_else_by_its_name() {
        let listed = |(id, platform, name, bus): (Device, usize, &str, Option<u32>)| Listed {
            info: DeviceInfo::new(id, name.into()),
            platform,
            address: bus.map(|bus| [0, bus, 0]),
        };
        let all = [
            (Cuda(0), 0, "A", Some(1)),
            (Cuda(1), 0, "A", Some(2)),
            (OpenCl(0), 1, "A", Some(2)),
            (OpenCl(1), 1, "A", Some(3)),
            (OpenCl(2), 2, "B", None),
            (OpenCl(3), 2, "B", None),
            (OpenCl(4), 3, "B", Some(4)),
            (OpenCl(5), 4, "B by another name", Some(4)),
        ];
        let twins: Vec<_> =
            with_twins_marked(&all.map(listed)).into_iter().map(|info| info.same_as).collect();
        let [a, b, c] = [Cuda(1), OpenCl(2), OpenCl(4)].map(Some);
        assert_eq!(twins, [None, None, a, None, None, None, b, c]);
    }
}
