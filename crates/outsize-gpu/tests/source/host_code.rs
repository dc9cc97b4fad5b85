//! Whole programs, as people post them.

use super::*;

#[test]
fn a_c_program_keeps_its_lines_and_columns() {
    need!();
    let compiled = accepted(
        r#"#include <stdio.h>
#include <stdlib.h>
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#define CHECK(call) do { cudaError_t e = (call); \
    if (e != cudaSuccess) { fprintf(stderr, "%s }\n", cudaGetErrorString(e)); exit(1); } } while (0)
inline void gpuAssert(cudaError_t code, const char *file, bool abort = true) { if (abort) exit(code); }
cudaError_t addWithCuda(int *c, unsigned int size);
static FILE *journal; void (*handler)(FILE *); struct timeval begun, ended; dim3 block(16, 16);
void fill(int *a) { a[0] = rand(); } __global__ void mark(int *a) { *a = 12345; }
int main(int argc, char **argv) {
    int *a;
    CHECK(cudaMalloc((void **)&a, 4));
#pragma unroll
    for (int i = 0; i < 2; ++i) mark<<<1, 1>>>(a);
#pragma omp parallel for
    for (int i = 0; i < 2; ++i) mark << <1, 1 >> >(a);
}"#,
    );
    assert_eq!(place_of(&compiled, "12345"), (Some("post.cu".into()), 10, 54));
}

#[test]
fn a_cpp_program_keeps_what_its_kernel_uses() {
    need!();
    accepted(
        r#"#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>
#include <opencv2/opencv.hpp>
using namespace std;
using namespace cv;
using std::cout;
namespace chr = std::chrono;
using Clock = chr::steady_clock;
typedef vector<float> Row;
typedef float real;
enum Mode { Add, Subtract };
const int N = 4, M(2);
const int K(3);
const string title = "sums";
const int seed = time(0);
static const real weights[N] = {1, 2, 3, 4};
constexpr int square(int x) { return x * x; }
template <class T> struct Wide { using type = double; static void show() { cout << "wide"; } };
template <> struct Wide<int> { using type = long long; static string name() { return "int"; } };
template <> struct std::hash<Mode> { size_t operator()(Mode m) const { return m; } };
static_assert(sizeof(Row) > 0, "");
vector<float> results{1, 2}; cudaStream_t stream; auto later = [](int i) { cout << i; };
template <class T, class = enable_if_t<(sizeof(T) > 1)>> void print(const vector<T> &v) { cout << v[0]; }
ostream &operator<<(ostream &out, Mode m) { return out << int(m); }
class Timer {
    Clock::time_point begun;
    vector<double> laps;
public:
    Timer() : begun{Clock::now()}, laps(3) {}
    ~Timer();
};
Timer::~Timer() try { cout << laps[0]; } catch (...) {}
struct Stopwatch : Timer { int laps; };
struct Point {
    real x, y;
    Point(istream &in) : x{0}, y(0) { in >> x >> y; }
    __host__ void print() const { cout << x; }
    __host__ __device__ Point(real x, real y) : x(x), y{y} {}
    __device__ real length() const;
    friend ostream &operator<<(ostream &out, const Point &p) { return out << p.x; }
    __device__ bool operator<(const Point &other) const { return x < other.x; }
    static vector<Point> all;
};
vector<Point> Point::all;
real Point::length() const { return sqrt(x * x + y * y); }
__global__ void measure(real *out, Mode mode) {
    static_assert(sizeof(Point) == 8 && is_same<Wide<int>::type, long long>::value, "");
    real local[square(N) + M + K] = {};
    out[0] = Point(weights[1], local[0]).length() + (Point(1, 2) < Point(2, 1)) + (mode == Add);
}
void measure(vector<real> &out) { measure<<<1, 1>>>(out.data(), Add); }
int main() { Timer timer; auto on_device = [] __device__ (int i) { return i; }; }"#,
    );
}

#[test]
fn programs_for_matlab_thrust_and_pytorch_compile() {
    need!();
    accepted(
        r#"#include "mex.h"
#include "gpu/mxGPUArray.h"
#include <helper_cuda.h>
#include <thrust/device_vector.h>
#include <torch/extension.h>
struct Saxpy : thrust::binary_function<float, float, float> {
    __host__ __device__ float operator()(float x, float y) const { return x + y; }
};
struct First {
    template <class Tuple> __host__ __device__ float operator()(Tuple t) { return thrust::get<0>(t); }
};
REGISTER_OP(twice)
void __global__ twice(double const *const a, double *const b) { *b = 2 * *a; }
extern "C" {
void mexFunction(int nlhs, mxArray *plhs[], int nrhs, mxArray const *prhs[]) { mxInitGPU(); }
}
torch::Tensor forward(torch::Tensor x) { return x; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward); }"#,
    );
}

#[test]
fn loose_statements_and_a_main_that_is_cut_short_are_the_hosts() {
    need!();
    accepted(
        "__global__ void k(int *a) { *a = 1; }
cudaMalloc(&a, 4);
dim3 grid((n + 255) / 256);
for (int i = 0; i < n; ++i) { k<<<grid, 256>>>(a); }
if (failed) { puts(\"no\"); } else { puts(\"yes\"); }
int main() { if (a) { ...",
    );
}

#[test]
fn conditions_around_braces_are_followed() {
    need!();
    let text = r#"#ifdef __cplusplus
extern "C" {
#endif
#if defined(WIDE) && WIDE > 1
void report(double x) {
#else
void report(float x) {
#endif
#if 0
    } it's not even C {{
#endif
    std::cout << x;
}
#if __CUDA_ARCH__ < 600 || CUDA_VERSION < 9000
__global__ void old() {
#elif WIDE
__global__ void wide(double *x) {
#else
__global__ void narrow(float *x) {
#endif
}
#ifdef __cplusplus
}
#endif"#;
    assert_eq!(accepted(text).entry, "narrow");
    assert_eq!(build(&with_options(text, &["-D", "WIDE=2"]), None).entry, "wide");
}

#[test]
fn conditions_on_macros_that_only_the_compiler_knows_are_learnt() {
    need!();
    let compiled = accepted(
        "#ifdef __DRIVER_TYPES_H__
void check(cudaError_t e) { fprintf(stderr, \"%d\", e); }
#ifndef __VECTOR_TYPES_H__
void other() {}
#else
std::vector<float2> points;
#endif
#endif
#line 100
struct Log { FILE *file; };
extern \"C\"__global__ void k(register int *a) { register int n = 12345; *a = n; }",
    );
    assert_eq!(place_of(&compiled, "12345").1, 11);
}

#[test]
fn macros_may_make_annotations_kernels_and_their_launchers() {
    need!();
    let text = r#"#if defined(__CUDACC__) && defined __NVCC__
#define BOTH __host__ __device__ __forceinline__
#else
#define BOTH inline
#endif
#define BEGIN namespace ops {
#define END }
#define ARGUMENTS(T) const T *left, T *result
#define OPERATION(name, sign) \
    __global__ void name##_kernel(ARGUMENTS(float)) { _Pragma("unroll") for (int i = 0; i < 2; ++i) *result = half_of(*left) sign 12345; } \
    void name(ARGUMENTS(float)) { name##_kernel<<<1, 1>>>(left, result); puts(#name); }
BEGIN
BOTH float half_of(float x) { return x / 2; }
OPERATION(add,
          +)
OPERATION(subtract, -)
__global__ void last(int *a) { *a = 54321; }
END"#;
    let compiled = build(&source(text), Some("subtract_kernel"));
    let names: Vec<_> = compiled.parameters.iter().map(|one| &*one.name).collect();
    assert_eq!((&*compiled.name, &names[..]), ("ops::subtract_kernel", &["left", "result"][..]));
    assert_eq!(place_of(&compiled, "54321").1, 17);
}

#[test]
fn there_may_be_more_host_types_than_the_compiler_reports_at_once() {
    need!();
    let calls =
        (0..300).map(|n| format!("typedef void (*Call{n})(Handle); struct S{n} {{ FILE *f; }};\n"));
    accepted(&format!(
        "{}template <class Handle> struct Box {{ typedef Handle Type; }};
        __global__ void k(Box<int>::Type *a) {{}}",
        calls.collect::<String>()
    ));
}

#[test]
fn text_may_come_from_any_editor() {
    need!();
    let text = "\u{feff}#include <stdio.h>\n#define TWO 1 + \\ \n 1\n\
        // caf\u{fffd} \u{4e2d}\u{6587} { __global__ void not_this() {} \\\n }\n\
        void help() { puts(R\"(\n#endif }\" )\"); putchar('}'); /* } */ }\n\
        __global__\u{a0}void\tk(int *a) {\n\t*a = 12'343 + (TWO);\n}\x1a";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(place_of(&accepted(&text.replace('\n', ending)), "12345").1, 9);
    }
}

#[test]
fn unannotated_code_is_the_devices_on_request() {
    need!();
    let text = "float one() { return 1; } __global__ void k(float *a) { *a = one(); }
        int main() { k<<<1, 1>>>(0); }";
    build(&with_options(text, &["-default-device"]), None);
}
