//! What `timeit` counts. How long anything takes is not asserted.

use std::time::Duration;

use outsize::{Array, Config, Device, ErrorKind, calibrate, timeit_for};

use crate::{alone_on_each, lock, small_integers};

const BRIEFLY: Duration = Duration::from_millis(1);

#[test]
fn it_counts_the_work_and_tells_the_first_call_from_the_rest() {
    alone_on_each(|device| {
        // Measuring a device is for the benchmarks.
        let _no_room = Config::new().device_memory(3 << 20).apply()?;
        let (values, mut calls) = (vec![2_f32; 40_000], 0);
        let x = Array::from_slice(&values, &[200, 200])?;
        let timing = timeit_for(BRIEFLY, || {
            calls += 1;
            x.multiply(&x)?.add(1)
        })?;
        assert_eq!((timing.device, timing.bytes, timing.flops), (device, 320_000.0, 80_000.0));
        assert!(timing.runs >= 5 && calls >= timing.runs + 3, "{calls} calls: {timing}");
        assert!(timing.warmed.compile.is_zero() && !timing.warmed.compute.is_zero(), "{timing}");
        assert!(device != Device::Cpu || timing.share_of_peak > Some(0.0), "{timing}");
        let text = timing.to_string();
        assert!(text.contains(&format!("on {device}")) && text.contains("bound by"), "{text}");

        let round_trip = || Array::from_slice(&values, &[200, 200])?.matmul(&x)?.to_vec::<f32>();
        let timing = timeit_for(BRIEFLY, || round_trip().map(drop))?;
        let parts = timing.warmed.transfer + timing.warmed.compute;
        assert!(!timing.warmed.transfer.is_zero() && parts <= timing.warmed.total, "{timing}");
        assert_eq!(timing.flops, 16e6);
        Ok(())
    });
}

#[test]
fn timing_what_is_already_computed_is_an_error() {
    let _alone = lock();
    let made_outside = small_integers(&[10]).unwrap();
    let error = timeit_for(BRIEFLY, || Ok(made_outside.clone())).unwrap_err();
    assert!(error.to_string().contains("inside the closure"), "{error}");
    assert_eq!(calibrate(Device::Auto).unwrap_err().kind(), ErrorKind::Value);
}
