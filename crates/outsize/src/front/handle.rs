//! A window on a cell, and the writes through it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outsize_core::{DType, Layout, Result, bail};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::cell::{Bytes, Cell, Content, State};
use super::{Part, quick, summaries};
use crate::ops::Window;
use crate::store::Storage;
use crate::{Array, Index, Operand};

pub(super) type Extents = SmallVec<[usize; 4]>;

/// An array that can be written, and whose views see that.
pub struct Handle {
    pub(super) cell: Arc<Cell>,
    pub(super) shape: Extents,
    /// Where its elements are in the cell, unless they are all of them in order.
    pub(super) layout: Option<Box<Layout>>,
    /// The half of each complex element that it shows, if only one.
    pub(super) part: Option<Part>,
    pub(super) may_write: bool,
    /// Whether its user has forbidden writes for now.
    pub(super) is_protected: AtomicBool,
    /// Its own values and the cell's version then, if they were computed and the rest was not.
    pub(super) computed: Mutex<Option<(u64, Array)>>,
}

impl From<Array> for Handle {
    fn from(value: Array) -> Self {
        Self::new(value.shape().into(), value.dtype(), Content::Value(value))
    }
}

impl Handle {
    #[inline(always)]
    pub(super) fn new(shape: Extents, dtype: DType, content: Content) -> Self {
        let cell = Cell::new(dtype, shape.iter().product(), content);
        Self {
            cell,
            shape,
            layout: None,
            part: None,
            may_write: true,
            is_protected: false.into(),
            computed: Mutex::new(None),
        }
    }

    #[inline(always)]
    pub(super) fn small(shape: Extents, dtype: DType, bytes: Bytes) -> Self {
        Self::new(shape, dtype, Content::Small(bytes))
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// How many elements there are.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        if self.part.is_some() { self.cell.dtype.real() } else { self.cell.dtype }
    }

    /// False for a broadcast, a diagonal, and memory that its owner does not let be written.
    pub fn is_writable(&self) -> bool {
        self.may_write && !self.is_protected.load(Relaxed)
    }

    /// Forbids writes through this handle and its later views, or allows them again.
    pub fn set_writable(&self, is_writable: bool) -> Result<()> {
        if is_writable && !self.may_write {
            bail!(Value, "this array is a read-only view, and cannot be made writable; copy it");
        }
        self.is_protected.store(!is_writable, Relaxed);
        Ok(())
    }

    /// Whether reading all of it would first have to compute something.
    pub fn is_pending(&self) -> Result<bool> {
        let state = self.cell.lock()?;
        let Content::Value(value) = &state.content else { return Ok(false) };
        let own = self.computed_at(&state).unwrap_or_else(|| value.before_reshaping());
        Ok(own.device().is_none())
    }

    pub(super) fn computed_at(&self, state: &State) -> Option<Array> {
        let mut computed = self.computed.lock();
        computed.take_if(|(version, _)| *version != state.version);
        computed.as_ref().map(|(_, values)| values.clone())
    }

    pub(super) fn window(&self) -> Window {
        match &self.layout {
            Some(layout) => Window { shape: self.shape.to_vec(), layout: Layout::clone(layout) },
            None => Window::whole(&self.shape),
        }
    }

    /// What this handle shows of the cell's `value`.
    pub(super) fn show(&self, value: &Array) -> Result<Array> {
        let elements = match self.layout {
            Some(_) => value.window(&self.window())?,
            None => value.reshaped(&self.shape)?,
        };
        self.part.map_or(Ok(elements.clone()), |part| part.of(&elements))
    }

    /// Puts `value` in what `indices` select, or `adds` it to that. The [`Reading`](super::Reading)
    /// that they came from must have ended.
    pub fn update(&self, indices: &[Index], value: Operand, adds: bool) -> Result<()> {
        if !self.is_writable() {
            bail!(Value, "assignment destination is read-only; write to a copy of it");
        }
        let (mut state, window) = (self.cell.lock()?, self.window());
        let is_by_position = indices.iter().all(|index| matches!(index, Index::At(_)));
        state.note_write(is_by_position || quick::is_small(self.size()));
        super::timing::note_write(&self.cell);
        let update = |base: &mut Array| {
            let value = match self.part {
                Some(part) => {
                    part.completed(&base.window(&window)?.slice(indices)?, value, adds)?
                }
                None => value,
            };
            base.update(&window, indices, value, adds)
        };
        match self.cell.value(&mut state, &self.shape)? {
            Ok(base) => {
                if self.layout.is_some() || !indices.is_empty() {
                    summaries::release(base)?;
                }
                update(base)
            }
            Err(block) => {
                block.wait_for_all()?;
                let (shape, storage) = (self.cell.shape(&self.shape), Storage::around(block, true));
                update(&mut Array::stored(&shape, self.cell.dtype, storage))?;
                block.tier().wait()
            }
        }
    }
}
