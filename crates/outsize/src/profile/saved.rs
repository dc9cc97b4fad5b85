//! Profiles in the cache, each as lists of float64 that begin with their length.

use outsize_core::{DeviceInfo, Op};
use outsize_gpu::Cache;

use super::{Curve, Profile};

const CACHE: Cache = Cache::named("profiles-v1");

/// All that a profile depends on, as far as is known.
fn key(DeviceInfo { id, name, processors, driver, .. }: &DeviceInfo) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    format!("{version} {build} {id} {name} {processors} {driver} {:?}", Op::ALL)
}

pub(crate) fn recall(device: &DeviceInfo) -> Option<Profile> {
    decode(&CACHE.read(&key(device))?)
}

pub(crate) fn remember(device: &DeviceInfo, profile: &Profile) {
    CACHE.write(&key(device), &encode(profile));
}

fn encode(profile: &Profile) -> Vec<u8> {
    let Profile { memory, arithmetic, products, upload, download, weights, .. } = profile;
    let curves = [memory, arithmetic, products, upload, download];
    let slowdowns = [profile.double_slowdown, profile.double_product_slowdown];
    let lists = curves.map(|curve| curve.points().as_flattened()).into_iter();
    (lists.chain([&slowdowns[..], weights]))
        .flat_map(|list| [list.len() as f64].into_iter().chain(list.iter().copied()))
        .flat_map(f64::to_le_bytes)
        .collect()
}

fn decode(bytes: &[u8]) -> Option<Profile> {
    let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes));
    let mut list = || {
        let len = numbers.next()? as usize;
        Some(numbers.by_ref().take(len).collect::<Vec<_>>()).filter(|list| list.len() == len)
    };
    let [memory, arithmetic, products, upload, download] =
        [(); 5].map(|()| Curve::through(list()?.as_chunks().0.to_vec()));
    let [double_slowdown, double_product_slowdown] = list()?.try_into().ok()?;
    Some(Profile {
        memory: memory?,
        arithmetic: arithmetic?,
        products: products?,
        upload: upload?,
        download: download?,
        double_slowdown,
        double_product_slowdown,
        weights: list()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_read_back_whole_or_not_at_all() {
        let profile = Profile { weights: vec![0.0, 7.5], ..Profile::guess_for_cpu(3) };
        let bytes = encode(&profile);
        assert_eq!(decode(&bytes), Some(profile));
        assert!((0..bytes.len()).all(|len| decode(&bytes[..len]).is_none()));
        assert_eq!(decode(&[0xff; 400]), None);
    }
}
