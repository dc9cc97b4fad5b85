//! Work on a few elements that are at hand in RAM, with no graph, budget or choice of device. It
//! runs the loops that a stage would. `None` means that the engine must do it, or say what is wrong.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use outsize_core::{DType, Literal, Op, shape, with_element};
use outsize_cpu::Loop;
use smallvec::{SmallVec, smallvec};

use super::cell::{Bytes, literal};
use super::handle::Extents;
use super::{Handle, Part};
use crate::{Elementwise, Scalar};

/// Up to here, setting a stage up takes longer than a pass for each operation.
const MOST_ELEMENTS: usize = 4096;

/// The bytes of an operand, which for the smallest need no allocation.
type Scratch = SmallVec<[u8; 512]>;

pub(super) fn is_small(size: usize) -> bool {
    size <= MOST_ELEMENTS
}

/// An operand.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Term<'a> {
    Array(&'a Handle),
    Number(Scalar),
}

impl Term<'_> {
    fn shape(&self) -> &[usize] {
        if let Self::Array(handle) = self { handle.shape() } else { &[] }
    }

    fn dtype_beside(self, other: Self) -> DType {
        match (self, other) {
            (Self::Array(handle), _) => handle.dtype(),
            (Self::Number(number), Self::Array(other)) => number.dtype_beside(other.dtype()),
            (Self::Number(number), _) => number.default_dtype(),
        }
    }

    /// Appends its elements, converted, and broadcast to a `shape` that they fit.
    fn conform(self, shape: &[usize], dtype: DType, into: &mut Scratch) -> Option<()> {
        let size: usize = shape.iter().product();
        match self {
            Self::Number(number) => repeat(number.to_literal(dtype).ok()?.bytes(), size, into),
            Self::Array(handle) if handle.dtype() == dtype => handle.gather(shape, into)?,
            Self::Array(handle) => {
                let mut own = Scratch::new();
                handle.gather(shape, &mut own)?;
                into.resize(size * dtype.itemsize(), 0);
                Loop::conversion(handle.dtype(), dtype)?.run([&own, &[]], into);
            }
        }
        Some(())
    }
}

fn repeat(element: &[u8], count: usize, into: &mut Scratch) {
    into.resize(element.len() * count, 0);
    let mut filled = element.len().min(into.len());
    into[..filled].copy_from_slice(&element[..filled]);
    while filled < into.len() {
        let more = filled.min(into.len() - filled);
        into.copy_within(..more, filled);
        filled += more;
    }
}

/// How an op is done on operands of two dtypes.
struct Plan {
    operand: DType,
    result: DType,
    run: Loop,
}

impl Plan {
    fn of(op: Op, dtypes: [DType; 2]) -> Option<&'static Self> {
        const DTYPES: usize = DType::ALL.len();
        static PLANS: LazyLock<Vec<OnceLock<Option<Box<Plan>>>>> = LazyLock::new(|| {
            (0..Op::ALL.len() * DTYPES * DTYPES).map(|_| OnceLock::new()).collect()
        });
        let slot = dtypes.iter().fold(op as usize, |slot, &dtype| slot * DTYPES + dtype as usize);
        PLANS[slot].get_or_init(|| Self::new(op, dtypes).map(Box::new)).as_deref()
    }

    fn new(op: Op, dtypes: [DType; 2]) -> Option<Self> {
        let operand = op.operand_dtype(&dtypes).ok()?;
        // The engine has rules of its own for these.
        let compares_across_ranges = op.is_comparison()
            && operand.is_inexact()
            && !dtypes.iter().any(|own| own.is_inexact());
        if op == Op::Pow || compares_across_ranges {
            return None;
        }
        Some(Self { operand, result: op.result_dtype(operand), run: Loop::operation(op, operand)? })
    }
}

/// An element-wise function of as many `terms` as it takes.
pub fn apply(function: Elementwise, terms: &[Term<'_>]) -> Option<Handle> {
    let (op, [a, b], is_binary) = match (function.0, terms) {
        _ if terms.len() != function.arity() => return None,
        (Op::Square, &[x @ Term::Array(handle)])
        | (Op::Pow, &[x @ Term::Array(handle), Term::Number(Scalar::Int(2))])
            if handle.dtype() != DType::Bool =>
        {
            (Op::Multiply, [x, x], true)
        }
        (op, &[a]) => (op, [a, a], false),
        (op, &[a, b]) => (op, [a, b], true),
        _ => return None,
    };
    let shape: Extents = match (a.shape(), b.shape()) {
        (own, []) | ([], own) => own.into(),
        (own, other) if own == other => own.into(),
        (own, other) => shape::broadcast(own, other).ok()?.into(),
    };
    let size =
        shape.iter().try_fold(1, |size: usize, &n| size.checked_mul(n)).filter(|&n| is_small(n))?;
    let plan = Plan::of(op, [a.dtype_beside(b), b.dtype_beside(a)])?;
    let (mut left, mut right) = (Scratch::new(), Scratch::new());
    a.conform(&shape, plan.operand, &mut left)?;
    if is_binary {
        b.conform(&shape, plan.operand, &mut right)?;
    }
    let mut bytes: Bytes = smallvec![0; size * plan.result.itemsize()];
    plan.run.run([&left, &right], &mut bytes);
    Some(Handle::small(shape, plan.result, bytes))
}

impl Handle {
    /// An array with no axes.
    pub fn quick_scalar(number: Scalar, dtype: DType) -> Option<Self> {
        Some(Self::small(Extents::new(), dtype, number.to_literal(dtype).ok()?.bytes().into()))
    }

    /// A copy of the element at one position along each axis.
    #[inline(always)]
    pub fn quick_element(&self, positions: &[isize]) -> Option<Self> {
        let (own, mut element) = (self.bytes_at(positions)?, [0; 16]);
        self.cell.try_lock()?.peek(|bytes| match own.len() {
            8 => element[..8].copy_from_slice(&bytes[own]),
            len => element[..len].copy_from_slice(&bytes[own]),
        })?;
        let element = Bytes::from_buf_and_len(element, self.dtype().itemsize());
        Some(Self::small(Extents::new(), self.dtype(), element))
    }

    /// Sets that element.
    pub fn quick_put(&self, positions: &[isize], number: Scalar) -> Option<()> {
        let own = self.bytes_at(positions).filter(|_| self.is_writable())?;
        let new = number.to_literal(self.dtype()).ok()?;
        super::timing::note_quick_write();
        self.cell.try_lock()?.poke(|bytes| bytes[own].copy_from_slice(new.bytes()))
    }

    #[inline]
    fn bytes_at(&self, positions: &[isize]) -> Option<Range<usize>> {
        if positions.len() != self.shape.len() {
            return None;
        }
        let mut at = self.layout.as_ref().map_or(0, |layout| layout.offset);
        for (axis, (&position, &extent)) in positions.iter().zip(&self.shape).enumerate() {
            let position = shape::position(position, extent)? as isize;
            at = match &self.layout {
                Some(layout) => at + position * layout.strides[axis],
                None => at * extent as isize + position,
            };
        }
        Some(self.bytes_of(at))
    }

    /// The value of an array with one element.
    pub fn quick_item(&self) -> Option<Scalar> {
        let at =
            (self.size() == 1).then(|| self.layout.as_ref().map_or(0, |layout| layout.offset))?;
        let item: Literal =
            self.cell.try_lock()?.peek(|bytes| literal(self.dtype(), &bytes[self.bytes_of(at)]))?;
        Some(with_element!(self.dtype(), T => item.get::<T>().into()))
    }

    /// A copy.
    pub fn quick_copy(&self) -> Option<Self> {
        let mut bytes = is_small(self.size()).then(Scratch::new)?;
        self.gather(&self.shape, &mut bytes)?;
        Some(Self::small(self.shape.clone(), self.dtype(), Bytes::from_slice(&bytes)))
    }

    /// Sets every element to `value`, broadcast and converted.
    pub fn quick_fill(&self, value: Term<'_>) -> Option<()> {
        let (dtype, own) = (self.dtype(), value.shape());
        let drops_a_part = matches!(value, Term::Array(x) if x.dtype() != x.dtype().real() && dtype == dtype.real());
        let fits = own.is_empty() || own == self.shape();
        let mut new = (self.is_writable() && is_small(self.size()) && fits && !drops_a_part)
            .then(Scratch::new)?;
        value.conform(&self.shape, dtype, &mut new)?;
        super::timing::note_quick_write();
        self.cell.try_lock()?.poke(|bytes| match (&self.layout, self.part) {
            (None, None) => bytes.copy_from_slice(&new),
            _ => {
                let mut elements = new.chunks(dtype.itemsize());
                self.each_position(&self.shape, |at| {
                    bytes[self.bytes_of(at)]
                        .copy_from_slice(elements.next().expect("it has as many"));
                });
            }
        })
    }

    /// Appends its elements, broadcast to a `shape` that they fit.
    fn gather(&self, shape: &[usize], into: &mut Scratch) -> Option<()> {
        self.cell.try_lock()?.peek(|bytes| match (&self.layout, self.part) {
            (None, None) if shape == self.shape() => into.extend_from_slice(bytes),
            (None, None) if self.cell.size == 1 => repeat(bytes, shape.iter().product(), into),
            _ => self.each_position(shape, |at| into.extend_from_slice(&bytes[self.bytes_of(at)])),
        })
    }

    /// Visits the cell's elements in the order that this handle has them, once broadcast to `shape`.
    fn each_position(&self, shape: &[usize], mut visit: impl FnMut(isize)) {
        fn walk(at: isize, axes: &[(usize, isize)], visit: &mut impl FnMut(isize)) {
            let Some((&(extent, stride), inner)) = axes.split_first() else { return visit(at) };
            (0..extent as isize).for_each(|step| walk(at + step * stride, inner, visit));
        }
        if shape.contains(&0) {
            return;
        }
        let mut axes: SmallVec<[_; 4]> = shape.iter().map(|&extent| (extent, 0)).collect();
        let mut dense = 1;
        for ((axis, &extent), (_, stride)) in
            self.shape.iter().enumerate().rev().zip(axes.iter_mut().rev())
        {
            if extent > 1 {
                *stride = self.layout.as_ref().map_or(dense, |layout| layout.strides[axis]);
            }
            dense *= extent as isize;
        }
        walk(self.layout.as_ref().map_or(0, |layout| layout.offset), &axes, &mut visit);
    }

    /// What this handle shows of one element of the cell.
    #[inline]
    fn bytes_of(&self, element: isize) -> Range<usize> {
        let width = self.dtype().itemsize();
        let start = element as usize * self.cell.dtype.itemsize();
        let start = start + if self.part == Some(Part::Imaginary) { width } else { 0 };
        start..start + width
    }
}
