//! How a check's report reads.

use outsize::kernel::{AdviceKind, Argument, FindingKind, Kernel, Launch};
use outsize::{Array, DType};

use crate::*;

fn last_line(report: impl ToString) -> String {
    report.to_string().lines().last().unwrap().into()
}

#[test]
fn a_race_shows_both_its_lines() {
    simulated(|| {
        let reverse = kernel(
            "__global__ void reverse(float *y) {
    __shared__ float s[64];
    s[threadIdx.x] = threadIdx.x;
    y[threadIdx.x] = s[63 - threadIdx.x];
}",
        );
        let report =
            reverse.check(&Launch::new(1, 64), &[Argument::output(&[64], DType::Float32)])?;
        let race = &report.findings[0];
        assert_eq!(race.kind, FindingKind::Race);
        let lines = ["3 |     s[threadIdx.x] = threadIdx.x;", "4 |     y[threadIdx.x] = s["];
        assert_says(race, &["error[race]: ", "--> kernel.cu:", lines[0], lines[1], "= help: "]);
        assert_eq!(last_line(report), "1 finding in `reverse` with 1 block of 64 threads");
        Ok(())
    });
}

#[test]
fn a_line_of_an_included_file_is_shown() {
    simulated(|| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.cu");
        let header = "__device__ void put(int *y, int at) {\n    y[at] = 1;\n}";
        std::fs::write(folder.path().join("put.h"), header).unwrap();
        std::fs::write(&path, "#include \"put.h\"\n__global__ void k(int *y) { put(y, 1); }")
            .unwrap();
        let y = [Argument::output(&[1], DType::Int32)];
        let report = Kernel::load(&path, None)?.check(&Launch::new(1, 1), &y)?;
        assert_says(&report.findings[0], &["put.h:2", "2 |     y[at] = 1;"]);
        Ok(())
    });
}

#[test]
fn advice_leaves_a_report_clean() {
    simulated(|| {
        let strided = kernel(
            "__global__ void strided(const float *x, float *y) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                y[i] = x[32 * i];
            }",
        );
        let arguments =
            [Argument::input(&counting(1 << 17)?), Argument::output(&[4096], DType::Float32)];
        let report = strided.check(&Launch::new(16, 256), &arguments)?;
        assert_eq!((report.is_clean(), report.advice[0].kind), (true, AdviceKind::Uncoalesced));
        assert_says(&report, &["advice[uncoalesced]: ", "y[i] = x[32 * i];"]);
        assert!(last_line(report).starts_with("clean: "));
        Ok(())
    });
}

#[test]
fn a_quick_check_is_partial_and_needs_no_room_for_zeros() -> Result<()> {
    let x = Array::zeros(&[1 << 26], DType::Float32)?;
    let _little = Config::new().memory(64 << 20).apply()?;
    let (scale, launch) = (kernel(SCALE_PTX), Launch::threads(1 << 26));
    assert_fails(scale.check(&launch, &doubling(&x)), ErrorKind::Capacity, &["512.0 MiB", "RAM"]);

    let report = scale.check(&launch.quick(true), &doubling(&x))?;
    assert_eq!((report.findings.len(), report.is_complete(), report.is_clean()), (0, false, false));
    let summary = last_line(report);
    assert!(summary.starts_with("partial check of ") && !summary.contains("clean"), "{summary}");
    Ok(())
}
