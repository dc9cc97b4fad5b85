//! Kernels that are given as PTX.

use outsize::kernel::{Argument, Kernel, Launch};
use outsize::{DType, Device, ErrorKind};

use crate::*;

const MANGLED: &str = "_ZN5image5scaleEPKfPff";

#[test]
fn an_entry_goes_by_its_plain_or_mangled_name() {
    for device in [Device::Cpu].into_iter().chain(gpus()) {
        for name in [None, Some("scale"), Some("image::scale"), Some(MANGLED)] {
            let scale = Kernel::new(SCALE_PTX, name);
            let y =
                on(device, || result::<f32>(&scale, &Launch::new(1, 3), &doubling(&counting(3)?)));
            assert_eq!(y, [0.0, 2.0, 4.0]);
        }
    }
}

#[test]
fn a_name_that_picks_no_one_entry_is_refused() {
    let body = &SCALE_PTX[SCALE_PTX.find(".visible").unwrap()..];
    let overloaded = SCALE_PTX.to_owned() + &body.replace(MANGLED, "_ZN5image5scaleEPfS0_f");
    for (name, cause) in [
        (None, "several kernels, so name one"),
        (Some("cale"), "no kernel `cale`; it has image::scale"),
        (Some("scale"), "give the mangled name: _ZN5image5scaleEPKfPff, _ZN5image5scaleEPfS0_f"),
    ] {
        let refused = Kernel::new(&overloaded, name).check(&Launch::new(1, 1), &[]);
        assert_fails(refused, ErrorKind::Value, &[cause]);
    }
}

#[test]
fn arguments_are_checked_as_far_as_the_declarations_tell() {
    on(Device::Cpu, || {
        let (scale, x) = (kernel(SCALE_PTX), counting(2)?);
        let with = |position: usize, argument| {
            let mut arguments = doubling(&x);
            arguments[position] = argument;
            result::<f32>(&scale, &Launch::new(1, 2), &arguments)
        };
        assert_eq!(with(2, Argument::number(3))?, [0.0, 3.0]);
        for wrong in [Argument::scalar(2_f64), Argument::scalar(2_i32), Argument::input(&x)] {
            assert_fails(with(2, wrong), ErrorKind::Type, &["`param_2` is `.f32`", "f32=1"]);
        }
        assert_fails(with(0, Argument::scalar(0_i32)), ErrorKind::Type, &["pass a buffer, or"]);
        Ok(())
    });
}

#[test]
fn findings_and_mistakes_are_placed_in_the_ptx() -> Result<()> {
    let (launch, x) = (Launch::new(1, 3), counting(2)?);
    let report = kernel(SCALE_PTX).check(&launch, &doubling(&x))?;
    assert_says(&report.findings[0], &["--> kernel.ptx:28", "28 |     ld.global.f32 %f2, [%rd6];"]);

    let damaged = kernel(&SCALE_PTX.replace("[%rd6];", "[%rd6;"));
    assert_fails(damaged.check(&launch, &doubling(&x)), ErrorKind::Value, &["kernel.ptx:28: "]);
    let with_option = kernel(SCALE_PTX).compiler_options(["-DN=1"]);
    let y = [Argument::output(&[1], DType::Int32)];
    assert_fails(with_option.check(&launch, &y), ErrorKind::Value, &["is PTX", "-DN=1"]);
    Ok(())
}
