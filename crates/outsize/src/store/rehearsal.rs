//! A copy of the store that holds no bytes. While a thread rehearses, every tier that it asks for
//! is an understudy with the same budget, so the engine's own planning runs on it unchanged.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use outsize_core::counters::uncounted;
use outsize_core::routine::{Call, Task};
use outsize_core::{
    Backend, Buffer, Device, Drain, Fill, Gemm, GpuLimits, Job, LaunchLimit, Memory, Result, Stage,
    error,
};
use outsize_io::{Disk, Sink};
use parking_lot::Mutex;

use super::{ALL, Block, Piece, Pieces, Place, Storage, Table, Tenure};

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn is_on() -> bool {
    IS_ON.get()
}

fn while_set<R>(is_on: bool, body: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ON.set(self.0);
        }
    }
    let _restore = Restore(IS_ON.replace(is_on));
    body()
}

/// Calls `body` with the real tiers, even in a rehearsal.
pub(crate) fn aside<R>(body: impl FnOnce() -> R) -> R {
    while_set(false, body)
}

/// The shadow of each array, by the address of the real one. Holding that itself would make an
/// assignment on another thread copy it.
pub(crate) type Shadows = HashMap<*const Storage, (Weak<Storage>, Arc<Storage>)>;

/// Calls `body` in a rehearsal, with a shadow of every array that there is.
pub(crate) fn hold<R>(body: impl FnOnce(Shadows) -> R) -> R {
    /// The understudies serve one rehearsal at a time.
    static STAGE: Mutex<()> = Mutex::new(());
    let _alone = STAGE.lock();
    while_set(true, || {
        let entry =
            |real: Arc<Storage>| (Arc::as_ptr(&real), (Arc::downgrade(&real), shadow(&real)));
        uncounted(|| body(ALL.live().into_iter().map(entry).collect()))
    })
}

/// An array with the same pieces as `real`, on the understudies.
pub(crate) fn shadow(real: &Storage) -> Arc<Storage> {
    let (shadow, table) = (Storage::vacant(real.len), real.table.lock());
    let mut blocks = HashMap::new();
    let mut shadows = |pieces: &[Piece]| -> Vec<Piece> {
        let of_piece = |piece: &Piece| {
            let Some(real) = piece.block() else { return piece.clone() };
            let block = blocks.entry(Arc::as_ptr(real)).or_insert_with(|| {
                let (buffer, tier) = (Box::new(Phantom(real.len)), real.tier().cast());
                Arc::new(match real.tenure() {
                    Tenure::Own => Block::new(buffer, tier.claim(real.len)),
                    outside => Block::outside(buffer, tier, outside),
                })
            });
            Piece { place: Place::Memory(block.clone()), ..piece.clone() }
        };
        pieces.iter().map(of_piece).collect()
    };
    let (home, copies) = (Pieces(shadows(&table.home.0)), shadows(&table.copies));
    *shadow.table.lock() = Table { home, copies, damage: table.damage.clone(), ..*table };
    shadow.last_use.store(real.last_use.load(Relaxed), Relaxed);
    shadow.prepay(real.prepaid());
    shadow
}

/// Stands for so many bytes, in memory or on disk.
pub(crate) struct Phantom(pub usize);

impl Memory for Phantom {
    fn size(&self) -> usize {
        self.0
    }
}

impl Disk for Phantom {
    fn read(&self, _: usize, _: &mut [u8]) -> Result<()> {
        refuse()
    }

    fn sink(&self) -> Option<&dyn Sink> {
        Some(self)
    }
}

impl Sink for Phantom {
    fn write(&self, _: usize, _: &[u8]) -> Result<()> {
        refuse()
    }
}

fn refuse() -> Result<()> {
    Err(error!(Internal, "a rehearsal touched data, which is a bug"))
}

/// Answers as the real backend does, and does nothing.
pub(super) struct Understudy(pub &'static dyn Backend);

impl Backend for Understudy {
    fn device(&self) -> Device {
        self.0.device()
    }

    fn limits(&self) -> Option<&GpuLimits> {
        self.0.limits()
    }

    fn available(&self) -> usize {
        self.0.available()
    }

    fn workspace(&self, budget: usize) -> usize {
        self.0.workspace(budget)
    }

    fn respect(&self, _: usize) {}

    fn launch_limit(&self) -> LaunchLimit {
        self.0.launch_limit()
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        Ok(Box::new(Phantom(bytes)))
    }

    fn upload(&self, _: &mut Buffer, _: Range<usize>, _: Fill<'_>) -> Result<()> {
        refuse()
    }

    fn download(&self, _: &Buffer, _: Range<usize>, _: Drain<'_>) -> Result<()> {
        refuse()
    }

    fn is_compiled(&self, stage: &Stage) -> bool {
        self.0.is_compiled(stage)
    }

    fn run(&self, _: Job<'_>) -> Result<()> {
        refuse()
    }

    fn gemm(&self, _: Gemm<'_>) -> Result<()> {
        refuse()
    }

    fn lack(&self, task: &Task) -> Option<&'static str> {
        self.0.lack(task)
    }

    fn scratch(&self, task: &Task) -> usize {
        self.0.scratch(task)
    }

    fn call(&self, _: Call<'_>) -> Result<()> {
        refuse()
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}
