//! Writes a kernel in C from a program and its form. It never sees a size or a value.

mod folds;
mod library;
mod nest;
mod parameter;
mod scan;
mod sweep;
mod tiled;
mod values;

use outsize_core::stage::Program;

use crate::plan::{Form, THREADS};
pub(crate) use folds::MAX_STATE_BYTES;
use library::Library;
pub(crate) use parameter::{Parameter, Quantity};

/// The name of every generated kernel.
pub(crate) const ENTRY: &std::ffi::CStr = c"stage";

/// A kernel's text, and what to pass it.
pub(crate) struct Source {
    pub text: String,
    pub parameters: Vec<Parameter>,
}

pub(crate) fn generate(program: &Program, form: &Form) -> Source {
    let mut writer = Writer { program, form, library: Library::default(), parameters: Vec::new() };
    let body = match &form.tiles {
        Some(tiles) => writer.tiled(tiles),
        None => writer.nest(),
    };
    let Writer { library, parameters, .. } = writer;
    let Form { index_bits: bits, lanes, unroll, .. } = form;
    let declarations: Vec<_> = parameters.iter().map(|one| one.declaration(program)).collect();
    let text = format!(
        "{dialect}
        #define THREADS {THREADS}
        #define LANES {lanes}
        #define PACKETS {unroll}
        #define ROWS {rows}
        typedef int{bits} index;
        typedef uint{bits} uindex;
        #define MUL_HIGH MUL_HIGH_{bits}
        {common}
        {library}
        KERNEL {entry}({declarations}) {{
        {body}
        }}",
        dialect = include_str!("c/cuda.h"),
        common = include_str!("c/common.c"),
        rows = form.rows_per_thread(),
        library = library.text(),
        entry = ENTRY.to_string_lossy(),
        declarations = declarations.join(", "),
    );
    Source { text: indent(&text), parameters }
}

/// A kernel being written. Its methods return pieces of the body, and note here the functions and
/// parameters that those use.
struct Writer<'a> {
    program: &'a Program,
    form: &'a Form,
    library: Library,
    parameters: Vec<Parameter>,
}

impl Writer<'_> {
    /// The name of a parameter, which the kernel now takes.
    fn take(&mut self, parameter: impl Into<Parameter>) -> String {
        let parameter = parameter.into();
        if !self.parameters.contains(&parameter) {
            self.parameters.push(parameter);
        }
        parameter.name()
    }
}

/// One line for each item.
fn lines<T>(items: impl IntoIterator<Item = T>, line: impl FnMut(T) -> String) -> String {
    items.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Lays the text out by its braces, for whoever reads a compiler's message.
fn indent(text: &str) -> String {
    let mut depth = 0;
    lines(text.lines().map(str::trim).filter(|line| !line.is_empty()), |line| {
        let margin = "    ".repeat(depth - usize::from(line.starts_with('}')));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        margin + line
    })
}
