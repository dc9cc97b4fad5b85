//! Which reads an address or a branch may depend on, to tell whether a race led to another fault.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Program;
use crate::program::{Control, Op, PlaceId, Slot, Source};

/// A row of a function's frame, or one of its local variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Row(usize, Slot),
    Local(u32),
}

/// What flows into what, whatever the path through the code.
#[derive(Default)]
pub(super) struct Influence {
    inputs: FxHashMap<Holder, Vec<Holder>>,
    /// The lines on which each is read from memory, or from a function that may do so.
    reads: FxHashMap<Holder, Vec<PlaceId>>,
    /// By line.
    addresses: FxHashMap<PlaceId, Vec<Holder>>,
    guards: Vec<Holder>,
}

impl Influence {
    pub fn of(program: &Program) -> Self {
        let mut influence = Self::default();
        for (index, function) in program.functions.iter().enumerate() {
            let mut locals = FxHashMap::default();
            for instruction in
                &program.code[function.code.start as usize..function.code.end as usize]
            {
                if let Op::LocalAddress { result, local, .. } = instruction.op {
                    locals.insert(result, Holder::Local(local));
                }
                influence
                    .guards
                    .extend(instruction.guard.map(|(slot, _)| Holder::Row(index, slot)));
                influence.add(
                    program,
                    index,
                    &instruction.op,
                    program.line(instruction.place),
                    &locals,
                );
            }
        }
        influence
    }

    fn add(
        &mut self,
        program: &Program,
        function: usize,
        op: &Op,
        line: PlaceId,
        locals: &FxHashMap<Slot, Holder>,
    ) {
        let row = |slot: Slot| Holder::Row(function, slot);
        let rows = |sources: &[Source]| {
            Vec::from_iter(sources.iter().filter_map(|one| one.slot().map(row)))
        };
        let local = |address: Source| locals.get(&address.slot()?).copied();
        let (results, addresses, mut inputs) = match op {
            Op::Compute(compute) => return self.flow(row(compute.result), rows(&compute.sources)),
            Op::Control(Control::Collective(collective)) => {
                return self.flow(row(collective.result), rows(&collective.sources));
            }
            Op::Store { access, values } => {
                local(access.address).inspect(|&local| self.flow(local, rows(values)));
                (&[][..], rows(&[access.address]), Vec::new())
            }
            Op::Load { access, results } => {
                (&results[..], rows(&[access.address]), Vec::from_iter(local(access.address)))
            }
            Op::Atomic(atomic) => {
                (std::slice::from_ref(&atomic.result), rows(&[atomic.access.address]), Vec::new())
            }
            Op::Control(Control::Call(call)) => {
                let mut returned = Vec::new();
                if let Some((index, callee)) = program.direct_callee(call) {
                    for (&parameter, &argument) in callee.parameters.iter().zip(&call.arguments) {
                        self.flow(Holder::Row(index, parameter), rows(&[argument]));
                    }
                    returned.extend(callee.results.iter().map(|&slot| Holder::Row(index, slot)));
                }
                (&call.results[..], rows(&call.arguments), returned)
            }
            _ => return,
        };
        inputs.extend(&addresses);
        self.addresses.entry(line).or_default().extend(addresses);
        for &result in results {
            self.flow(row(result), inputs.clone());
            self.reads.entry(row(result)).or_default().push(line);
        }
    }

    fn flow(&mut self, to: Holder, from: Vec<Holder>) {
        self.inputs.entry(to).or_default().extend(from);
    }

    pub fn reads_behind_addresses(&self, line: PlaceId) -> FxHashSet<PlaceId> {
        self.reads_behind(self.addresses.get(&line).cloned().unwrap_or_default())
    }

    pub fn reads_behind_branches(&self) -> FxHashSet<PlaceId> {
        self.reads_behind(self.guards.clone())
    }

    fn reads_behind(&self, mut pending: Vec<Holder>) -> FxHashSet<PlaceId> {
        let mut seen = FxHashSet::default();
        while let Some(holder) = pending.pop() {
            if seen.insert(holder) {
                pending.extend(self.inputs.get(&holder).into_iter().flatten());
            }
        }
        seen.iter().filter_map(|holder| self.reads.get(holder)).flatten().copied().collect()
    }
}
