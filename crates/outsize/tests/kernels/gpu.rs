//! What only a GPU does: on a stand-in, and on each real one.

use std::sync::atomic::Ordering::SeqCst;

use outsize::kernel::{Argument, Launch};
use outsize::{Array, Config, DType, Device, ErrorKind, Rng};
use outsize_core::Backend;

use crate::stand_in::Card;
use crate::*;

/// Makes [`SCALE_PTX`] fault on `gpu`, which `auto` chooses, and sees what is left.
fn survive_a_fault(gpu: Device) -> Result<()> {
    let (scale, len) = (kernel(SCALE_PTX), 1 << 16);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.npy");
    outsize::save(&path, &counting(len)?)?;
    let (in_ram, on_disk) = (counting(len)?, outsize::load(&path)?);
    let pending = (&in_ram + 0)?.reshape(&[256, 256])?;
    let only_there = on(gpu, || {
        // These leave copies on the GPU.
        (&in_ram + &on_disk)?.sum(..)?.eval()?;
        Ok(scale.launch(&Launch::threads(len), &doubling(&pending))?.results.remove(0))
    });
    assert_eq!(only_there.device(), Some(gpu));

    let wild = [Argument::input(&pending), Argument::null(), Argument::scalar(2_f32)];
    let faulted = format!("the kernel `image::scale` faulted on {gpu}: an illegal memory access");
    assert_fails(scale.launch(&Launch::new(1, 1), &wild), ErrorKind::Fault, &[&faulted]);

    let expected = counting(len)?.to_vec::<f32>()?;
    for survivor in [&in_ram, &on_disk, &pending] {
        assert_eq!(survivor.to_vec::<f32>()?, expected);
        assert_eq!((survivor * 2)?.max(..)?.item::<f32>()?, 2.0 * (len - 1) as f32);
    }
    let lost = ["only on", "`image::scale` faulted"];
    assert_fails(only_there.to_vec::<f32>(), ErrorKind::Device, &lost);
    assert_fails(Config::new().device(gpu).apply(), ErrorKind::Device, &["out of use since"]);
    let again = scale.launch(&Launch::new(1, 3), &doubling(&counting(3)?))?;
    assert_ne!(again.plan.device, gpu);
    assert_eq!(again.results[0].to_vec::<f32>()?, [0.0, 2.0, 4.0]);
    Ok(())
}

#[test]
fn the_engine_goes_on_without_a_stand_in_that_faulted() {
    Card::run(|card| {
        let heavy = || Array::arange(0, 1 << 20, 1, None)?.sum(..)?.item::<i64>();
        let before = heavy()?;
        assert!(card.stages.load(SeqCst) > 0, "auto should prefer the card");
        survive_a_fault(card.device())?;

        let stages = card.stages.load(SeqCst);
        assert_eq!((heavy()?, card.stages.load(SeqCst)), (before, stages));
        assert_eq!(*card.starts.lock().unwrap(), [card.device()], "nor through OpenCL");
        Ok(())
    });
}

#[test]
fn the_engine_goes_on_without_a_real_gpu_that_faulted() {
    if let Some(&gpu) = gpus().first()
        && common::is_own_process(&[])
    {
        on(Device::Auto, || survive_a_fault(gpu));
    }
}

#[test]
fn a_check_starts_no_gpu() {
    Card::run(|card| {
        let x = Rng::new(1).random(&[1 << 16], DType::Float32)?;
        assert!(kernel(SCALE_PTX).check(&Launch::threads(1 << 16), &doubling(&x))?.is_clean());
        assert_eq!(*card.starts.lock().unwrap(), []);
        Ok(())
    });
}

#[test]
fn a_launch_goes_by_the_gpus_own_limits_and_occupancy() {
    Card::run(|card| {
        let scale = kernel(SCALE_PTX);
        let plan = scale.plan(&Launch::threads(6400))?;
        assert_eq!((plan.device, plan.block.x), (card.device(), 640));
        assert_fails(scale.plan(&Launch::new(1, 1024)), ErrorKind::Value, &["640", "registers"]);
        let greedy = Launch::new(1, 1).shared_bytes(65537);
        assert_fails(scale.plan(&greedy), ErrorKind::Value, &["the limit of cuda:", "is 65536"]);
        Ok(())
    });
}

#[test]
fn buffers_push_other_arrays_off_the_card_but_must_fit_it() {
    Card::run(|card| {
        outsize::testing::install(card);
        let _small = Config::new().device(card.device()).device_memory(3 << 20).apply()?;
        let (scale, len) = (kernel(SCALE_PTX), 200_000);
        let x = counting(len)?.to_device(card.device())?;
        assert_eq!(x.device(), Some(card.device()));
        let y = result::<f32>(&scale, &Launch::new(2, 2), &doubling(&x))?;
        assert_eq!((&y[..5], y[len - 1]), (&[0.0, 2.0, 4.0, 6.0, 0.0][..], 0.0));
        assert_eq!((x.device(), x.to_vec::<f32>()?[7]), (Some(Device::Cpu), 7.0));

        let refused = scale.launch(&Launch::new(1, 1), &doubling(&counting(300_000)?));
        assert_fails(refused, ErrorKind::Capacity, &["(2400000 bytes)", "the memory of cuda:"]);
        Ok(())
    });
}

#[test]
fn bandwidth_is_set_beside_the_gpus_peak() {
    Card::run(|_| {
        let launch = Launch::threads(31_250).timed(true);
        let launched = kernel(SCALE_PTX).launch(&launch, &doubling(&counting(31_250)?))?;
        // The stand-in always says that it took a microsecond.
        assert_says(
            launched.times.unwrap(),
            &["1.00 µs", "250.0 GB/s, 25.0% of the measured peak"],
        );
        Ok(())
    });
}

#[test]
fn a_real_gpu_gives_the_simulators_bits() {
    let mixed = kernel(
        "__global__ void mixed(const float *x, float *sums, double *roots, unsigned *bins, int n) {
            extern __shared__ float part[];
            int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
            float own = i < n ? x[i] : 0;
            if (i < n) {
                roots[i] = sqrt((double)own) / (1 + own * own);
                atomicAdd(&bins[(unsigned)(own * 65536) * 2654435761u >> 28], 1);
            }
            part[t] = own + __shfl_xor_sync(0xffffffff, own, 5);
            for (int half = blockDim.x / 2; __syncthreads(), half > 0; half /= 2)
                if (t < half) part[t] += part[t + half];
            if (t == 0) sums[blockIdx.x] = part[0];
        }",
    );
    let outputs = || {
        let arguments = [
            Argument::input(&Rng::new(1).random(&[100_000], DType::Float32)?),
            Argument::output(&[391], DType::Float32),
            Argument::output(&[100_000], DType::Float64),
            Argument::inout(&Array::ones(&[16], DType::UInt32)?),
            Argument::number(100_000),
        ];
        let all = mixed.launch(&Launch::new(391, 256).shared_bytes(1024), &arguments)?.results;
        Ok((all[0].to_vec::<f32>()?, all[1].to_vec::<f64>()?, all[2].to_vec::<u32>()?))
    };
    let gpus = gpus();
    simulated(|| {
        let expected = outputs()?;
        assert_eq!(expected.2.iter().sum::<u32>(), 100_016);
        gpus.into_iter().for_each(|gpu| assert!(on(gpu, outputs) == expected, "on {gpu}"));
        Ok(())
    });
}

#[test]
fn ptx_that_a_real_driver_refuses_costs_nothing() {
    for gpu in gpus() {
        on(gpu, || {
            let (launch, x) = (Launch::new(1, 2), counting(2)?);
            let too_new = kernel(&SCALE_PTX.replace(".version 7.0", ".version 99.0"));
            assert_fails(
                too_new.launch(&launch, &doubling(&x)),
                ErrorKind::Device,
                &["load a kernel"],
            );
            assert_eq!(result::<f32>(&kernel(SCALE_PTX), &launch, &doubling(&x))?, [0.0, 2.0]);
            Ok(())
        });
    }
}
