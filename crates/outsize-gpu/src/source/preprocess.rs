//! Follows directives and expands macros, to see the program as the compiler will.
//!
//! The compiler still does its own preprocessing, on the user's own text. This pass only tells host
//! code from device code, so a condition that it gets wrong can cost an error but not a wrong result.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use outsize_core::{Result, bail, error};

use super::file::File;
use super::headers::{Header, PRELUDE, STAND_IN_FOLDER, Search};
use super::lexer::{self, Origin, Token};
use super::macros::Macros;
use super::options::Options;
use super::{Source, condition};

const MAX_DEPTH: usize = 64;

/// The token that stands for a whole `#pragma` line.
pub(super) const PRAGMA: &str = "#pragma";

#[derive(Default)]
pub(super) struct Program {
    /// The main file, then the user's headers.
    pub files: Vec<File>,
    pub tokens: Vec<Token>,
    /// Each `#include`, and the name to put in it.
    pub includes: Vec<(Origin, String)>,
    /// Our own headers, by the names that they are included under.
    pub stand_ins: BTreeMap<String, String>,
    /// The headers that were included and are not the user's.
    pub foreign: Vec<String>,
    /// Those of them that were not found, and so are empty.
    pub missing: Vec<String>,
}

/// The name that one of the user's headers is handed to the compiler under.
pub(super) fn header_name(file: usize) -> String {
    format!("outsize/{file}")
}

pub(super) fn read(source: &Source, options: &Options, search: &Search) -> Result<Program> {
    let mut reader = Reader {
        search,
        program: Program::default(),
        macros: Macros::default(),
        known: HashMap::new(),
        once: HashSet::new(),
    };
    for text in [&*options.predefined].into_iter().chain(PRELUDE).chain([&*options.definitions]) {
        let mut directives = lexer::lines(text, usize::MAX);
        directives.retain(|line| line[0].is("#"));
        reader.read(directives, true, 0)?;
    }
    reader.program.files.push(File::new(&source.name, source.folder.clone(), &source.text, &[]));
    reader.read_file(0, true, 0)?;
    Ok(reader.program)
}

struct Reader<'a> {
    search: &'a Search,
    program: Program,
    macros: Macros,
    /// Each header's index among the files.
    known: HashMap<PathBuf, usize>,
    /// The files that said `#pragma once`.
    once: HashSet<usize>,
}

/// How far an `#if` has got.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Sought,
    Taken,
    Past,
}

impl Reader<'_> {
    fn read_file(&mut self, file: usize, is_live: bool, depth: usize) -> Result<()> {
        let File { shown, text, .. } = &self.program.files[file];
        if depth > MAX_DEPTH {
            bail!(Value, "{shown} includes itself without end; begin it with `#pragma once`");
        }
        self.read(lexer::lines(text, file), is_live, depth)
    }

    fn read(&mut self, lines: Vec<Vec<Token>>, is_live: bool, depth: usize) -> Result<()> {
        let (mut branches, mut text) = (Vec::new(), Vec::new());
        for line in lines {
            let is_live = is_live && branches.last().is_none_or(|&branch| branch == Branch::Taken);
            let (hash, name, rest) = match &line[..] {
                [hash, name, rest @ ..] if hash.is("#") => (hash, name, rest),
                [first, ..] if is_live && !first.is("#") => {
                    text.extend(line);
                    continue;
                }
                _ => continue,
            };
            self.program.tokens.extend(self.macros.expand(std::mem::take(&mut text)));
            let mut origin = hash.origin.clone();
            origin.bytes.end = rest.last().unwrap_or(name).origin.bytes.end;
            let operand = rest.first().map_or("", |token| &token.text);
            match &*name.text {
                "if" | "ifdef" | "ifndef" if !is_live => branches.push(Branch::Past),
                "if" | "ifdef" | "ifndef" => branches.push(self.branch(name, rest)),
                "elif" | "else" => match branches.last_mut() {
                    Some(branch @ Branch::Sought) => *branch = self.branch(name, rest),
                    Some(branch) => *branch = Branch::Past,
                    None => {}
                },
                "endif" => drop(branches.pop()),
                // Even where it is skipped, in case the compiler does not skip it.
                "include" => self.include(rest, origin, is_live, depth)?,
                _ if !is_live => {}
                "define" => self.macros.define(rest),
                "undef" => self.macros.undefine(operand),
                "pragma" if operand == "once" => drop(self.once.insert(origin.file)),
                "pragma" => self.program.tokens.push(Token {
                    text: PRAGMA.into(),
                    origin,
                    follows_space: true,
                }),
                _ => {}
            }
        }
        self.program.tokens.extend(self.macros.expand(text));
        Ok(())
    }

    fn branch(&mut self, directive: &Token, rest: &[Token]) -> Branch {
        let is_defined = rest.first().is_some_and(|name| self.macros.is_defined(&name.text));
        let is_taken = match &*directive.text {
            "ifdef" => is_defined,
            "ifndef" => !is_defined,
            "else" => true,
            _ => {
                let expanded = self.macros.expand(self.answer_queries(rest));
                condition::holds(&self.answer_queries(&expanded))
            }
        };
        if is_taken { Branch::Taken } else { Branch::Sought }
    }

    /// Replaces each use of `defined` and `__has_include` by its value.
    fn answer_queries(&self, mut rest: &[Token]) -> Vec<Token> {
        let mut answered = Vec::new();
        while let Some((token, after)) = rest.split_first() {
            rest = after;
            if !token.is_any(&["defined", "__has_include"]) {
                answered.push(token.clone());
                continue;
            }
            let operand;
            (operand, rest) = rest.split_at(lexer::past_group(rest, 0));
            let name = lexer::spell(operand);
            let name = name.trim_matches(['(', ')', ' ', '"', '<', '>']);
            let is_so = match token.is("defined") {
                true => self.macros.is_defined(name),
                false => self
                    .search
                    .users
                    .iter()
                    .chain(&self.search.nvidias)
                    .any(|folder| folder.join(name).is_file()),
            };
            answered.push(Token { text: if is_so { "1" } else { "0" }.into(), ..token.clone() });
        }
        answered
    }

    fn include(
        &mut self,
        operand: &[Token],
        origin: Origin,
        is_live: bool,
        depth: usize,
    ) -> Result<()> {
        let is_computed = operand.first().is_some_and(Token::is_word);
        let operand = if is_computed { &self.macros.expand(operand.to_vec()) } else { operand };
        let operand = lexer::spell(operand).replace('\\', "/");
        let Some(name) =
            operand.strip_prefix(['"', '<']).and_then(|rest| rest.split(['"', '>']).next())
        else {
            return Ok(());
        };
        let beside = self.program.files[origin.file].folder.as_deref();
        let header = self.search.find(name.trim(), beside.filter(|_| operand.starts_with('"')));
        let text = match &header {
            Header::Users(path) => {
                let (file, is_new) = self.open(path, name, origin.file)?;
                self.program.includes.push((origin, header_name(file)));
                let is_read = is_new || (is_live && !self.once.contains(&file));
                return if is_read { self.read_file(file, is_live, depth + 1) } else { Ok(()) };
            }
            // NVIDIA's headers spell NAN as the constant that the checker takes for an unset value.
            Header::Nvidias => format!("#include <{name}>\n#undef NAN\n#define NAN OUTSIZE_NAN\n"),
            Header::StandIn(text) => (*text).into(),
            Header::Missing => String::new(),
        };
        if is_live && !self.program.foreign.iter().any(|known| known == name) {
            self.program.foreign.push(name.into());
            self.program.missing.extend(matches!(header, Header::Missing).then(|| name.into()));
        }
        let stand_in =
            format!("{STAND_IN_FOLDER}{}", if text.is_empty() { "nothing" } else { name });
        self.program.includes.push((origin, stand_in.clone()));
        self.program.stand_ins.insert(stand_in, text);
        Ok(())
    }

    /// A header's index among the files, and whether this is the first that is seen of it.
    fn open(&mut self, path: &Path, name: &str, includer: usize) -> Result<(usize, bool)> {
        let unreadable = |why| error!(Io, "cannot read {}: {why}", path.display());
        let identity = path.canonicalize().map_err(unreadable)?;
        if let Some(&file) = self.known.get(&identity) {
            return Ok((file, false));
        }
        let files = &mut self.program.files;
        let File { folder, shown, .. } = &files[includer];
        let is_beside = folder.as_ref().is_some_and(|folder| folder.join(name) == path);
        let shown = if is_beside { Path::new(shown).with_file_name(name) } else { path.into() };
        let text = fs::read(path).map_err(unreadable)?;
        let folder = path.parent().map(Path::to_owned);
        files.push(File::new(
            &shown.to_string_lossy(),
            folder,
            &String::from_utf8_lossy(&text),
            files,
        ));
        self.known.insert(identity, files.len() - 1);
        Ok((files.len() - 1, true))
    }
}
