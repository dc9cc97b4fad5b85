//! What a launch gives, and what it leaves alone.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use outsize::kernel::{Argument, Kernel, Launch};
use outsize::{Array, Config, DType, Device, ErrorKind, s};

use crate::*;

fn scaling(x: &Array, n: usize) -> [Argument; 4] {
    let y = Argument::output(x.shape(), DType::Float32);
    [Argument::input(x), y, Argument::number(2), Argument::number(n)]
}

#[test]
fn a_view_is_made_contiguous() {
    everywhere(|| {
        let pick = kernel("__global__ void pick(const float *x, float *y) { *y = x[6]; }");
        let columns = counting(10)?.reshape(&[2, 5])?.slice(s![.., ..4])?;
        let arguments = [Argument::input(&columns), Argument::output(&[], DType::Float32)];
        assert_eq!(result::<f32>(&pick, &Launch::new(1, 1), &arguments)?, [7.0]);
        Ok(())
    });
}

#[test]
fn no_array_of_the_callers_changes() {
    everywhere(|| {
        let bump = kernel(
            "__global__ void bump(float *x, float *y) { y[threadIdx.x] += x[threadIdx.x] + 10; }",
        );
        let x = counting(3)?;
        let pending = (&x + 1)?;
        let launched =
            bump.launch(&Launch::new(1, 3), &[Argument::input(&x), Argument::inout(&x)])?;
        assert_eq!(launched.results[0].to_vec::<f32>()?, [10.0, 12.0, 14.0]);
        assert_eq!(pending.to_vec::<f32>()?, [1.0, 2.0, 3.0]);

        let scribble = kernel("__global__ void scribble(float *x) { x[threadIdx.x] = 9; }");
        let on_device = x.to_device(launched.plan.device)?;
        scribble.launch(&Launch::new(1, 3), &[Argument::input(&on_device)])?;
        for array in [x, on_device] {
            assert_eq!(array.to_vec::<f32>()?, [0.0, 1.0, 2.0]);
        }
        Ok(())
    });
}

#[test]
fn what_is_never_written_is_zero() {
    everywhere(|| {
        let (scale, x) = (kernel(SCALE), (counting(4)? + 1)?);
        let launch = |n| result::<f32>(&scale, &Launch::new(1, 4), &scaling(&x, n));
        // The second may be given the memory of the first.
        assert_eq!(launch(4)?, [2.0, 4.0, 6.0, 8.0]);
        assert_eq!(launch(2)?, [2.0, 4.0, 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn results_come_in_order_and_may_be_empty_or_bool() {
    everywhere(|| {
        let fill = kernel(
            "__global__ void fill(unsigned char *flags, const int *none, int *empty, int *count) {
                flags[threadIdx.x] = 2 * threadIdx.x;
                atomicAdd(count, 1);
            }",
        );
        let arguments = [
            Argument::output(&[3], DType::Bool),
            Argument::input(&Array::zeros(&[0], DType::Int32)?),
            Argument::output(&[2, 0], DType::Int32),
            Argument::inout(&Array::zeros(&[1], DType::Int32)?),
        ];
        let [flags, empty, count] = &fill.launch(&Launch::new(1, 3), &arguments)?.results[..]
        else {
            panic!("there should be three results");
        };
        assert_eq!(flags.astype(DType::UInt8)?.to_vec::<u8>()?, [0, 1, 1]);
        assert_eq!((empty.shape(), count.item::<i32>()?), (&[2, 0][..], 3));
        Ok(())
    });
}

#[test]
fn each_launch_starts_afresh() {
    everywhere(|| {
        let count =
            kernel("__device__ int calls = 5; __global__ void count(int *y) { *y = ++calls; }");
        for _ in 0..2 {
            let y = [Argument::output(&[1], DType::Int32)];
            assert_eq!(result::<i32>(&count, &Launch::new(1, 1), &y)?, [6]);
        }
        Ok(())
    });
}

#[test]
fn files_and_pending_arrays_are_copied_in_tiles() {
    everywhere(|| {
        let folder = tempfile::tempdir().unwrap();
        let (path, len) = (folder.path().join("x.npy"), 100_000);
        outsize::save(&path, &counting(len)?)?;
        let _in_tiles = Config::new().tile_limit(10_000).apply()?;
        let (file, scale) = (outsize::load(&path)?, kernel(SCALE));
        let pending = (file.flip(..)? + 1)?;
        let doubled = |x| result::<f32>(&scale, &Launch::threads(len), &scaling(x, len));
        assert!(doubled(&file)?.into_iter().eq((0..len).map(|i| 2.0 * i as f32)));
        assert!(doubled(&pending)?.into_iter().eq((1..=len).rev().map(|i| 2.0 * i as f32)));
        assert_eq!(pending.device(), None);
        Ok(())
    });
}

#[test]
fn options_includes_and_names_reach_the_compiler() {
    everywhere(|| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("two.cu");
        std::fs::write(folder.path().join("base.h"), "#define BASE 100").unwrap();
        let source = "#include \"base.h\"
            __global__ void other(int *y) { *y = 0; }
            template <int N> __global__ void sum(int *y) { *y = BASE + MORE + N; }";
        std::fs::write(&path, source).unwrap();
        let sum = Kernel::load(&path, Some("sum<3>"))?.compiler_options(["-DMORE=20"]);
        let y = [Argument::output(&[1], DType::Int32)];
        assert_eq!(result::<i32>(&sum, &Launch::new(1, 1), &y)?, [123]);
        Ok(())
    });
}

#[test]
fn dynamic_shared_memory_is_opted_in_to() {
    everywhere(|| {
        let last = kernel(
            "__global__ void last(int *y) {
                extern __shared__ volatile int s[];
                s[15000] = 7;
                *y = s[15000];
            }",
        );
        let (launch, y) = (Launch::new(1, 1), [Argument::output(&[1], DType::Int32)]);
        assert_eq!(result::<i32>(&last, &launch.shared_bytes(60_004), &y)?, [7]);
        Ok(())
    });
}

#[test]
fn a_timed_launch_counts_its_bytes() {
    everywhere(|| {
        let (launch, x) = (Launch::threads(4096), counting(4096)?);
        assert!(kernel(SCALE).launch(&launch, &scaling(&x, 4096))?.times.is_none());
        let launched = kernel(SCALE).launch(&launch.timed(true), &scaling(&x, 4096))?;
        let (times, is_simulated) = (launched.times.unwrap(), launched.plan.device == Device::Cpu);
        assert_eq!((times.bytes, launched.results[0].device()), (2 * 4 * 4096, Some(Device::Cpu)));
        assert_eq!(times.thread_instructions.is_some_and(|count| count > 4096), is_simulated);
        assert_eq!(times.to_string().contains("not a GPU's"), is_simulated);
        assert_says(times, &["copy in", "kernel", "copy out", "% of the measured peak"]);
        Ok(())
    });
}

#[test]
fn what_does_not_fit_is_refused_with_its_size() {
    everywhere(|| {
        let x = Array::ones(&[1 << 44], DType::Float32)?;
        let refused = kernel(SCALE).launch(&Launch::new(1, 1), &scaling(&x, 1));
        assert_fails(refused, ErrorKind::Capacity, &["128.0 TiB (140737488355328 bytes)"]);
        Ok(())
    });
}

#[test]
fn the_simulator_keeps_what_is_printed_and_shows_a_fault() {
    simulated(|| {
        let noisy = kernel(
            "__global__ void noisy(int *y, int at) {\nprintf(\"at %d\\n\", at);\ny[at] = 1;\n}",
        );
        let launch = |at: i32| {
            noisy.launch(
                &Launch::new(1, 1),
                &[Argument::output(&[2], DType::Int32), Argument::scalar(at)],
            )
        };
        assert_eq!(launch(1)?.printed, b"at 1\n");
        let parts =
            ["`noisy` faulted", "error[out-of-bounds]", "kernel.cu:3", "y[at] = 1;", "at 2"];
        assert_fails(launch(2), ErrorKind::Fault, &parts);
        Ok(())
    });
}

#[test]
fn the_simulator_stops_at_its_budget_or_when_told() {
    simulated(|| {
        let spin = kernel("__global__ void spin(volatile int *flag) { while (*flag == 0) {} }");
        let flag = [Argument::inout(&Array::zeros(&[1], DType::Int32)?)];
        let brief = Launch::new(1, 1).budget(10_000);
        assert_fails(spin.launch(&brief, &flag), ErrorKind::Fault, &["`spin`"]);

        let calls = Arc::new(AtomicUsize::new(0));
        let _impatient = Config::new()
            .on_progress(move |_| match calls.fetch_add(1, SeqCst) % 3 {
                2 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            })
            .apply()?;
        let endless = Launch::new(1, 1).budget(u64::MAX);
        assert_fails(spin.launch(&endless, &flag), ErrorKind::Cancelled, &["cancelled"]);
        Ok(())
    });
}

#[test]
fn opencl_is_refused() {
    for device in common::backends().iter().filter(|it| matches!(it.id, Device::OpenCl(_))) {
        let refused = on(device.id, || Ok(kernel(SCALE_PTX).plan(&Launch::new(1, 1))));
        assert_fails(
            refused,
            ErrorKind::Device,
            &["cannot run on opencl", "cpu for the simulator"],
        );
    }
}
