//! What the user is told about code that is wrong.

use super::*;

#[test]
fn an_error_shows_the_users_line_and_nothing_else() {
    need!();
    let message = refused(
        "#include <vector>\nstruct Log { std::vector<int> lines; };
int f() { return 0; } __global__ void k(int *a) {\n\tint unused;\n\ta[0] = indx;\n}",
    );
    assert_eq!(
        message,
        "post.cu:5: error: identifier \"indx\" is undefined\n  \ta[0] = indx;\n  \t       ^"
    );
}

#[test]
fn an_error_in_a_template_names_the_instance() {
    need!();
    let text = "template <class T> __global__ void k(T *a) { *a = *a % 2; }";
    let message = refusal(&source(text), Some("k<float>"));
    assert!(message.starts_with("post.cu:1: error: expression must have integral"), "{message}");
    assert!(message.ends_with("in void k(T *) [with T=float]"), "{message}");
}

#[test]
fn an_error_inside_our_headers_is_put_on_the_line_that_led_to_it() {
    need!();
    let message =
        refused("struct P {};\n__global__ void k(P *p) {\n  *p = std::min(p[0], p[1]);\n}");
    assert!(message.starts_with("post.cu:3: error: no operator \"<\""), "{message}");
    assert!(!message.contains("outsize"), "{message}");
}

#[test]
fn an_error_in_a_type_that_a_kernel_needs_is_traced_to_its_cause() {
    need!();
    let message = refused(
        "struct Unused { wrong a; };
typedef struct { flaot x; } Point;
struct Line { Point ends[2]; };
__global__ void k(Line *line) { line->ends[0].x = 1; }",
    );
    assert!(
        message.starts_with("post.cu:2: error: identifier \"flaot\" is undefined"),
        "{message}"
    );
    assert_eq!(message.matches("error:").count(), 1, "{message}");
}

#[test]
fn a_kernel_that_uses_host_code_is_told_so() {
    need!();
    let message = refused(
        "int size = 4;\nfloat twice(float x) { return 2 * x; }
__global__ void k(float *a) { a[size] = twice(*a) + __shfl_down(*a, 1); }",
    );
    assert!(message.contains("`size` at post.cu:1 is a host variable"), "{message}");
    assert!(message.contains("`twice` at post.cu:2 is a host function"), "{message}");
    assert!(message.contains("only `__shfl_down_sync`"), "{message}");
}

#[test]
fn taking_out_host_code_hides_no_error_that_matters() {
    need!();
    let kernel = "__global__ void k(int *a) { *a = sizeof(S<int>); }";
    for (text, line) in [
        ("template <class T> struct S {};\ntemplate <> struct S<int> { flaot x; };\n", 2),
        ("template <class T> struct S {\nstatic_assert(sizeof(T) == 1, \"\"); };\n", 2),
        ("template <class T> struct S { int a;\nvoid (*f)(FILE *); };\n", 2),
        ("template <class T> struct S {};\n\nstatic_assert(1 == 2, \"\");\n", 3),
        ("template <class T> struct S {};\n#error unsupported\n", 2),
        ("template <class T> struct S {};\n__device__ void f(int *a) { }\n*a = 1;\n}\n", 4),
        ("template <class T> struct S {};\nconst int n = 1\n", 3),
    ] {
        let message = refused(&format!("{text}{kernel}"));
        assert!(message.starts_with(&format!("post.cu:{line}: error:")), "{text}\n{message}");
    }
}

#[test]
fn a_kernel_that_is_never_closed_is_an_error() {
    need!();
    assert_eq!(refused("__global__ void k() {"), "post.cu: error at its end: expected a \"}\"");
}

#[test]
fn only_warnings_that_hint_at_a_fault_are_kept() {
    need!();
    let compiled = accepted("__global__ void k(int *a) {\n  int unused, sum;\n  *a = sum;\n}");
    assert_eq!(
        compiled.warnings,
        ["post.cu:3: warning: variable \"sum\" is used before its value is set"]
    );
}

#[test]
fn a_bad_option_is_named() {
    need!();
    let message = refusal(&with_options("__global__ void k() {}", &["--fastest"]), None);
    assert!(message.contains("unrecognized option --fastest"), "{message}");
}
