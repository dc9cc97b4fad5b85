//! Text, JSON, devices and exit codes.

use std::io::Read;

use serde_json::{Value, json};

use crate::{eval, eval_in, outsize, printed, refused};

fn eval_json(program: &str) -> Value {
    serde_json::from_str(&printed(eval_in(".", &[program, "--json"]))).unwrap()
}

#[test]
fn json_is_nested_like_tolist() {
    let text = printed(eval_in(".", &["[1, 2]", "--json"]));
    assert_eq!(text, r#"{"shape": [2], "dtype": "int64", "data": [1, 2]}"#);
    for (program, data) in [
        ("[[nan, inf], [-inf, 1e300]]", json!([["nan", "inf"], ["-inf", 1e300]])),
        ("[1 + 2j]", json!([[1.0, 2.0]])),
        ("zeros((2, 0, 3))", json!([[], []])),
        ("uint64(2**64 - 1)", json!(u64::MAX)),
        ("1 < 2", json!(true)),
    ] {
        assert_eq!(eval_json(program)["data"], data);
    }
    let histogram = eval_json("histogram([0, 2, 2], bins=2)");
    assert_eq!((&histogram[0]["data"], &histogram[1]["shape"]), (&json!([1, 2]), &json!([3])));
}

#[test]
fn a_huge_result_in_a_tuple_is_not_stored() {
    assert_eq!(printed(eval("ones(10**15), 1.5")), "[1. 1. 1. ... 1. 1. 1.]\n1.5");
    refused(eval_in(".", &["ones(10**15)", "--json"]), "1000000000000000");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let mut child = outsize(&["eval", "arange(10**6)", "--json"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    printed(child.wait_with_output().unwrap());
}

#[test]
fn devices_are_listed_even_when_the_named_one_is_absent() {
    let run = |arguments| outsize(arguments).env("OUTSIZE_DEVICE", "cuda:99").output().unwrap();
    let devices: Value = serde_json::from_str(&printed(run(&["devices", "--json"]))).unwrap();
    assert_eq!(devices[0]["id"], "cpu");
    assert!(devices[0]["memory"].as_u64() > Some(0));
    assert!(printed(run(&["devices"])).starts_with("cpu  "));
    refused(run(&["eval", "1"]), "cuda:99");
    assert_eq!(printed(run(&["--device", "cpu", "eval", "1"])), "1");
    refused(run(&["eval", "1", "--device", "tpu"]), "unknown device 'tpu'");
}
