//! Runs a PROGRAM's statements. Arrays stay lazy: this only builds the library's graph.

mod assign;
mod attribute;
mod operators;
mod postfix;

use std::collections::HashMap;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use crate::builtins;
use crate::diagnostic::{Diagnostic, Result, did_you_mean, mistake};
use crate::progress;
use crate::syntax::ast::{Expr, ExprKind, Statement, Step};
use crate::value::{Sequence, Value};

pub struct Interpreter<'a> {
    variables: HashMap<&'a str, Value>,
}

impl<'a> Interpreter<'a> {
    pub fn new(variables: HashMap<&'a str, Value>) -> Self {
        Self { variables }
    }

    /// The value of the last statement. That of an assignment is the variable that it changed.
    pub fn run(mut self, earlier: &[Statement<'a>], last: &Statement<'a>) -> Result<Value> {
        for (before, statement) in earlier.iter().enumerate() {
            self.execute(statement)?;
            progress::note_statements(before + 1, earlier.len());
        }
        match last {
            Statement::Expression(expr) => self.evaluate(expr),
            Statement::Assign(targets, _) => {
                self.execute(last).and_then(|()| self.whole(&targets[0]))
            }
            Statement::Augment(target, _) => self.execute(last).and_then(|()| self.whole(target)),
        }
    }

    fn execute(&mut self, statement: &Statement<'a>) -> Result<()> {
        match statement {
            Statement::Expression(expr) => self.evaluate(expr).map(drop),
            Statement::Assign(targets, value) => {
                let value = self.evaluate(value)?;
                targets.iter().try_for_each(|target| self.assign(target, value.clone()))
            }
            Statement::Augment(target, step) => self.augment(target, step),
        }
    }

    fn evaluate(&self, expr: &Expr) -> Result<Value> {
        self.value_of(&expr.kind).map_err(|mistake| mistake.at(expr.span))
    }

    fn value_of(&self, kind: &ExprKind) -> Result<Value> {
        let sequence = |items: &[Expr]| {
            Sequence::new(items.iter().map(|item| self.evaluate(item)).collect::<Result<_>>()?)
        };
        match kind {
            ExprKind::Name(name) => self.lookup(name, false),
            ExprKind::Number(number) => Ok(Value::Number(number.clone())),
            ExprKind::Str(text) => Ok(Value::Str((*text).into())),
            ExprKind::None => Ok(Value::None),
            ExprKind::Ellipsis => Ok(Value::Ellipsis),
            ExprKind::List(items) => sequence(items).map(Value::List),
            ExprKind::Tuple(items) => sequence(items).map(Value::Tuple),
            ExprKind::Slice(parts) => {
                let [start, stop, step] = parts.each_ref().map(|part| self.bound(part.as_ref()));
                Ok(Value::Slice([start?, stop?, step?]))
            }
            ExprKind::Unary(sign, operand) => operators::unary(*sign, &self.evaluate(operand)?),
            ExprKind::Not(operand) => Ok((!truth(&self.evaluate(operand)?)?).into()),
            ExprKind::Arithmetic(first, steps) => {
                steps.iter().try_fold(self.evaluate(first)?, |left, step| {
                    operators::binary(&left, step, &self.evaluate(&step.operand)?)
                })
            }
            ExprKind::Comparison(first, steps) => self.compare(first, steps),
            ExprKind::And(operands) => self.first_that_is(false, operands),
            ExprKind::Or(operands) => self.first_that_is(true, operands),
            ExprKind::Conditional(parts) => {
                let [value, condition, otherwise] = &**parts;
                let holds = truth(&self.evaluate(condition)?).map_err(|m| m.at(condition.span))?;
                self.evaluate(if holds { value } else { otherwise })
            }
            ExprKind::Postfix(base, trailers) => self.postfix(base, trailers),
        }
    }

    fn lookup(&self, name: &str, is_called: bool) -> Result<Value> {
        let found = self.variables.get(name).cloned().or_else(|| builtins::lookup(name));
        found.ok_or_else(|| self.unknown(name, is_called))
    }

    fn unknown(&self, name: &str, is_called: bool) -> Diagnostic {
        let near = did_you_mean(name, self.variables.keys().copied().chain(builtins::names()));
        let bind = format!("to read it from a file, add {name}=FILE after the PROGRAM");
        let help = match builtins::advice(name).or(near) {
            Some(advice) if !is_called && !["end", "math"].contains(&name) => {
                Some(format!("{advice}\nhelp: {bind}"))
            }
            None if !is_called => Some(bind),
            advice => advice,
        };
        let what = if is_called { "function" } else { "name" };
        mistake!("unknown {what} '{name}'").maybe_help(help)
    }

    /// One part of a slice. As in Python, it may lie any distance beyond the axis.
    fn bound(&self, part: Option<&Expr>) -> Result<Option<isize>> {
        let Some(expr) = part else { return Ok(None) };
        let bound: Option<BigInt> = self.evaluate(expr)?.to().map_err(|m| m.at(expr.span))?;
        let farthest = |bound: &BigInt| if bound.is_negative() { isize::MIN } else { isize::MAX };
        Ok(bound.map(|bound| bound.to_isize().unwrap_or(farthest(&bound))))
    }

    /// `a < b < c` is `a < b and b < c`.
    fn compare(&self, first: &Expr, steps: &[Step]) -> Result<Value> {
        let (mut left, mut outcome) = (self.evaluate(first)?, Value::from(true));
        for step in steps {
            if !truth(&outcome).map_err(|mistake| mistake.at(step.span))? {
                break;
            }
            let right = self.evaluate(&step.operand)?;
            outcome = operators::binary(&left, step, &right)?;
            left = right;
        }
        Ok(outcome)
    }

    /// The first operand with this truth, or else the last.
    fn first_that_is(&self, wanted: bool, operands: &[Expr]) -> Result<Value> {
        let mut value = self.evaluate(&operands[0])?;
        for pair in operands.windows(2) {
            if truth(&value).map_err(|mistake| mistake.at(pair[0].span))? == wanted {
                break;
            }
            value = self.evaluate(&pair[1])?;
        }
        Ok(value)
    }
}

fn truth(value: &Value) -> Result<bool> {
    match value {
        Value::Array(array) if array.size() != 1 => Err(value.is_not("one truth value").help(
            "element by element, write & | ~ with each comparison in parentheses, as in \
             (0 < a) & (a < 1), or where(condition, a, b); for one answer, any(a) or all(a)",
        )),
        _ => value.to(),
    }
}
