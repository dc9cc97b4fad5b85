//! Moves arrays into the simulator's buffers and out of them, a stretch at a time.

use std::sync::Arc;

use outsize_core::{ByteSize, Error, Result, error};
use outsize_io::{Disk, Sink};
use outsize_ptx::{Access, Argument};
use parking_lot::RwLock;

use crate::kernel::argument::Buffer;
use crate::kernel::signature::{self, Bound, Parameter, Value};
use crate::progress::Request;
use crate::store::{Storage, Tier, Turn};
use crate::{Array, run};

/// How much of its buffers a kernel will reach. Zeros that it does not reach take no memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touched {
    All,
    Little,
}

pub(super) fn copy_in(bound: &[Bound<'_>], touched: Touched) -> Result<Vec<Argument>> {
    let (request, host) = (Request::begin()?, Tier::host());
    let takes_memory = |buffer: &&Buffer| touched == Touched::All || buffer.to_copy().is_some();
    let buffers = bound.iter().filter_map(Bound::buffer).filter(takes_memory);
    let budget = host.budget(&request.settings);
    let needed = signature::room_for(buffers, budget, "RAM")?;
    // The room is made but not held: the stages that fill the buffers would wait for it for ever.
    Turn::take(&request, host, budget, |turn| turn.claim(needed).map(drop))?;

    let pass = |Bound { parameter, value }: &Bound<'_>| match value {
        Value::Buffer(buffer) => filled(parameter, buffer).map(Argument::Buffer),
        Value::Bytes(bytes) => {
            Ok(Argument::Value { name: parameter.name.clone(), bytes: bytes.clone() })
        }
    };
    bound.iter().map(pass).collect()
}

/// The results. Each buffer is freed as soon as it can be.
pub(super) fn copy_out(bound: &[Bound<'_>], passed: Vec<Argument>) -> Result<Vec<Array>> {
    let result = |(bound, passed): (&Bound<'_>, _)| match (bound.buffer(), passed) {
        (Some(buffer), Argument::Buffer(own)) if buffer.is_result => Some((buffer.clone(), own)),
        _ => None,
    };
    let results: Vec<_> = bound.iter().zip(passed).filter_map(result).collect();
    let copy = |(buffer, own): (Buffer, outsize_ptx::Buffer)| {
        let read = |at, bytes: &mut [u8]| {
            own.read(at, bytes);
            Ok(())
        };
        buffer.result(|dtype| Array::from_bytes(&buffer.shape, dtype, read))
    };
    results.into_iter().map(copy).collect()
}

fn filled(parameter: &Parameter, buffer: &Buffer) -> Result<outsize_ptx::Buffer> {
    let (name, bytes) = (&parameter.name, buffer.bytes()?);
    let access = match (&buffer.contents, buffer.is_result) {
        (None, _) => Access::Out,
        (Some(_), false) => Access::In,
        (Some(_), true) => Access::InOut,
    };
    let (shape, element_bytes) = (buffer.shape.clone(), buffer.dtype.itemsize());
    let alignment = parameter.struct_alignment(buffer);
    let own = outsize_ptx::Buffer::new(name.clone(), access, shape, element_bytes, alignment)
        .ok_or_else(|| {
            error!(
                Memory,
                "there is no memory for `{name}`: it needs {} ({bytes} bytes)",
                ByteSize(bytes)
            )
        })?;
    let Some(array) = buffer.to_copy() else { return Ok(own) };

    // Written as a file is, so that a pending array is never stored.
    let lent = Arc::new(Lent(Some(own).into()));
    run::stream(&array.node, Storage::on_disk(bytes, lent.clone()), &Request::begin()?)?;
    lent.0.write().take().ok_or_else(taken_back)
}

/// A buffer that the store may write until it is taken back.
struct Lent(RwLock<Option<outsize_ptx::Buffer>>);

impl Disk for Lent {
    fn read(&self, at: usize, into: &mut [u8]) -> Result<()> {
        self.0.read().as_ref().map(|buffer| buffer.read(at, into)).ok_or_else(taken_back)
    }

    fn sink(&self) -> Option<&dyn Sink> {
        Some(self)
    }
}

impl Sink for Lent {
    fn write(&self, at: usize, from: &[u8]) -> Result<()> {
        self.0.read().as_ref().map(|buffer| buffer.write(at, from)).ok_or_else(taken_back)
    }
}

fn taken_back() -> Error {
    error!(Internal, "a kernel's buffer was used after it had been filled, which is a bug")
}
