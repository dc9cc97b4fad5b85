//! `outsize eval`

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;

use outsize::{Config, ErrorKind, Explanation};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Binding, Destination, ReadFlags, WriteFlags};
use crate::interpreter::Interpreter;
use crate::outcome::Outcome;
use crate::process::{self, Failure};
use crate::value::Value;
use crate::{explanation, syntax};

const EXAMPLES: &str = "\
Examples:
  outsize eval 'sum(ones((10000, 10000, 60), dtype=float32))'
  outsize eval 'd = a - mean(a, axis=0); d.T @ d' a=samples.npy -o scatter.npy
  outsize eval 'histogram(x[::2], bins=64, range=(0, 1))' x=run.mat:signal --json
  outsize eval 'mean(a, axis=0), std(a, axis=0)' 'a=runs/*.csv:speed' -o summary.mat:m,s";

/// Compute a NumPy expression, and print or save the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Eval {
    /// Statements in NumPy's syntax, between semicolons or new lines; the last is the result.
    /// A lone - reads them from stdin
    #[arg(allow_hyphen_values = true)]
    program: String,

    /// An array for the PROGRAM, from .npy, .npz, a MAT-file, HDF5, Zarr or text. A pattern, a
    /// folder or files between commas are stacked. VARIABLE is a name in the file, columns of
    /// text, or the dtype and shape of raw numbers, as in f32[-1,3]
    #[arg(value_name = "NAME=FILE[:VARIABLE]")]
    bindings: Vec<OsString>,

    #[command(flatten)]
    writing: WriteFlags,

    /// Print the shape, the dtype and every element as JSON
    #[arg(long)]
    json: bool,

    /// Say how the result would be computed, where and why, and do not compute it
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    reading: ReadFlags,
}

impl Eval {
    pub fn run(self, config: &Config) -> Result<(), Failure> {
        let source = self.source()?.replace("\r\n", "\n").replace('\r', "\n");
        let explain = |mistake: Diagnostic| Failure(mistake.render(&source));

        // All that is quick to check comes before anything is read or computed.
        let bindings = self.bindings()?;
        let statements = syntax::parse(&source).map_err(explain)?;
        let Some((last, earlier)) = statements.split_last() else {
            return Err(Failure::new("the PROGRAM is empty"));
        };
        let output = self.writing.destination(self.reading.delimiter)?;
        let _settings =
            if self.explain { explanation::announcing(config) } else { config.clone() }.apply()?;

        // --delimiter may be meant for the result.
        let is_shared =
            bindings.len() > 1 || (output.is_some() && self.reading.delimiter.is_some());
        let load =
            |binding: &Binding<'_>| self.reading.load(binding.file, is_shared).map(Value::Array);
        let variables = bindings.iter().map(|binding| Ok((binding.name, load(binding)?)));
        let variables = variables.collect::<Result<HashMap<_, _>, Failure>>()?;
        let interpret = || {
            let value = Interpreter::new(variables).run(earlier, last).map_err(explain)?;
            Outcome::of(&value).map_err(|mistake| explain(mistake.at(last.span())))
        };
        if !self.explain {
            return self.deliver(&interpret()?, output);
        }
        let (outcome, already_run) = outsize::explain_running(interpret)?;
        explanation::print(&already_run, &Self::explanation(&outcome?, output)?, self.json)
    }

    fn source(&self) -> Result<String, Failure> {
        if self.program != "-" {
            return Ok(self.program.clone());
        }
        io::read_to_string(io::stdin())
            .map_err(|error| Failure::new(format!("cannot read the PROGRAM from stdin: {error}")))
    }

    fn bindings(&self) -> Result<Vec<Binding<'_>>, Failure> {
        let mut bindings: Vec<Binding> = Vec::new();
        for argument in &self.bindings {
            let binding = Binding::parse(argument)?;
            if bindings.iter().any(|earlier| earlier.name == binding.name) {
                return Err(Failure::new(format!(
                    "the name '{}' is given two files\nhelp: to stack them, put a comma between them",
                    binding.name
                )));
            }
            bindings.push(binding);
        }
        Ok(bindings)
    }

    fn explanation(
        outcome: &Outcome,
        output: Option<Destination<'_>>,
    ) -> Result<Explanation, Failure> {
        if let Some(output) = output {
            let results = outcome.results()?;
            output.check(results.len())?;
            if let [only] = &results[..] {
                return Ok(outsize::explain_save(only)?);
            }
        }
        outsize::explain(outcome.arrays()).map_err(|why| match why.kind() {
            ErrorKind::Capacity => Failure::new(format!(
                "{why}\nhelp: --explain is for the whole result; add -o for saving it, or take a slice"
            )),
            _ => why.into(),
        })
    }

    fn deliver(&self, outcome: &Outcome, output: Option<Destination<'_>>) -> Result<(), Failure> {
        if let Some(output) = &output {
            output
                .save(&outcome.results()?.iter().map(|array| (None, array)).collect::<Vec<_>>())?;
        }
        if self.json {
            let json = outcome.to_json()?;
            process::print(|out| json.write(out).and_then(|()| writeln!(out)))
        } else if output.is_none() {
            let text = outcome.to_text()?;
            process::print(|out| writeln!(out, "{text}"))
        } else {
            Ok(())
        }
    }
}
