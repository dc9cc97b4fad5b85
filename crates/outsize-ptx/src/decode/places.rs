//! Which of the user's lines each instruction belongs to.

use rustc_hash::FxHashMap;

use crate::Place;
use crate::program::{NOWHERE, PlaceId};
use crate::syntax::{Module, Position};

/// What a report's lines are lines of.
#[derive(Clone, Copy)]
pub enum Lines<'a> {
    /// The PTX itself, in a file of this name.
    Ptx(&'a str),
    /// The source. The function gives the name to show for a file, or `None` if it is not the
    /// user's; code from such a file belongs to the line that called it.
    Source(&'a dyn Fn(&str) -> Option<String>),
}

pub(super) struct Places<'a> {
    lines: Lines<'a>,
    users_files: FxHashMap<u64, String>,
    /// The latest place for each position. That of a header depends on where it was inlined.
    resolved: FxHashMap<Position, PlaceId>,
    first_on_line: FxHashMap<(String, u32), PlaceId>,
    places: Vec<(Place, PlaceId)>,
    pub current: PlaceId,
}

impl<'a> Places<'a> {
    pub fn new(module: &Module, lines: Lines<'a>) -> Self {
        let shown = |(&number, file): (&u64, &String)| match lines {
            Lines::Source(shown) => Some((number, shown(file)?)),
            Lines::Ptx(_) => None,
        };
        Self {
            lines,
            users_files: module.files.iter().filter_map(shown).collect(),
            resolved: FxHashMap::default(),
            first_on_line: FxHashMap::default(),
            places: vec![(Place { file: String::new(), line: 0, column: 0 }, NOWHERE)],
            current: NOWHERE,
        }
    }

    pub fn follow(&mut self, at: Position, inlined_at: Option<Position>) {
        let [file, line, column] = at;
        self.current = match (self.users_files.get(&file), self.resolved.get(&at)) {
            _ if line == 0 => return,
            (Some(_), Some(&known)) => known,
            (Some(file), None) => self.add(file.clone(), line as u32, column as u32),
            (None, _) => {
                inlined_at.and_then(|at| self.resolved.get(&at).copied()).unwrap_or(NOWHERE)
            }
        };
        self.resolved.insert(at, self.current);
    }

    pub fn of_instruction(&mut self, ptx_line: u32) -> PlaceId {
        match self.lines {
            Lines::Ptx(file) => self.add(file.into(), ptx_line, 0),
            Lines::Source(_) => self.current,
        }
    }

    fn add(&mut self, file: String, line: u32, column: u32) -> PlaceId {
        let id = self.places.len() as PlaceId;
        let first = *self.first_on_line.entry((file.clone(), line)).or_insert(id);
        self.places.push((Place { file, line, column }, first));
        id
    }

    /// The places, and for each the first on its line.
    pub fn into_tables(self) -> (Vec<Place>, Vec<PlaceId>) {
        self.places.into_iter().unzip()
    }
}
