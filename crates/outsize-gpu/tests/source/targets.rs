//! What is made for each target, and with which options.

use super::*;

const AXPY: &str = "__global__ void k(float *a) { a[0] = a[1] * a[2] + a[3]; }";

#[test]
fn each_target_gets_its_kind_of_image() {
    need!();
    let image = |target| compile(&source(AXPY), None, target).unwrap();
    let [check, simulate] = [Target::Check, Target::Simulate].map(image);
    assert!(ptx(&check).contains(".target sm_80, debug") && !check.image.contains(&0));
    assert!(ptx(&simulate).contains(".target sm_80\n") && !simulate.image.contains(&0));
    assert_eq!(place_of(&simulate, "mul.rn.f32").0.as_deref(), Some("post.cu"));

    let gpu = |capability| image(Target::Gpu { capability, driver_major: 13 }).image;
    assert!(gpu(90).starts_with(b"\x7fELF"));
    assert!(gpu(990).starts_with(b"//") && gpu(990).ends_with(&[0]));
}

#[test]
fn the_users_options_replace_ours() {
    need!();
    let simulated = |options| {
        ptx(&compile(&with_options(AXPY, options), None, Target::Simulate).unwrap()).to_owned()
    };
    assert!(!simulated(&["-O3"]).contains("fma."));
    assert!(simulated(&["--fmad=true"]).contains("fma.rn.f32"));
    assert!(simulated(&["--use_fast_math"]).contains("fma.rn.ftz.f32"));
    assert!(simulated(&["-arch", "sm_90"]).contains(".target sm_90"));
    for (option, year) in [("-DN=4", 201703), ("-std=c++11", 201402), ("--std=c++20", 202002)] {
        let text = format!("#if __cplusplus == {year}\n{AXPY}\n#endif");
        assert!(ptx(&build(&with_options(&text, &[option]), None)).contains(".entry"));
    }
}
