//! Follows directives and expands macros, to see the program as the compiler will.
//!
//! The compiler still does its own preprocessing, on the user's own text. This pass only tells host
//! code from device code. It does not know the macros of NVIDIA's headers, so it may misjudge a
//! condition; an error on a line that it skipped shows that, and it is run again.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use outsize_core::{Result, bail, error};

use super::branches::Branches;
use super::file::File;
use super::headers::{self, Header, PRELUDE, STAND_IN_FOLDER, Search};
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
    /// Each line that was skipped, and the condition that caused it.
    pub skipped: Vec<(Origin, Origin)>,
    /// Directives, and what to put in their place.
    pub rewrites: Vec<(Origin, String)>,
    /// Our own headers, by the names that they are included under.
    pub stand_ins: BTreeMap<String, String>,
    /// The headers that were included and are not the user's.
    pub foreign: Vec<String>,
    /// Those of them that were not found, and so are empty.
    pub missing: Vec<String>,
}

impl Program {
    /// The condition that skipped a line, if it was never read.
    pub fn condition_skipping(&self, file: usize, line: usize) -> Option<&Origin> {
        let line = Origin { file, bytes: self.files[file].line(line)? };
        let (_, condition) = self.skipped.iter().find(|(skipped, _)| skipped.overlaps(&line))?;
        self.tokens.iter().all(|token| !token.origin.overlaps(&line)).then_some(condition)
    }
}

/// The name that one of the user's headers is handed to the compiler under.
pub(super) fn header_name(file: usize) -> String {
    format!("outsize/{file}")
}

/// `misjudged` is the conditions to take the other way.
pub(super) fn read(
    source: &Source,
    options: &Options,
    search: &Search,
    misjudged: &[Origin],
) -> Result<Program> {
    let mut reader = Reader {
        search,
        misjudged,
        program: Program::default(),
        macros: Macros::default(),
        known: HashMap::new(),
        once: HashSet::new(),
    };
    for text in [&*options.predefined].into_iter().chain(PRELUDE).chain([&*options.definitions]) {
        let mut directives = lexer::lines(text, usize::MAX);
        directives.retain(|line| line[0].is("#"));
        reader.read(directives, Branches::new(None), 0)?;
    }
    reader.program.files.push(File::new(&source.name, source.folder.clone(), &source.text, &[]));
    reader.read_file(0, None, 0)?;
    Ok(reader.program)
}

struct Reader<'a> {
    search: &'a Search,
    misjudged: &'a [Origin],
    program: Program,
    macros: Macros,
    /// Each header's index among the files.
    known: HashMap<PathBuf, usize>,
    /// The files that said `#pragma once`.
    once: HashSet<usize>,
}

impl Reader<'_> {
    /// `blame` is the condition that skips the file, if one does.
    fn read_file(&mut self, file: usize, blame: Option<Origin>, depth: usize) -> Result<()> {
        let File { shown, text, .. } = &self.program.files[file];
        if depth > MAX_DEPTH {
            bail!(Value, "{shown} includes itself without end; begin it with `#pragma once`");
        }
        self.read(lexer::lines(text, file), Branches::new(blame), depth)
    }

    fn read(&mut self, lines: Vec<Vec<Token>>, mut branches: Branches, depth: usize) -> Result<()> {
        let mut text = Vec::new();
        for line in lines {
            let (Some(first), Some(last)) = (line.first(), line.last()) else { continue };
            let bytes = first.origin.bytes.start..last.origin.bytes.end;
            let (origin, blame) =
                (Origin { file: first.origin.file, bytes }, branches.blame().cloned());
            if !first.is("#") {
                match blame {
                    Some(condition) => self.program.skipped.push((origin, condition)),
                    None => text.extend(line),
                }
                continue;
            }
            self.program.tokens.extend(self.macros.expand(std::mem::take(&mut text)));
            let [_, name, rest @ ..] = &line[..] else { continue };
            let operand = rest.first().map_or("", |token| &token.text);
            let is_misjudged = self.misjudged.contains(&origin);
            match &*name.text {
                "if" | "ifdef" | "ifndef" => {
                    branches.begin(origin, || self.holds(name, rest) != is_misjudged)
                }
                "elif" | "else" => {
                    branches.go_on(origin, || self.holds(name, rest) != is_misjudged)
                }
                "endif" => branches.end(),
                // Even where it is skipped, in case the compiler does not skip it.
                "include" => self.include(rest, origin, blame, depth)?,
                // The compiler must count lines as we do.
                "line" => self.program.rewrites.push((origin, String::new())),
                _ if blame.is_some() => {}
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

    fn holds(&mut self, directive: &Token, rest: &[Token]) -> bool {
        let is_defined = rest.first().is_some_and(|name| self.macros.is_defined(&name.text));
        match &*directive.text {
            "ifdef" => is_defined,
            "ifndef" => !is_defined,
            "else" => true,
            _ => {
                let expanded = self.macros.expand(self.answer_queries(rest));
                condition::holds(&self.answer_queries(&expanded))
            }
        }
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
            let is_so = if token.is("defined") {
                self.macros.is_defined(name)
            } else {
                self.search.has(name)
            };
            answered.push(Token { text: if is_so { "1" } else { "0" }.into(), ..token.clone() });
        }
        answered
    }

    fn include(
        &mut self,
        operand: &[Token],
        origin: Origin,
        blame: Option<Origin>,
        depth: usize,
    ) -> Result<()> {
        let is_live = blame.is_none();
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
                self.program.rewrites.push((origin, format!("#include \"{}\"", header_name(file))));
                let is_read = is_new || (is_live && !self.once.contains(&file));
                return if is_read { self.read_file(file, blame, depth + 1) } else { Ok(()) };
            }
            Header::Nvidias => format!("#include <{name}>"),
            Header::StandIn(text) => (*text).into(),
            Header::Missing => String::new(),
        };
        if is_live && !self.program.foreign.iter().any(|known| known == name) {
            self.program.foreign.push(name.into());
            self.program.missing.extend(matches!(header, Header::Missing).then(|| name.into()));
        }
        let stand_in =
            format!("{STAND_IN_FOLDER}{}", if text.is_empty() { "nothing" } else { name });
        self.program.rewrites.push((origin, format!("#include \"{stand_in}\"")));
        self.program
            .stand_ins
            .insert(stand_in, if text.is_empty() { text } else { headers::shielded(&text) });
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
        let (shown, text) = (shown.to_string_lossy(), String::from_utf8_lossy(&text));
        files.push(File::new(&shown, folder, &text, files));
        self.known.insert(identity, files.len() - 1);
        Ok((files.len() - 1, true))
    }
}
