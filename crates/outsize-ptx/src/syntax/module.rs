//! The outermost level of a module.

use super::lexer::Tokens;
use super::{Function, Module, Variable, body, debug, variable};
use crate::error::{Result, refuse};

pub(super) fn parse(tokens: &mut Tokens<'_>) -> Result<Module> {
    header(tokens)?;
    let mut module = Module::default();
    while !tokens.peek().is_empty() {
        let is_extern = tokens.eat(".extern");
        while [".visible", ".weak", ".common"].iter().any(|linkage| tokens.eat(linkage)) {}
        if tokens.eat(".file") {
            module.files.insert(tokens.integer()?, tokens.string()?);
            while tokens.eat(",") {
                tokens.integer()?;
            }
        } else if tokens.eat(".section") {
            debug::section(tokens, &mut module)?;
        } else if tokens.eat(".pragma") || tokens.eat(".alias") {
            tokens.until(";")?;
        } else if matches!(tokens.peek(), ".entry" | ".func") {
            module.functions.push(Function { is_extern, ..function(tokens)? });
        } else if variable::is_next(tokens) {
            module.variables.extend(variable::declaration(tokens)?);
        } else {
            return Err(tokens.unexpected("a function, a variable or a directive"));
        }
    }
    Ok(module)
}

fn header(tokens: &mut Tokens<'_>) -> Result<()> {
    tokens.expect(".version")?;
    tokens.number()?;
    tokens.expect(".target")?;
    tokens.list(Tokens::name)?;
    let line = tokens.line();
    tokens.expect(".address_size")?;
    match tokens.integer()? {
        64 => Ok(()),
        bits => refuse!(line, "addresses have {bits} bits, and only 64 are supported"),
    }
}

fn function(tokens: &mut Tokens<'_>) -> Result<Function> {
    let (line, is_entry) = (tokens.line(), tokens.advance() == ".entry");
    let (results, name, parameters) = (parameters(tokens)?, tokens.name()?, parameters(tokens)?);
    let mut function = Function { name, line, is_entry, results, parameters, ..Default::default() };
    loop {
        if tokens.eat(";") {
            return Ok(function);
        } else if tokens.eat("{") {
            return Ok(Function { body: Some(body::parse(tokens)?), ..function });
        } else if tokens.eat(".maxntid") {
            function.largest_block = Some(extents(tokens)?);
        } else if tokens.eat(".reqntid") {
            function.required_block = Some(extents(tokens)?);
        } else if tokens.eat(".pragma") {
            tokens.until(";")?;
        } else if TUNING.iter().any(|directive| tokens.eat(directive)) {
            extents(tokens)?;
        } else if !tokens.eat(".noreturn") && !tokens.eat(".explicitcluster") {
            return Err(tokens.unexpected("the function's body"));
        }
    }
}

/// Directives with numbers that do not change what a kernel computes.
const TUNING: [&str; 5] =
    [".minnctapersm", ".maxnctapersm", ".maxnreg", ".maxclusterrank", ".reqnctapercluster"];

fn parameters(tokens: &mut Tokens<'_>) -> Result<Vec<Variable>> {
    if tokens.eat("(") { tokens.list_to(")", variable::parameter) } else { Ok(Vec::new()) }
}

fn extents(tokens: &mut Tokens<'_>) -> Result<[u32; 3]> {
    let given = tokens.list(Tokens::integer)?;
    Ok([0, 1, 2].map(|axis| given.get(axis).map_or(1, |&n| n.try_into().unwrap_or(u32::MAX))))
}
