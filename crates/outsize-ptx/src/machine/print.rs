//! `printf`.

use fish_printf::Arg;

use super::turn::Turn;
use crate::lanes::{self, Lanes};
use crate::program::{Slot, Source};

/// What is printed beyond this is dropped, as on a GPU.
const MOST_BYTES: usize = 8 << 20;
const LONGEST_STRING: u64 = 1 << 16;
/// Of a width or a precision.
const MOST_DIGITS: usize = 4;

/// A call's values, each aligned to its size.
struct Values<'t, 'a> {
    turn: &'t Turn<'a>,
    lane: usize,
    next: u64,
    taken: u64,
}

impl Turn<'_> {
    pub fn print(&mut self, result: Slot, format: Source, values: Source, lanes: Lanes) {
        let mut counts = [0; 32];
        for lane in lanes::each(lanes) {
            if self.tally.printed_bytes < MOST_BYTES {
                let mut values =
                    Values { turn: self, lane, next: self.values(values)[lane], taken: 0 };
                let text = values.format(&self.string(self.values(format)[lane], lane));
                counts[lane] = values.taken;
                self.tally.printed_bytes += text.len().max(1);
                self.tally.printed.push((self.block.index, text));
            }
        }
        self.set(result, &counts, lanes);
    }

    pub fn string(&self, address: u64, lane: usize) -> String {
        let bytes = (0..LONGEST_STRING).map_while(|at| self.peek(address.wrapping_add(at), lane));
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
    }
}

impl Values<'_, '_> {
    fn format(&mut self, mut format: &str) -> String {
        let mut text = String::new();
        while let Some((plain, rest)) = format.split_once('%') {
            let (manner, rest) =
                rest.split_at(rest.len() - rest.trim_start_matches(is_of_manner).len());
            let (size, rest) =
                rest.split_at(rest.len() - rest.trim_start_matches(is_of_size).len());
            let mut after = rest.chars();
            let Some(conversion) = after.next() else { break };
            let converted = self.convert(manner, size, conversion);
            text += plain;
            text += &converted.unwrap_or_else(|| format!("%{manner}{size}{conversion}"));
            format = after.as_str();
        }
        text + format
    }

    fn convert(&mut self, manner: &str, size: &str, conversion: char) -> Option<String> {
        let starred =
            |c: char| if c == '*' { (self.take(4) as i32).to_string() } else { c.to_string() };
        let mut manner: String = manner.chars().map(starred).collect();
        if manner.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > MOST_DIGITS) {
            return None;
        }
        let (bytes, spare_bits) = match size {
            "" => (4, 32),
            "h" => (4, 48),
            "hh" => (4, 56),
            _ => (8, 0),
        };
        let (value, conversion) = match conversion {
            '%' => return Some("%".into()),
            'd' | 'i' => {
                (Arg::SInt((self.take(bytes) << spare_bits) as i64 >> spare_bits, 64), 'd')
            }
            'u' | 'o' | 'x' | 'X' => {
                (Arg::UInt(self.take(bytes) << spare_bits >> spare_bits), conversion)
            }
            'c' => (Arg::String(char::from(self.take(4) as u8).into()), 's'),
            's' => (Arg::String(self.turn.string(self.take(8), self.lane)), 's'),
            'p' => {
                manner.insert(0, '#');
                (Arg::UInt(self.take(8)), 'x')
            }
            'a' | 'A' | 'e'..='g' | 'E'..='G' => {
                (Arg::Float(f64::from_bits(self.take(8))), conversion)
            }
            _ => return None,
        };
        let mut text = String::new();
        fish_printf::printf_c_locale(&mut text, &*format!("%{manner}{conversion}"), &mut [value])
            .ok()?;
        Some(text)
    }

    fn take(&mut self, bytes: u64) -> u64 {
        let start = self.next.checked_next_multiple_of(bytes).unwrap_or_default();
        (self.next, self.taken) = (start.wrapping_add(bytes), self.taken + 1);
        let byte = |at| self.turn.peek(start + at, self.lane).unwrap_or_default();
        (0..bytes).rev().fold(0, |value, at| value << 8 | u64::from(byte(at)))
    }
}

fn is_of_manner(c: char) -> bool {
    c.is_ascii_digit() || "-+ #.*".contains(c)
}

fn is_of_size(c: char) -> bool {
    "hlLjzt".contains(c)
}
