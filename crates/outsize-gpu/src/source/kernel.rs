//! A kernel as its source declares it.

use super::lexer::{self, Token, past_group};
use super::shape::{ATTRIBUTES, Shape, past_angles, split_list};

const RESTRICTIONS: [&str; 4] = ["__restrict__", "__restrict", "__grid_constant__", "register"];
const QUALIFIERS: [&str; 6] = ["const", "volatile", "struct", "union", "enum", "::"];
const TYPE_WORDS: [&str; 11] = [
    "void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
    "class",
];

pub(super) struct Kernel {
    /// With its namespaces.
    pub name: String,
    /// Its template's parameters, if it is a template.
    pub template: Option<Vec<Declared>>,
    pub parameters: Vec<Declared>,
}

/// A parameter of a function or a template.
pub(super) struct Declared {
    pub name: Option<String>,
    pub type_tokens: Vec<Token>,
    pub has_default: bool,
}

impl Kernel {
    /// The kernel that a declaration defines. A specialisation goes by its template.
    pub fn read(tokens: &[Token], shape: &Shape, scopes: &[String]) -> Option<Self> {
        let is_specialisation = shape.template.as_ref().is_some_and(|list| list.is_empty());
        if !shape.has_body || is_specialisation || !shape.has(tokens, &["__global__"]) {
            return None;
        }
        let (list, mut name) =
            (shape.parameters.clone()?, shape.function_name(tokens)?.text.to_string());
        let mut before = &tokens[..list.start.saturating_sub(2)];
        while let [rest @ .., scope, colons] = before
            && colons.is("::")
            && !scope.is("void")
        {
            (name, before) = (format!("{}::{name}", scope.text), rest);
        }
        let scopes =
            scopes.iter().filter(|scope| !scope.is_empty()).map(|scope| format!("{scope}::"));
        let declare = |list| split_list(list).into_iter().map(Declared::read).collect();
        Some(Self {
            name: scopes.chain([name]).collect(),
            template: shape.template.clone().map(|list| declare(&tokens[list])),
            parameters: match &tokens[list] {
                [only] if only.is("void") => Vec::new(),
                list => declare(list),
            },
        })
    }

    /// Its parameters' types, in parentheses.
    pub fn types(&self) -> String {
        let types: Vec<_> =
            self.parameters.iter().map(|one| spell_type(&one.type_tokens)).collect();
        format!("({})", types.join(", "))
    }

    /// Each different `<...>` that the program launches it with.
    pub fn launches(&self, tokens: &[Token]) -> Vec<String> {
        let (name, mut launches) = (self.name.rsplit("::").next().unwrap_or_default(), Vec::new());
        for open in (1..tokens.len()).filter(|&at| tokens[at].is("<") && tokens[at - 1].is(name)) {
            let end = past_angles(tokens, open);
            let arguments = spell_type(&tokens[open..end]);
            if tokens.get(end).is_some_and(|next| next.is("<<<") || next.is("<<"))
                && !launches.contains(&arguments)
            {
                launches.push(arguments);
            }
        }
        launches
    }

    /// A parameter's type, with what is between the brackets of `name<...>` filled in.
    pub fn written(&self, parameter: &Declared, template_arguments: &str) -> String {
        let arguments = lexer::tokens(template_arguments);
        let bound: Vec<_> = self.template.iter().flatten().zip(split_list(&arguments)).collect();
        let fill = |token: &Token| {
            let binding = bound.iter().find(|(one, _)| one.name.as_deref() == Some(&token.text));
            binding.map_or(vec![token.clone()], |(_, argument)| argument.to_vec())
        };
        spell_type(&parameter.type_tokens.iter().flat_map(fill).collect::<Vec<_>>())
    }
}

impl Declared {
    fn read(tokens: &[Token]) -> Self {
        let mut declared = Self { name: None, type_tokens: Vec::new(), has_default: false };
        let (mut at, mut has_type) = (0, false);
        while let Some(token) = tokens.get(at) {
            let is_attribute = token.is_any(&ATTRIBUTES);
            let next = match &*token.text {
                "<" => past_angles(tokens, at),
                "[" => past_group(tokens, at),
                _ if is_attribute => past_group(tokens, at + 1),
                _ => at + 1,
            };
            let is_word =
                token.is_word() && !token.is_any(&QUALIFIERS) && !token.is_any(&RESTRICTIONS);
            let is_free = is_word && !is_attribute && !token.is_any(&TYPE_WORDS);
            let is_scoped = [at.wrapping_sub(1), next]
                .iter()
                .any(|&at| tokens.get(at).is_some_and(|token| token.is("::")));
            if token.is("=") {
                declared.has_default = true;
                break;
            } else if has_type && is_free && !is_scoped && declared.name.is_none() {
                declared.name = Some(token.text.to_string());
            } else if !token.is_any(&RESTRICTIONS) {
                declared.type_tokens.extend_from_slice(&tokens[at..next]);
            }
            (at, has_type) = (next, has_type || is_word);
        }
        declared
    }

    pub fn is_pack(&self) -> bool {
        self.type_tokens.last().is_some_and(|token| token.is("..."))
    }
}

/// Spaces a type in one way, however it was typed: `const float *`.
pub(super) fn spell_type(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        let follows_word = text.ends_with(|c| lexer::is_in_word(c) || c == '>');
        let stands_apart =
            token.text.starts_with(lexer::is_in_word) || token.is_any(&["*", "&", "("]);
        text += if (follows_word && stands_apart) || text.ends_with(',') { " " } else { "" };
        text += &token.text;
    }
    text
}
