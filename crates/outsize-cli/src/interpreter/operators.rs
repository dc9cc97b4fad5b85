//! Operators: Python's on its own numbers and tuples, and the library's on everything else.

use outsize::{Array, DType, Elementwise, Operand};

use crate::diagnostic::{Result, mistake};
use crate::number::Number;
use crate::syntax::ast::{Operator, Sign, Step};
use crate::value::{Sequence, Value};

pub fn unary(sign: Sign, operand: &Value) -> Result<Value> {
    if let Value::Number(number) = operand {
        return number.signed(sign).map(Value::Number);
    }
    let array: Array = operand.to()?;
    Ok(Value::Array(match sign {
        Sign::Plus => array.positive()?,
        Sign::Minus => array.negative()?,
        Sign::Invert => array.bitwise_invert()?,
    }))
}

pub fn binary(left: &Value, step: &Step, right: &Value) -> Result<Value> {
    let is_inexact = |value: &Value| value.to::<Array>().is_ok_and(|x| x.dtype().is_inexact());
    apply(left, step.operator, right).map_err(|mistake| {
        let help = match step.operator {
            Operator::Xor => Some("^ is exclusive or; a power is written **"),
            Operator::And | Operator::Or => Some(
                "& and | bind more tightly than comparisons, so each of those needs parentheses: \
                 (a > 0) & (a < 1)",
            ),
            _ => None,
        };
        mistake.at(step.span).maybe_help(help.filter(|_| is_inexact(left) || is_inexact(right)))
    })
}

fn apply(left: &Value, operator: Operator, right: &Value) -> Result<Value> {
    use Operator::{Add, Equal, Multiply, NotEqual};
    use Value::{List, Tuple};
    if let (Equal | NotEqual, Some(same)) = (operator, same_description(left, right)?) {
        return Ok((same == (operator == Equal)).into());
    }
    match (left, operator, right) {
        (Value::Number(a), _, Value::Number(b)) => a.apply(operator, b).map(Value::Number),
        (Tuple(a), Add, Tuple(b)) => Value::tuple([&a[..], &b[..]].concat()),
        (Tuple(items), Multiply, count @ Value::Number(_))
        | (count @ Value::Number(_), Multiply, Tuple(items)) => {
            let total = items.len().saturating_mul(count.to()?);
            Sequence::check_size(total)?;
            Value::tuple(items.iter().cycle().take(total).cloned())
        }
        (List(items), Add, List(_))
        | (List(items), Multiply, Value::Number(Number::Int(_)))
        | (Value::Number(Number::Int(_)), Multiply, List(items))
            if reads_as_python(items) =>
        {
            Err(mistake!("this could be Python's joining of lists, or arithmetic on an array")
                .help("write array([...]) for arithmetic, or a tuple to join or repeat: (a,) * 3"))
        }
        _ => Ok(Value::Array(match function(operator) {
            Some(function) => function.apply(&[left.to::<Operand>()?, right.to()?])?,
            None => left.to::<Array>()?.matmul(&right.to()?)?,
        })),
    }
}

/// Whether two dtypes or two shapes are equal. `None` for other values.
fn same_description(left: &Value, right: &Value) -> Result<Option<bool>> {
    Ok(match (left, right) {
        (Value::DType(dtype), other) | (other, Value::DType(dtype)) => {
            Some(*dtype == other.to::<DType>()?)
        }
        (Value::Tuple(_), Value::Tuple(_)) => {
            Some(left.to::<Vec<Number>>()? == right.to::<Vec<_>>()?)
        }
        _ => None,
    })
}

/// Whether this is the list of `[0] * 5` or `[a, b] + [c]`, which nobody means as an array.
fn reads_as_python(items: &[Value]) -> bool {
    items.len() < 2 || items.iter().any(|item| matches!(item, Value::Array(_)))
}

/// `None` for the one operator that is not element-wise.
fn function(operator: Operator) -> Option<Elementwise> {
    Elementwise::named(match operator {
        Operator::Equal => "equal",
        Operator::NotEqual => "not_equal",
        Operator::Less => "less",
        Operator::LessEqual => "less_equal",
        Operator::Greater => "greater",
        Operator::GreaterEqual => "greater_equal",
        Operator::Or => "bitwise_or",
        Operator::Xor => "bitwise_xor",
        Operator::And => "bitwise_and",
        Operator::LeftShift => "bitwise_left_shift",
        Operator::RightShift => "bitwise_right_shift",
        Operator::Add => "add",
        Operator::Subtract => "subtract",
        Operator::Multiply => "multiply",
        Operator::Divide => "divide",
        Operator::FloorDivide => "floor_divide",
        Operator::Remainder => "remainder",
        Operator::Power => "pow",
        Operator::MatMul => return None,
    })
}
