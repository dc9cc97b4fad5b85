//! A notation for sets of opcodes, such as `add ROUND? ftz? f32|f64`.
//!
//! Spaces separate the slots, `|` separates a slot's choices, and `?` makes a slot optional.
//! Capitals stand for one of the [`SETS`].

use super::Type;

const SETS: [(&str, &str); 10] = [
    ("BITS", "b16|b32|b64"),
    ("SIGNED", "s16|s32|s64"),
    ("UNSIGNED", "u16|u32|u64"),
    ("BYTE", "s8|u8"),
    ("HALF", "f16|f16x2"),
    ("BFLOAT", "bf16|bf16x2"),
    ("ROUND", "rn|rz|rm|rp"),
    ("WHOLE", "rni|rzi|rmi|rpi"),
    ("BOOL", "and|or|xor"),
    ("RELATION", "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan"),
];

fn choices(slot: &str) -> impl Iterator<Item = &str> {
    slot.trim_end_matches('?').split('|').flat_map(|choice| {
        let set = SETS.iter().find(|(name, _)| *name == choice);
        set.map_or(choice, |(_, members)| members).split('|')
    })
}

/// Every opcode that `syntax` stands for.
pub fn expand(syntax: &str) -> Vec<String> {
    let (names, slots) = syntax.split_once(' ').expect("an opcode has a type");
    slots.split(' ').fold(choices(names).map(String::from).collect(), |stems: Vec<_>, slot| {
        let mut longer = if slot.ends_with('?') { stems.clone() } else { Vec::new() };
        for stem in &stems {
            longer.extend(choices(slot).map(|choice| format!("{stem}.{choice}")));
        }
        longer
    })
}

/// A dotted name, taken apart.
pub struct Opcode<'a> {
    pub name: &'a str,
    pub modifiers: Vec<&'a str>,
    pub types: Vec<Type>,
}

impl<'a> Opcode<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut words = text.split('.');
        let name = words.next().unwrap_or_default();
        let mut opcode = Self { name, modifiers: Vec::new(), types: Vec::new() };
        for word in words {
            match Type::parse(word) {
                Some(of) => opcode.types.push(of),
                None => opcode.modifiers.push(word),
            }
        }
        opcode
    }

    /// Only the order of the types counts: NVIDIA's own headers write `max.s32.relu`.
    pub fn matches(&self, syntax: &str) -> bool {
        let mut slots = syntax.split(' ');
        if !slots.next().is_some_and(|names| choices(names).any(|name| name == self.name)) {
            return false;
        }
        let (mut modifiers, mut types) = (0, 0);
        for slot in slots {
            let next_type = self.types.get(types).copied();
            if choices(slot).any(|choice| self.has(choice)) {
                modifiers += 1;
            } else if choices(slot).filter_map(Type::parse).any(|of| Some(of) == next_type) {
                types += 1;
            } else if !slot.ends_with('?') {
                return false;
            }
        }
        (modifiers, types) == (self.modifiers.len(), self.types.len())
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// The meaning of the first modifier in `table` that this opcode has.
    pub fn choose<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(modifier, _)| self.has(modifier)).map(|&(_, meaning)| meaning)
    }

    /// The only type, or the first.
    pub fn of(&self) -> Type {
        self.types[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_syntax_expands_to_every_combination() {
        let mut opcodes = expand("abs|neg ftz? HALF");
        opcodes.sort();
        let expected = "abs.f16 abs.f16x2 abs.ftz.f16 abs.ftz.f16x2 \
        neg.f16 neg.f16x2 neg.ftz.f16 neg.ftz.f16x2";
        assert_eq!(opcodes.join(" "), expected);
    }

    #[test]
    fn modifiers_come_in_any_order_but_types_do_not() {
        let matches = |text| Opcode::parse(text).matches("cvt ROUND ftz? f32 f64");
        assert!(matches("cvt.ftz.f32.f64.rz"));
        assert!(!matches("cvt.rz.f64.f32"));
        assert!(!matches("rz.cvt.f32.f64"));
    }
}
