//! GPUs that will do nothing more in this process, and the arrays that were on them.

use outsize_core::{Device, Error, Result, error};
use parking_lot::Mutex;

use super::{ALL, Piece, Storage, Table, Tier};

/// Each with the cause, such as "the kernel scale faulted".
static LOST: Mutex<Vec<(Device, String)>> = Mutex::new(Vec::new());

impl Tier {
    /// Gives this GPU up for good, with every array that is nowhere else.
    pub fn lose(&self, cause: String) {
        let device = self.device();
        let damage = error!(Device, "this array was only on {device}, and was lost when {cause}");
        LOST.lock().push((device, cause));
        ALL.live().iter().for_each(|storage| storage.leave(self, &damage));
    }

    pub fn is_lost(device: Device) -> bool {
        LOST.lock().iter().any(|(lost, _)| *lost == device)
    }

    /// Fails if `device` has been lost.
    pub fn check_not_lost(device: Device) -> Result<()> {
        LOST.lock().iter().find(|(lost, _)| *lost == device).map_or(Ok(()), |(_, cause)| {
            Err(error!(
                Device,
                "device {device} has been out of use since {cause}; use auto or cpu, or start a new process"
            ))
        })
    }
}

impl Storage {
    /// Makes do with the bytes that are not on `tier`. If some are missing, reads give `damage`.
    fn leave(&self, tier: &Tier, damage: &Error) {
        let is_gone = |piece: &Piece| piece.is_on(tier) && !piece.bytes.is_empty();
        let mut table = self.table.lock();
        table.copies.retain(|copy| !copy.is_on(tier));
        if table.home.0.iter().any(is_gone) {
            for copy in std::mem::take(&mut table.copies) {
                table.home.overlay(copy);
            }
        }
        if table.home.0.iter().any(is_gone) {
            *table = Table { damage: Some(damage.clone()), ..Table::default() };
        }
    }
}
