//! Instantiates the templates for sorting, compacting and scattering.

use outsize_core::{Complex64, DType, Literal, Op};

use super::library::{Library, type_name};
use super::{Dialect, indent, prelude};
use crate::plan::{Cargo, Order, Pass, PassForm};

pub(crate) fn pass(form: &PassForm, dialect: Dialect) -> String {
    let ordered = |template: &str, order| with_order(template, order, form.digit_bits);
    let sorting_tiles = |template, order, cargo| {
        let template = [include_str!("c/pass/sort_tile.c"), template].concat();
        with_cargo(&ordered(&template, order), cargo, "uint32")
    };
    let kernel = match form.pass {
        Pass::RankRows(order) => ordered(include_str!("c/pass/rank_rows.c"), order),
        Pass::SortRows { order, cargo, .. } => {
            sorting_tiles(include_str!("c/pass/sort_rows.c"), order, cargo)
        }
        Pass::CountDigits { order, .. } => ordered(include_str!("c/pass/count_digits.c"), order),
        Pass::AddUp => include_str!("c/pass/add_up.c").into(),
        Pass::MoveByDigit(order, cargo) => {
            sorting_tiles(include_str!("c/pass/move_by_digit.c"), order, cargo)
        }
        Pass::Compact(cargo) => with_cargo(include_str!("c/pass/compact.c"), cargo, "int64"),
        Pass::ReplaceRuns(bytes) => {
            include_str!("c/pass/replace_runs.c").replace("$CARGO", &format!("bytes{bytes}"))
        }
        Pass::AddRuns(dtype) => with_sums(include_str!("c/pass/add_runs.c"), dtype),
    };
    indent(&format!(
        "{prelude}
        #define ITEMS {items}
        {common}
        {kernel}",
        prelude = prelude(dialect, form.threads, 32),
        items = form.items,
        common = include_str!("c/pass/common.c"),
    ))
}

fn with_order(template: &str, order: Order, digit_bits: usize) -> String {
    let infinity = match order {
        Order::Floats(DType::Float16) => 0x7c00,
        Order::Floats(DType::Float32) => f32::INFINITY.to_bits().into(),
        _ => f64::INFINITY.to_bits(),
    };
    let text = format!(
        "#define DIGIT_BITS {digit_bits}
        #define ORDER_OF_INTEGERS {integers}
        #define ORDER_OF_FLOATS {floats}
        {key}
        {template}",
        integers = u8::from(matches!(order, Order::Integers(_))),
        floats = u8::from(matches!(order, Order::Floats(_))),
        key = include_str!("c/pass/key.c").replace("$INFINITY", &format!("{infinity:#x}u")),
    );
    text.replace("$BITS", &format!("uint{}", 8 * order.bytes()))
}

fn with_cargo(template: &str, cargo: Cargo, position_type: &str) -> String {
    let c_type = match cargo {
        Cargo::Positions => position_type.into(),
        _ => format!("bytes{}", cargo.bytes().max(1)),
    };
    format!(
        "#define CARRIES_POSITIONS {positions}
        #define CARRIES_VALUES {values}
        {kernel}",
        positions = u8::from(cargo == Cargo::Positions),
        values = u8::from(matches!(cargo, Cargo::Values(_))),
        kernel = template.replace("$CARGO", &c_type),
    )
}

fn with_sums(template: &str, dtype: DType) -> String {
    let (sum, mut library) = (Pass::sum_dtype(dtype), Library::default());
    // Adding a positive zero would change a negative one.
    let nothing = Literal::new(Complex64::new(-0.0, -0.0)).astype(sum);
    let kernel = template
        .replace("$ADD", &library.op(Op::Add, sum))
        .replace("$NOTHING", &library.literal(nothing))
        .replace("$WIDEN", &library.cast(dtype, sum))
        .replace("$NARROW", &library.cast(sum, dtype))
        .replace("$SUM", type_name(sum))
        .replace("$T", type_name(dtype));
    [library.text(), &kernel].concat()
}
