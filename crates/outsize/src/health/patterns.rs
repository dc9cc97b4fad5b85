//! Writes patterns over a device's memory, and reads them back.

use outsize_core::{ByteSize, DType, Device, Result, bail};

use super::Check;
use crate::progress::Request;
use crate::store::Tier;
use crate::{Array, devices, s};

const LEAST: usize = 2 << 20;
const MOST_OF_RAM: usize = 1 << 30;
const LARGEST_BLOCK: usize = 256 << 20;
/// Odd, so that multiplying by it gives each position another value.
const SCRAMBLE: u32 = 0x9e37_79b1;

/// The words at some positions, which count through all the blocks.
type Pattern = fn(&Array) -> Result<Array>;

/// Between them, each bit holds both values beside both values of its neighbours. The last finds
/// two addresses that lead to one cell.
const PATTERNS: [(&str, Pattern); 6] = [
    ("zeros", |at| constant(at, 0)),
    ("ones", |at| constant(at, u32::MAX)),
    ("alternating bits", |at| constant(at, 0x5555_5555)),
    ("the other bits", |at| constant(at, 0xaaaa_aaaa)),
    ("a walking bit", |at| constant(at, 1)?.bitwise_left_shift(word(at)?.bitwise_and(31)?)),
    ("addresses", |at| word(at)?.multiply(SCRAMBLE)?.add(word(&at.bitwise_right_shift(32)?)?)),
];

fn word(at: &Array) -> Result<Array> {
    at.astype(DType::UInt32)
}

fn constant(at: &Array, value: u32) -> Result<Array> {
    Array::full(at.shape(), value, Some(DType::UInt32))
}

pub(super) fn checks(device: Device) -> Result<Vec<Check>> {
    let tier = devices::open(device)?.unwrap_or(Tier::host());
    let budget = tier.budget(&Request::begin()?.settings);
    let mut spare = budget.usable.saturating_sub(budget.working() / 2 + tier.claimed());
    if tier.backend.limits().is_none_or(|limits| limits.shares_memory) {
        spare = spare.min(MOST_OF_RAM);
    }
    let words = (spare / 16).min(LARGEST_BLOCK).min(budget.largest_buffer) / size_of::<u32>();
    let blocks = if spare < LEAST { 0 } else { spare / (words * size_of::<u32>()) };
    // A driver that does not say what is free may refuse some. Any other failure is for the checks.
    let blocks = staying(device, blocks, words).unwrap_or(blocks);
    if blocks == 0 {
        let [least, total] = [LEAST, budget.total].map(ByteSize);
        bail!(Capacity, "that needs {least} to spare, which a budget of {total} does not leave");
    }
    let check = |(name, pattern): (&str, Pattern)| -> Check {
        let name = format!("{name} in {} of memory", ByteSize(blocks * words * size_of::<u32>()));
        (name, Box::new(move || hold(pattern, blocks, words)))
    };
    Ok(PATTERNS.map(check).into())
}

/// How many of so many blocks the device can hold at once.
fn staying(device: Device, blocks: usize, words: usize) -> Result<usize> {
    let blank = |_| Array::zeros(&[words], DType::UInt32)?.eval();
    let all = (0..blocks).map(blank).collect::<Result<Vec<_>>>()?;
    let is_whole_there = |block: &&Array| {
        block.node.storage().is_some_and(|storage| storage.share_away_from(device) == 0.0)
    };
    Ok(all.iter().filter(is_whole_there).count())
}

/// All is written before any is read, so that no cache can answer for the memory.
fn hold(pattern: Pattern, blocks: usize, words: usize) -> Result<Option<String>> {
    let block = |number| pattern(&Array::arange(0, words, 1, None)?.add(number * words)?);
    let written = (0..blocks).map(|number| block(number)?.eval()).collect::<Result<Vec<_>>>()?;
    let (mut wrong, mut first) = (0, None);
    for (number, found) in written.iter().enumerate() {
        let differs = found.not_equal(block(number)?)?;
        wrong += differs.count_nonzero(..)?.item::<i64>()?;
        if wrong > 0 && first.is_none() {
            let at = differs.argmax(..)?.item::<i64>()? as isize;
            let value = |array: &Array| array.slice(s![at])?.item::<u32>();
            first = Some((value(found)?, value(&block(number)?)?));
        }
    }
    Ok(first.map(|(found, expected)| {
        format!("{wrong} word(s) changed; the first holds {found:#010x}, not {expected:#010x}")
    }))
}
