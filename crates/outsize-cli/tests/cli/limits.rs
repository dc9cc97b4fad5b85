//! Long PROGRAMs run, and deep ones are refused by name.

use crate::{eval, printed, refused};

#[test]
fn nesting_stops_at_its_limit() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("1**", ""), ("not ", ""), ("abs(", ")"), ("[", "]")]
    {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        printed(eval(&nested(200)));
        refused(eval(&nested(201)), "limit of 200");
        refused(eval(&nested(100_000)), "limit of 200");
    }
}

#[test]
fn values_built_step_by_step_have_limits_too() {
    refused(eval(&format!("a = 1;{}", "a = [a];".repeat(1000))), "limit of 200");
    refused(eval(&format!("a = 1;{}", "a = [a, a];".repeat(100))), "limit of 16777216");
    refused(eval("(1,) * 10**12"), "limit of 16777216");
    for program in ["9**9**9", "1 << 10**30", &"9".repeat(5000)] {
        refused(eval(program), "limit of 4096 bits");
    }
}

#[test]
fn flat_runs_may_be_any_length() {
    let ones = "a = arange(2);";
    assert_eq!(printed(eval(&format!("{ones} a{}", "+a".repeat(99_999)))), "[     0 100000]");
    assert_eq!(printed(eval(&format!("{ones} a{}", ".T".repeat(100_000)))), "[0 1]");
    assert_eq!(
        printed(eval(&format!("{ones} {}", "a = a + 1\n".repeat(300_000)))),
        "[300000 300001]"
    );
}
