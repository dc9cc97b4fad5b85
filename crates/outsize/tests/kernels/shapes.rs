//! Shapes that are chosen, and shapes that are refused.

use outsize::kernel::{Dim3, FindingKind, Kernel, Launch, Plan};
use outsize::{Device, ErrorKind};

use crate::*;

fn plan(kernel: &Kernel, launch: &Launch) -> Result<Plan> {
    on(Device::Cpu, || Ok(kernel.plan(launch)))
}

fn axes(dim: Dim3) -> [usize; 3] {
    [dim.x, dim.y, dim.z]
}

/// The shape that a refusal suggests.
fn suggested(refusal: &str) -> [[usize; 3]; 2] {
    ["--grid ", "--block "].map(|flag| {
        let word = refusal.split_once(flag).unwrap().1.split_whitespace().next().unwrap();
        let mut extents = word.split(',').map(|extent| extent.parse().unwrap());
        [(); 3].map(|()| extents.next().unwrap_or(1))
    })
}

#[test]
fn an_exact_fit_is_chosen_unless_it_would_be_slow() {
    let scale = kernel(SCALE_PTX);
    for (threads, block, spare) in [
        ([1 << 20, 1, 1], [256, 1, 1], 0),
        ([621 * 1176, 1, 1], [252, 1, 1], 0),
        ([37, 1, 1], [37, 1, 1], 0),
        ([1_000_003, 1, 1], [256, 1, 1], 189),
        ([2 * 1_000_003, 1, 1], [256, 1, 1], 122),
        ([1024, 1024, 1], [32, 8, 1], 0),
        ([1, 4, 1], [1, 4, 1], 0),
        ([128, 128, 128], [32, 8, 1], 0),
    ] {
        let plan = plan(&scale, &Launch::threads(threads)).unwrap();
        assert_eq!((axes(plan.block), plan.spare_threads), (block, spare), "{threads:?}");
    }
}

#[test]
fn a_chosen_shape_is_legal_and_has_no_idle_block() {
    let (scale, mut random) = (kernel(SCALE_PTX), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let threads = [30, 22, 10].map(|bits| {
            let most = 1 << random.u32(..=bits);
            random.usize(1..=most)
        });
        let Plan { grid, block, spare_threads, .. } =
            plan(&scale, &Launch::threads(threads)).unwrap();
        plan(&scale, &Launch::new(grid, block)).unwrap();
        let (grid, block) = (axes(grid), axes(block));
        assert_eq!([0, 1, 2].map(|axis| threads[axis].div_ceil(block[axis])), grid);
        let count = |dim: [usize; 3]| dim.map(|extent| extent as u128).iter().product::<u128>();
        assert_eq!(spare_threads, count(grid) * count(block) - count(threads));
    }
}

#[test]
fn a_refusal_gives_the_limit_and_a_legal_shape_for_the_same_threads() {
    let scale = kernel(SCALE_PTX);
    for (grid, block, cause) in [
        ([1, 1, 1], [512, 1000, 1], "512 x 1000 threads, 512000 in all, is over the limit of 1024"),
        ([3, 1, 1], [1031, 1, 1], "a block of 1031 threads is over the limit of 1024"),
        ([1, 1, 1], [1, 1, 65], "blockDim.z is 65, and the limit is 64"),
        ([1, 70000, 1], [4, 1, 1], "gridDim.y is 70000, and the limit is 65535"),
        ([1, 1, 65536], [1, 1, 1], "gridDim.z is 65536"),
        ([(1 << 32) + 1, 1, 1], [1, 1, 1], "gridDim.x is 4294967297, and the limit is 2147483647"),
        ([1, 1, 1], [1 << 32, 1, 1], "4294967296 threads is over"),
        ([0, 1, 1], [256, 1, 1], "gridDim.x is 0"),
        ([2, 1, 1], [256, 0, 1], "blockDim.y is 0"),
    ] {
        let refusal = plan(&scale, &Launch::new(grid, block)).unwrap_err().to_string();
        assert_says(&refusal, &[cause]);
        let [new_grid, new_block] = suggested(&refusal);
        plan(&scale, &Launch::new(new_grid, new_block)).unwrap();
        assert!((0..3).all(|axis| new_grid[axis] * new_block[axis] >= grid[axis] * block[axis]));
    }
}

#[test]
fn threads_that_no_launch_has_are_refused() {
    let scale = kernel(SCALE_PTX);
    let most = [usize::MAX; 3];
    for launch in [Launch::threads([1, 1 << 27]), Launch::threads(most), Launch::new(most, most)] {
        assert_fails(plan(&scale, &launch), ErrorKind::Value, &["limit", "stride"]);
    }
    assert_fails(plan(&scale, &Launch::threads(0)), ErrorKind::Value, &["is 0"]);
}

#[test]
fn launch_bounds_limit_the_block() {
    everywhere(|| {
        let bounded = kernel("__global__ void __launch_bounds__(96) bounded() {}");
        let parts = ["limit of 96", "__launch_bounds__"];
        assert_fails(bounded.launch(&Launch::new(1, 128), &[]), ErrorKind::Value, &parts);
        assert!(bounded.launch(&Launch::threads(1 << 12), &[])?.plan.block.x <= 96);
        Ok(())
    });
}

#[test]
fn a_required_block_is_the_only_choice() {
    let fixed = kernel(&SCALE_PTX.replacen(")\n{", ")\n.reqntid 16, 2\n{", 1));
    let chosen = plan(&fixed, &Launch::threads([40, 4])).unwrap();
    assert_eq!(chosen.to_string(), "3 x 2 blocks of 16 x 2 threads");
    assert_fails(plan(&fixed, &Launch::new(1, 32)), ErrorKind::Value, &["not the 16 x 2 threads"]);
}

#[test]
fn shared_memory_beyond_the_usual_is_a_finding() {
    simulated(|| {
        let both = kernel(
            "__global__ void both() { __shared__ volatile int own[1024]; own[threadIdx.x] = 1; }",
        );
        let check = |bytes| both.check(&Launch::new(1, 32).shared_bytes(bytes), &[]);
        assert!(check(44 << 10)?.is_clean());
        for (bytes, cause, is_run) in [
            ((44 << 10) + 1, "cudaFuncSetAttribute(both, ", true),
            (1 << 20, "any GPU allows --shared 45056", false),
            (usize::MAX, "4096 bytes of static", false),
        ] {
            let report = check(bytes)?;
            assert_eq!(
                (report.findings[0].kind, report.is_complete()),
                (FindingKind::LaunchLimit, is_run)
            );
            assert_says(report, &[cause]);
        }
        Ok(())
    });
}
