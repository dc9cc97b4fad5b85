//! Jobs whose answers plain loops on the host can check.

use std::fmt::Display;

use outsize_core::{DType, Device, Element, Result, cast};

use super::Check;
use crate::profile::Work;
use crate::{Array, devices, place};

const SIDE: usize = 512;
const LEN: usize = SIDE * SIDE;
/// A fault may come only now and then, or once the chip is warm.
const ROUNDS: usize = 20;

type Job = fn(&[i32]) -> Result<Option<String>>;

pub(super) fn checks(device: Device) -> Vec<Check> {
    let jobs: [(&str, DType, Job); 8] = [
        ("copies to the device and back", DType::Int32, copies),
        ("integer sums and running totals", DType::Int32, totals),
        ("counting with atomics", DType::Int32, counts),
        ("float32 arithmetic", DType::Float32, arithmetic::<f32>),
        ("float64 arithmetic", DType::Float64, arithmetic::<f64>),
        ("exp and sin", DType::Float32, functions),
        ("float32 matrix products", DType::Float32, products::<f32>),
        ("float64 matrix products", DType::Float64, products::<f64>),
    ];
    let tier = devices::open(device).ok().flatten();
    let can_do = |dtype| {
        tier.is_some_and(|tier| place::lack(tier, Work::Rough { additions: 0.0, dtype }).is_none())
    };
    let check = |(name, _, job): (&str, _, Job)| -> Check {
        let round = move |round| job(&numbers(round)).transpose();
        (name.into(), Box::new(move || (0..ROUNDS).find_map(round).transpose()))
    };
    jobs.into_iter().filter(|(_, dtype, _)| can_do(*dtype)).map(check).collect()
}

/// All 32 bits vary, and differently in each round.
fn numbers(round: usize) -> Vec<i32> {
    let scramble =
        |at: usize| ((at as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as i32;
    (round * LEN..).take(LEN).map(scramble).collect()
}

/// Small enough that floats hold their products, and the sums of those, exactly.
fn small<T: Element>(numbers: &[i32]) -> Vec<T> {
    numbers.iter().map(|&number| cast(number >> 26)).collect()
}

fn compare<T: Element + Display>(
    found: Result<Array>,
    expected: impl IntoIterator<Item = T>,
    agree: impl Fn(T, T) -> bool,
) -> Result<Option<String>> {
    let mut pairs = found?.to_vec::<T>()?.into_iter().zip(expected).enumerate();
    let wrong = pairs.find(|&(_, (found, expected))| !agree(found, expected));
    Ok(wrong.map(|(at, (found, expected))| format!("element {at} is {found}, not {expected}")))
}

fn same<T: PartialEq>(a: T, b: T) -> bool {
    a == b
}

fn copies(numbers: &[i32]) -> Result<Option<String>> {
    let transposed = Array::from_slice(numbers, &[SIDE, SIDE])?.transpose();
    compare(transposed, (0..LEN).map(|at| numbers[at % SIDE * SIDE + at / SIDE]), same)
}

fn totals(numbers: &[i32]) -> Result<Option<String>> {
    let x = Array::from_slice(numbers, &[LEN])?;
    let running = numbers.iter().scan(0, |total, &number| {
        *total += i64::from(number);
        Some(*total)
    });
    let of_sum = compare(x.sum(..), running.clone().last(), same)?;
    Ok(of_sum.or(compare(x.cumulative_sum(0), running, same)?))
}

fn counts(numbers: &[i32]) -> Result<Option<String>> {
    let mut expected = [0_i64; 256];
    numbers.iter().for_each(|&number| expected[number as u8 as usize] += 1);
    let bytes = Array::from_slice(numbers, &[LEN])?.astype(DType::UInt8)?;
    compare(bytes.bincount(256), expected, same)
}

fn arithmetic<T>(numbers: &[i32]) -> Result<Option<String>>
where
    T: Element + Display + PartialEq + std::ops::Add<Output = T> + std::ops::Mul<Output = T>,
{
    let values: Vec<T> = numbers.iter().map(|&number| cast(f64::from(number) / 7e8)).collect();
    let x = Array::from_slice(&values, &[LEN])?;
    let found = x.multiply(&x)?.add(&x)?.multiply(&x);
    compare(found, values.iter().map(|&x| (x * x + x) * x), same)
}

fn functions(numbers: &[i32]) -> Result<Option<String>> {
    let values: Vec<f32> = numbers.iter().map(|&number| number as f32 / 7e8).collect();
    let found = Array::from_slice(&values, &[LEN])?.sin()?.exp();
    compare(found, values.iter().map(|x| x.sin().exp()), |a, b| (a - b).abs() <= 1e-5)
}

/// Every element of `a @ a` enters a weighted sum of its row, which takes the host no product.
fn products<T: Element>(numbers: &[i32]) -> Result<Option<String>> {
    let a = Array::from_slice(&small::<T>(numbers), &[SIDE, SIDE])?;
    let times = |matrix: &[f64], vector: &[f64]| -> Vec<f64> {
        matrix.chunks(SIDE).map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
    };
    let (factor, weights) = (small(numbers), (1..=SIDE).map(|n| n as f64).collect::<Vec<_>>());
    let product: Vec<f64> = a.matmul(&a)?.to_vec::<T>()?.into_iter().map(cast).collect();
    let sums = times(&product, &weights).into_iter().zip(times(&factor, &times(&factor, &weights)));
    let wrong = sums.enumerate().find(|(_, (found, expected))| found != expected);
    Ok(wrong.map(|(row, _)| format!("row {row} of a product is wrong")))
}
