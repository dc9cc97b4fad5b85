//! Every arithmetic instruction and atomic update that the simulator has, on edge values.

use outsize::kernel::{Argument, Kernel, Launch};
use outsize::{Array, Config, DType, Device, DeviceInfo, Result};
use outsize_ptx::forms::{self, Batch, LEAST_CAPABILITY};

use crate::common::{backends, note};

fn run(batch: &Batch, result_count: usize, device: Device) -> Result<Vec<u64>> {
    let _in_force = Config::new().device(device).apply()?;
    let arguments = [
        Argument::input(&Array::from_slice(batch.inputs(), &[batch.inputs().len()])?),
        Argument::output(&[result_count], DType::UInt64),
        Argument::scalar(batch.count()),
    ];
    let launch = Launch::threads(batch.count() as usize);
    let launched = Kernel::new(batch.ptx(), None).launch(&launch, &arguments)?;
    assert_eq!(launched.plan.device, device);
    launched.results[0].to_vec()
}

/// So the comparison below, with the same expected results, is one with the whole simulator.
#[test]
fn the_simulator_applies_each_form_as_it_is_defined() -> Result<()> {
    for batch in forms::batches() {
        let expected = batch.expected();
        let simulated = run(&batch, expected.len(), Device::Cpu)?;
        if simulated != expected {
            batch.differences(&expected, &simulated).iter().for_each(|one| println!("{one}"));
            panic!("the simulator gives other results for\n{}", batch.ptx());
        }
    }
    Ok(())
}

#[test]
fn a_gpu_agrees_with_the_simulator_on_each_form() -> Result<()> {
    let capability = |device: &DeviceInfo| device.limits.as_ref()?.compute_capability;
    let gpu = backends().iter().find(|device| capability(device) >= Some(LEAST_CAPABILITY));
    let Some(gpu) = gpu.map(|gpu| gpu.id) else {
        let (major, minor) = LEAST_CAPABILITY;
        note(format!(
            "skipped: comparing the simulator's arithmetic with a GPU's, which needs CUDA with \
             compute capability {major}.{minor}"
        ));
        return Ok(());
    };
    let mut wrong = Vec::new();
    for batch in forms::batches() {
        let ours = batch.expected();
        for difference in batch.differences(&ours, &run(&batch, ours.len(), gpu)?) {
            if difference.is_unspecified {
                note(difference.to_string());
            } else {
                wrong.push(difference.to_string());
            }
        }
    }
    assert!(wrong.is_empty(), "{} results differ on {gpu}:\n{}", wrong.len(), wrong.join("\n"));
    Ok(())
}
