//! The elements that an array and all its views share.

use std::sync::{Arc, Weak};
use std::time::Duration;

use outsize_core::{DType, Device, Literal, Result, with_element};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use crate::progress::Request;
use crate::store::{Block, Storage, Tier};
use crate::{Array, place};

/// How long a thread waits for another's write before it asks whether to stop.
const PATIENCE: Duration = Duration::from_millis(20);
/// Bytes that can be computed or moved in the time of one small read through the engine.
const BYTES_PER_DETOUR: usize = 64 << 10;

pub(super) type Bytes = SmallVec<[u8; 16]>;

pub(super) struct Cell {
    pub dtype: DType,
    pub size: usize,
    state: Mutex<State>,
}

pub(super) struct State {
    pub content: Content,
    /// How often it has been written.
    pub version: u64,
    /// How many small reads have gone through the engine since it was last written as a whole.
    detours: usize,
    /// Where a value's bytes were last found in RAM, which saves half the time of reading one.
    near: Weak<Block>,
}

pub(super) enum Content {
    /// A few elements that the engine has not seen.
    Small(Bytes),
    Value(Array),
    /// Memory that another library may read or write between any two calls.
    Shared(Arc<Block>),
}

impl Cell {
    #[inline(always)]
    pub fn new(dtype: DType, size: usize, content: Content) -> Arc<Self> {
        Arc::new(Self {
            dtype,
            size,
            state: Mutex::new(State { content, version: 0, detours: 0, near: Weak::new() }),
        })
    }

    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, State>> {
        self.state.try_lock()
    }

    /// Waits for other threads' writes. What was lent and has come back is a value again.
    pub fn lock(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = lock(&self.state)?;
        state.near = Weak::new();
        self.reclaim(&mut state).map(|()| state)
    }

    pub fn reclaim(&self, state: &mut State) -> Result<()> {
        if let Content::Shared(block) = &state.content
            && let Some(storage) = Storage::reclaiming(block)?
        {
            state.content = Content::Value(Array::stored(&[self.size], self.dtype, storage));
        }
        Ok(())
    }

    /// The content for the engine, or else the block that is shared. `shape` is a hint.
    pub fn value<'a>(
        &self,
        state: &'a mut State,
        shape: &[usize],
    ) -> Result<Result<&'a mut Array, &'a Arc<Block>>> {
        if let Content::Small(bytes) = &state.content {
            state.content =
                Content::Value(Array::from_bytes(&self.shape(shape), self.dtype, |at, part| {
                    part.copy_from_slice(&bytes[at..][..part.len()]);
                    Ok(())
                })?);
        }
        Ok(match &mut state.content {
            Content::Value(value) => Ok(value),
            Content::Shared(block) => Err(block),
            Content::Small(_) => unreachable!("it has just become a value"),
        })
    }

    /// `hint` if it has all the elements, and otherwise one axis.
    pub fn shape(&self, hint: &[usize]) -> Vec<usize> {
        if hint.iter().product::<usize>() == self.size { hint.to_vec() } else { vec![self.size] }
    }
}

impl State {
    /// Shows `read` the bytes, if they are at hand in RAM.
    #[inline]
    pub fn peek<R>(&mut self, read: impl FnOnce(&[u8]) -> R) -> Option<R> {
        match &self.content {
            Content::Small(bytes) => Some(read(bytes)),
            Content::Value(value) => {
                let find = || value.node.storage()?.home_block(Tier::host());
                let block = self
                    .near
                    .upgrade()
                    .or_else(|| find().inspect(|found| self.near = Arc::downgrade(found)));
                block?.peek(read)
            }
            Content::Shared(block) => block.peek(read),
        }
    }

    /// Whether [`peek`](Self::peek) would find the bytes.
    pub fn is_at_hand(&mut self) -> bool {
        let is_at_hand = self.peek(|_| ()).is_some();
        self.near = Weak::new();
        is_at_hand
    }

    /// Has `write` change the bytes, if they are at hand in RAM and no pending result reads them.
    pub fn poke(&mut self, write: impl FnOnce(&mut [u8])) -> Option<()> {
        self.version += 1;
        match &mut self.content {
            Content::Small(bytes) => {
                write(bytes);
                Some(())
            }
            Content::Value(Array { node }) => {
                let storage = node.storage()?;
                // The node and this function hold one reference each.
                let is_unseen = Arc::strong_count(node) == 1 && Arc::strong_count(&storage) == 2;
                (is_unseen && node.bounds.get().is_none()).then(|| storage.poke(write))?
            }
            Content::Shared(block) => block.poke(write),
        }
    }

    pub fn note_write(&mut self, is_small: bool) {
        self.version += 1;
        self.detours *= usize::from(is_small);
    }

    /// Notes a small read through the engine. Once those have cost as much as having all the
    /// elements at hand in RAM would, they are brought there.
    pub fn note_detour(&mut self) -> Result<()> {
        let Content::Value(value) = &mut self.content else { return Ok(()) };
        self.detours += 1;
        let bytes = value.node.bytes();
        if self.detours == 2 + bytes / BYTES_PER_DETOUR
            && place::expected().is_host()
            && bytes <= place::budget().total / 16
        {
            *value = value.to_device(Device::Cpu)?;
        }
        Ok(())
    }
}

/// Waits for a lock that may be held throughout a job, in a way that can be stopped.
pub fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    loop {
        match mutex.try_lock_for(PATIENCE) {
            Some(guard) => return Ok(guard),
            None => Request::begin()?.report()?,
        }
    }
}

/// The element that `bytes` begin with.
pub(super) fn literal(dtype: DType, bytes: &[u8]) -> Literal {
    match dtype {
        // Another library's bools may be any byte.
        DType::Bool => Literal::new(bytes[0] != 0),
        _ => with_element!(dtype, T => {
            Literal::new(bytemuck::checked::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]))
        }),
    }
}
