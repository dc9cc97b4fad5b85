//! Testing a device passes a sound one, and finds what is wrong with a faulty one.

use outsize::{Config, Device, HealthCheck, test_device};

use crate::common::stand_in::Fault;
use crate::hardware::Card;
use crate::{alone_on_each, lock};

fn faults(device: Device) -> Vec<String> {
    let _brief = Config::new().memory(32 << 20).device_memory(8 << 20).apply().unwrap();
    let checks = test_device(device).unwrap();
    assert!(checks.len() >= 12);
    let describe = |HealthCheck { name, fault, .. }| Some(format!("{name}: {}", fault?));
    checks.into_iter().filter_map(describe).collect()
}

#[test]
fn a_sound_device_passes() {
    alone_on_each(|device| {
        assert_eq!(faults(device), [""; 0]);
        Ok(())
    });
}

#[test]
fn each_kind_of_fault_is_named() {
    let _alone = lock();
    let with = |fault| {
        let card = Card { fault: Some(fault), ..Card::new(Device::Cuda) };
        outsize::testing::install(Box::leak(Box::new(card.stand_in())));
        faults(card.info.id)
    };
    let stuck = with(Fault::StuckBit);
    assert!(
        stuck[0].starts_with("zeros") && stuck[0].ends_with("0x00000001, not 0x00000000"),
        "{stuck:?}"
    );
    assert!(!stuck.iter().any(|fault| fault.starts_with("ones")), "{stuck:?}");
    let products = with(Fault::WrongProducts);
    assert!(
        products.len() == 2 && products.iter().all(|fault| fault.contains("matrix")),
        "{products:?}"
    );
    assert_eq!(with(Fault::Launching).len(), 14);
}
