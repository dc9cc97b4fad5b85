//! What `#include` gets.

use std::fs;

use outsize_core::DType;
use outsize_gpu::source::{Passing, Pointee};

use super::*;

const HALF: &str = "#include <cuda_fp16.h>\n__global__ void k(half *) {}";

#[test]
fn the_standard_headers_work_in_device_code() {
    need!();
    let compiled = accepted(
        r#"#include <algorithm>
#include <array>
#include <assert.h>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <limits.h>
#include <type_traits>
using std::numeric_limits;
static_assert(numeric_limits<int>::min() == INT_MIN && numeric_limits<uint8_t>::max() == 255, "");
static_assert(numeric_limits<std::uint64_t>::max() == UINT64_MAX && sizeof(int16_t) == 2, "");
static_assert(numeric_limits<float>::lowest() == -0x1.fffffep127f && DBL_MAX == 0x1.fffffffffffffp1023, "");
static_assert(FLT_MIN == 0x1p-126f && DBL_MIN == 0x1p-1022 && M_PI == 0x1.921fb54442d18p1, "");
static_assert(FLT_EPSILON == 0x1p-23f && DBL_EPSILON == 0x1p-52 && INFINITY > FLT_MAX, "");
static_assert(std::is_same_v<decltype(sqrt(2)), double> && std::is_same_v<decltype(std::exp(1.f)), float>, "");
static_assert(std::is_same_v<decltype(pow(1.f, 2.)), double> && std::is_integral_v<const uint>, "");
static_assert(std::clamp(5, 1, 3) == 3 && std::min<int>(1, 2.5) == 1 && std::max(1, 2) == 2, "");
__constant__ float bounds[] = {-INFINITY, FLT_MAX};
__global__ void k(float *a, std::size_t n, uint64_t m) {
    assert(n > 0);
    std::array<float, 2> pair = {NAN, numeric_limits<float>::quiet_NaN()};
    std::swap(pair[0], pair[1]);
    a[min(n, m)] = std::isnan(pair[0]) ? pow(2, n) + std::abs(*a) + floor(n / 2) : bounds[n];
    std::printf("%f %ld %lu\n", HUGE_VAL + ldexp(1, 2), int64_t(std::max({1, 2, 3})), m);
}"#,
    );
    assert!(!ptx(&compiled).contains("7FC00000"));
    assert_eq!(compiled.warnings, [""; 0]);
}

#[test]
fn a_files_own_definitions_come_before_ours() {
    need!();
    accepted(
        "using namespace std;
#define M_PI 3
#define INT_MAX 7
typedef unsigned long uint64_t;
typedef unsigned int uint;
template <class T> __device__ void swap(T &a, T &b) { a = b; }
template <class T> __device__ constexpr T max(T a, T b) { return a; }
template <class T> __device__ constexpr T clamp(T a, T b, T c) { return a; }
template <class T> __device__ constexpr T floor(T a) { return 9; }
__device__ constexpr int pow(int a, int b) { return 0; }
__device__ int array[2];
__global__ void k(uint64_t *a) {
    static_assert(M_PI + INT_MAX == 10 && max('a', 'b') == 'a' && floor(1) == 9 && pow(2, 2) == 0, \"\");
    swap(a[0], a[clamp(array[0], 0, 1)]);
}",
    );
}

#[test]
fn the_users_headers_are_found_and_may_hold_host_code() {
    need!();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &[u8]| fs::write(folder.path().join(name), text).unwrap();
    ["lib", "extra"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    write("common.h", b"#pragma once\r\n#include <vector>\r\n// caf\xe9\r\nstd::vector<int> all;\r\nstruct Once {};");
    write(
        "lib/common.h",
        b"#ifndef LIB\n#define LIB\n#include \"../common.h\"\n#include \"put.cuh\"\n#endif",
    );
    write("lib/put.cuh", b"#include \"common.h\"\nvoid host() { exit(0); }\n__device__ void put(int *a) { *a = VALUE; }");
    write("extra/value.h", b"#define VALUE 12345");
    let source = Source {
        name: "my posts/k\u{e9}(1).cu".into(),
        text: "#include <value.h>\n#include \"common.h\"\n#include \"lib\\common.h\"
            __global__ void k(int *a) { put(a); a[1] = 54321; }"
            .into(),
        folder: Some(folder.path().into()),
        options: vec![format!("-I{}", folder.path().join("extra").display())],
    };
    let compiled = build(&source, None);
    let header = std::path::Path::new("my posts").join("lib").join("put.cuh");
    let (file, line, _) = place_of(&compiled, "12345");
    assert_eq!((file.map(Into::into), line), (Some(header), 3));
    assert_eq!(place_of(&compiled, "54321").0, Some(source.name.clone()));

    write("extra/value.h", b"#define VALUE 1 +");
    assert!(refusal(&source, None).contains("put.cuh:3: error: expected an expression"));
    write("extra/value.h", b"#include \"value.h\"\n#include \"value.h\"");
    assert!(refusal(&source, None).contains("value.h includes itself"));
}

#[test]
fn a_missing_header_is_mentioned_only_if_it_may_be_the_cause() {
    need!();
    let text = |body| {
        format!(
            "#include <stdio.h>\n#include \"helper_math.h\"\n__global__ void k(float3 *a) {{ {body} }}"
        )
    };
    assert!(refused(&text("*a = normalize(*a);")).contains("taken as empty: helper_math.h;"));
    assert!(refused(&text("*a = *a + *a;")).contains("taken as empty: helper_math.h;"));
    assert!(!refused(&text("a->x = ;")).contains("helper_math.h"));
}

#[test]
fn nvidias_number_types_have_dtypes() {
    need!(HALF);
    let compiled = accepted(
        "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cufft.h>\n#include <math_constants.h>
__global__ void k(half *h, half2 *pair, cufftComplex *c, nv_bfloat16 *b, half scale) {
    *h = *h * scale + __float2half(cuCabsf(*c) * CUDART_PI_F);
}",
    );
    let pointer = |pointee| Passing::Pointer { pointee, is_const: false };
    let numbers = |dtype, count| pointer(Pointee::Numbers { dtype, count });
    let expected = [
        numbers(DType::Float16, 1),
        numbers(DType::Float16, 2),
        numbers(DType::Float32, 2),
        pointer(Pointee::Other { alignment: 2 }),
        Passing::Number(DType::Float16),
    ];
    assert!(compiled.parameters.iter().map(|one| one.passing).eq(expected));
    let files = ptx(&compiled)
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".file")?.split('"').nth(1));
    assert!(files.filter_map(|file| compiled.users_file(file)).eq(["post.cu"]));
}

#[test]
fn nvidias_libraries_compile_beside_our_headers() {
    need!(HALF);
    let compiled = accepted(
        "#include <cooperative_groups.h>\n#include <cub/cub.cuh>\n#include <cuda/std/limits>
#include <stdint.h>\n#include <thrust/complex.h>
namespace cg = cooperative_groups;
__global__ void k(thrust::complex<double> *z, uint64_t *n, float *unknown) {
    __shared__ cub::BlockReduce<int, 32>::TempStorage room;
    cg::this_thread_block().sync();
    *n = cub::BlockReduce<int, 32>(room).Sum(cuda::std::numeric_limits<short>::max());
    *z = thrust::conj(*z), *unknown = NAN;
}",
    );
    let pointee = Pointee::Numbers { dtype: DType::Float64, count: 2 };
    assert_eq!(compiled.parameters[0].passing, Passing::Pointer { pointee, is_const: false });
    assert!(!ptx(&compiled).contains("7FC00000"));
}
