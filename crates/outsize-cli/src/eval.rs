//! `outsize eval`

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use outsize::{Config, ErrorKind, Explanation};

use crate::binding::Binding;
use crate::diagnostic::{Diagnostic, Result};
use crate::interpreter::Interpreter;
use crate::outcome::Outcome;
use crate::process::{self, Failure};
use crate::value::Value;
use crate::{explanation, syntax};

const EXAMPLES: &str = "\
Examples:
  outsize eval 'sum(ones((10000, 10000, 60), dtype=float32))'
  outsize eval 'd = a - mean(a, axis=0); d.T @ d' a=samples.npy -o scatter.npy
  outsize eval 'histogram(x[::2], bins=64, range=(0, 1))' x=signal.npy --json";

/// Compute a NumPy expression, and print or save the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Eval {
    /// Statements in NumPy's syntax, between semicolons or new lines; the last is the result.
    /// A lone - reads them from stdin
    #[arg(allow_hyphen_values = true)]
    program: String,

    /// An array for the PROGRAM, read from a .npy file
    #[arg(value_name = "NAME=FILE")]
    bindings: Vec<OsString>,

    /// Save the result as a .npy file, and do not print it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Print the shape, the dtype and every element as JSON
    #[arg(long)]
    json: bool,

    /// Say how the result would be computed, where and why, and do not compute it
    #[arg(long)]
    explain: bool,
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
        if let Some(path) = &self.output {
            outsize_io::check_destination(path)?;
        }
        let _settings =
            if self.explain { explanation::announcing(config) } else { config.clone() }.apply()?;

        let load = |binding: &Binding<'_>| binding.load().map(Value::Array);
        let variables = bindings.iter().map(|binding| Ok((binding.name, load(binding)?)));
        let variables = variables.collect::<Result<HashMap<_, _>, Failure>>()?;
        let interpret = || {
            let value = Interpreter::new(variables).run(earlier, last).map_err(explain)?;
            Outcome::of(&value).map_err(|mistake| explain(mistake.at(last.span())))
        };
        if !self.explain {
            return self.deliver(&interpret()?);
        }
        let (outcome, already_run) = outsize::explain_running(interpret)?;
        explanation::print(&already_run, &self.explanation(&outcome?)?, self.json)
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
                    "the name '{}' is given two files",
                    binding.name
                )));
            }
            bindings.push(binding);
        }
        Ok(bindings)
    }

    fn explanation(&self, outcome: &Outcome) -> Result<Explanation, Failure> {
        if self.output.is_some() {
            return Ok(outsize::explain_save(&outcome.single()?)?);
        }
        outsize::explain(outcome.arrays()).map_err(|why| match why.kind() {
            ErrorKind::Capacity => Failure::new(format!(
                "{why}\nhelp: --explain is for the whole result; add -o for saving it, or take a slice"
            )),
            _ => why.into(),
        })
    }

    fn deliver(&self, outcome: &Outcome) -> Result<(), Failure> {
        if let Some(path) = &self.output {
            outsize::save(path, &outcome.single()?)?;
        }
        if self.json {
            let json = outcome.to_json()?;
            process::print(|out| json.write(out).and_then(|()| writeln!(out)))
        } else if self.output.is_none() {
            let text = outcome.to_text()?;
            process::print(|out| writeln!(out, "{text}"))
        } else {
            Ok(())
        }
    }
}
