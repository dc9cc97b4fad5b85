//! Statements, which end at `;` or at the end of a line.

use super::ast::{Expr, ExprKind, Operator, Statement, Step};
use super::cursor::Parser;
use super::lexer::Kind;
use crate::diagnostic::Result;

pub fn parse(source: &str) -> Result<Vec<Statement<'_>>> {
    let mut parser = Parser::new(source)?;
    let mut statements = Vec::new();
    loop {
        while parser.eat(";") || parser.eat("\n") {}
        if parser.peek().kind == Kind::End {
            return Ok(statements);
        }
        statements.push(parser.statement()?);
        if !parser.at_statement_end() {
            return Err(parser.expected("an operator or the end of the statement"));
        }
    }
}

impl<'a> Parser<'a> {
    fn at_statement_end(&self) -> bool {
        matches!(self.peek().kind, Kind::End | Kind::Newline) || self.peek().text == ";"
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let mut last = self.bare_tuple()?;
        if let Some((operator, _)) = self.peek().text.strip_suffix('=').and_then(Operator::parse) {
            let span = self.advance().span;
            let operand = self.bare_tuple()?;
            return Ok(Statement::Augment(last, Step { operator, span, operand }));
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            targets.push(std::mem::replace(&mut last, self.bare_tuple()?));
        }
        Ok(if targets.is_empty() {
            Statement::Expression(last)
        } else {
            Statement::Assign(targets, last)
        })
    }

    /// An expression, or several between commas.
    fn bare_tuple(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let first = self.expression()?;
        if self.peek().text != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !self.at_statement_end() && self.peek().text != "=" {
            items.push(self.expression()?);
        }
        Ok(self.finish(start, ExprKind::Tuple(items)))
    }
}
