//! A kernel's parameters.

use outsize_core::DType::{self, *};
use outsize_gpu::source::{Parameter, Passing, Pointee};

use super::*;

#[test]
fn parameters_have_their_names_and_real_types() {
    need!();
    let pointer = |pointee, is_const| Passing::Pointer { pointee, is_const };
    let numbers =
        |dtype: DType, count, is_const| pointer(Pointee::Numbers { dtype, count }, is_const);
    let cases = [
        ("const float* __restrict__ in", "in", "const float *", numbers(Float32, 1, true)),
        ("real const*const x", "x", "real const *const", numbers(Float64, 1, true)),
        ("volatile unsigned *flag", "flag", "volatile unsigned *", numbers(UInt32, 1, false)),
        ("float (*rows)[8]", "rows", "float (*)[8]", numbers(Float32, 8, false)),
        ("const short m[][N][2]", "m", "const short[][N][2]", numbers(Int16, 6, true)),
        ("uchar4 pixels[]", "pixels", "uchar4[]", numbers(UInt8, 4, false)),
        ("char *text", "text", "char *", numbers(Int8, 1, false)),
        ("long long &total", "total", "long long &", numbers(Int64, 1, false)),
        ("const void *", "argument 9", "const void *", pointer(Pointee::Void, true)),
        (
            "const float **table",
            "table",
            "const float **",
            pointer(Pointee::Other { alignment: 8 }, false),
        ),
        (
            "struct Opaque *o",
            "o",
            "struct Opaque *",
            pointer(Pointee::Other { alignment: 8 }, false),
        ),
        ("Pair<int, real> pair", "pair", "Pair<int, real>", Passing::Other),
        ("float2 v", "v", "float2", Passing::Other),
        ("unsigned", "argument 14", "unsigned", Passing::Number(UInt32)),
        ("const real", "argument 15", "const real", Passing::Number(Float64)),
        ("std::size_t n /* , m */", "n", "std::size_t", Passing::Number(UInt64)),
        ("Mode mode", "mode", "Mode", Passing::Number(UInt16)),
        ("bool on = max(1, 2) > 1", "on", "bool", Passing::Number(Bool)),
    ];
    let list = cases.map(|case| case.0).join(",\n");
    let compiled = accepted(&format!(
        "typedef double real; const int N = 3; enum class Mode : unsigned short {{}}; struct Opaque;
        template <class A, class B> struct Pair {{ A a; B b; }};
        extern \"C\" __global__ void k({list}) {{}}"
    ));
    let expected = cases.map(|(_, name, written, passing)| Parameter {
        name: name.into(),
        written: written.into(),
        passing,
    });
    assert_eq!(compiled.parameters, expected);
}

#[test]
fn lists_may_be_empty_or_packs() {
    need!();
    assert_eq!(accepted("__global__ void k(void) {}").parameters, []);
    let text = "template <class... T> __global__ void k(int n, T... rest) {}";
    let parameters = build(&source(text), Some("k<float, bool>")).parameters;
    let found: Vec<_> = parameters.iter().map(|one| (&*one.name, one.passing)).collect();
    let expected = [("n", Int32), ("argument 2", Float32), ("argument 3", Bool)];
    assert_eq!(found, expected.map(|(name, dtype)| (name, Passing::Number(dtype))));
}
