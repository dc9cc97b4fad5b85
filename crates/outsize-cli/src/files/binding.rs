//! `NAME=FILE[:VARIABLE]` on the command line.

use std::ffi::OsStr;
use std::path::Path;

use clap_lex::OsStrExt;

use crate::process::Failure;
use crate::syntax;

pub struct Binding<'a> {
    pub name: &'a str,
    pub file: &'a OsStr,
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
            Some(name) => Ok(Self { name, file: path }),
            None => Err(Failure::new(format!(
                "in '{shown}', '{}' is not a name that a PROGRAM can use",
                name.display()
            ))),
        }
    }
}
