//! The program less its host code. What is plainly the host's goes at once; the rest goes when the
//! compiler finds an error in it. Every line that is left keeps its number and its columns.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lexer::{Origin, Token};
use super::log::{Diagnostic, Place};
use super::outline::{Declaration, Outline, Side};
use super::preprocess::Program;

pub(super) struct Draft<'a> {
    pub program: &'a Program,
    outline: &'a Outline,
    /// The declarations that were left out, each with its errors if that was why.
    omitted: BTreeMap<usize, Vec<Diagnostic>>,
    is_token_omitted: Vec<bool>,
}

impl<'a> Draft<'a> {
    /// `is_device_default` says that what has no annotation may be for the device.
    pub fn new(program: &'a Program, outline: &'a Outline, is_device_default: bool) -> Self {
        let is_token_omitted = vec![false; program.tokens.len()];
        let mut draft = Self { program, outline, omitted: BTreeMap::new(), is_token_omitted };
        for (index, declaration) in outline.declarations.iter().enumerate() {
            if declaration.side == Side::Host && !is_device_default {
                draft.omit(index, None);
            }
        }
        draft
    }

    fn omit(&mut self, declaration: usize, why: Option<&Diagnostic>) {
        self.is_token_omitted[self.outline.declarations[declaration].tokens.clone()].fill(true);
        self.omitted.entry(declaration).or_default().extend(why.cloned());
    }

    /// Leaves out all that these errors fall in, except device code. Says whether there was any.
    pub fn omit_failed(&mut self, errors: &[Diagnostic]) -> bool {
        let mut failed = Vec::new();
        for error in
            errors.iter().filter(|error| !error.message.starts_with("static assertion failed"))
        {
            let mut holders: Vec<_> = self
                .tokens_at(&error.place)
                .filter_map(|token| self.outline.holder(token))
                .collect();
            holders.dedup();
            holders.retain(|&holder| self.outline.declarations[holder].side != Side::Device);
            failed.extend(holders.into_iter().map(|holder| (holder, error)));
        }
        failed.iter().for_each(|&(holder, error)| self.omit(holder, Some(error)));
        let distinct: BTreeMap<_, _> =
            failed.iter().map(|&(_, error)| (&error.message, error)).collect();
        distinct.values().for_each(|error| self.omit_typedefs_sharing(error));
        !failed.is_empty()
    }

    /// The compiler stops at a hundred errors, and a header such as OpenGL's has thousands of
    /// typedefs that lack the same few types.
    fn omit_typedefs_sharing(&mut self, error: &Diagnostic) {
        let (Program { files, tokens, .. }, all) = (self.program, &self.outline.declarations);
        let Some(name) = error.unknown_name(files) else { return };
        let kept =
            || all.iter().enumerate().filter(|(_, one)| !self.is_token_omitted[one.tokens.start]);
        if !error.message.starts_with("identifier") || kept().any(|(_, one)| one.declares(name)) {
            return;
        }
        let lacks_it = |tokens: &[Token]| {
            let has = |text| tokens.iter().any(|token| token.is(text));
            tokens[0].is("typedef") && has(name) && !has("{") && !has("::")
        };
        let mut reached = 0;
        let failing = kept().filter(|(_, one)| {
            // Within a class, the name may be a template's parameter.
            let is_outermost = one.tokens.start >= reached;
            reached = reached.max(one.tokens.end);
            is_outermost && lacks_it(&tokens[one.tokens.clone()])
        });
        for index in failing.map(|(index, _)| index).collect::<Vec<_>>() {
            self.omit(index, Some(error));
        }
    }

    /// The token at a place, or all that a macro there expands to.
    fn tokens_at(&self, place: &Place) -> impl Iterator<Item = usize> {
        let tokens = &self.program.tokens;
        let kept = (0..tokens.len()).filter(|&at| !self.is_token_omitted[at]);
        let nearest = || {
            let &Place::Users { file, line, column } = place else { return None };
            let Range { start, end } = self.program.files[file].line(line)?;
            let mut columns = self.program.files[file].text[start..end].char_indices();
            let offset = columns.nth(column.unwrap_or(0)).map_or(end, |(offset, _)| start + offset);
            let line = Origin { file, bytes: start..end };
            let on_line =
                kept.clone().map(|at| &tokens[at].origin).filter(|one| one.overlaps(&line));
            on_line.min_by_key(|one| (one.bytes.start > offset, one.bytes.start.abs_diff(offset)))
        };
        let origin = nearest();
        kept.filter(move |&at| Some(&tokens[at].origin) == origin)
    }

    /// A declaration of `name` that was left out, and its errors. One that had errors comes first.
    pub fn omission_of(&self, name: &str) -> Option<(&Declaration, &[Diagnostic])> {
        let omitted =
            self.omitted.iter().map(|(&index, why)| (&self.outline.declarations[index], &why[..]));
        let declaring = omitted.filter(|(one, _)| one.declares(name));
        declaring.min_by_key(|(_, why)| why.is_empty())
    }

    /// The text of each file.
    pub fn texts(&self) -> Vec<String> {
        let Program { files, tokens, rewrites, .. } = self.program;
        let mut edits = vec![BTreeMap::new(); files.len()];
        for (origin, text) in rewrites {
            edits[origin.file].insert(origin.bytes.start, (origin.bytes.end, text.clone()));
        }
        let mut is_omitted = self.is_token_omitted.iter();
        for group in tokens.chunk_by(|one, next| one.origin == next.origin) {
            // A macro may make a kernel and its launcher at once. It gives way to what is kept.
            let kept =
                group.iter().zip(is_omitted.by_ref()).filter(|(_, is_omitted)| !**is_omitted);
            let kept: Vec<_> = kept.map(|(token, _)| &*token.text).collect();
            if let [Token { origin, .. }, ..] = group
                && kept.len() < group.len()
            {
                edits[origin.file].insert(origin.bytes.start, (origin.bytes.end, kept.join(" ")));
            }
        }
        files.iter().zip(edits).map(|(file, edits)| edit(&file.text, edits)).collect()
    }
}

/// Each edit is a start, an end and a replacement, which is padded with spaces and line breaks.
fn edit(text: &str, edits: BTreeMap<usize, (usize, String)>) -> String {
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (start, (end, replacement)) in edits {
        let start = start.max(done);
        edited += &text[done..start];
        edited += &replacement;
        done = end.max(start);
        edited.extend(text[start..done].chars().map(|c| if c == '\n' { c } else { ' ' }));
    }
    edited + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::super::choice::Menu;
    use super::super::headers::Search;
    use super::super::options::Options;
    use super::super::{Source, preprocess};
    use super::*;

    #[test]
    fn a_program_with_any_part_cut_out_keeps_its_lines() {
        let text = "#if A ( 1 ) \n #else \n #define F( a , ... ) a ## a # a ; } \n namespace n { \
            template < class T = F ( x \n ) > struct S < T > { S ( ) : a { 1 } { } bool operator \
            < ( S ) ; } ; extern \"C\" { __global__ void n :: k ( int ( * a ) [ 2 ] , T < 3 > = { \
            } ) { R\"( é )\" ; } /* \n */ f ( ) { k < 1 > <<< \n #include \\\n <a> \n #endif";
        let words: Vec<_> = text.split(' ').collect();
        let search = Search { users: Vec::new(), nvidias: Vec::new() };
        let lengths = [1, 2, 3, 5, 9, words.len()];
        for (start, length) in
            (0..words.len()).flat_map(|start| lengths.map(|length| (start, length)))
        {
            let text =
                [&words[..start], &words[words.len().min(start + length)..]].concat().join(" ");
            let source = Source { text, ..Source::default() };
            let program = preprocess::read(&source, &Options::default(), &search, &[]).unwrap();
            let outline = Outline::of(&program.tokens);
            let menu = Menu { file: "", kernels: &outline.kernels, tokens: &program.tokens };
            assert!(menu.choose(Some("absent")).is_err());
            let lines = |text: &str| text.matches('\n').count();
            let drafted = &Draft::new(&program, &outline, false).texts()[0];
            assert_eq!(lines(drafted), lines(&program.files[0].text), "{}", source.text);
        }
    }
}
