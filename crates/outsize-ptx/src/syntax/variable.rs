//! Declarations of registers, parameters and memory.

use super::lexer::Tokens;
use super::{Operand, Space, Variable};
use crate::arithmetic::Type;
use crate::error::{Result, refuse};

fn space(directive: &str) -> Option<Space> {
    Some(match directive {
        ".reg" => Space::Register,
        ".param" => Space::Parameter,
        ".local" => Space::Local,
        ".shared" => Space::Shared,
        ".const" => Space::Constant,
        ".global" => Space::Global,
        _ => return None,
    })
}

pub(super) fn is_next(tokens: &Tokens<'_>) -> bool {
    space(tokens.peek()).is_some()
}

pub(super) fn declaration(tokens: &mut Tokens<'_>) -> Result<Vec<Variable>> {
    let kind = kind(tokens)?;
    let variables = tokens.list(|tokens| declarator(tokens, kind.clone()))?;
    tokens.expect(";").map(|()| variables)
}

pub(super) fn parameter(tokens: &mut Tokens<'_>) -> Result<Variable> {
    if !matches!(tokens.peek(), ".param" | ".reg") {
        return Err(tokens.unexpected("a parameter"));
    }
    let kind = kind(tokens)?;
    declarator(tokens, kind)
}

/// All that comes before the name.
fn kind(tokens: &mut Tokens<'_>) -> Result<Variable> {
    let line = tokens.line();
    let Some(own_space) = space(tokens.advance()) else { refuse!(line, "expected a variable") };
    let (mut element, mut lanes) = (None, 1);
    while let Some(word) = tokens.peek().strip_prefix('.') {
        match (tokens.advance(), Type::parse(word)) {
            (_, Some(parsed)) => element = Some(parsed),
            (".texref" | ".samplerref" | ".surfref", _) => element = Type::parse("u64"),
            (".align", _) => drop(tokens.integer()?),
            (".attribute", _) => drop(tokens.until(")")?),
            (".v2", _) => lanes = 2,
            (".v4", _) => lanes = 4,
            (directive, _) if directive == ".ptr" || space(directive).is_some() => {}
            (directive, _) => refuse!(line, "'{directive}' is not a type"),
        }
    }
    let Some(element) = element else { return Err(tokens.unexpected("a type")) };
    Ok(Variable {
        name: String::new(),
        line,
        space: own_space,
        element,
        bytes: u64::from(element.bits.div_ceil(8)) * lanes,
        is_array: lanes > 1,
        numbered: None,
        initial: Vec::new(),
    })
}

fn declarator(tokens: &mut Tokens<'_>, kind: Variable) -> Result<Variable> {
    let mut variable = Variable { line: tokens.line(), name: tokens.name()?, ..kind };
    if tokens.eat("<") {
        variable.numbered = Some(tokens.integer()?);
        tokens.expect(">")?;
    }
    while tokens.eat("[") {
        let extent = if tokens.peek() == "]" { 0 } else { tokens.integer()? };
        (variable.bytes, variable.is_array) = (variable.bytes.saturating_mul(extent), true);
        tokens.expect("]")?;
    }
    if tokens.eat("=") {
        variable.initial = initialiser(tokens)?;
        let given = variable.initial.len() as u64 * u64::from(variable.element.bits.div_ceil(8));
        match variable.bytes {
            0 => variable.bytes = given,
            bytes if given > bytes => {
                refuse!(variable.line, "{} has {bytes} bytes, but is given {given}", variable.name)
            }
            _ => {}
        }
    }
    Ok(variable)
}

/// The values in order, however they are nested.
fn initialiser(tokens: &mut Tokens<'_>) -> Result<Vec<Operand>> {
    let (mut values, mut depth) = (Vec::new(), 0_usize);
    loop {
        while tokens.eat("{") {
            depth += 1;
        }
        if tokens.peek() != "}" {
            values.push(value(tokens)?);
        }
        while depth > 0 && tokens.eat("}") {
            depth -= 1;
        }
        if depth == 0 {
            return Ok(values);
        }
        tokens.expect(",")?;
    }
}

fn value(tokens: &mut Tokens<'_>) -> Result<Operand> {
    if tokens.is_name() {
        return address(tokens);
    }
    match tokens.number()? {
        Operand::Integer(mask) if tokens.eat("(") => {
            let address = address(tokens)?;
            tokens.expect(")").map(|()| Operand::Masked(mask, address.into()))
        }
        number => Ok(number),
    }
}

/// A global's generic address is its own, so `generic(name)` is `name`.
fn address(tokens: &mut Tokens<'_>) -> Result<Operand> {
    let mut name = tokens.name()?;
    if name == "generic" && tokens.eat("(") {
        name = tokens.name()?;
        tokens.expect(")")?;
    }
    Ok(Operand::Name(name, tokens.offset()?))
}
