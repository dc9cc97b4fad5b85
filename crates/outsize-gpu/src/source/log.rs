//! Reads the compiler's log.

use super::file::File;
use super::lexer::is_in_word;

/// Where NVRTC puts the expressions whose mangled names were asked for.
const NAME_MAP: &str = "__nv_name_map";

/// The numbers of the warnings that hint at a fault: a zero divisor, an overflow, a bad shift, a
/// subscript out of range, a format that does not fit its arguments, `=` for `==`, a value used
/// before it is set, a missing `return`, and a pointer to a dead local.
const TELLING: [u32; 13] = [39, 179, 61, 62, 63, 175, 181, 224, 225, 187, 549, 940, 1056];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Its column, counted from 0, is lost if the fault was met inside a header that is not theirs.
    Users { file: usize, line: usize, column: Option<usize> },
    /// The kernel's name.
    Name,
    /// A header that is not the user's, or no file at all.
    Elsewhere(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub place: Place,
    pub message: String,
    /// The instance of a template in which it was met.
    pub instance: Option<String>,
}

#[derive(Default)]
pub(super) struct Log {
    pub errors: Vec<Diagnostic>,
    /// Only those that hint at a fault in the user's code.
    pub warnings: Vec<Diagnostic>,
}

impl Log {
    pub fn read(text: &str, files: &[File]) -> Self {
        let (mut log, lines) = (Self::default(), text.lines().collect::<Vec<_>>());
        for entry in lines.chunk_by(|_, next| next.starts_with(' ') || next.contains("): note ")) {
            let Some((file, line, severity, message)) = split_heading(entry[0]) else {
                let is_error = ["error", "fatal"].iter().any(|word| entry[0].contains(word));
                if is_error && !entry[0].contains("detected in the compilation") {
                    let (place, message) = match entry[0].strip_prefix("At end of source: error: ")
                    {
                        Some(message) => {
                            (format!("{}: error at its end: ", files[0].shown), message)
                        }
                        None => (String::new(), entry[0]),
                    };
                    let (place, message) = (Place::Elsewhere(place), message.into());
                    log.errors.push(Diagnostic { place, message, instance: None });
                }
                continue;
            };
            let diagnostic = Diagnostic::read(file, line, message, &entry[1..], files);
            let is_telling = |number| severity == format!("warning #{number}-D");
            if severity.contains("error") {
                log.errors.push(diagnostic);
            } else if TELLING.iter().any(is_telling)
                && matches!(diagnostic.place, Place::Users { .. })
            {
                log.warnings.push(diagnostic);
            }
        }
        log
    }
}

/// Splits `file(line): severity: message`.
fn split_heading(heading: &str) -> Option<(&str, usize, &str, &str)> {
    let (place, rest) = heading.split_once("): ")?;
    let ((file, line), (severity, message)) = (place.rsplit_once('(')?, rest.split_once(": ")?);
    Some((file, line.parse().ok()?, severity, message))
}

impl Diagnostic {
    /// Under a heading come more of the message, the source line, a caret, notes and instances.
    fn read(file: &str, line: usize, message: &str, rest: &[&str], files: &[File]) -> Self {
        let caret = rest.iter().position(|line| line.trim() == "^");
        let more = rest[..caret.unwrap_or(0).saturating_sub(1)].iter();
        let message = more.fold(message.to_owned(), |text, line| text + "\n    " + line.trim());
        let users = |alias: &str, line, column| {
            let file = files.iter().position(|file| file.alias == alias)?;
            Some(Place::Users { file, line, column })
        };
        let context: Vec<_> = rest.iter().filter(|line| line.contains(" at line ")).collect();
        let caller = context.iter().find_map(|step| {
            let place = step.rsplit_once(" at line ")?.1;
            let (line, alias) = place.split_once(" of ").unwrap_or((place, file));
            users(alias.trim(), line.trim().parse().ok()?, None)
        });
        let column = caret.map(|caret| rest[caret].trim_end().chars().count().saturating_sub(3));
        let own = users(file, line, column);
        let instance =
            context.iter().find_map(|step| step.split('"').nth(1)).filter(|_| own.is_some());
        let place = own.or(caller).unwrap_or_else(|| match file == NAME_MAP {
            true => Place::Name,
            false => Place::Elsewhere(format!("{file}:{line}: error: ")),
        });
        Self { place, message, instance: instance.map(str::to_owned) }
    }

    /// The name that it says is not declared, if that is what it says.
    pub fn unknown_name<'a>(&'a self, files: &'a [File]) -> Option<&'a str> {
        let says = |words: &[&str]| words.iter().any(|words| self.message.contains(words));
        if says(&["is undefined", "has no member", "has no \""]) {
            return self.message.rsplit('"').nth(1);
        }
        if says(&["is not a template"]) {
            return self.message.split(' ').next();
        }
        let Place::Users { file, line, column: Some(column) } = self.place else { return None };
        let text = &files[file].text[files[file].line(line)?];
        let word = text[text.char_indices().nth(column)?.0..].split(|c| !is_in_word(c)).next();
        word.filter(|_| says(&["namespace name", "class or struct name", "not a type name"]))
    }

    /// Its first line.
    pub fn heading(&self, severity: &str, files: &[File]) -> String {
        match &self.place {
            &Place::Users { file, line, .. } => {
                format!("{}:{line}: {severity}: {}", files[file].shown, self.message)
            }
            Place::Elsewhere(prefix) => format!("{prefix}{}", self.message),
            Place::Name => self.message.clone(),
        }
    }

    /// As an error, with the line as the user wrote it.
    pub fn show(&self, files: &[File]) -> String {
        let mut text = self.heading("error", files);
        if let Place::Users { file, line, column } = self.place
            && let Some(bytes) = files[file].line(line).filter(|bytes| !bytes.is_empty())
        {
            let source = &files[file].text[bytes];
            text += &format!("\n  {source}");
            if let Some(column) = column.filter(|&column| column <= source.chars().count()) {
                let indent = source.chars().take(column).map(|c| if c == '\t' { c } else { ' ' });
                text += &format!("\n  {}^", indent.collect::<String>());
            }
        }
        text.extend(self.instance.iter().map(|instance| format!("\n  in {instance}")));
        text
    }
}
