//! The factors in advice.

use outsize_ptx::{Access, AdviceKind};

use super::{kernel, launch, program, words};

fn factor(body: &str, kind: AdviceKind) -> f64 {
    let outcome =
        program(&kernel(body)).unwrap().check(&launch(1, 32, &[words(Access::In, 9000)]), false);
    assert_eq!(outcome.findings, []);
    outcome.advice.iter().find(|advice| advice.kind == kind).map_or(1.0, |advice| advice.factor)
}

#[test]
fn scattered_loads_cost_by_the_sector() {
    for (stride, offset, expected) in
        [(0, 0, 1.0), (4, 0, 1.0), (4, 4, 1.0), (8, 0, 2.0), (16, 0, 4.0), (1024, 0, 8.0)]
    {
        let body =
            format!("mad.wide.u32 %rd1, %i, {stride}, %out; ld.global.u32 %r1, [%rd1+{offset}];");
        assert_eq!(factor(&body, AdviceKind::Uncoalesced), expected, "stride {stride}");
    }
}

#[test]
fn shared_accesses_cost_by_the_fullest_bank() {
    for (bits, stride, expected) in [
        (32, 0, 1.0),
        (32, 8, 2.0),
        (32, 128, 32.0),
        (32, 132, 1.0),
        (8, 1, 1.0),
        (64, 8, 1.0),
        (64, 128, 16.0),
    ] {
        let body = format!(
            "mov.u32 %r1, tile; mad.lo.u32 %r1, %i, {stride}, %r1; ld.shared.u{bits} %rd1, [%r1];"
        );
        assert_eq!(
            factor(&body, AdviceKind::BankConflict),
            expected,
            "{bits} bits, stride {stride}"
        );
    }
}
