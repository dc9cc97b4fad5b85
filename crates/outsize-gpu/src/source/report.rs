//! Words the errors that are left when no more host code can be taken out.

use super::draft::Draft;
use super::file::File;
use super::headers::Search;
use super::log::{Diagnostic, Place};

/// Later errors mostly follow from the first.
const MAX_SHOWN: usize = 5;

pub(super) fn report(
    draft: &Draft,
    errors: &[Diagnostic],
    search: &Search,
    cuda_major: u32,
) -> String {
    let files = &draft.program.files;
    let causes = causes(draft, errors);
    let mut lines: Vec<_> =
        causes.iter().take(MAX_SHOWN).map(|error| explain(draft, error)).collect();
    if causes.len() > MAX_SHOWN {
        lines.push(format!("and {} more", causes.len() - MAX_SHOWN));
    }
    let lacks_something = |error: &&Diagnostic| {
        error.message.starts_with("cannot open")
            || error.message.starts_with("no operator")
            || error.unknown_name(files).is_some_and(|name| draft.omission_of(name).is_none())
    };
    if causes.iter().any(lacks_something) {
        lines.extend(missing_headers(draft, search, cuda_major));
    }
    lines.join("\n")
}

/// If a name is missing only because we left it out, the reason that we did is the real error.
fn causes<'a>(draft: &'a Draft, errors: &'a [Diagnostic]) -> Vec<&'a Diagnostic> {
    let files = &draft.program.files;
    let (mut causes, mut traced) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = without_echoes(errors, files).rev().collect();
    while let Some(error) = pending.pop() {
        let name = error.unknown_name(files);
        match name.and_then(|name| draft.omission_of(name)) {
            Some((_, why @ [_, ..])) if !why.contains(error) => {
                if !traced.contains(&name) {
                    traced.push(name);
                    pending.extend(why.iter().rev());
                }
            }
            _ if causes.contains(&error) => {}
            _ => causes.push(error),
        }
    }
    if causes.is_empty() { errors.iter().collect() } else { causes }
}

/// If a function's first parameter has an unknown type, the compiler takes the function for a
/// variable, and fills the line with errors. Only the one that names the type is of use.
fn without_echoes<'a>(
    errors: &'a [Diagnostic],
    files: &[File],
) -> impl DoubleEndedIterator<Item = &'a Diagnostic> {
    let line = |error: &Diagnostic| match error.place {
        Place::Users { file, line, .. } => Some((file, line)),
        _ => None,
    };
    let is_misread = |error: &Diagnostic| {
        error.message.ends_with("does not apply here")
            || error.message.starts_with("incomplete type \"void\"")
    };
    let lines = errors.chunk_by(move |one, next| line(one) == line(next));
    let useful = lines.flat_map(move |errors| {
        match errors.iter().find(|error| error.unknown_name(files).is_some()) {
            Some(cause) if errors.iter().any(is_misread) => std::slice::from_ref(cause),
            _ => errors,
        }
    });
    useful.filter(|error| error.place != Place::Name)
}

fn explain(draft: &Draft, error: &Diagnostic) -> String {
    let shown = error.show(&draft.program.files);
    match advice(draft, error) {
        Some(advice) => format!("{shown}\nnote: {advice}"),
        None => shown,
    }
}

fn advice(draft: &Draft, error: &Diagnostic) -> Option<String> {
    const MASKLESS: [&str; 7] =
        ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__any", "__all", "__ballot"];
    let (files, tokens) = (&draft.program.files, &draft.program.tokens);
    if error.message.starts_with("device-side kernel launch") {
        return Some("a kernel that launches another is not supported".into());
    }
    let name = error.unknown_name(files)?;
    if MASKLESS.contains(&name) {
        let mask = "which first takes a mask of lanes, such as 0xffffffff";
        return Some(format!("GPUs since Volta have only `{name}_sync`, {mask}"));
    }
    let (declaration, []) = draft.omission_of(name)? else { return None };
    let first = &tokens[declaration.tokens.start];
    let (what, remedy) = match declaration.is_function {
        _ if first.is("texture") => ("a texture reference, which CUDA 12 removed", "read an array"),
        true => ("a host function, which a kernel cannot call", "mark it `__device__`"),
        false => (
            "a host variable, which a kernel cannot use",
            "pass it as an argument, or make it `const` or `__device__`",
        ),
    };
    let File { shown, text, .. } = &files[first.origin.file];
    let line = text[..first.origin.bytes.start].matches('\n').count() + 1;
    Some(format!("`{name}` at {shown}:{line} is {what}; {remedy}"))
}

fn missing_headers(draft: &Draft, search: &Search, cuda_major: u32) -> Vec<String> {
    let lacking = |name: &String| search.wheels_lacking(name, cuda_major);
    let nvidias = draft.program.foreign.iter().filter_map(|name| Some((name, lacking(name)?)));
    let install = nvidias.max_by_key(|(_, wheels)| wheels.len()).map(|(name, wheels)| {
        format!(
            "note: <{name}> needs NVIDIA's headers; run `pip install {wheels}` in the \
             active Python environment"
        )
    });
    let others = draft.program.missing.iter().filter(|name| lacking(name).is_none());
    let others = others.map(String::as_str).collect::<Vec<_>>().join(", ");
    let skipped = (!others.is_empty()).then(|| {
        format!(
            "note: these headers were not found and were taken as empty: {others}; if device \
             code needs one, name its folder with -I"
        )
    });
    install.into_iter().chain(skipped).collect()
}
