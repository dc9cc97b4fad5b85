//! Runs and times the PROGRAMs of a benchmark.

use std::collections::HashMap;
use std::time::Duration;

use outsize::{Array, Device, Error, ErrorKind, Timing};

use super::cases::Sizes;
use crate::diagnostic::Diagnostic;
use crate::interpreter::Interpreter;
use crate::syntax;
use crate::syntax::ast::Statement;
use crate::value::Value;

pub type Inputs = Vec<(&'static str, Array)>;

/// A PROGRAM of one statement.
pub struct Program<'a> {
    text: &'a str,
    statement: Statement<'a>,
}

impl<'a> Program<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut statements = syntax::parse(text).expect("the benchmarks are well formed");
        Self { text, statement: statements.remove(0) }
    }

    fn result(&self, inputs: &[(&'a str, Array)]) -> outsize::Result<Array> {
        let variable = |(name, array): &(&'a str, Array)| (*name, Value::Array(array.clone()));
        let interpreter = Interpreter::new(inputs.iter().map(variable).collect::<HashMap<_, _>>());
        let explain = |why: Diagnostic| {
            Error::new(
                ErrorKind::Value,
                why.render(self.text).trim_start_matches("error: ").trim_end(),
            )
        };
        interpreter.run(&[], &self.statement).and_then(|value| value.to()).map_err(explain)
    }

    /// With the inputs and the result staying on the device.
    pub fn time(&self, time: Duration, inputs: &[(&'a str, Array)]) -> outsize::Result<Timing> {
        outsize::timeit_for(time, || self.result(inputs))
    }

    /// With the inputs going to the device from the host, and the result coming back.
    pub fn time_with_copies(
        &self,
        time: Duration,
        inputs: &[(&'a str, Array)],
        device: Device,
    ) -> outsize::Result<Timing> {
        let moved = |inputs: &[(&'a str, Array)], to| -> outsize::Result<Vec<_>> {
            inputs.iter().map(|(name, array)| Ok((*name, array.to_device(to)?))).collect()
        };
        let on_host = moved(inputs, Device::Cpu)?;
        outsize::timeit_for(time, || self.result(&moved(&on_host, device)?)?.to_device(Device::Cpu))
    }

    /// The inputs that it names, stored on the device in force.
    pub fn inputs(&self, sizes: Sizes) -> outsize::Result<Inputs> {
        let is_named =
            |name| self.text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
        let named = sizes.inputs().into_iter().filter(|(name, _)| is_named(*name));
        named.map(|(name, text)| Ok((name, Program::new(&text).result(&[])?.eval()?))).collect()
    }
}
