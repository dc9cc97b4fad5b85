//! The syntax tree. Runs such as `a + b + c` and `x.T[0].sum()` are flat lists, so that its depth
//! is that of the brackets, however long the PROGRAM.

use crate::diagnostic::Span;
use crate::number::Number;

#[derive(Debug)]
pub enum Statement<'a> {
    Expression(Expr<'a>),
    /// `a = b = value`
    Assign(Vec<Expr<'a>>, Expr<'a>),
    /// `target += value`
    Augment(Expr<'a>, Step<'a>),
}

impl Statement<'_> {
    pub fn span(&self) -> Span {
        match self {
            Self::Expression(value) | Self::Assign(_, value) => value.span,
            Self::Augment(target, step) => target.span.to(step.operand.span),
        }
    }
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    Name(&'a str),
    Number(Number),
    Str(&'a str),
    None,
    Ellipsis,
    List(Vec<Expr<'a>>),
    Tuple(Vec<Expr<'a>>),
    /// `start:stop:step`
    Slice(Box<[Option<Expr<'a>>; 3]>),
    Unary(Sign, Box<Expr<'a>>),
    Not(Box<Expr<'a>>),
    /// Each step is applied to the result so far.
    Arithmetic(Box<Expr<'a>>, Vec<Step<'a>>),
    /// `a < b <= c`
    Comparison(Box<Expr<'a>>, Vec<Step<'a>>),
    And(Vec<Expr<'a>>),
    Or(Vec<Expr<'a>>),
    /// `[0] if [1] else [2]`
    Conditional(Box<[Expr<'a>; 3]>),
    Postfix(Box<Expr<'a>>, Vec<Trailer<'a>>),
}

/// An operator and its right operand.
#[derive(Debug)]
pub struct Step<'a> {
    pub operator: Operator,
    pub span: Span,
    pub operand: Expr<'a>,
}

#[derive(Debug)]
pub struct Trailer<'a> {
    pub kind: TrailerKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TrailerKind<'a> {
    Attribute(&'a str),
    Call(Vec<Argument<'a>>),
    Index(Expr<'a>),
}

#[derive(Debug)]
pub struct Argument<'a> {
    pub keyword: Option<(&'a str, Span)>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Plus,
    Minus,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Or,
    Xor,
    And,
    LeftShift,
    RightShift,
    Add,
    Subtract,
    Multiply,
    MatMul,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

impl Operator {
    pub const COMPARISON: u8 = 0;

    /// Each operator's symbol, and how tightly it binds.
    const TABLE: &[(Self, &str, u8)] = &[
        (Self::Equal, "==", Self::COMPARISON),
        (Self::NotEqual, "!=", Self::COMPARISON),
        (Self::Less, "<", Self::COMPARISON),
        (Self::LessEqual, "<=", Self::COMPARISON),
        (Self::Greater, ">", Self::COMPARISON),
        (Self::GreaterEqual, ">=", Self::COMPARISON),
        (Self::Or, "|", 1),
        (Self::Xor, "^", 2),
        (Self::And, "&", 3),
        (Self::LeftShift, "<<", 4),
        (Self::RightShift, ">>", 4),
        (Self::Add, "+", 5),
        (Self::Subtract, "-", 5),
        (Self::Multiply, "*", 6),
        (Self::MatMul, "@", 6),
        (Self::Divide, "/", 6),
        (Self::FloorDivide, "//", 6),
        (Self::Remainder, "%", 6),
        (Self::Power, "**", 7),
    ];

    /// The operator that `text` spells, and its precedence.
    pub fn parse(text: &str) -> Option<(Self, u8)> {
        Self::TABLE.iter().find(|row| row.1 == text).map(|row| (row.0, row.2))
    }

    pub fn symbol(self) -> &'static str {
        Self::TABLE.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }
}
