//! Expressions, from the loosest binding to the tightest.

use super::ast::{Argument, Expr, ExprKind, Operator, Sign, Step, Trailer, TrailerKind};
use super::cursor::Parser;
use super::lexer::Kind;
use crate::diagnostic::{Result, Span, mistake};
use crate::number::Number;

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let value = self.joined("or", ExprKind::Or, Self::conjunction)?;
        if !self.eat("if") {
            return Ok(value);
        }
        let condition = self.joined("or", ExprKind::Or, Self::conjunction)?;
        if !self.eat("else") {
            return Err(self.expected("'else'"));
        }
        let otherwise = self.nested(Self::expression)?;
        Ok(self.finish(start, ExprKind::Conditional(Box::new([value, condition, otherwise]))))
    }

    pub fn finish(&self, start: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr { kind, span: self.since(start) }
    }

    fn conjunction(&mut self) -> Result<Expr<'a>> {
        self.joined("and", ExprKind::And, Self::negation)
    }

    fn joined(
        &mut self,
        word: &str,
        kind: fn(Vec<Expr<'a>>) -> ExprKind<'a>,
        operand: fn(&mut Self) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let first = operand(self)?;
        if self.peek().text != word {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(self.finish(start, kind(operands)))
    }

    fn negation(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.finish(start, ExprKind::Not(Box::new(operand))));
        }
        self.binary(Operator::COMPARISON)
    }

    /// Operators that bind at least as tightly as `level`.
    fn binary(&mut self, level: u8) -> Result<Expr<'a>> {
        let (start, is_comparison) = (self.peek().span, level == Operator::COMPARISON);
        let first = if is_comparison { self.binary(level + 1)? } else { self.unary()? };
        let mut steps = Vec::new();
        while let Some((operator, own)) = Operator::parse(self.peek().text)
            && own >= level
        {
            let span = self.advance().span;
            steps.push(Step { operator, span, operand: self.binary(own + 1)? });
        }
        let kind = if is_comparison { ExprKind::Comparison } else { ExprKind::Arithmetic };
        Ok(if steps.is_empty() { first } else { self.finish(start, kind(first.into(), steps)) })
    }

    fn unary(&mut self) -> Result<Expr<'a>> {
        let sign = match self.peek().text {
            "+" => Sign::Plus,
            "-" => Sign::Minus,
            "~" => Sign::Invert,
            _ => return self.power(),
        };
        let start = self.advance().span;
        let operand = self.nested(Self::unary)?;
        Ok(self.finish(start, ExprKind::Unary(sign, Box::new(operand))))
    }

    fn power(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let base = self.postfix()?;
        let span = self.peek().span;
        if !self.eat("**") {
            return Ok(base);
        }
        let step = Step { operator: Operator::Power, span, operand: self.nested(Self::unary)? };
        Ok(self.finish(start, ExprKind::Arithmetic(Box::new(base), vec![step])))
    }

    fn postfix(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let base = self.atom()?;
        let mut trailers = Vec::new();
        loop {
            let mut opening = self.peek().span;
            let kind = match self.peek().text {
                "(" => TrailerKind::Call(self.bracketed(Self::argument)?.0),
                "[" if self.peek_ahead(1).text == "]" => {
                    return Err(mistake!("expected an index in these brackets").at(opening));
                }
                "[" => TrailerKind::Index(self.group(Self::subscript)?),
                "." => {
                    self.advance();
                    if self.peek().kind != Kind::Name {
                        return Err(self.expected("a name"));
                    }
                    opening = self.peek().span;
                    TrailerKind::Attribute(self.advance().text)
                }
                _ if trailers.is_empty() => return Ok(base),
                _ => return Ok(self.finish(start, ExprKind::Postfix(base.into(), trailers))),
            };
            trailers.push(Trailer { kind, span: self.since(opening) });
        }
    }

    fn argument(&mut self) -> Result<Argument<'a>> {
        let mut keyword = None;
        if self.peek().kind == Kind::Name && self.peek_ahead(1).text == "=" {
            keyword = Some((self.peek().text, self.advance().span));
            self.advance();
        }
        Ok(Argument { keyword, value: self.expression()? })
    }

    fn subscript(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let first = if self.peek().text == ":" { None } else { Some(self.expression()?) };
        let mut parts = match first {
            Some(index) if self.peek().text != ":" => return Ok(index),
            first => [first, None, None],
        };
        for part in &mut parts[1..] {
            if self.eat(":") && !matches!(self.peek().text, ":" | "," | "]") {
                *part = Some(self.expression()?);
            }
        }
        Ok(self.finish(start, ExprKind::Slice(Box::new(parts))))
    }

    /// Brackets around one item, or around a tuple.
    fn group(&mut self, item: fn(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        let start = self.peek().span;
        let (mut items, any_comma) = self.bracketed(item)?;
        let only = items.pop_if(|_| !any_comma);
        Ok(only.unwrap_or_else(|| self.finish(start, ExprKind::Tuple(items))))
    }

    fn atom(&mut self) -> Result<Expr<'a>> {
        let token = self.peek().clone();
        let kind = match (token.kind, token.text) {
            (Kind::Name, name) => ExprKind::Name(name),
            (Kind::Number(number), _) => ExprKind::Number(number),
            (Kind::Str, quoted) => ExprKind::Str(&quoted[1..quoted.len() - 1]),
            (_, word @ ("True" | "False")) => ExprKind::Number(Number::Bool(word == "True")),
            (_, "None") => ExprKind::None,
            (_, "...") => ExprKind::Ellipsis,
            (_, "(") => return self.group(Self::expression),
            (_, "[") => {
                let (items, _) = self.bracketed(Self::expression)?;
                return Ok(self.finish(token.span, ExprKind::List(items)));
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(Expr { kind, span: self.advance().span })
    }
}
