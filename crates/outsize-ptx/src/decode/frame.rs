//! Decodes one function: lays out its frame, and resolves its names and labels.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Linker;
use super::opcode::{Opcode, Refusal};
use crate::error::{Result, refuse};
use crate::memory::address::MOST_LOCALS;
use crate::program::{self, Control, Instruction, Local, NOWHERE, Op, PlaceId, Slot};
use crate::syntax::{self, Operand, Space, Statement, Variable};

/// CUDA's limit for a thread's local memory.
const MOST_LOCAL_BYTES: u64 = 512 << 10;

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Register(Slot),
    /// Rows from `first`, which are a parameter or local memory.
    Rows {
        first: Slot,
        variable: &'a Variable,
    },
    Address(u64),
    /// An index into [`Frame::labels`].
    Label(u32),
    Targets(&'a [String]),
    /// A vector register.
    Unsupported,
}

#[derive(Default)]
struct Scope<'a> {
    symbols: FxHashMap<&'a str, Symbol<'a>>,
    /// Families such as `%r<5>`, whose members get a row when first named.
    numbered: FxHashMap<&'a str, u64>,
}

/// The array into which the compiler packs a function's local variables.
struct Depot<'a> {
    first: Slot,
    array: &'a Variable,
    /// Where each variable begins, and its name.
    starts: Vec<(u64, String)>,
}

pub(super) struct Frame<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub index: u32,
    rows: u32,
    local_bytes: u64,
    scopes: Vec<Scope<'a>>,
    /// The position of each label in the code.
    labels: Vec<u32>,
    depot: Option<Depot<'a>>,
    locals: FxHashMap<(Range<usize>, String), u32>,
    pub carry: Slot,
    /// Of the instruction being decoded.
    pub line: u32,
    pub place: PlaceId,
    guard: Option<(Slot, bool)>,
    is_counted: bool,
    is_join: bool,
}

impl<'l, 'a> Frame<'l, 'a> {
    pub fn decode(
        linker: &'l mut Linker<'a>,
        function: &'a syntax::Function,
    ) -> Result<program::Function> {
        let (start, index) = (linker.program.code.len(), linker.program.functions.len() as u32);
        linker.places.current = NOWHERE;
        let mut frame = Self {
            linker,
            index,
            rows: 1,
            local_bytes: 0,
            scopes: vec![Scope::default()],
            labels: Vec::new(),
            depot: None,
            locals: FxHashMap::default(),
            carry: 0,
            line: function.line,
            place: NOWHERE,
            guard: None,
            is_counted: false,
            is_join: false,
        };
        let parameters = frame.declare_all(&function.parameters)?;
        let results = frame.declare_all(&function.results)?;
        frame.body(function.body.as_deref().unwrap_or_default())?;
        frame.guard = None;
        frame.emit(Op::Control(Control::Return));

        let code = &mut frame.linker.program.code;
        for instruction in &mut code[start..] {
            let targets = match &mut instruction.op {
                Op::Control(Control::Branch(target)) => std::slice::from_mut(target),
                Op::Control(Control::BranchIndexed { targets, .. }) => targets,
                _ => continue,
            };
            targets.iter_mut().for_each(|target| *target = frame.labels[*target as usize]);
        }
        let code = start as u32..code.len() as u32;
        Ok(program::Function { code, rows: frame.rows, parameters, results })
    }

    fn body(&mut self, body: &'a [Statement]) -> Result<()> {
        let mut scopes = self.labelled_scopes(body).into_iter();
        self.scopes.extend(scopes.next());
        let mut labels_seen = 0;
        for statement in body {
            match statement {
                Statement::Open => self.scopes.extend(scopes.next()),
                Statement::Close => drop(self.scopes.pop()),
                Statement::Declare(variable) => {
                    let first = self.declare(variable)?.start;
                    if variable.space == Space::Local && variable.name.starts_with("__local_depot")
                    {
                        let starts = self.starts(variable, body);
                        self.depot = Some(Depot { first, array: variable, starts });
                    }
                }
                Statement::Label(_) => {
                    self.labels[labels_seen] = self.linker.program.code.len() as u32;
                    (labels_seen, self.is_join) = (labels_seen + 1, true);
                }
                Statement::BranchTargets { .. } => {}
                Statement::Loc { at, inlined_at } => self.linker.places.follow(*at, *inlined_at),
                Statement::Instruction(instruction) => self.instruction(instruction)?,
            }
        }
        Ok(())
    }

    /// Each scope in the order that they open, with its labels, since a branch may go forwards.
    fn labelled_scopes(&mut self, body: &'a [Statement]) -> Vec<Scope<'a>> {
        let (mut scopes, mut open) = (vec![Scope::default()], vec![0]);
        for statement in body {
            let symbols = &mut scopes[open[open.len() - 1]].symbols;
            match statement {
                Statement::Label(name) => {
                    symbols.insert(name, Symbol::Label(self.labels.len() as u32));
                    self.labels.push(0);
                }
                Statement::BranchTargets { name, labels } => {
                    symbols.insert(name, Symbol::Targets(labels));
                }
                Statement::Open => {
                    open.push(scopes.len());
                    scopes.push(Scope::default());
                }
                Statement::Close => drop(open.pop()),
                _ => {}
            }
        }
        scopes
    }

    fn instruction(&mut self, instruction: &'a syntax::Instruction) -> Result<()> {
        let syntax::Instruction { line, guard, opcode, operands } = instruction;
        (self.line, self.place) = (*line, self.linker.places.of_instruction(*line));
        (self.guard, self.is_counted) = (None, true);
        let mut decode = || {
            if let Some((name, runs_if)) = guard {
                self.guard = Some((self.register(name)?, *runs_if));
            }
            self.dispatch(Opcode::new(opcode), operands)
        };
        match decode() {
            Ok(()) => {}
            Err(Refusal::Malformed(error)) => return Err(error),
            Err(Refusal::Unsupported(what)) => {
                let what = what.unwrap_or(format!("the instruction {opcode}"));
                self.emit(Op::Control(Control::Halt(format!("{what} is not simulated"))));
            }
        }
        Ok(())
    }

    pub fn emit(&mut self, op: Op) {
        let Self { guard, place, is_join, is_counted, .. } = *self;
        self.linker.program.code.push(Instruction { op, guard, place, is_join, is_counted });
        (self.is_join, self.is_counted) = (false, false);
    }

    pub fn new_row(&mut self) -> Slot {
        self.rows = self.rows.saturating_add(1);
        self.rows - 1
    }

    fn declare_all(&mut self, variables: &'a [Variable]) -> Result<Vec<Slot>> {
        let rows = variables.iter().map(|variable| self.declare(variable));
        Ok(rows.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Returns the rows that it takes.
    fn declare(&mut self, variable: &'a Variable) -> Result<Range<Slot>> {
        let (first, Variable { name, line, bytes, .. }) = (self.rows, variable);
        let symbol = match (variable.space, variable.numbered) {
            (Space::Register, Some(count)) => {
                self.innermost().numbered.insert(name, count);
                return Ok(first..first);
            }
            (Space::Register, _) if variable.is_array => Symbol::Unsupported,
            (Space::Register, _) => Symbol::Register(self.new_row()),
            (Space::Parameter | Space::Local, _) => {
                self.local_bytes = self.local_bytes.saturating_add(*bytes);
                if self.local_bytes > MOST_LOCAL_BYTES {
                    refuse!(
                        *line,
                        "with {name}, a thread needs over {MOST_LOCAL_BYTES} bytes of local memory"
                    );
                }
                self.rows += bytes.div_ceil(8) as u32;
                Symbol::Rows { first, variable }
            }
            _ => Symbol::Address(self.linker.allocate(variable)?),
        };
        self.innermost().symbols.insert(name, symbol);
        Ok(first..self.rows)
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// What a name of this function's stands for.
    pub fn find(&mut self, name: &'a str) -> Option<Symbol<'a>> {
        let family = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_member = |count: &u64| name[family.len()..].parse().is_ok_and(|n: u64| n < *count);
        let has = |scope: &Scope<'_>| {
            scope.symbols.contains_key(name) || scope.numbered.get(family).is_some_and(is_member)
        };
        let Some(scope) = self.scopes.iter().rposition(has) else {
            let vector = self.find(name.split_once('.')?.0);
            return vector.filter(|symbol| matches!(symbol, Symbol::Unsupported));
        };
        if !self.scopes[scope].symbols.contains_key(name) {
            let register = Symbol::Register(self.new_row());
            self.scopes[scope].symbols.insert(name, register);
        }
        Some(self.scopes[scope].symbols[name])
    }

    /// The index of the local that is `part` of the rows from `first`.
    pub fn local(&mut self, name: &str, first: Slot, part: Range<u64>) -> Result<u32> {
        let bytes =
            first as usize * 8 + part.start as usize..first as usize * 8 + part.end as usize;
        let locals = &mut self.linker.program.locals;
        if locals.len() >= MOST_LOCALS {
            refuse!(self.line, "a kernel may take the address of at most {MOST_LOCALS} variables");
        }
        Ok(*self.locals.entry((bytes.clone(), name.into())).or_insert_with(|| {
            locals.push(Local { name: name.into(), function: self.index, bytes });
            locals.len() as u32 - 1
        }))
    }

    /// The variable of the source that holds a byte of the depot, and the byte's offset in it.
    /// With that as its own region, an overrun into the next variable is seen.
    pub fn variable_at(&mut self, offset: u64) -> Result<Option<(u32, i64)>> {
        let Some(Depot { first, array, starts }) = &self.depot else { return Ok(None) };
        let next = starts.partition_point(|(start, _)| *start <= offset);
        let (start, name) = starts[next - 1].clone();
        let end = starts.get(next).map_or(array.bytes, |(next, _)| *next);
        Ok(Some((self.local(&name, *first, start..end)?, (offset - start) as i64)))
    }

    fn starts(&self, depot: &Variable, body: &[Statement]) -> Vec<(u64, String)> {
        let named = self.linker.module.local_names.get(&depot.name).into_iter().flatten().cloned();
        let taken = body.iter().filter_map(|statement| match statement {
            Statement::Instruction(one) => depot_offset(&one.opcode, &one.operands),
            _ => None,
        });
        let unnamed = taken.chain([0]).map(|start| (start, String::new()));
        let mut starts: Vec<_> =
            named.chain(unnamed).filter(|(at, _)| *at < depot.bytes.max(1)).collect();
        starts.sort_by_key(|(start, _)| *start);
        starts.dedup_by_key(|(start, _)| *start);
        starts
    }
}

pub(super) fn is_stack_pointer(operand: &Operand) -> bool {
    matches!(operand, Operand::Name(name, 0) if name == "%SP" || name == "%SPL")
}

/// The compiler takes the address of a variable as `add.u64 %rd1, %SP, 16`, and in no other way.
pub(super) fn depot_offset(opcode: &str, operands: &[Operand]) -> Option<u64> {
    match (opcode, operands) {
        ("add.u64", [_, base, Operand::Integer(offset)]) if is_stack_pointer(base) => Some(*offset),
        _ => None,
    }
}
