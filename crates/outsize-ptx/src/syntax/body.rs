//! The statements of a function.

use super::lexer::Tokens;
use super::{Instruction, Operand, Position, Statement, variable};
use crate::error::{Result, refuse};

/// Bounds the search for a name.
const DEEPEST: usize = 256;

/// All after a function's opening brace.
pub(super) fn parse(tokens: &mut Tokens<'_>) -> Result<Vec<Statement>> {
    let (mut body, mut depth) = (Vec::new(), 0);
    loop {
        if tokens.eat("{") {
            depth += 1;
            if depth > DEEPEST {
                refuse!(tokens.line(), "braces are nested more than {DEEPEST} deep");
            }
            body.push(Statement::Open);
        } else if tokens.eat("}") {
            let Some(outer) = depth.checked_sub(1) else { return Ok(body) };
            depth = outer;
            body.push(Statement::Close);
        } else if tokens.eat(".loc") {
            body.push(loc(tokens)?);
        } else if tokens.eat(".pragma") {
            tokens.until(";")?;
        } else if tokens.eat(".extern") || variable::is_next(tokens) {
            body.extend(variable::declaration(tokens)?.into_iter().map(Statement::Declare));
        } else if !tokens.eat(";") {
            body.extend(statement(tokens)?);
        }
    }
}

fn loc(tokens: &mut Tokens<'_>) -> Result<Statement> {
    fn position(tokens: &mut Tokens<'_>) -> Result<Position> {
        Ok([tokens.integer()?, tokens.integer()?, tokens.integer()?])
    }
    let (at, mut inlined_at) = (position(tokens)?, None);
    while tokens.eat(",") {
        if tokens.eat("inlined_at") {
            inlined_at = Some(position(tokens)?);
        } else {
            tokens.expect("function_name")?;
            tokens.advance();
            tokens.offset()?;
        }
    }
    Ok(Statement::Loc { at, inlined_at })
}

fn statement(tokens: &mut Tokens<'_>) -> Result<Option<Statement>> {
    let (line, mut guard) = (tokens.line(), None);
    if tokens.eat("@") {
        let runs_if = !tokens.eat("!");
        guard = Some((tokens.name()?, runs_if));
    }
    if !tokens.is_name() {
        return Err(tokens.unexpected("an instruction"));
    }
    let name = tokens.name()?;
    if guard.is_some() || !tokens.eat(":") {
        let operands = tokens.list_to(";", operand)?;
        return Ok(Some(Statement::Instruction(Instruction {
            line,
            guard,
            opcode: name,
            operands,
        })));
    }
    Ok(if tokens.eat(".callprototype") || tokens.eat(".calltargets") {
        tokens.until(";").map(|_| None)?
    } else if tokens.eat(".branchtargets") {
        Some(Statement::BranchTargets { name, labels: tokens.list_to(";", Tokens::name)? })
    } else {
        Some(Statement::Label(name))
    })
}

fn operand(tokens: &mut Tokens<'_>) -> Result<Operand> {
    if tokens.eat("{") {
        tokens.list_to("}", plain).map(Operand::Vector)
    } else if tokens.eat("(") {
        tokens.list_to(")", plain).map(Operand::List)
    } else if tokens.eat("[") {
        let base = if tokens.is_name() { Operand::Name(tokens.name()?, 0) } else { plain(tokens)? };
        if tokens.eat(",") {
            return tokens.until("]").map(|_| Operand::Texel);
        }
        let offset = tokens.offset()?;
        tokens.expect("]").map(|()| Operand::Address(base.into(), offset))
    } else {
        plain(tokens)
    }
}

fn plain(tokens: &mut Tokens<'_>) -> Result<Operand> {
    if tokens.eat("!") {
        return tokens.name().map(Operand::Not);
    }
    if !tokens.is_name() {
        return tokens.number();
    }
    let name = tokens.name()?;
    if tokens.eat("|") {
        return Ok(Operand::Pair(name, tokens.name()?));
    }
    Ok(Operand::Name(name, tokens.offset()?))
}
