//! Names for threads, memory and launches, as the user would write them.

use std::fmt::Display;

use crate::detect::Entry;
use crate::machine::{Shape, Thread, World};
use crate::memory::{Region, Spot};
use crate::program::{Action, PlaceId};
use crate::{Finding, Kind};

/// "a", "a and b", or "a, b and c".
pub(super) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub(super) fn counted(count: u64, thing: &str) -> String {
    let ending = match count {
        1 => "",
        _ if thing.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {thing}{ending}")
}

/// The values along as many axes as `extents` uses.
pub(super) fn joined(values: [impl Display; 3], extents: [u32; 3], between: &str) -> String {
    let axes = extents.iter().rposition(|&extent| extent > 1).unwrap_or(0) + 1;
    values[..axes].iter().map(ToString::to_string).collect::<Vec<_>>().join(between)
}

fn position(position: [u64; 3], extents: [u32; 3]) -> String {
    let text = joined(position, extents, ", ");
    if text.contains(',') { format!("({text})") } else { text }
}

impl Action {
    pub(super) fn verb(self) -> &'static str {
        match self {
            _ if self.is_read() => "reads",
            _ if self.is_atomic() => "atomically updates",
            _ => "writes",
        }
    }
}

impl Shape {
    pub(super) fn flags(self) -> String {
        let [grid, block] = [self.grid, self.block].map(|extents| joined(extents, extents, ","));
        format!("--grid {grid} --block {block}")
    }

    /// The launch along x with just `threads` threads, if its blocks are not wastefully small.
    pub(super) fn exact(threads: u64) -> Option<Self> {
        let block = (threads.min(32)..=1024)
            .rev()
            .find(|&block| block > 0 && threads.is_multiple_of(block))?;
        Some(Self {
            grid: [i32::try_from(threads / block).ok()? as u32, 1, 1],
            block: [block as u32, 1, 1],
        })
    }

    pub(super) fn is_flat(self) -> bool {
        [self.grid, self.block].iter().all(|extents| extents[1..] == [1, 1])
    }
}

impl World<'_> {
    pub(super) fn block(&self, block: u64) -> String {
        format!("block {}", position(self.shape.block_position(block), self.shape.grid))
    }

    pub(super) fn thread_alone(&self, thread: u32) -> String {
        format!("thread {}", position(self.shape.thread_position(thread), self.shape.block))
    }

    pub(super) fn thread(&self, thread: Thread) -> String {
        format!("{} of {}", self.thread_alone(thread.index), self.block(thread.block))
    }

    /// Empty if it has none.
    fn bare_name(&self, region: Region) -> &str {
        let name = match region {
            Region::Null => None,
            Region::Shared(index) => self.program.shared.get(index as usize).map(|one| &one.name),
            Region::Global(index) => self.global(index).map(|one| &one.name),
            Region::Local { index, .. } => {
                self.program.locals.get(usize::from(index)).map(|one| &one.name)
            }
        };
        name.map_or("", String::as_str)
    }

    pub(super) fn name(&self, region: Region) -> String {
        match (self.bare_name(region), region) {
            ("", Region::Local { .. }) => "a local variable".into(),
            ("", _) => "no buffer".into(),
            (name, Region::Shared(_)) => format!("shared `{name}`"),
            (name, Region::Local { .. }) => format!("local `{name}`"),
            (name, _) => format!("`{name}`"),
        }
    }

    /// PTX does not give a variable's type, so it is taken to be that of the access.
    pub(super) fn element_bytes(&self, spot: Spot) -> i64 {
        self.argument(spot.region).map_or(spot.bytes.max(1) as usize, |buffer| buffer.element_bytes)
            as i64
    }

    /// With its flat index, as C has it.
    pub(super) fn element(&self, spot: Spot) -> String {
        let (name, size) = (self.name(spot.region), self.element_bytes(spot));
        let index = spot.offset / size;
        let element = match name.strip_suffix('`') {
            _ if spot.offset % size != 0 => return format!("byte {} of {name}", spot.offset),
            _ if index == 0
                && self.argument(spot.region).is_none()
                && self.bytes(spot.region) == Some(size as usize) =>
            {
                return name;
            }
            Some(name) => format!("{name}[{index}]`"),
            None => format!("element {index} of {name}"),
        };
        match self.argument(spot.region).map(|buffer| &buffer.shape[..]) {
            Some(&[rows, columns]) if (0..(rows * columns) as i64).contains(&index) => {
                format!(
                    "{element} (row {}, column {})",
                    index / columns as i64,
                    index % columns as i64
                )
            }
            _ => element,
        }
    }

    /// A finding at an entry's line, with a note of its repeats, each a `thing`.
    pub(super) fn finding(
        &self,
        kind: Kind,
        entry: &Entry,
        thing: &str,
        message: String,
        help: String,
    ) -> Finding {
        let others = listed(entry.other_regions.iter().map(|&region| self.name(region)));
        let also = if others.is_empty() { others } else { format!(", some in {others}") };
        let repeats = (entry.count > 1).then(|| {
            format!("{} like it{also}", counted(entry.count - 1, &format!("more {thing}")))
        });
        let place = self.program.place(entry.place);
        Finding { kind, place, related: Vec::new(), message, notes: Vec::from_iter(repeats), help }
    }

    /// Adds a line to a finding, unless it has that line already.
    pub(super) fn relate(&self, finding: &mut Finding, place: PlaceId, label: impl Into<String>) {
        let Some(place) = self.program.place(place) else { return };
        let mut known = finding.place.iter().chain(finding.related.iter().map(|(place, _)| place));
        if !known.any(|known| (&known.file, known.line) == (&place.file, place.line)) {
            finding.related.push((place, label.into()));
        }
    }
}
