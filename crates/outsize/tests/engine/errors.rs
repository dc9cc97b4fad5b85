//! Bad input gives an error of the right kind that names the values.

use std::fmt::Debug;

use outsize::DType::{Bool, Complex64, Float32, Int8, Int64, UInt8};
use outsize::ErrorKind::{self, Axis, Capacity, Overflow, Shape, Type, Value};
use outsize::{Array, Complex, Config, DType, Device, Index, Result, Rng, s};

use crate::common::on_every_backend;

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "'{word}' is not in: {error}");
    }
}

pub fn ones(shape: &[usize], dtype: DType) -> Array {
    Array::ones(shape, dtype).unwrap()
}

#[test]
fn bad_shapes() {
    let (mut x, y) = (ones(&[2, 3], Float32), ones(&[4, 5], Float32));
    let both = &["(2, 3)", "(4, 5)"];
    refused(&x + &y, Shape, both);
    refused(x.r#where(&y, 0), Shape, both);
    refused(x.clip(None, Some((&y).into())), Shape, both);
    refused(x.matmul(&y), Shape, both);
    refused(x.broadcast_to(&[4, 5]), Shape, both);
    refused(x.reshape(&[4, 5]), Shape, both);
    refused(Array::concat([&x, &y], 0), Shape, both);
    refused(Array::stack([&x, &y], 0), Shape, both);
    refused(x.assign(s![..], &y), Shape, both);
    refused(Rng::new(0).uniform(&x, 2, &[4, 5], Float32), Shape, both);
    refused(x.reshape(&[-1, -1]), Shape, &["(-1, -1)"]);
    refused(x.reshape(&[4, -1]), Shape, &["(2, 3)", "(4, -1)"]);
    refused(x.squeeze(1), Shape, &["axis 1", "(2, 3)"]);
    refused(x.item::<f32>(), Shape, &["(2, 3)"]);
    refused(x.bincount(0), Shape, &["(2, 3)"]);
    refused(x.matmul(&ones(&[], Float32)), Shape, &["(2, 3)", "()"]);
    refused(
        ones(&[2, 1, 1], Int8).matmul(&ones(&[3, 1, 1], Int8)),
        Shape,
        &["(2, 1, 1)", "(3, 1, 1)"],
    );
    refused(ones(&[3, 0], Float32).argmax(1), Shape, &["argmax", "(3, 0)"]);
    refused(Array::from_slice(&[1, 2, 3], &[2, 2]), Shape, &["(2, 2)", "4", "3"]);
}

#[test]
fn bad_axes() {
    let x = ones(&[2, 3], Float32);
    for axis in [3, -4, isize::MAX, isize::MIN] {
        let results = [
            x.sum(axis),
            x.argmin(axis),
            x.std(axis, 0.0),
            x.cumulative_sum(axis),
            x.flip(axis),
            x.squeeze(axis),
            x.expand_dims(axis),
            x.roll(1, Some(axis)),
            x.swapaxes(0, axis),
            x.moveaxis(&[0], &[axis]),
            x.permute_dims(&[0, axis]),
            Array::concat([&x, &x], axis),
            Array::stack([&x, &x], axis),
        ];
        results.into_iter().for_each(|result| refused(result, Axis, &[&format!("axis {axis} ")]));
    }
    refused(x.sum([1, -1]), Axis, &["repeated", "(1, -1)"]);
    refused(x.permute_dims(&[0]), Axis, &["(0,)", "(2, 3)"]);
}

#[test]
fn bad_indices_leave_the_device_working() {
    on_every_backend(|_| {
        let mut table = Array::arange(0, 10, 1, None)?.eval()?;
        for row in [10, 20, -11, isize::MAX, isize::MIN] {
            refused(table.slice(s![row]), ErrorKind::Index, &[&row.to_string(), "size 10"]);
            refused(table.assign(s![row], 0), ErrorKind::Index, &[&row.to_string(), "size 10"]);
        }
        refused(table.slice(s![0, 0]), ErrorKind::Index, &["2", "(10,)"]);
        refused(table.slice(s![..;0]), ErrorKind::Index, &["step of 0"]);
        refused(table.slice(s![Index::Ellipsis, Index::Ellipsis]), ErrorKind::Index, &["ellipsis"]);
        assert_eq!(table.sum(..)?.item::<i64>()?, 45);
        Ok(())
    });
}

#[test]
fn bad_dtypes_and_values() {
    let (mut x, z, truth) = (ones(&[3], Float32), ones(&[3], Complex64), ones(&[3], Bool));
    refused(&x & &x, Type, &["bitwise_and", "float32"]);
    refused(&truth - &truth, Type, &["subtract", "bool"]);
    refused(z.floor(), Type, &["floor", "complex64"]);
    refused(z.histogram(2, None), Type, &["histogram", "complex64"]);
    refused(x.bincount(0), Type, &["bincount", "float32"]);
    refused(x.to_vec::<f64>(), Type, &["float32", "float64"]);
    refused(x.assign(s![0], Complex::new(1.0, 2.0)), Type, &["1+2i", "float32"]);
    refused(x.assign(s![..], &z), Type, &["complex64", "float32"]);
    refused(Rng::new(0).random(&[3], Int8), Type, &["int8"]);
    refused("float8".parse::<DType>(), Type, &["float8", "float16"]);

    refused(ones(&[3], UInt8) + 256, Overflow, &["256", "uint8"]);
    refused(Array::full(&[1], f64::NAN, Some(Int64)), Overflow, &["NaN", "int64"]);
    refused(ones(&[3], Int8).pow(-2), Value, &["-2", "int8"]);
    refused(Array::full(&[3], -7, None).unwrap().bincount(0), Value, &["-7"]);
    refused(x.histogram(0, None), Value, &["0"]);
    refused(x.histogram(4, Some((2.0, 1.0))), Value, &["[2.0, 1.0]"]);
    refused(x.divide(0).unwrap().histogram(4, None), Value, &["inf"]);
    refused(Array::arange(0, 5, 0, None), Value, &["5", "steps of 0"]);
    refused(Array::concat([], 0), Value, &["no arrays"]);
    refused(Rng::new(0).normal(0, -1.5, &[3], Float32), Value, &["-1.5"]);
}

#[test]
fn sizes_that_overflow() {
    // The product is 2^64 + 4.
    let (wraps, named) = ([(1 << 62) + 1, 4], &["4611686018427387905, 4"]);
    refused(Array::zeros(&wraps, Bool), Overflow, named);
    refused(Array::from_slice(&[0_u8; 4], &wraps), Overflow, named);
    refused(ones(&[4], Bool).broadcast_to(&wraps), Overflow, named);
    refused(ones(&[4], Bool).reshape(&wraps.map(|extent| extent as isize)), Overflow, named);
    refused(Array::eye(wraps[0], wraps[1], 0, Bool), Overflow, named);
    refused(Rng::new(0).random(&wraps, Float32), Overflow, named);

    let long = ones(&[1 << 62], Bool);
    refused(long.astype(Float32), Overflow, &["4611686018427387904", "float32"]);
    refused(Array::concat([&long; 2], 0), Overflow, &["9223372036854775808"]);
    refused(Array::concat([&long; 4], 0), Overflow, &["axis 0"]);
    refused(
        ones(&[1 << 40, 1], Int8) * ones(&[1 << 40], Int8),
        Overflow,
        &["1099511627776, 1099511627776"],
    );
    refused(Array::arange(0, 1e30, 1, None), Overflow, &["too long"]);
}

#[test]
fn what_cannot_fit_even_on_disk_is_refused_and_leaves_the_device_working() {
    on_every_backend(|_| {
        for len in [1 << 48, 1 << 60] {
            let huge = Array::ones(&[len], Float32)?;
            refused(huge.eval(), Capacity, &[&(4 * len).to_string(), "float32", "free"]);
            refused(huge.cumulative_sum(0)?.max(..)?.eval(), Capacity, &[&len.to_string()]);
            assert_eq!(huge.slice(s![-3..])?.sum(..)?.item::<f32>()?, 3.0);
        }
        Ok(())
    });
}

#[test]
fn an_absent_device_is_never_replaced() {
    let _on_cpu = Config::new().device(Device::Cpu).apply().unwrap();
    for absent in [999, usize::MAX].map(Device::Cuda) {
        let name = &[&absent.to_string()[..]];
        refused(Config::new().device(absent).apply(), ErrorKind::Device, name);
        refused(ones(&[3], Float32).to_device(absent), ErrorKind::Device, name);
    }
    refused("cuda:-1".parse::<Device>(), Value, &["cuda:-1"]);
    assert_eq!(ones(&[3], Float32).eval().unwrap().device(), Some(Device::Cpu));
}
