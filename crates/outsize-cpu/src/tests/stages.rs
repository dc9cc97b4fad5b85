//! Seeded random stages against the reference, in shapes that cross every seam.

use outsize_core::DType::{self, *};
use outsize_core::stage::{Fold, Value};
use outsize_core::{Literal, Op};

use super::*;

const SHAPES: &[&[usize]] = &[
    &[],
    &[1],
    &[5],
    &[4097],
    &[40_001],
    &[3, 5],
    &[2, 17_000],
    &[9000, 3],
    &[1500, 16],
    &[400, 60],
    &[17, 2100],
    &[131, 257],
    &[300, 41, 3],
    &[5, 70, 67],
    &[20, 2, 500],
    &[7, 1, 9, 11, 13],
    &[2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2],
];

/// A stage under construction, with its buffers.
struct Draft {
    random: Random,
    builder: Builder,
    shape: Vec<usize>,
    inner: Vec<bool>,
    sources: Vec<Buffer>,
    lens: Vec<usize>,
}

impl Draft {
    fn new(shape: &[usize], seed: u64) -> Self {
        let mut random = Random(seed);
        let inner = shape.iter().map(|_| random.below(3) > 0).collect();
        let (sources, lens) = (Vec::new(), Vec::new());
        Self { random, builder: Builder::default(), shape: shape.to_vec(), inner, sources, lens }
    }

    /// A layout over the axes that `moves`, often dense, and the length of its buffer.
    fn layout(&mut self, moves: &[bool]) -> (Layout, usize) {
        let mut axes: Vec<_> = (0..moves.len()).rev().filter(|&axis| moves[axis]).collect();
        if self.random.below(3) == 0 {
            axes.sort_by_cached_key(|_| self.random.bits());
        }
        let is_plain = self.random.below(2) == 0 || axes.len() > 3;
        let (mut strides, mut reach) = (vec![0; moves.len()], 1);
        for axis in axes {
            let step = if is_plain { 1 } else { self.random.pick(&[1, 1, -1, 2, -3]) };
            strides[axis] = reach * step;
            reach = (reach * step * self.shape[axis] as isize).abs() + isize::from(!is_plain);
        }
        let mut layout = Layout { offset: 0, strides };
        layout.offset = 1 - layout.span(&self.shape).start();
        let len = *layout.span(&self.shape).end() as usize + 2;
        (layout, len)
    }

    fn broadcast_layout(&mut self) -> (Layout, usize) {
        let is_whole = self.random.below(2) == 0;
        let moves: Vec<_> =
            self.shape.iter().map(|_| is_whole || self.random.below(2) == 0).collect();
        self.layout(&moves)
    }

    /// A new source of small whole numbers, whose sums are exact.
    fn source(&mut self, dtype: DType, len: usize) -> usize {
        let numbers: Vec<_> = (-20i64..=20).map(|n| Literal::new(n).astype(dtype)).collect();
        let mut bytes: Vec<u8> = Vec::with_capacity(len * dtype.itemsize());
        (0..len).for_each(|_| bytes.extend(self.random.pick(&numbers).bytes()));
        self.sources.push(adopt(bytes));
        self.sources.len() - 1
    }

    fn load(&mut self, dtype: DType) -> Value {
        let (layout, len) = self.broadcast_layout();
        let source = self.source(dtype, len);
        self.builder.load(source, dtype, layout, None)
    }

    /// A load that runs off both ends of its buffer, with another value there.
    fn guarded_load(&mut self, dtype: DType) -> Value {
        let (mut layout, len) = self.broadcast_layout();
        layout.offset -= len as isize / 3;
        let (source, other) = (self.source(dtype, len / 3), self.load(dtype));
        let builder = &mut self.builder;
        let (at, end) =
            (builder.index(layout.clone()), builder.scalar(Literal::new(len as u64 / 3)));
        let at = builder.cast(at, UInt64);
        let inside = builder.map(Op::Less, &[at, end]);
        let loaded = builder.load(source, dtype, layout, Some(inside));
        builder.select(inside, loaded, other)
    }

    fn leaf(&mut self, dtype: DType) -> Value {
        match self.random.below(7) {
            0 => self.builder.scalar(Literal::new(3u8).astype(dtype)),
            1 => self.guarded_load(dtype),
            2 => {
                let index = self.random.pick(&[Int8, UInt16, Int32, UInt64]);
                let (index, table) = (self.load(index), self.source(dtype, 15));
                self.builder.gather(table, dtype, index)
            }
            _ => self.load(dtype),
        }
    }

    fn expression(&mut self, dtype: DType) -> Value {
        let mut value = self.leaf(dtype);
        for _ in 0..self.random.below(3) {
            let other = if self.random.below(4) == 0 { value } else { self.leaf(dtype) };
            value = self.builder.map(Op::Add, &[value, other]);
        }
        value
    }

    fn store(&mut self, value: Value, per_row: bool) {
        let moves: Vec<_> = self.inner.iter().map(|&inner| !(inner && per_row)).collect();
        let (layout, len) = self.layout(&moves);
        self.builder.store(value, layout);
        self.lens.push(len);
    }

    fn count(&mut self, value: Value) {
        self.builder.count(value);
        self.lens.push(self.random.pick(&[0, 1, 13, 2000, 50_000]));
    }

    fn check(self) {
        let stage = self.builder.finish(&self.shape, &self.inner);
        let want = reference::evaluate(&stage, &self.sources, &self.lens);
        assert!(run(&stage, &self.sources, &self.lens) == want, "{stage:?}");
    }
}

fn for_each_draft(build: impl Fn(&mut Draft)) {
    for (seed, shape) in (0..).zip(SHAPES.iter().cycle().take(12 * SHAPES.len())) {
        let mut draft = Draft::new(shape, seed);
        build(&mut draft);
        draft.check();
    }
}

#[test]
fn maps() {
    for_each_draft(|draft| {
        if draft.random.below(4) > 0 {
            draft.inner.fill(true);
        }
        let dtype = draft.random.pick(DType::ALL);
        let value = draft.expression(dtype);
        for _ in 0..=draft.random.below(3) {
            let to = if draft.random.below(2) == 0 { dtype } else { draft.random.pick(DType::ALL) };
            let converted = draft.builder.cast(value, to);
            draft.store(converted, false);
        }
    });
}

#[test]
fn reductions_beside_other_outputs() {
    for_each_draft(|draft| {
        let dtype = draft.random.pick(&[Bool, Int8, UInt16, Int32, UInt64, Float32, Float64]);
        let value = draft.expression(dtype);
        for _ in 0..=draft.random.below(3) {
            let fold = match draft.random.pick(&[Fold::Min, Fold::Max, Fold::ArgMin, Fold::ArgMax])
            {
                _ if dtype != Bool && draft.random.below(3) == 0 => Fold::Sum,
                fold => fold,
            };
            let result = draft.builder.reduce(fold, value);
            draft.store(result, true);
        }
        match draft.random.below(3) {
            0 if dtype.is_integer() => draft.count(value),
            1 => draft.store(value, false),
            _ => {}
        }
    });
}

#[test]
fn rows_swept_several_times() {
    for_each_draft(|draft| {
        let dtype = draft.random.pick(&[UInt8, Int16, Int32, Int64]);
        let (first, weight) = (draft.expression(dtype), draft.leaf(dtype));
        let mut value = first;
        for _ in 0..=draft.random.below(3) {
            let fold = draft.random.pick(&[Fold::Sum, Fold::Prod, Fold::Max]);
            let result = draft.builder.reduce(fold, value);
            let inverse = draft.builder.map(Op::BitwiseInvert, &[result]);
            let scaled = draft.builder.map(Op::Multiply, &[inverse, weight]);
            value = draft.builder.map(Op::Subtract, &[first, scaled]);
            draft.store(inverse, true);
        }
        if draft.random.below(3) == 0 { draft.count(value) } else { draft.store(value, false) }
    });
}

#[test]
fn scans() {
    for_each_draft(|draft| {
        let along = draft.random.below(draft.shape.len().max(1));
        draft.inner = (0..draft.shape.len()).map(|axis| axis == along).collect();
        let dtype =
            draft.random.pick(&[Int8, Int32, UInt64, Float32, Float64, Complex64, Complex128]);
        let (mut fold, mut value) = (Fold::Sum, draft.expression(dtype));
        if dtype.is_integer() && draft.random.below(2) == 0 {
            // Odd numbers never multiply to zero.
            let one = draft.builder.constant(Literal::new(1u8).astype(dtype));
            (fold, value) = (Fold::Prod, draft.builder.map(Op::BitwiseOr, &[value, one]));
        }
        let (layout, len) = draft.layout(&vec![true; draft.shape.len()]);
        draft.builder.scan(fold, value, layout);
        draft.lens.push(len);
    });
}
