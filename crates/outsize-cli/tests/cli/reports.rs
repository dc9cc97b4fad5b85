//! `--explain`, `devices --test` and `bench`.

use std::{env, fs};

use serde_json::{Value, json};

use crate::{outsize, printed, refused};

fn on_cpu(arguments: &[&str]) -> std::process::Output {
    outsize(arguments).args(["--device", "cpu", "--memory", "32MiB"]).output().unwrap()
}

fn json_of(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(on_cpu(&[arguments, &["--json"]].concat()))).unwrap()
}

#[test]
fn explain_computes_and_writes_nothing() {
    let program = "x = arange(1e15); sum(exp(x - max(x)))";
    let text = printed(on_cpu(&["eval", program, "--explain"]));
    for part in
        ["stage 2: () float64", "subtract, exp, sum", "not fused", "runs on    cpu", "2 passes"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("y.npy");
    let told = json_of(&[
        "eval",
        "eval(ones(9)) + zeros((10**12, 9))",
        "--explain",
        "-o",
        path.to_str().unwrap(),
    ]);
    let stage = &told["stages"][0];
    assert_eq!(
        (&told["stages_already_run"][0]["results"][0]["shape"], &stage["operations"]),
        (&json!([9]), &json!(["add"]))
    );
    assert_eq!(
        (&stage["bytes_moved"], &stage["estimates"][0]["device"]),
        (&json!(72e12 as u64), &json!("cpu"))
    );
    assert!(told["peak_bytes"]["cpu"].as_u64() <= Some(32 << 20) && !path.exists());
}

#[test]
fn explain_tells_of_the_stages_that_had_to_run_and_of_the_disk() {
    let program = format!("u = zeros(1000); {} u", "u[1:] = sin(u[:-1]);".repeat(50));
    let text = printed(on_cpu(&["eval", &program, "--explain"]));
    assert!(
        text.contains("already run") && text.contains("50 times") && text.lines().count() < 40,
        "{text}"
    );
    assert!(printed(on_cpu(&["eval", "ones(10**7)", "--explain"])).contains("MiB spilled to disk"));
    refused(on_cpu(&["eval", "ones(10**15)", "--explain"]), "add -o");
}

#[test]
fn the_named_device_is_tested() {
    let cramped =
        outsize(&["devices", "--test", "--device", "cpu", "--memory", "1KiB"]).output().unwrap();
    assert_eq!(cramped.status.code(), Some(2));
    assert!(cramped.stderr.starts_with(b"error: cpu could not be tested"), "{cramped:?}");
    let devices = json_of(&["devices", "--test"]);
    let tests = devices[0]["tests"].as_array().unwrap();
    assert!(
        devices[1].is_null()
            && tests.len() == 14
            && tests.iter().all(|test| test["fault"].is_null())
    );
    refused(
        outsize(&["devices", "--test", "--device", "opencl:99"]).output().unwrap(),
        "opencl:99",
    );
}

#[test]
fn bench_reports_and_draws_every_device() {
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("rates.svg");
    // One copy for both commands, since a driver that another test loads may alter this process's.
    let environment: Vec<_> = env::vars_os().filter(|(name, _)| name != "OUTSIZE_DEVICE").collect();
    let list = |arguments: &[&str]| -> Vec<Value> {
        let mut command = outsize(arguments);
        command.env_clear().envs(environment.clone()).env("OUTSIZE_CACHE_DIR", folder.path());
        serde_json::from_str(&printed(command.arg("--json").output().unwrap())).unwrap()
    };
    let devices = list(&["devices"]);
    let path = plot.to_str().unwrap();
    let reports =
        list(&["bench", "--elements", "1.024e3", "--device-memory", "16MiB", "--plot", path]);

    let svg = fs::read_to_string(&plot).unwrap();
    let usable: Vec<_> = devices.iter().filter(|device| device["problem"].is_null()).collect();
    let measured: Vec<_> = reports.iter().map(|report| &report["id"]).collect();
    assert_eq!(measured.len(), usable.len(), "{measured:?} of {devices:#?}");
    for (report, device) in reports.iter().zip(usable) {
        let id = device["id"].as_str().unwrap();
        assert!(report["id"] == id && svg.contains(&format!("{id} peak")), "{id}");
        assert_eq!(report["sweeps"].as_array().unwrap().len(), if id == "cpu" { 4 } else { 8 });
        assert_eq!(report["sweeps"][0]["elements"], json!([64, 256, 1024]));
        assert!(report["operations"][1]["rate"].as_f64() > Some(0.0));
    }
    refused(outsize(&["bench", "--memory", "1KiB"]).output().unwrap(), "8 MiB to spare");
    refused(on_cpu(&["bench", "--plot", "rates.png"]), "must end in .svg");
    refused(on_cpu(&["bench", "--plot", "absent/rates.svg"]), "folder does not exist");
}
