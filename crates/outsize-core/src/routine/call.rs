//! A task with its buffers.

use super::{Port, Task};
use crate::{Buffer, Result, bail, error};

/// Where the items of an input or an output lie.
pub struct Span<B> {
    /// Holds them.
    pub buffer: B,
    /// The element that they begin with. Only that element's own alignment is sure.
    pub offset: usize,
}

/// A task, and a span for each of its ports. The engine has checked that they are long enough.
pub struct Call<'a> {
    /// What to do.
    pub task: &'a Task,
    /// As [`Task::inputs`] lists them.
    pub inputs: Vec<Span<&'a Buffer>>,
    /// As [`Task::outputs`] lists them.
    pub outputs: Vec<Span<&'a mut Buffer>>,
    /// For the calling thread to ask, several times a second if it can, whether to go on.
    pub watch: &'a dyn Fn() -> Result<()>,
}

/// The bytes of each input, and of each output.
type HostBytes<'a> = (Vec<&'a [u8]>, Vec<&'a mut [u8]>);

impl<'a> Call<'a> {
    /// Fails unless every span lies inside its buffer.
    pub fn check(&self) -> Result<()> {
        let inputs = self.inputs.iter().map(|span| (span.buffer.size(), span.offset));
        let outputs = self.outputs.iter().map(|span| (span.buffer.size(), span.offset));
        let ports = [self.task.inputs(), self.task.outputs()].concat();
        let fits = |(&port, (size, offset))| bytes(port, offset, self.task).end <= size;
        if ports.len() != self.inputs.len() + self.outputs.len()
            || !ports.iter().zip(inputs.chain(outputs)).all(fits)
        {
            bail!(Internal, "a task reaches outside its buffers, which is a bug: {:?}", self.task);
        }
        Ok(())
    }

    /// Exactly the bytes of each input and of each output, if they are in RAM.
    pub fn into_host(self) -> Result<HostBytes<'a>> {
        let inputs = self.inputs.into_iter().zip(self.task.inputs());
        let outputs = self.outputs.into_iter().zip(self.task.outputs());
        let inputs =
            inputs.map(|(span, port)| span.buffer.host()?.get(bytes(port, span.offset, self.task)));
        let outputs = outputs.map(|(span, port)| {
            span.buffer.host_mut()?.get_mut(bytes(port, span.offset, self.task))
        });
        (inputs.collect::<Option<_>>().zip(outputs.collect::<Option<_>>()))
            .ok_or_else(|| error!(Internal, "the CPU was given a foreign buffer, which is a bug"))
    }
}

fn bytes(port: Port, offset: usize, task: &Task) -> std::ops::Range<usize> {
    let start = offset * port.dtype.itemsize();
    start..start.saturating_add(port.bytes(task.batch))
}
