use rustc_apfloat::{Float, FloatConvert, Round};

use crate::arithmetic::testing::{
    ROUNDINGS, check, check_against, double, for_soft_floats, form, minus, number, run, single,
};
use crate::arithmetic::{Class, Type, lookup};

const INTEGERS: [&str; 8] = ["s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64"];

fn agree_between<From: FloatConvert<To>, To: Float>(
    from: &str,
    to: &str,
    mode: &str,
    round: Round,
) {
    let rounded = format!("cvt.{mode}.{to}.{from}");
    let opcode = if lookup(&rounded).is_some() { rounded } else { format!("cvt.{to}.{from}") };
    check_against(&opcode, |[a, ..]| {
        number(From::from_bits(a.into()).convert_r(round, &mut false).value)
    });
}

#[test]
fn floats_agree_with_soft_floats() {
    for (mode, round) in ROUNDINGS {
        for_soft_floats!(From, from => {
            for_soft_floats!(To, to => agree_between::<From, To>(from, to, mode, round));
            check_against(&format!("cvt.{mode}i.{from}.{from}"), |[a, ..]| {
                number(From::from_bits(a.into()).round_to_integral(round).value)
            });
        });
    }
}

fn agree_with_integer<F: Float>(float: &str, integer: &str, mode: &str, round: Round) {
    let Type { class, bits, .. } = Type::parse(integer).unwrap();
    check_against(&format!("cvt.{mode}.{float}.{integer}"), |[a, ..]| {
        let signed = i128::from(a) << (128 - bits) >> (128 - bits);
        number(F::from_i128_r(if class == Class::Signed { signed } else { a.into() }, round).value)
    });
    check_against(&format!("cvt.{mode}i.{integer}.{float}"), |[a, ..]| {
        let value = F::from_bits(a.into());
        let whole = value.to_i128_r(100, round, &mut false).value;
        let least = if class == Class::Signed { -1 << (bits - 1) } else { 0 };
        number(value).map(|_| whole.clamp(least, least + (1 << bits) - 1) as u64)
    });
}

#[test]
fn integers_and_floats_agree_with_soft_floats() {
    for (mode, round) in ROUNDINGS {
        for integer in INTEGERS {
            for_soft_floats!(F, float => agree_with_integer::<F>(float, integer, mode, round));
        }
    }
}

#[test]
fn results_fill_a_wider_register() {
    let table = [
        ("cvt.s8.u32", 0x180, minus(128)),
        ("cvt.u16.s8", 0x80, 0xff80),
        ("cvt.s64.u32", 0xffff_ffff, 0xffff_ffff),
        ("cvt.u64.s32", 0xffff_ffff, minus(1)),
        ("cvt.sat.s8.s32", minus(200), minus(128)),
        ("cvt.sat.u64.s16", 0x8000, 0),
        ("cvt.sat.s64.u64", u64::MAX, u64::MAX / 2),
        ("cvt.rzi.s16.f32", single(-1e9), minus(32768)),
        ("cvt.rzi.s32.f32", 0x7fc0_0000, 0),
        ("cvt.rzi.u64.f32", 0x7fc0_0000, 1 << 63),
        ("cvt.rzi.s32.f64", double(f64::NAN), minus(1 << 31)),
        ("cvt.rzi.u32.f64", double(f64::NAN), 1 << 31),
    ];
    for (opcode, operand, expected) in table {
        assert_eq!(run(&form(opcode).compute, &[operand]), expected, "{opcode}");
    }
}

#[test]
fn payloads_survive_only_to_and_from_f64() {
    check(&[
        ("cvt.f64.f32", &[0xff80_0001], 0xfff8_0000_2000_0000),
        ("cvt.ftz.f64.f32", &[0xff80_0001], 0x7fff_ffff_e000_0000),
        ("cvt.rn.f32.f64", &[0xfff0_0000_2000_0123], 0xffc0_0001),
        ("cvt.rz.f32.f64", &[0xfff0_0000_2000_0123], 0xffc0_0001),
        ("cvt.rn.f16.f32", &[0xffc0_0000], 0x7fff),
        ("cvt.f32.f16", &[0xfe00], 0x7fff_ffff),
        ("cvt.rni.f32.f32", &[0xffc0_0000], 0x7fff_ffff),
    ]);
}

#[test]
fn narrow_nans_are_those_of_an_h100() {
    check(&[
        ("cvt.f16.f16", &[0xfe02], 0x7fff),
        ("cvt.bf16.bf16", &[0x7f81], 0x7fff),
        ("cvt.f64.f16", &[0xfc01], 0xfff8_0400_0000_0000),
        ("cvt.rm.f64.bf16", &[0x7fc2], 0x7ff8_4000_0000_0000),
        ("cvt.rz.f16.f64", &[0xfff0_0000_0000_0001], 0xfe00),
        ("cvt.rn.bf16.f64", &[0x7ff8_0000_0000_0002], 0x7fc0),
        ("cvt.rp.f32.bf16", &[0xff81], 0xff81_0000),
        ("cvt.rp.ftz.f32.bf16", &[0xff81], 0x7fff_ffff),
    ]);
}

#[test]
fn modifiers() {
    check(&[
        ("cvt.rpi.s32.f32", &[1], 1),
        ("cvt.rpi.ftz.s32.f32", &[1], 0),
        ("cvt.rp.ftz.f16.f32", &[1], 1),
        ("cvt.rp.ftz.bf16.f32", &[1], 0),
        ("cvt.rn.ftz.f32.f64", &[double(-1e-40)], 0x8000_0000),
        ("cvt.ftz.f32.f16", &[1], 0x3380_0000),
        ("cvt.sat.f32.f32", &[single(1.5)], single(1.0)),
        ("cvt.sat.f64.f64", &[double(f64::NAN)], 0),
        ("cvt.rn.sat.f16.s32", &[minus(3)], 0),
        ("cvt.rn.relu.f16.f32", &[single(-1.0)], 0),
        ("cvt.rn.satfinite.f16.f32", &[single(f32::NEG_INFINITY)], 0xfbff),
        ("cvt.rna.tf32.f32", &[0x3f80_1000], 0x3f80_2000),
        ("cvt.rn.tf32.f32", &[0x3f80_1000], 0x3f80_0000),
    ]);
}

#[test]
fn the_first_operand_of_a_pair_goes_on_top() {
    check(&[
        ("cvt.rn.f16x2.f32", &[single(1.0), single(-2.0)], 0x3c00_c000),
        ("cvt.rz.relu.bf16x2.f32", &[0x3f80_ffff, single(-2.0)], 0x3f80_0000),
        ("cvt.rn.satfinite.e4m3x2.f32", &[single(-1e9), single(272.0)], 0xfe78),
        ("cvt.rn.satfinite.e5m2x2.f16x2", &[0x7c00_fe00], 0x7b7f),
        ("cvt.rn.f16x2.e4m3x2", &[0x7e01], 0x5f00_1800),
        ("cvt.rn.f16x2.e4m3x2", &[0xff78], 0x7fff_5c00),
        ("cvt.rn.f16x2.e5m2x2", &[0xfc3d], 0xfc00_3d00),
        ("cvt.pack.sat.s16.s32", &[minus(40000), 40000], 0x8000_7fff),
        ("cvt.pack.sat.u8.s32.b32", &[300, minus(1), 0x1234_5678], 0x5678_ff00),
    ]);
}
