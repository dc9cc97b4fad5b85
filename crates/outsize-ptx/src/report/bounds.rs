//! Accesses that go where they may not.

use super::phrases::counted;
use crate::detect::{Entry, Wrap};
use crate::machine::{Shape, World};
use crate::memory::{Region, Spot};
use crate::program::{Action, Wrapping};
use crate::{Finding, Kind};

fn access(world: &World<'_>, entry: &Entry, spot: Spot, action: Action) -> String {
    format!("{} {} {}", world.thread(entry.thread), action.verb(), world.element(spot))
}

pub(super) fn stray(
    world: &World<'_>,
    entry: &Entry,
    spot: Spot,
    action: Action,
    wrap: Option<Wrap>,
    room: usize,
) -> Finding {
    let (size, name) = (world.element_bytes(spot), world.name(spot.region));
    let (thread, verb, len) = (world.thread(entry.thread), action.verb(), room as i64 / size);
    let (message, help) = match world.bytes(spot.region) {
        None if spot.region == Region::Null && spot.offset.unsigned_abs() < 1 << 24 => (
            format!("{thread} {verb} through a null pointer"),
            "pass a buffer for this pointer, or set it before it is used".into(),
        ),
        None => (
            format!("{thread} {verb} through a pointer that is in no buffer"),
            "check how the pointer is computed; a number or a host address cannot stand for a buffer".into(),
        ),
        Some(bytes) if bytes != room => (
            format!("{thread} {verb} {name} after its function has returned"),
            "a pointer to a local variable lasts only as long as its function, and only in its own thread".into(),
        ),
        Some(_) if (0..room as i64).contains(&spot.offset) => (
            format!("{}, {} bytes wide, but {name} ends {} bytes on", access(world, entry, spot, action), spot.bytes, room as i64 - spot.offset),
            "handle the last few elements one at a time".into(),
        ),
        Some(_) => (
            format!("{}, but it has {}", access(world, entry, spot, action), counted(len as u64, "element")),
            remedy(world, entry, spot, len),
        ),
    };
    let mut finding = world.finding(Kind::OutOfBounds, entry, "access", message, help);
    if let [least, greatest] = entry.reach.map(|offset| offset.div_euclid(size))
        && least != greatest
        && room > 0
    {
        finding.notes.push(format!("the stray indices into {name} run from {least} to {greatest}"));
    }
    wrap.inspect(|wrap| {
        world.relate(&mut finding, wrap.place, "the index comes of arithmetic that wraps here")
    });
    finding
}

fn remedy(world: &World<'_>, entry: &Entry, spot: Spot, len: i64) -> String {
    let (shape, size) = (world.shape, world.element_bytes(spot));
    let (index, [least, greatest]) =
        (spot.offset / size, entry.reach.map(|offset| offset.div_euclid(size)));
    let (threads, in_block) = (shape.threads() as i64, shape.block_threads() as i64);
    let in_grid = (entry.thread.block as i64)
        .saturating_mul(in_block)
        .saturating_add(entry.thread.index.into());
    let is_dynamic = matches!(spot.region, Region::Shared(at) if world.program.shared[at as usize].bytes.is_none());
    let last_row = world
        .argument(spot.region)
        .and_then(|buffer| buffer.shape.last().filter(|_| buffer.shape.len() > 1));
    match spot.region {
        _ if least < 0 => {
            "the index is negative; guard the first elements, which have no neighbour before them, and beware of an index that is a `char` or a `short`"
                .into()
        }
        _ if (1 << 31..1 << 32).contains(&least) && len < 1 << 30 => format!(
            "an unsigned index has gone below 0, to {}; guard the first elements",
            index - (1 << 32)
        ),
        _ if is_dynamic && (greatest > len || len == 0) => format!(
            "dynamic shared memory is sized by the launch, in bytes; give it at least --shared {}",
            entry.reach[1].saturating_add(spot.bytes.into())
        ),
        Region::Shared(_) if index == entry.thread.index.into() => format!(
            "a block has {in_block} threads; declare the array with {} elements, or launch blocks of {len}",
            greatest + 1
        ),
        _ if world.argument(spot.region).is_some()
            && index == in_grid
            && greatest > len
            && greatest < threads
            && shape.is_flat() =>
        {
            let exact = Shape::exact(len as u64).map_or(String::new(), |exact| {
                format!(", or launch an exact fit: {}", exact.flags())
            });
            format!(
                "the launch has {threads} threads for {len} elements; stop the spare ones with a guard such as `if (i >= {len}) return;`{exact}"
            )
        }
        _ if greatest == len => format!(
            "this is one past the end, and the last index is {}; look for `<=` where `<` is meant, or a neighbour that the last element lacks",
            len - 1
        ),
        _ if last_row.is_some_and(|&row| greatest < len + row as i64) => {
            "this is in the row after the last; guard each axis with `<` its extent".into()
        }
        _ => format!(
            "keep the index below {len}: check the guard, the strides, and the sizes that are passed"
        ),
    }
}

pub(super) fn overflow(
    world: &World<'_>,
    entry: &Entry,
    spot: Spot,
    action: Action,
    wrap: Wrap,
) -> Finding {
    let ([a, b, c], exact) = (wrap.operands, wrap.exact());
    let sum = match wrap.how {
        Wrapping::Add => format!("{a} + {b} = {exact}"),
        Wrapping::Subtract => format!("{a} - {b} = {exact}"),
        Wrapping::Multiply => format!("{a} * {b} = {exact}"),
        Wrapping::MultiplyAdd => format!("{a} * {b} + {c} = {exact}"),
        Wrapping::ShiftLeft => format!("{a} << {b} = {exact}"),
        Wrapping::Narrow => exact.to_string(),
    };
    let message = format!("{sum} wraps in 32 bits, so {}", access(world, entry, spot, action));
    let help = match wrap.how {
        Wrapping::Narrow => "keep the index in a `long long` or a `size_t`",
        _ => {
            "compute the index in 64 bits by casting an operand, as in `(long long)a * b`; a cast of the result comes too late. If it is a hash, reduce it to the table's size"
        }
    };
    let mut finding = world.finding(Kind::IndexOverflow, entry, "access", message, help.into());
    finding.place = world.program.place(wrap.place);
    world.relate(&mut finding, entry.place, "the access is here");
    finding
}

pub(super) fn misaligned(world: &World<'_>, entry: &Entry, spot: Spot, action: Action) -> Finding {
    let (bytes, access) = (spot.bytes, access(world, entry, spot, action));
    let message = format!(
        "{access} as part of {bytes} bytes at offset {}, which is not aligned to {bytes}",
        spot.offset
    );
    let help = format!(
        "pad each row or field to a multiple of {bytes} bytes, or access the elements one at a time"
    );
    world.finding(Kind::Misaligned, entry, "access", message, help)
}

pub(super) fn read_only(world: &World<'_>, entry: &Entry, spot: Spot) -> Finding {
    let access = access(world, entry, spot, Action::Write);
    let (kind, what, help) = match world.argument(spot.region) {
        Some(_) => (
            Kind::ArgumentMismatch,
            "passed as an input",
            "pass it as `inout`, or as `out` if it is never read",
        ),
        None => {
            (Kind::OutOfBounds, "in constant memory", "declare it `__device__`, not `__constant__`")
        }
    };
    world.finding(kind, entry, "store", format!("{access}, which is {what}"), help.into())
}

pub(super) fn local_atomic(world: &World<'_>, entry: &Entry, spot: Spot) -> Finding {
    let message = format!(
        "{}, but atomics reach only shared and global memory",
        access(world, entry, spot, Action::Atomic)
    );
    world.finding(
        Kind::OutOfBounds,
        entry,
        "access",
        message,
        "no other thread sees a local variable; use plain arithmetic".into(),
    )
}

pub(super) fn wild_jump(world: &World<'_>, entry: &Entry) -> Finding {
    let message = format!("{} jumps to an address that holds no code", world.thread(entry.thread));
    let help = "set the function pointer, or construct the object, in device code".into();
    world.finding(Kind::OutOfBounds, entry, "thread", message, help)
}

pub(super) fn stack_overflow(world: &World<'_>, entry: &Entry, depth: usize) -> Finding {
    let message = format!("{} overflows its stack, {depth} calls deep", world.thread(entry.thread));
    let help = "check that the recursion ends; a GPU's stack is small, so prefer a loop".into();
    world.finding(Kind::OutOfBounds, entry, "thread", message, help)
}
