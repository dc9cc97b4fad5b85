//! Instantiates the template for matrix products.

use outsize_core::{Kind, Op};

use super::library::{Library, type_name};
use super::{Dialect, indent, prelude};
use crate::plan::{DEPTH, GemmForm};

pub(crate) fn gemm(form: &GemmForm, dialect: Dialect) -> String {
    let GemmForm { dtype, column_major, side, held: [rows, columns] } = *form;
    let (sum, mut library) = (form.sum_dtype(), Library::default());
    let run = (16 / sum.itemsize()).min(rows).min(columns);
    let multiply_add = match sum.kind() {
        Kind::Complex => format!(
            "{}(fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im)))",
            library.op(Op::Complex, sum.real())
        ),
        _ => "fma(a, b, c)".into(),
    };
    let kernel = include_str!("c/gemm.c")
        .replace("$MULTIPLY_ADD", &multiply_add)
        .replace("$ADD", &library.op(Op::Add, sum))
        .replace("$ZERO", &library.zero(sum))
        .replace("$WIDEN", &library.cast(dtype, sum))
        .replace("$NARROW", &library.cast(sum, dtype))
        .replace("$PACKET", &library.packet(sum, run))
        .replace("$SUM", type_name(sum))
        .replace("$T", type_name(dtype));
    let [a_is_across, b_is_across] = [column_major[0], !column_major[1]].map(u8::from);
    indent(&format!(
        "{prelude}
        #define SIDE {side}
        #define ROWS {rows}
        #define COLUMNS {columns}
        #define RUN {run}
        #define DEPTH {DEPTH}
        #define A_IS_ACROSS {a_is_across}
        #define B_IS_ACROSS {b_is_across}
        {library}
        {kernel}",
        prelude = prelude(dialect, side * side, 64),
        library = library.text(),
    ))
}
