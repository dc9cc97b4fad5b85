//! `NAME=FILE[:VARIABLE]` on the command line.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;
use outsize::Array;

use crate::process::Failure;
use crate::syntax;

pub struct Binding<'a> {
    pub name: &'a str,
    path: &'a Path,
}

impl<'a> Binding<'a> {
    pub fn parse(argument: &'a OsStr) -> Result<Self, Failure> {
        let shown = argument.display();
        let Some((name, path)) = argument.split_once("=") else {
            let help = if Path::new(argument).is_file() {
                format!("give the file a name for the PROGRAM to use: a={shown}")
            } else {
                "put the whole PROGRAM in quotes".into()
            };
            return Err(Failure::new(format!("expected NAME=FILE, found '{shown}'\nhelp: {help}")));
        };
        match name.to_str().filter(|name| syntax::is_name(name)) {
            Some(_) if path.is_empty() => Err(Failure::new(format!("'{shown}' names no file"))),
            Some(name) => Ok(Self { name, path: Path::new(path) }),
            None => Err(Failure::new(format!(
                "in '{shown}', '{}' is not a name that a PROGRAM can use",
                name.display()
            ))),
        }
    }

    pub fn load(&self) -> Result<Array, Failure> {
        let Some((file, variable)) = self.file_and_variable() else {
            return Ok(outsize::load(self.path)?);
        };
        // This says so if the file is in some other format.
        outsize_io::npy::Reader::open(&file)?;
        let file = file.display();
        Err(Failure::new(format!(
            "{file} holds one array, and no variable '{variable}'\nhelp: write {}={file}",
            self.name
        )))
    }

    /// A colon is part of the path, unless only what comes before it exists.
    fn file_and_variable(&self) -> Option<(PathBuf, &str)> {
        let (file, variable) = self.path.to_str()?.rsplit_once(':')?;
        (!self.path.exists() && Path::new(file).is_file()).then(|| (file.into(), variable))
    }
}
