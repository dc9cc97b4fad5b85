//! Numbers as files hold them.

use outsize_core::{DType, Element, cast, with_element};

/// A dtype in some byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub dtype: DType,
    /// Whether its bytes are in the opposite order to the machine's.
    pub is_swapped: bool,
}

impl Number {
    pub fn new(dtype: DType, is_big_endian: bool) -> Self {
        Self { dtype, is_swapped: is_big_endian != cfg!(target_endian = "big") }
    }

    pub fn native(dtype: DType) -> Self {
        Self { dtype, is_swapped: false }
    }

    /// Puts elements in the machine's byte order, and makes each bool 0 or 1.
    pub fn normalise(self, bytes: &mut [u8]) {
        fn reverse_each<const N: usize>(bytes: &mut [u8]) {
            bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|number| number.reverse());
        }
        match self.dtype.real().itemsize() {
            1 if self.dtype == DType::Bool => bytes.iter_mut().for_each(|b| *b = u8::from(*b != 0)),
            2 if self.is_swapped => reverse_each::<2>(bytes),
            4 if self.is_swapped => reverse_each::<4>(bytes),
            8 if self.is_swapped => reverse_each::<8>(bytes),
            _ => {}
        }
    }

    /// Fills `into` with elements of `dtype`, from as many of these, which `read` supplies.
    pub fn read_as<E>(
        self,
        dtype: DType,
        into: &mut [u8],
        read: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if dtype == self.dtype {
            return read(into).map(|()| self.normalise(into));
        }
        let mut stored = vec![0; into.len() / dtype.itemsize() * self.dtype.itemsize()];
        read(&mut stored)?;
        self.normalise(&mut stored);
        with_element!(self.dtype, A => with_element!(dtype, B => convert::<A, B>(&stored, into)));
        Ok(())
    }
}

fn convert<A: Element, B: Element>(from: &[u8], into: &mut [u8]) {
    for (from, into) in elements::<A>(from).zip(into.chunks_exact_mut(size_of::<B>())) {
        into.copy_from_slice(bytemuck::bytes_of(&cast::<A, B>(from)));
    }
}

/// The elements in bytes that are normal, and need not be aligned.
pub(crate) fn elements<T: Element>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::checked::pod_read_unaligned)
}
