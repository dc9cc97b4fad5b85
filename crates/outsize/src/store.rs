//! Computed values, and their movement between devices.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use outsize_core::{Backend, Buffer, Device, Result};

/// The dense, row-major values of an array, on the device that made them and any that read them.
pub(crate) struct Storage {
    home: &'static dyn Backend,
    original: Arc<Buffer>,
    copies: Mutex<Vec<(Device, Arc<Buffer>)>>,
}

impl Storage {
    pub fn new(home: &'static dyn Backend, buffer: Buffer) -> Arc<Self> {
        Arc::new(Self { home, original: Arc::new(buffer), copies: Mutex::default() })
    }

    pub fn home(&self) -> &'static dyn Backend {
        self.home
    }

    pub fn bytes(&self) -> usize {
        self.original.size()
    }

    fn copies(&self) -> MutexGuard<'_, Vec<(Device, Arc<Buffer>)>> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn resident(&self, device: Device) -> Option<Arc<Buffer>> {
        if self.home.device() == device {
            return Some(self.original.clone());
        }
        self.copies().iter().find(|(place, _)| *place == device).map(|(_, copy)| copy.clone())
    }

    pub fn is_on(&self, device: Device) -> bool {
        self.resident(device).is_some()
    }

    /// The values on a device, which keeps them for next time.
    pub fn keep_on(&self, backend: &dyn Backend) -> Result<Arc<Buffer>> {
        let buffer = self.copy_on(backend)?;
        if !self.is_on(backend.device()) {
            self.copies().push((backend.device(), buffer.clone()));
        }
        Ok(buffer)
    }

    /// The values on a device, for one use.
    pub fn copy_on(&self, backend: &dyn Backend) -> Result<Arc<Buffer>> {
        if let Some(buffer) = self.resident(backend.device()) {
            return Ok(buffer);
        }
        let mut copy = backend.allocate(self.bytes())?;
        if let Some(bytes) = copy.host_mut() {
            self.home.download(&self.original, bytes)?;
        } else {
            let on_host = self.copy_on(outsize_cpu::backend())?;
            backend
                .upload(on_host.host().expect("the CPU's buffers are on the host"), &mut copy)?;
        }
        Ok(Arc::new(copy))
    }

    /// The same values with another home.
    pub fn moved_to(&self, home: &'static dyn Backend) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { home, original: self.copy_on(home)?, copies: Mutex::default() }))
    }

    /// The original for writing, if nothing else can see it. Copies are dropped.
    pub fn unshared(&mut self) -> Option<&mut Buffer> {
        self.copies().clear();
        Arc::get_mut(&mut self.original)
    }
}
