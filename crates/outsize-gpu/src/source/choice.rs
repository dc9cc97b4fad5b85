//! Picks the kernel that the user means.

use outsize_core::{Error, Result, bail, error};

use super::kernel::{Declared, Kernel, spell_type};
use super::lexer::{self, Token};
use super::signature::{Parameter, Passing};

pub(super) struct Choice<'a> {
    /// More than one only for overloaded templates, which the compiler chooses among.
    kernels: Vec<&'a Kernel>,
    /// As a user writes it.
    pub name: String,
    /// As the compiler takes it.
    pub expression: String,
}

/// The kernels of a program.
pub(super) struct Menu<'a> {
    pub file: &'a str,
    pub kernels: &'a [Kernel],
    pub tokens: &'a [Token],
}

impl<'a> Menu<'a> {
    pub fn choose(&self, wanted: Option<&str>) -> Result<Choice<'a>> {
        let (file, all) = (self.file, self.kernels.iter().collect::<Vec<_>>());
        if all.is_empty() {
            bail!(Value, "{file} defines no kernel: none of its functions is marked `__global__`");
        }
        let Some(wanted) = wanted else {
            return self.only(&all).unwrap_or_else(|| {
                Err(self.ask(format!("{file} has {} kernels", all.len()), &all))
            });
        };
        let tokens = lexer::tokens(wanted.trim_start().trim_start_matches("::"));
        let split = tokens.iter().position(|token| token.is_any(&["<", "("]));
        let (name, rest) = tokens.split_at(split.unwrap_or(tokens.len()));
        let (name, rest) = (spell_type(name), spell_type(rest));
        let fits = |kernel: &&Kernel| match rest.chars().next() {
            Some('<') => kernel.template.is_some(),
            Some(_) => kernel.template.is_none() && kernel.types() == rest,
            None => true,
        };
        let mut named: Vec<_> = self.kernels.iter().filter(fits).collect();
        let is_exact = named.iter().any(|kernel| kernel.name == name);
        named.retain(|kernel| {
            kernel.name == name || (!is_exact && kernel.name.ends_with(&format!("::{name}")))
        });
        match &named[..] {
            [] => Err(self.ask(format!("{file} has no kernel `{wanted}`"), &all)),
            [first, ..]
                if rest.starts_with('<') && named.iter().all(|one| one.name == first.name) =>
            {
                let name = format!("{}{rest}", first.name);
                Ok(Choice { kernels: named, expression: name.clone(), name })
            }
            _ => self.only(&named).unwrap_or_else(|| {
                Err(self.ask(
                    format!("`{wanted}` could mean {} kernels of {file}", named.len()),
                    &named,
                ))
            }),
        }
    }

    /// The only one that is not a template, or else the only one.
    fn only(&self, kernels: &[&'a Kernel]) -> Option<Result<Choice<'a>>> {
        let plain: Vec<_> = kernels.iter().filter(|kernel| kernel.template.is_none()).collect();
        let (kernel, expression) = match (&plain[..], kernels) {
            (&[&kernel], _) if self.is_overloaded(kernel) => {
                (kernel, format!("(void (*){}){}", kernel.types(), kernel.name))
            }
            (&[&kernel], _) => (kernel, kernel.name.clone()),
            ([], &[template]) => return Some(self.instance(template)),
            _ => return None,
        };
        Some(Ok(Choice { kernels: vec![kernel], name: self.label(kernel), expression }))
    }

    /// The one instance that the program launches, or else the one with all its defaults.
    fn instance(&self, kernel: &'a Kernel) -> Result<Choice<'a>> {
        let has_defaults = kernel.template.iter().flatten().all(|one| one.has_default);
        let name = match &kernel.launches(self.tokens)[..] {
            [arguments] => format!("{}{arguments}", kernel.name),
            [] if has_defaults => format!("{}<>", kernel.name),
            _ => bail!(Value, "{}", self.explain_template(kernel)),
        };
        Ok(Choice { kernels: vec![kernel], expression: name.clone(), name })
    }

    /// The error for a choice that the compiler refused.
    pub fn refusal(&self, choice: &Choice, why: &str) -> Error {
        let refusal = format!("{} has no kernel `{}`", self.file, choice.name);
        match choice.kernels.iter().find(|kernel| kernel.template.is_some()) {
            Some(kernel) => error!(Value, "{refusal}: {}", self.explain_template(kernel)),
            None => error!(Value, "{refusal}: {why}"),
        }
    }

    fn explain_template(&self, kernel: &Kernel) -> String {
        let declare = |one: &Declared| {
            let words = [Some(spell_type(&one.type_tokens)), one.name.clone()];
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let parameters: Vec<_> = kernel.template.iter().flatten().map(declare).collect();
        let (name, parameters, example) = (&kernel.name, parameters.join(", "), self.label(kernel));
        format!(
            "`{name}` is a template of <{parameters}>; give all its arguments, as in \
             --kernel '{example}'"
        )
    }

    fn ask(&self, problem: String, kernels: &[&Kernel]) -> Error {
        let list: String =
            kernels.iter().map(|kernel| format!("\n  --kernel '{}'", self.label(kernel))).collect();
        error!(Value, "{problem}; choose one of:{list}")
    }

    /// A name that picks this kernel. For a template it is an example.
    fn label(&self, kernel: &Kernel) -> String {
        let example = |one: &Declared| match one.type_tokens.first() {
            Some(word) if word.is_any(&["typename", "class"]) => "float",
            Some(word) if word.is("bool") => "true",
            _ => "32",
        };
        match &kernel.template {
            Some(list) => format!(
                "{}<{}>",
                kernel.name,
                list.iter().map(example).collect::<Vec<_>>().join(", ")
            ),
            None if self.is_overloaded(kernel) => format!("{}{}", kernel.name, kernel.types()),
            None => kernel.name.clone(),
        }
    }

    fn is_overloaded(&self, kernel: &Kernel) -> bool {
        self.kernels.iter().filter(|other| other.name == kernel.name).count() > 1
    }
}

impl Choice<'_> {
    /// Gives the compiler's account of the parameters their names and types from the source.
    pub fn parameters(&self, passings: Vec<Passing>) -> Vec<Parameter> {
        let kernel = self.kernels.iter().find(|kernel| kernel.parameters.len() == passings.len());
        let kernel = kernel.or(self.kernels.first());
        let arguments = self.name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        let mut declared = kernel.into_iter().flat_map(|kernel| {
            let fixed = kernel.parameters.iter().take_while(|one| !one.is_pack());
            fixed.map(|one| (one.name.clone(), kernel.written(one, arguments.unwrap_or_default())))
        });
        let describe = |(index, passing): (usize, Passing)| {
            let (name, written) = declared.next().unwrap_or_else(|| (None, "...".into()));
            let name = name.unwrap_or_else(|| format!("argument {}", index + 1));
            Parameter { name, written, passing }
        };
        passings.into_iter().enumerate().map(describe).collect()
    }
}
