//! A GPU's memory.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUmemPool_attribute as Attribute, CUresult};
use outsize_core::{Buffer, ByteSize, Memory, Result, bail, error};

use super::context::Context;
use super::driver::Card;

const OUT_OF_MEMORY: DriverError = DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY);
/// The driver's pool grows by this much at a time.
const POOL_GRAIN: usize = 32 << 20;

/// Beside its buffers, a job with cuBLAS was seen to take 200 MB of an H100.
pub(super) fn workspace(budget: usize) -> usize {
    (budget / 3).min(320 << 20)
}

/// What the process holds of a card.
pub(super) struct Pool {
    /// The driver's pool remaps freed pages, so no order of sizes can fragment it.
    handle: Option<sys::CUmemoryPool>,
    in_use: AtomicUsize,
    pub budget: AtomicUsize,
}

impl Pool {
    pub fn create(card: &Card) -> Result<Self, DriverError> {
        // SAFETY: the settings are valid when zeroed, and every pointer outlives its call.
        let create = || unsafe {
            let mut settings: sys::CUmemPoolProps = std::mem::zeroed();
            settings.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            settings.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            settings.location.id = card.handle;
            let (pool, mut keep_all) = (result::mem_pool::create(&settings)?, u64::MAX);
            let threshold = Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep_all).cast()).result()?;
            Ok(pool)
        };
        let handle = card.has_pools.then(create).transpose()?;
        Ok(Self { handle, in_use: 0.into(), budget: card.memory.into() })
    }

    /// Bytes in use or kept for reuse.
    fn held(&self) -> usize {
        let Some(pool) = self.handle else { return self.in_use.load(Relaxed) };
        let (reserved, mut bytes) = (Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, 0_u64);
        // SAFETY: this attribute has 64 bits. A failure leaves `bytes` as it was.
        unsafe { sys::cuMemPoolGetAttribute(pool, reserved, (&raw mut bytes).cast()) };
        bytes as usize
    }

    /// Whether what is kept for reuse would pass the budget if the pool grew by `more` bytes.
    fn hoards(&self, more: usize) -> bool {
        let (budget, held) = (self.budget.load(Relaxed), self.held());
        let spare = held.saturating_sub(self.in_use.load(Relaxed));
        // The rest of the workspace is for cuBLAS and the kernels, which do not use the pool.
        spare >= POOL_GRAIN
            && (spare < more || more == 0)
            && held + more > budget - workspace(budget) / 4 * 3
    }
}

pub(super) struct Allocation {
    context: &'static Context,
    pub address: u64,
    pub size: usize,
    /// See [`Context::note_use`].
    pub last_use: AtomicU64,
}

impl Allocation {
    /// What a buffer of this backend is.
    pub fn of(buffer: &Buffer) -> Result<&Self> {
        (buffer.as_ref() as &dyn Any)
            .downcast_ref()
            .ok_or_else(|| error!(Internal, "a GPU was given a foreign buffer"))
    }
}

/// Where a buffer of this backend lies.
pub(super) fn address(buffer: &Buffer) -> Result<u64> {
    Allocation::of(buffer).map(|own| own.address)
}

impl Memory for Allocation {
    fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self { context, address, size, .. } = *self;
        // SAFETY: the address is ours, and both calls wait for the work that may still use it.
        let free = || unsafe {
            match context.pool.handle {
                _ if address == 0 => Ok(()),
                Some(_) => result::free_async(address, context.stream),
                None => result::free_sync(address),
            }
        };
        // This fails only on a GPU that has already failed, which the next call will report.
        context.call("free memory", free).ok();
        context.pool.in_use.fetch_sub(size, Relaxed);
    }
}

impl Context {
    pub fn available(&self) -> Result<usize> {
        Ok(self.call("count its memory", result::mem_get_info)?.0 + self.pool.held())
    }

    pub fn allocate(&'static self, size: usize) -> Result<Buffer> {
        if size <= self.card.memory && self.pool.hoards(size) {
            self.release_spare_memory()?;
        }
        let mut outcome = self.call("allocate", || Ok(self.ask_for(size)))?;
        if outcome == Err(OUT_OF_MEMORY) {
            self.release_spare_memory()?;
            outcome = self.ask_for(size);
        }
        if outcome == Err(OUT_OF_MEMORY) {
            self.release_spare_memory()?;
            let (free, total) = self.call("count its memory", result::mem_get_info)?;
            let (id, [size, free, total]) = (self.card.id, [size, free, total].map(ByteSize));
            bail!(
                Memory,
                "{id} is out of memory: {size} were asked for, and {free} of {total} are free"
            )
        }
        let address = outcome.map_err(|why| self.failure("allocate", why))?;
        self.pool.in_use.fetch_add(size, Relaxed);
        let allocation = Allocation { context: self, address, size, last_use: 0.into() };
        self.note_use([&allocation]);
        if self.pool.hoards(0) {
            self.release_spare_memory()?;
        }
        Ok(Box::new(allocation))
    }

    fn ask_for(&self, size: usize) -> Result<u64, DriverError> {
        let mut address = 0;
        // SAFETY: the pool and stream are this context's, and `address` outlives the call.
        let status = unsafe {
            match self.pool.handle {
                _ if size == 0 => CUresult::CUDA_SUCCESS,
                _ if size > self.card.memory => OUT_OF_MEMORY.0,
                Some(pool) => sys::cuMemAllocFromPoolAsync(&mut address, size, pool, self.stream),
                None => sys::cuMemAlloc_v2(&mut address, size),
            }
        };
        status.result().map(|()| address)
    }

    /// Gives the driver back what the pool holds unused.
    pub fn release_spare_memory(&self) -> Result<()> {
        self.synchronize()?;
        // SAFETY: the pool is this context's.
        let trim = |pool| unsafe { result::mem_pool::trim_to(pool, 0) };
        self.call("release memory", || self.pool.handle.map_or(Ok(()), trim))
    }
}
