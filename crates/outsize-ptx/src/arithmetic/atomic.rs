//! What `atom` and `red` store.

use super::float::{Mode, Operation};
use super::format::Format;
use super::lanes::both_halves;
use super::syntax::Opcode;
use super::{Type, double};

/// From the old value and the two operands to the new value.
type Update = fn(u64, u64, u64) -> u64;

pub const UPDATES: &[(&str, Update)] = &[
    ("and b32|b64", |old, b, _| old & b),
    ("or b32|b64", |old, b, _| old | b),
    ("xor b32|b64", |old, b, _| old ^ b),
    ("exch b32|b64", |_, b, _| b),
    ("cas b16", |old, b, c| if old as u16 == b as u16 { c } else { old }),
    ("cas b32", |old, b, c| if old as u32 == b as u32 { c } else { old }),
    ("cas b64", |old, b, c| if old == b { c } else { old }),
    ("inc u32", |old, b, _| if old as u32 >= b as u32 { 0 } else { old.wrapping_add(1) }),
    ("dec u32", |old, b, _| if (1..=b as u32).contains(&(old as u32)) { old - 1 } else { b }),
    ("min u32", |old, b, _| (old as u32).min(b as u32).into()),
    ("max u32", |old, b, _| (old as u32).max(b as u32).into()),
    ("min s32", |old, b, _| (old as i32).min(b as i32) as u64),
    ("max s32", |old, b, _| (old as i32).max(b as i32) as u64),
    ("min u64", |old, b, _| old.min(b)),
    ("max u64", |old, b, _| old.max(b)),
    ("min s64", |old, b, _| (old as i64).min(b as i64) as u64),
    ("max s64", |old, b, _| (old as i64).max(b as i64) as u64),
    ("add s32|u32|u64", |old, b, _| old.wrapping_add(b)),
    ("add f16", |old, b, _| add(Format::F16, [old, b, 0, 0])),
    ("add bf16", |old, b, _| add(Format::BF16, [old, b, 0, 0])),
    ("add f16x2", |old, b, _| both_halves(|pair| add(Format::F16, pair))([old, b, 0, 0])),
    ("add bf16x2", |old, b, _| both_halves(|pair| add(Format::BF16, pair))([old, b, 0, 0])),
    ("add f32", |old, b, _| add(Format::F32, [old, b, 0, 0])),
    ("add f64", |old, b, _| double::nearest(|a, b, _| a + b)([b, old, 0, 0])),
];

fn add(format: Format, operands: [u64; 4]) -> u64 {
    Mode::plain(format).compute(Operation::Add, operands)
}

fn add_flushing(old: u64, b: u64, _: u64) -> u64 {
    Mode { flushes: true, ..Mode::plain(Format::F32) }.compute(Operation::Add, [old, b, 0, 0])
}

/// The update for an operation such as `add` or `cas`. As in a row, the upper bits of its
/// arguments and of its result may hold anything.
pub(crate) fn atomic(operation: &str, of: Type, is_global: bool) -> Option<Update> {
    match (operation, is_global) {
        ("add", true) if of == Type::float(Format::F32) => return Some(add_flushing),
        ("add", true) if of == Type::float(Format::F64) => return Some(double::add_in_memory),
        _ => {}
    }
    let opcode = Opcode { name: operation, modifiers: Vec::new(), types: vec![of] };
    UPDATES.iter().find(|(syntax, _)| opcode.matches(syntax)).map(|&(_, update)| update)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(operation: &str, name: &str, is_global: bool, [old, b, c]: [u64; 3]) -> u64 {
        let of = Type::parse(name).unwrap();
        atomic(operation, of, is_global).unwrap()(old, b, c) & of.mask()
    }

    #[test]
    fn updates() {
        let table = [
            ("inc", "u32", [4, 5, 0], 5),
            ("inc", "u32", [5, 5, 0], 0),
            ("dec", "u32", [5, 5, 0], 4),
            ("dec", "u32", [0, 5, 0], 5),
            ("dec", "u32", [6, 5, 0], 5),
            ("cas", "b16", [0x1_0007, 7, 9], 9),
            ("cas", "b64", [1 << 32 | 7, 7, 9], 1 << 32 | 7),
            ("min", "s32", [1, 0xffff_ffff, 0], 0xffff_ffff),
            ("min", "u32", [1, 0xffff_ffff, 0], 1),
            ("max", "s64", [1, u64::MAX, 0], 1),
            ("add", "f16x2", [0x3c00_0001, 0x3c00_0001, 0], 0x4000_0002),
            ("add", "bf16", [0x3f80, 0x3f80, 0], 0x4000),
            ("add", "f64", [1, 2, 0], 3),
        ];
        for (operation, name, operands, expected) in table {
            assert_eq!(update(operation, name, true, operands), expected, "{operation}.{name}");
        }
        assert!(atomic("inc", Type::S32, true).is_none());
    }

    #[test]
    fn only_global_memory_flushes_subnormals() {
        assert_eq!(
            [true, false].map(|is_global| update("add", "f32", is_global, [1, 2, 0])),
            [0, 3]
        );
    }

    #[test]
    fn only_shared_memory_quiets_a_nan() {
        let signalling = 0x7ff0_0000_0000_0001;
        assert_eq!(
            [true, false].map(|is_global| update("add", "f64", is_global, [signalling, 1, 0])),
            [signalling, 0x7ff8_0000_0000_0001]
        );
    }
}
