//! What a stage computes for each element of a stack.

use outsize_core::stage::{Builder, Value};
use outsize_core::{DType, Kind, Layout, Literal, Op};

use super::Stack;

#[derive(Default)]
pub(super) struct Formula {
    pub builder: Builder,
    /// The round's buffers that it reads.
    pub sources: Vec<usize>,
}

impl Formula {
    pub fn read(&mut self, stack: Stack) -> Value {
        let source = self.source(stack);
        self.builder.load(source, stack.dtype, stack.layout(), None)
    }

    /// The element an int64 number of `rows` below the one that [`read`](Self::read) gives.
    pub fn read_below(&mut self, stack: Stack, rows: Value) -> Value {
        let (own, stride) = (self.builder.index(stack.layout()), self.size(stack.strides[1]));
        let distance = self.map(Op::Multiply, [rows, stride]);
        let (source, position) = (self.source(stack), self.map(Op::Add, [own, distance]));
        self.builder.gather(source, stack.dtype, position)
    }

    fn source(&mut self, stack: Stack) -> usize {
        self.sources.push(stack.buffer);
        self.sources.len() - 1
    }

    pub fn row(&mut self) -> Value {
        self.builder.index(Layout { offset: 0, strides: vec![0, 1, 0] })
    }

    pub fn column(&mut self) -> Value {
        self.builder.index(Layout { offset: 0, strides: vec![0, 0, 1] })
    }

    pub fn constant(&mut self, number: f64, dtype: DType) -> Value {
        self.builder.constant(Literal::new(number).astype(dtype))
    }

    /// An int64 that can change without a new kernel.
    pub fn size(&mut self, size: usize) -> Value {
        self.builder.scalar(Literal::new(size as i64))
    }

    pub fn map<const N: usize>(&mut self, op: Op, operands: [Value; N]) -> Value {
        self.builder.map(op, &operands)
    }

    /// An op whose second operand is a constant.
    pub fn map_with(&mut self, op: Op, value: Value, number: f64) -> Value {
        let number = self.constant(number, self.builder.dtype(value));
        self.map(op, [value, number])
    }

    pub fn zero_unless(&mut self, condition: Value, value: Value) -> Value {
        let zero = self.constant(0.0, self.builder.dtype(value));
        self.builder.select(condition, value, zero)
    }

    /// Drops the imaginary part where the condition holds.
    pub fn real_if(&mut self, condition: Value, value: Value) -> Value {
        let real = self.map(Op::Real, [value]);
        let real = self.builder.cast(real, self.builder.dtype(value));
        self.builder.select(condition, real, value)
    }

    /// Multiplies each part by a real number. A complex product would make NaN of an infinity.
    pub fn scaled(&mut self, value: Value, factor: Value) -> Value {
        if self.builder.dtype(value).kind() != Kind::Complex {
            return self.map(Op::Multiply, [value, factor]);
        }
        let parts = [Op::Real, Op::Imag].map(|part| self.map(part, [value]));
        let parts = parts.map(|part| self.map(Op::Multiply, [part, factor]));
        self.map(Op::Complex, parts)
    }

    /// Zeros the elements unless their row and column compare so.
    pub fn triangle(&mut self, comparison: Op, value: Value) -> Value {
        let place = [self.row(), self.column()];
        let is_inside = self.map(comparison, place);
        self.zero_unless(is_inside, value)
    }

    /// What LAPACK reads of a Hermitian matrix: the lower triangle, with a real diagonal.
    pub fn read_hermitian(&mut self, stack: Stack) -> Value {
        let (value, place) = (self.read(stack), [self.row(), self.column()]);
        let [is_diagonal, is_lower] = [Op::Equal, Op::GreaterEqual].map(|op| self.map(op, place));
        let value = self.real_if(is_diagonal, value);
        self.zero_unless(is_lower, value)
    }
}
