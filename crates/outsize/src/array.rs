//! The handle that users hold, and the ways to get values in and out of it.

use std::fmt;
use std::sync::Arc;

use outsize_core::shape::{self, Tuple};
use outsize_core::{Buffer, DType, Device, Element, Result, bail, error};

use crate::graph::{Node, Operation};
use crate::store::Storage;
use crate::{devices, run};

/// An n-dimensional array whose values are computed when first needed.
///
/// Arrays are values: a clone is cheap, and nothing done to one array changes another. Dtypes,
/// broadcasting and special values follow NumPy 2. Operators return a [`Result`], since shapes may
/// not fit.
///
/// ```
/// use outsize::Array;
///
/// let a = Array::from_slice(&[1.0, 2.0, 3.0, 4.0], &[2, 2])?;
/// let symmetric = ((&a + a.transpose()?)? / 2)?;
/// assert_eq!(symmetric.to_vec::<f64>()?, [1.0, 2.5, 2.5, 4.0]);
/// # Ok::<(), outsize::Error>(())
/// ```
#[derive(Clone)]
pub struct Array {
    pub(crate) node: Arc<Node>,
}

/// Computes `arrays` together, in shared passes where they can, keeps them, and waits.
pub fn eval<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Result<()> {
    let nodes: Vec<_> = arrays.into_iter().map(|array| array.node.clone()).collect();
    run::evaluate(nodes.clone())?;
    let homes = nodes.iter().filter_map(|node| node.storage()).map(|storage| storage.home());
    homes.into_iter().try_for_each(|backend| backend.synchronize())
}

impl Array {
    /// An array that owns `values`, which are in row-major order.
    pub fn from_vec<T: Element>(values: Vec<T>, shape: &[usize]) -> Result<Self> {
        check_len::<T>(values.len(), shape)?;
        Ok(Self::on_host(outsize_cpu::adopt(values), shape, T::DTYPE))
    }

    /// An array with a copy of `values`, which are in row-major order.
    pub fn from_slice<T: Element>(values: &[T], shape: &[usize]) -> Result<Self> {
        check_len::<T>(values.len(), shape)?;
        Self::from_bytes(shape, T::DTYPE, |bytes| {
            bytes.copy_from_slice(bytemuck::cast_slice(values));
            Ok(())
        })
    }

    /// An array whose bytes `fill` writes, in row-major order. A bool must be 0 or 1.
    pub(crate) fn from_bytes(
        shape: &[usize],
        dtype: DType,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut buffer = outsize_cpu::backend().allocate(shape::byte_size(shape, dtype)?)?;
        fill(buffer.host_mut().expect("the CPU's buffers are on the host"))?;
        Ok(Self::on_host(buffer, shape, dtype))
    }

    fn on_host(buffer: Buffer, shape: &[usize], dtype: DType) -> Self {
        Self { node: Node::stored(shape, dtype, Storage::new(outsize_cpu::backend(), buffer)) }
    }

    /// The pending result of an operation.
    pub(crate) fn pending<'a>(
        operation: Operation,
        inputs: impl IntoIterator<Item = &'a Self>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Self> {
        let inputs = inputs.into_iter().map(|input| input.node.clone()).collect();
        Ok(Self { node: Node::pending(operation, inputs, shape, dtype)? })
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.node.shape
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.node.dtype
    }

    /// How many axes there are.
    pub fn ndim(&self) -> usize {
        self.shape().len()
    }

    /// How many elements there are.
    pub fn size(&self) -> usize {
        self.node.size()
    }

    /// Where the values are kept, or `None` while they are pending.
    pub fn device(&self) -> Option<Device> {
        self.node.storage().map(|storage| storage.home().device())
    }

    /// Computes the values, keeps them where they were computed, and waits. See also [`eval`].
    pub fn eval(&self) -> Result<Self> {
        eval([self])?;
        Ok(self.clone())
    }

    /// The same values, computed and kept on `device`. [`Device::Auto`] leaves them where they are.
    pub fn to_device(&self, device: Device) -> Result<Self> {
        let Some(backend) = devices::open(device)? else { return self.eval() };
        let storage = run::storage(&self.node)?.moved_to(backend)?;
        Ok(Self { node: Node::stored(self.shape(), self.dtype(), storage) })
    }

    /// The values in row-major order. `T` must be the array's dtype.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        if T::DTYPE != self.dtype() {
            let (have, want) = (self.dtype(), T::DTYPE);
            bail!(Type, "an array of {have} cannot be read as {want}; convert it with astype");
        }
        self.with_bytes(|bytes| {
            let mut values = Vec::new();
            values
                .try_reserve_exact(self.size())
                .map_err(|_| error!(Memory, "out of memory for a Vec of {} bytes", bytes.len()))?;
            if !bytes.is_empty() {
                values.extend_from_slice(bytemuck::checked::cast_slice(bytes));
            }
            Ok(values)
        })
    }

    /// The value of an array with one element. `T` must be the array's dtype.
    pub fn item<T: Element>(&self) -> Result<T> {
        if self.size() != 1 {
            bail!(Shape, "an array of shape {} is not a single value", Tuple(self.shape()));
        }
        Ok(self.to_vec()?[0])
    }

    /// Computes the values and lends their bytes, in row-major order.
    pub(crate) fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        let buffer = run::storage(&self.node)?.copy_on(outsize_cpu::backend())?;
        read(buffer.host().expect("the CPU's buffers are on the host"))
    }
}

fn check_len<T: Element>(len: usize, shape: &[usize]) -> Result<()> {
    let size = shape::byte_size(shape, T::DTYPE)? / size_of::<T>();
    if len != size {
        bail!(Shape, "shape {} needs {size} values, but {len} were given", Tuple(shape));
    }
    Ok(())
}

/// Shows the shape, dtype and place, and computes nothing.
impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.device().map_or("pending".into(), |device| format!("on {device}"));
        write!(f, "Array({}, {}, {place})", Tuple(self.shape()), self.dtype())
    }
}
