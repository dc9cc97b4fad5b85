//! A machine for placement to choose on, with supplied profiles and stand-ins for its GPUs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use outsize::testing::{Hardware, Profile, Rates};
use outsize::{Config, Device, DeviceInfo, GpuLimits, Result};
use outsize_core::{Backend, bail};

use crate::common::stand_in::{Fault, StandIn};
use crate::lock;

/// 16 cores, and an H100.
pub const CPU: Rates =
    Rates { launch: 2e-6, memory: 100e9, additions: 150e9, multiply_adds: 600e9, link: 25e9 };
pub const GPU: Rates =
    Rates { launch: 10e-6, memory: 3e12, additions: 15e12, multiply_adds: 25e12, link: 40e9 };

#[derive(Clone)]
pub struct Card {
    pub info: DeviceInfo,
    /// With `None` it has to be measured.
    pub rates: Option<Rates>,
    pub fault: Option<Fault>,
    pub starts: bool,
}

impl Card {
    /// A fast GPU that no other test has started.
    pub fn new(family: fn(usize) -> Device) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(100);
        let mut info = DeviceInfo::new(family(NEXT.fetch_add(1, SeqCst)), "stand-in".into());
        let mut limits = GpuLimits::default();
        (limits.has_float64, limits.has_exact_division) = (true, true);
        (info.memory, info.limits) = (1 << 30, Some(limits));
        Self { info, rates: Some(GPU), fault: None, starts: true }
    }

    pub fn stand_in(&self) -> StandIn {
        StandIn { device: self.info.id, fault: self.fault }
    }
}

pub struct Fake {
    cpu: Rates,
    cards: Vec<Card>,
    events: Mutex<Vec<String>>,
}

impl Fake {
    /// Runs `body` alone, under `auto`, as a new process on such a machine.
    pub fn run(cpu: Rates, cards: &[Card], body: impl FnOnce(&Self) -> Result<()>) {
        let _alone = lock();
        let fake = Box::leak(Box::new(Self { cpu, cards: cards.into(), events: Mutex::default() }));
        let _auto = Config::new().device(Device::Auto).apply().unwrap();
        outsize::testing::on_hardware(fake, || body(fake)).unwrap();
    }

    /// What has been asked of it that begins with `word`: list, start, remember or notice.
    pub fn events(&self, word: &str) -> Vec<String> {
        self.events
            .lock()
            .unwrap()
            .iter()
            .filter(|event| event.starts_with(word))
            .cloned()
            .collect()
    }

    fn note(&self, event: String) {
        self.events.lock().unwrap().push(event);
    }

    fn card(&self, device: Device) -> Option<&Card> {
        self.cards.iter().find(|card| card.info.id == device)
    }
}

impl Hardware for Fake {
    fn list(&self) -> Vec<DeviceInfo> {
        self.note("list".into());
        self.cards.iter().map(|card| card.info.clone()).collect()
    }

    fn start(&self, device: Device) -> Result<&'static dyn Backend> {
        self.note(format!("start {device}"));
        let Some(card) = self.card(device).filter(|card| card.starts) else {
            bail!(Device, "it did not start");
        };
        Ok(Box::leak(Box::new(card.stand_in())))
    }

    fn recall(&self, device: &DeviceInfo) -> Option<Profile> {
        self.card(device.id).map_or(Some(self.cpu), |card| card.rates).map(Profile::from)
    }

    fn remember(&self, device: &DeviceInfo, _: &Profile) {
        self.note(format!("remember {}", device.id));
    }

    fn notify(&self, notice: &str) {
        self.note(format!("notice: {notice}"));
    }
}
