//! Instantiates the C templates for folds.
//!
//! A fold's state is a type `S` with functions `S_start`, `S_merge` and `S_result`. Elements enter
//! it a few at a time, through `S_open`, `S_feed` and `S_close` on an `S_batch`, so that the cost
//! of being accurate is paid once for each batch. A fold that can scan also has `S_join`, for two batches.

use outsize_core::stage::Fold;
use outsize_core::{DType, Kind, Literal, Op};

use super::library::{Library, type_name};

/// No state is larger.
pub(crate) const MAX_STATE_BYTES: usize = 40;

/// The bytes of a chain of so many `links`, for a scan of `dtype`. See `chain.c`.
pub(crate) fn chain_bytes(links: usize, dtype: DType) -> usize {
    let state_bytes = (2 * dtype.itemsize()).max(size_of::<u32>());
    size_of::<u64>() + links * 2 * state_bytes
}

/// The op that combines two results of a fold, and the value that changes nothing under it.
fn monoid(fold: Fold, dtype: DType) -> (Op, Literal) {
    let bits = 8 * dtype.itemsize() as u32;
    let (lowest, highest) = match dtype.kind() {
        Kind::Signed => (Literal::new(-1_i64 << (bits - 1)), Literal::new(i64::MAX >> (64 - bits))),
        Kind::Bool | Kind::Unsigned => (Literal::new(0_u64), Literal::new(u64::MAX)),
        Kind::Float | Kind::Complex => {
            (Literal::new(f64::NEG_INFINITY), Literal::new(f64::INFINITY))
        }
    };
    let (op, identity) = match fold {
        Fold::Sum | Fold::SquaredDeviations => (Op::Add, Literal::new(0)),
        Fold::Prod => (Op::Multiply, Literal::new(1)),
        Fold::Min | Fold::ArgMin => (Op::Minimum, highest),
        Fold::Max | Fold::ArgMax => (Op::Maximum, lowest),
    };
    (op, identity.astype(dtype))
}

impl Library {
    /// The state of a fold, which a group can also merge with `S_share`.
    pub fn shared_fold(&mut self, fold: Fold, dtype: DType) -> String {
        let state = self.fold(fold, dtype);
        self.define(format!("{state}_share"), |_, _| {
            [include_str!("c/exchange.c"), include_str!("c/share.c")].concat().replace("$S", &state)
        });
        state
    }

    /// A type with one batch of the fold `state` for each packet, and its function `S_scan`.
    pub fn scan(&mut self, state: &str) -> String {
        self.define(format!("{state}_packets"), |_, name| {
            let template =
                include_str!("c/scan.c").replace("$EXCHANGE", include_str!("c/exchange.c"));
            template.replace("$S", name).replace("$F", state)
        })
    }

    /// The function that joins a block to a chain of the fold `state`.
    pub fn chain(&mut self, state: &str) -> String {
        self.define(format!("{state}_chain"), |_, _| include_str!("c/chain.c").replace("$S", state))
    }

    /// What `scaled_product.c` needs of a real or complex type.
    fn scaling(&mut self, dtype: DType) {
        self.define(format!("{dtype}_magnitude"), |_, _| {
            let (magnitude, scaled) = match dtype.kind() {
                Kind::Complex => ("fmax(fabs(x.re), fabs(x.im))", "{ldexp(x.re, n), ldexp(x.im, n)}"),
                _ => ("x", "ldexp(x, n)"),
            };
            format!(
                "FUNCTION {real} {dtype}_magnitude({dtype} x) {{ return {magnitude}; }}
                FUNCTION {dtype} {dtype}_times_power_of_2({dtype} x, int n) {{ {dtype} y = {scaled}; return y; }}",
                real = dtype.real()
            )
        });
    }

    fn fold(&mut self, fold: Fold, dtype: DType) -> String {
        self.define(format!("{fold:?}_of_{dtype}").to_lowercase(), |library, name| {
            let template = match (fold, dtype.kind()) {
                (Fold::Sum, Kind::Float) => include_str!("c/compensated_sum.c"),
                (Fold::Sum, Kind::Complex) => include_str!("c/complex_sum.c"),
                (Fold::Prod, Kind::Float | Kind::Complex) => {
                    library.scaling(dtype);
                    include_str!("c/scaled_product.c")
                }
                (Fold::ArgMin | Fold::ArgMax, _) => include_str!("c/position.c"),
                (Fold::SquaredDeviations, _) => include_str!("c/deviations.c"),
                _ => include_str!("c/plain_fold.c"),
            };
            library.instantiate(template, name, fold, dtype)
        })
    }

    fn instantiate(&mut self, template: &str, name: &str, fold: Fold, dtype: DType) -> String {
        let (op, identity) = monoid(fold, dtype);
        let sum = template.contains("$SUM").then(|| self.fold(Fold::Sum, dtype.real()));
        template
            .replace("$SUM", &sum.unwrap_or_default())
            .replace("$COMBINE", &self.op(op, dtype))
            .replace("$IDENTITY", &self.literal(identity))
            .replace("$NO_BETTER", if op == Op::Minimum { ">=" } else { "<=" })
            .replace("$S", name)
            .replace("$T", type_name(dtype))
    }
}
