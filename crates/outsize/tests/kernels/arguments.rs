//! Arguments against a kernel's real signature.

use outsize::DType::*;
use outsize::kernel::{Argument, FindingKind, Launch};
use outsize::{Array, Complex, DType, ErrorKind};

use crate::*;

fn input(dtype: DType) -> Argument {
    Argument::input(&Array::ones(&[4], dtype).unwrap())
}

/// Passes `argument` for a parameter `p` of a type, and gives `expression` as a double.
fn pass(declared: &str, expression: &str, argument: Argument) -> Result<f64> {
    let source = format!(
        "struct Line {{ float slope; double offset; char sign; }};
        enum Mode {{ Off, On }};
        __global__ void take({declared} p, double *y) {{ *y = {expression}; }}"
    );
    let arguments = [argument, Argument::output(&[1], Float64)];
    Ok(result(&kernel(&source), &Launch::new(1, 1), &arguments)?[0])
}

fn line() -> Argument {
    let fields = [Argument::scalar(2_f32), Argument::scalar(30_f64), Argument::scalar(-1_i8)];
    Argument::fields(fields).unwrap()
}

#[test]
fn what_can_give_no_wrong_answer_is_accepted() {
    everywhere(|| {
        let pair = Argument::scalar(Complex::new(1_f32, 2.0));
        for (declared, expression, argument, expected) in [
            ("float", "p", Argument::number(0.1), f64::from(0.1_f32)),
            ("double", "p", Argument::number(3), 3.0),
            ("size_t", "p", Argument::number(1_u64 << 40), 2_f64.powi(40)),
            ("unsigned", "p", Argument::scalar(5_i32), 5.0),
            ("short", "p", Argument::scalar(-5_i16), -5.0),
            ("bool", "p", Argument::scalar(1_u8), 1.0),
            ("char", "(unsigned char)p", Argument::scalar(200_u8), 200.0),
            ("Mode", "p == On", Argument::number(1), 1.0),
            ("float2", "p.y", pair, 2.0),
            ("Line", "p.slope + p.offset * (signed char)p.sign", line(), -28.0),
            ("float *", "p[3]", input(Float32), 1.0),
            ("const char *", "p[3]", input(UInt8), 1.0),
            ("const unsigned char *", "p[3]", input(Bool), 1.0),
            ("const float4 *", "p->w", input(Float32), 1.0),
            ("const double2 *", "p[3].x - p[3].y", input(Complex128), 1.0),
            ("const void *", "((const short *)p)[3]", input(Int16), 1.0),
            ("const Line *", "p->offset", input(Float64), 1.0),
            ("const int *", "p == nullptr", Argument::null(), 1.0),
        ] {
            assert_eq!(pass(declared, expression, argument), Ok(expected), "{declared}");
        }
        Ok(())
    });
}

#[test]
fn a_mismatch_names_the_parameter_both_types_and_the_fix() {
    simulated(|| {
        for (declared, argument, given, fix) in [
            ("float", Argument::scalar(2.5_f64), "type float64", "f32=2.5"),
            ("float", Argument::scalar(2_i32), "type int32", "f32=2"),
            ("size_t", Argument::scalar(7_i32), "type int32", "u64=7"),
            ("unsigned", Argument::scalar(-1_i32), "type int32", "-1 is out of bounds for uint32"),
            ("int", Argument::number(2.0), "the number 2.0", "type int32"),
            ("int", Argument::number(1_i64 << 31), "2147483648", "out of bounds for int32"),
            ("float", Argument::number(1e300), "1e300", "out of bounds for float32"),
            ("bool", Argument::number(2), "the number 2", "0 or 1"),
            ("int", input(Int32), "an in buffer of int32", "scalar of type int32"),
            ("float *", Argument::scalar(1_u64), "type uint64", "a buffer of float32"),
            ("float *", input(Float64), "buffer of float64", "pointer to `double`"),
            ("float *", input(Complex64), "buffer of complex64", "pointer to `float2`"),
            ("unsigned *", input(Int32), "buffer of int32", "a buffer of uint32"),
            ("signed char *", input(UInt8), "buffer of uint8", "a buffer of int8"),
            (
                "const int *",
                Argument::output(&[1], Int32),
                "an out buffer",
                "make this an in buffer",
            ),
            ("Line", Argument::bytes([0; 20]), "a struct of 20 bytes", "a struct of 24 bytes"),
            ("Line", input(UInt8), "buffer of uint8", "a struct of 24 bytes"),
        ] {
            let parameter = format!("the parameter `p` is `{declared}`");
            let refused = pass(declared, "0", argument);
            assert_fails(refused, ErrorKind::Type, &["argument 1 is", given, &parameter, fix]);
        }
        Ok(())
    });
}

#[test]
fn a_check_lists_every_mismatch_and_runs_nothing() {
    simulated(|| {
        let (scale, launch) = (kernel(SCALE), Launch::new(1, 4));
        let y = Argument::output(&[4], Float32);
        let arguments = [input(Float64), y, Argument::scalar(2_f64), Argument::number(4)];
        let report = scale.check(&launch, &arguments)?;
        let kinds: Vec<_> = report.findings.iter().map(|finding| finding.kind).collect();
        assert_eq!((kinds, report.is_complete()), (vec![FindingKind::ArgumentMismatch; 2], false));
        assert_says(&report.findings[1], &["argument 3", "`by`"]);

        let signature = "scale(const float *x, float *y, float by, int n)";
        let few = scale.check(&launch, &arguments[..2])?;
        assert_says(&few.findings[0], &["takes 4 arguments, but 2 were", signature, "`by`, `n`"]);
        let many = scale.launch(&launch, &[&arguments[..], &arguments[..1]].concat());
        assert_fails(many, ErrorKind::Type, &["but 5 were given", "no more"]);
        Ok(())
    });
}

#[test]
fn structs_nest_with_their_own_alignment() {
    everywhere(|| {
        let nested = kernel(
            "struct Inner { short a; int b; char c; };
            struct Outer { char first; Inner inner; char next; const int *none; char last; };
            __global__ void nested(Outer o, int *y) {
                y[0] = o.first, y[1] = o.inner.b, y[2] = o.next, y[3] = !o.none, y[4] = o.last;
            }",
        );
        let byte = Argument::scalar::<i8>;
        let inner = Argument::fields([Argument::scalar(9_i16), Argument::scalar(2_i32), byte(9)])?;
        let outer = Argument::fields([byte(1), inner, byte(3), Argument::null(), byte(5)])?;
        let arguments = [outer, Argument::output(&[5], Int32)];
        assert_eq!(result::<i32>(&nested, &Launch::new(1, 1), &arguments)?, [1, 2, 3, 1, 5]);
        Ok(())
    });
}

#[test]
fn a_value_that_cannot_be_made_is_refused() {
    assert_fails(Argument::scalar_of(2.5, Int32), ErrorKind::Type, &["not a whole number"]);
    assert_fails(Argument::scalar_of(256, UInt8), ErrorKind::Overflow, &["256", "uint8"]);
    assert_fails(Argument::fields([Argument::number(1)]), ErrorKind::Type, &["with a type"]);
}
