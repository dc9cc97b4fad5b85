//! The inputs that forms are compared on.

use fastrand::Rng;

use crate::arithmetic::format::{Format, power_of_two};
use crate::arithmetic::{Class, Type};

/// One thread's operands. The unused are zeros.
pub type Case = [u64; 4];

/// More combinations of edges than this are sampled. Those of three operands never are.
const MOST_COMBINATIONS: usize = 1 << 15;
const ORDINARY_CASES: usize = 256;

/// Combinations of edge values, and then ordinary values. Always the same ones.
pub fn of(types: &[Type]) -> Vec<Case> {
    let mut random = Rng::with_seed(0);
    let edges: Vec<_> = types.iter().map(|&of| edges(of, types.len() == 1)).collect();
    let combinations = edges.iter().map(Vec::len).product();
    let mut cases = Vec::new();
    for i in 0..MOST_COMBINATIONS.min(combinations) {
        let mut digits = if combinations > MOST_COMBINATIONS { random.usize(..) } else { i };
        cases.push(case(edges.iter().map(|values| {
            let value = values[digits % values.len()];
            digits /= values.len();
            value
        })));
    }
    for _ in 0..ORDINARY_CASES {
        cases.push(case(types.iter().map(|&of| ordinary(of, &mut random))));
    }
    cases
}

fn case(mut values: impl Iterator<Item = u64>) -> Case {
    std::array::from_fn(|_| values.next().unwrap_or(0))
}

/// A sole operand can afford many more edges: those of every type that it might be converted to.
fn edges(of: Type, is_sole: bool) -> Vec<u64> {
    let element = of.element();
    let mut values = match of.class {
        Class::Predicate => vec![0, 1],
        _ if is_sole && element.bits == 8 => (0..256).collect(),
        Class::Float => float_edges(of.format, is_sole),
        _ => integer_edges(element, is_sole),
    };
    values.iter_mut().for_each(|value| *value &= element.mask());
    values.sort_unstable();
    values.dedup();
    if of.is_pair {
        let highs = values.iter().cycle().skip(5);
        values = values.iter().zip(highs).map(|(low, high)| high << element.bits | low).collect();
    }
    values
}

fn integer_edges(of: Type, is_sole: bool) -> Vec<u64> {
    let (ones, top) = (of.mask(), 1 << (of.bits - 1));
    let mut values = vec![top - 1, top, top + 1, ones - 6, ones - 1, ones];
    // Distances and lengths about every width, the edges of 24 bits, and distinct bytes.
    values.extend([0, 1, 2, 3, 8, 15, 16, 31, 32, 33, 63, 64, 255, 0x108]);
    values.extend([0x80_0000, 0xff_ffff, 0xffff_ffff, 0xfedc_ba98_8765_4321]);
    if is_sole {
        // Powers of two, and ties for each precision of float.
        for power in (0..of.bits).map(|exponent| 1u64 << exponent) {
            let ties = [8, 11, 24, 53].map(|digits| [1, 3].map(|odd| odd * (power >> digits)));
            for center in ties.into_iter().flatten().chain([0]).map(|offset| power + offset) {
                let near = [center - 1, center, center + 1];
                values.extend(near.into_iter().flat_map(|value| [value, value.wrapping_neg()]));
            }
        }
    }
    values
}

fn float_edges(format: Format, is_sole: bool) -> Vec<u64> {
    let encode = |value| Type::float(format).encode(value);
    let (least, one, infinity) = (format.least_normal(), format.one(), format.infinity());
    let half_unit = power_of_two(-1 - format.fraction_bits as i32);
    let mut magnitudes = vec![0, 1, least - 1, least, least + 1, one - 2, one - 1, one, one + 1];
    magnitudes.extend([half_unit, 0.5, 3.0].map(encode));
    magnitudes.extend([format.largest(), infinity, infinity + 1, infinity + format.quiet() + 2]);
    if is_sole {
        let mut centers = vec![0.1, 1.5, 2.5, 6.25, 24.0, 126.0, 149.0, 300.0, 448.0, 464.0];
        // The ends of the narrower floats and of the integers, and ties for each precision.
        let exponents = [-150, -149, -134, -133, -126, -25, -24, -17, -14, -10, 0, 7, 8, 15, 16];
        for exponent in exponents.into_iter().chain([23, 31, 32, 52, 63, 64, 126, 128]) {
            let power = power_of_two(exponent);
            let ties = [3, 4, 8, 11, 24].map(|digits| power_of_two(exponent - digits));
            centers.extend(ties.iter().flat_map(|tie| [-0.5, 1.0, 3.0].map(|n| power + n * tie)));
            centers.push(power);
        }
        let centers = centers.into_iter().map(encode);
        magnitudes.extend(centers.flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]));
    }
    magnitudes.into_iter().flat_map(|bits| [bits, bits | format.sign()]).collect()
}

/// Floats are near enough to 1 for their sums to round, and for sines to be specified.
fn ordinary(of: Type, random: &mut Rng) -> u64 {
    if of.is_pair {
        let element = of.element();
        ordinary(element, random) << element.bits | ordinary(element, random)
    } else if of.class == Class::Float {
        of.encode((random.f64() - 0.5) * power_of_two(random.i32(-3..8)))
    } else {
        random.u64(..) & of.mask()
    }
}
