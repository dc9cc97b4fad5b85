//! What `outsize bench` times, as PROGRAMs that `outsize eval` can run too.

/// What an operation's speed is counted in.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// Each input read once, and each output written once.
    Bytes,
    Flops,
}

impl Unit {
    /// The name of a rate in thousands of millions.
    pub fn giga(self) -> &'static str {
        if self == Self::Bytes { "GB/s" } else { "GFLOP/s" }
    }
}

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub program: &'static str,
    pub unit: Unit,
    pub amount: usize,
    /// The case whose rate is the peak for this one. It comes no later.
    pub peak: &'static str,
}

/// The sizes that follow from a number of elements.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub elements: usize,
    /// Of the square that holds about that many.
    side: usize,
    /// Of the matrices to multiply.
    order: usize,
}

impl Sizes {
    pub fn new(elements: usize) -> Self {
        Self { elements, side: elements.isqrt(), order: elements.isqrt() / 2 }
    }

    /// The name of each input, and the PROGRAM that makes it.
    pub fn inputs(self) -> Vec<(&'static str, String)> {
        let Self { elements, side, order } = self;
        let random = |shape: String, dtype: &str, seed: u32| {
            format!("random(({shape}), dtype={dtype}, seed={seed})")
        };
        let vector = |seed| random(format!("{elements},"), "float32", seed);
        let matrix = |dtype, seed| random(format!("{order}, {order}"), dtype, seed);
        vec![
            ("a", vector(1)),
            ("b", vector(2)),
            ("c", vector(3)),
            ("d", vector(4)),
            ("square", random(format!("{side}, {side}"), "float32", 5)),
            ("rows", random(format!("{}, 60", elements / 60), "float32", 6)),
            ("levels", format!("astype({} * 64, uint8)", vector(7))),
            ("p", matrix("float32", 8)),
            ("q", matrix("float32", 9)),
            ("p64", matrix("float64", 10)),
            ("q64", matrix("float64", 11)),
        ]
    }

    pub fn cases(self) -> Vec<Case> {
        let Self { elements, side, order } = self;
        let (vector, square) = (4 * elements, 4 * side * side);
        let memory =
            |name, program, amount| Case { name, program, unit: Unit::Bytes, amount, peak: "copy" };
        let product = |name, program, peak| Case {
            name,
            program,
            unit: Unit::Flops,
            amount: 2 * order.pow(3),
            peak,
        };
        vec![
            memory("copy", "+a", 2 * vector),
            memory("add", "a + b", 3 * vector),
            memory("fused chain", "a*b + c*d - 2*exp(-a*a)", 5 * vector),
            memory("sum", "sum(a)", vector),
            memory("squared distance", "sum((a - b)**2)", 2 * vector),
            memory("std", "std(a)", vector),
            memory("argmax", "argmax(a)", vector),
            memory("sum of columns", "sum(square, axis=0)", square),
            memory("sum of rows", "sum(square, axis=1)", square),
            memory("sum of short rows", "sum(rows, axis=1)", elements / 60 * 61 * 4),
            memory("transposed copy", "square.T", 2 * square),
            memory("cumsum", "cumsum(a)", 2 * vector),
            memory("bincount", "bincount(levels, minlength=64)", elements),
            memory("histogram", "histogram(a, bins=256, range=(0, 1))[0]", vector),
            product("matmul float32", "p @ q", "matmul float32"),
            product("matmul transposed", "p.T @ q", "matmul float32"),
            product("matmul float64", "p64 @ q64", "matmul float64"),
        ]
    }
}
