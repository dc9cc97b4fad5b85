//! The names of local variables, from the debugging sections.

use super::Module;
use super::lexer::Tokens;
use crate::error::Result;

/// DWARF's `DW_OP_plus_uconst`.
const PLUS_CONSTANT: u8 = 35;

/// The compiler packs a function's variables into one array. It describes each as that array's
/// symbol, plus an offset, followed by the name, and that is all that is read here.
pub(super) fn section(tokens: &mut Tokens<'_>, module: &mut Module) -> Result<()> {
    tokens.advance();
    tokens.expect("{")?;
    let words = tokens.until("}")?;
    for (at, &array) in words.iter().enumerate().filter(|(_, w)| w.starts_with("__local_depot")) {
        let bytes = words[at + 1..].iter().filter(|word| !matches!(**word, ".b8" | ","));
        if let Some(variable) = variable(bytes.map_while(|word| word.parse().ok())) {
            module.local_names.entry(array.into()).or_default().push(variable);
        }
    }
    Ok(())
}

fn variable(mut bytes: impl Iterator<Item = u8>) -> Option<(u64, String)> {
    bytes.next().filter(|&operation| operation == PLUS_CONSTANT)?;
    let mut offset = 0;
    for shift in (0..35).step_by(7) {
        let byte = bytes.next()?;
        offset |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    let name = bytes.take_while(|byte| byte.is_ascii_graphic()).map(char::from).collect();
    Some((offset, name))
}
