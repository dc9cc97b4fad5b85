//! Choosing a kernel.

use super::*;

const MANY: &str = r#"extern "C" __global__ void plain(int *a);
extern "C" __global__ void __launch_bounds__(256, 2) plain(int *a) {}
static __global__ void hidden(int *a) {}
namespace { __global__ void anonymous(int *a) {} }
namespace a::b { __global__ void inner(int *a) {} __global__ void both(int *a) {} __global__ void apart(int); }
namespace c { __global__ void both(int *a) {} }
__global__ void a::b::apart(int n) {}
__global__ void add(int *whole) {}
__global__ void add(const float* __restrict__ real, unsigned n) {}
template <typename T, int N> __global__ void scale(T *a) {}
template <> __global__ void scale<char, 1>(char *a) {}"#;

#[test]
fn each_kind_of_kernel_can_be_named() {
    need!();
    for (wanted, name, parameter) in [
        ("plain", "plain", "a"),
        ("::hidden", "hidden", "a"),
        ("anonymous", "anonymous", "a"),
        ("inner", "a::b::inner", "a"),
        ("b::both", "a::b::both", "a"),
        ("apart", "a::b::apart", "n"),
        ("add(const float*,unsigned)", "add(const float *, unsigned)", "real"),
        ("scale<unsigned  int,4>", "scale<unsigned int, 4>", "a"),
    ] {
        let compiled = build(&source(MANY), Some(wanted));
        assert_eq!((&*compiled.name, &*compiled.parameters[0].name), (name, parameter));
        assert!(ptx(&compiled).contains(&format!(".entry {}(", compiled.entry)), "{wanted}");
    }
}

#[test]
fn an_unclear_name_gets_the_choices() {
    need!();
    let refusal = |wanted| refusal(&source(MANY), wanted);
    assert!(
        refusal(None).starts_with("post.cu has 10 kernels; choose one of:\n  --kernel 'plain'\n")
    );
    assert!(refusal(Some("plane")).starts_with("post.cu has no kernel `plane`; choose one of:"));
    assert!(refusal(Some("both")).ends_with(":\n  --kernel 'a::b::both'\n  --kernel 'c::both'"));
    assert!(
        refusal(Some("add")).ends_with("'add(int *)'\n  --kernel 'add(const float *, unsigned)'")
    );
    for wanted in ["scale", "scale<float>", "scale<flaot, 2>", "scale<(2"] {
        let ending =
            "of <typename T, int N>; give all its arguments, as in --kernel 'scale<float, 32>'";
        assert!(refusal(Some(wanted)).ends_with(ending), "{}", refusal(Some(wanted)));
    }
    assert!(refused("int main() {}").starts_with("post.cu defines no kernel"));
}

#[test]
fn the_only_kernel_needs_no_name() {
    need!();
    let template = "template <class T, int N = 2> __global__ void k(const T *a) {}\n";
    let launch = |arguments| format!("void run() {{ k<{arguments}><<<1, 1>>>(0); }}\n");
    assert_eq!(accepted(&format!("{template} __global__ void other() {{}}")).name, "other");
    assert_eq!(accepted("template <int N = 2> __global__ void k() {}").name, "k<>");

    let launched = accepted(&format!("#define N4 4\n{template}{}", launch("double, N4")));
    assert_eq!(
        (&*launched.name, &*launched.parameters[0].written),
        ("k<double, 4>", "const double *")
    );
    assert!(
        refused(&format!("{template}{}{}", launch("int"), launch("char")))
            .contains("is a template")
    );
}
