//! Kernels that apply every implemented form to edge values, for comparing a GPU with this crate.

pub(super) mod cases;
mod kernel;
mod tolerance;

use std::fmt;

use super::atomic::{UPDATES, atomic};
use super::lanes::{active_lanes, every_lane};
use super::syntax::{Opcode, expand};
use super::{Compute, Form, Row, Type, families, lookup};
use cases::Case;
use tolerance::Verdict;

/// The oldest GPU that has every form.
pub const LEAST_CAPABILITY: (u32, u32) = (9, 0);

/// Bounds the memory of a batch's results, and the time that its kernel takes to compile.
const MOST_FORMS: usize = 200;

/// The last operand of `lop3` must be a constant. Between them, these set and clear every bit.
const TRUTH_TABLES: [u64; 4] = [0x1a, 0x96, 0xca, 0xe5];

/// Every opcode of arithmetic that the simulator accepts, with its modifiers in the ISA's order.
pub fn opcodes() -> impl Iterator<Item = String> {
    families().flat_map(|(syntax, _)| expand(syntax))
}

/// How a kernel applies a form.
#[derive(Clone, Copy)]
enum Usage {
    Plain,
    WithConstant(u64),
    /// To memory in this space that holds the first operand. The second result is the old value.
    Atomic(&'static str),
}

struct Subject {
    opcode: String,
    form: Form,
    usage: Usage,
}

impl Subject {
    fn arithmetic(opcode: &str) -> Vec<Self> {
        let usages = match opcode {
            "lop3.b32" => TRUTH_TABLES.map(Usage::WithConstant).to_vec(),
            _ => vec![Usage::Plain],
        };
        let form = || lookup(opcode).expect("an opcode matches the syntax that it came from");
        usages
            .into_iter()
            .map(|usage| Self { opcode: opcode.into(), form: form(), usage })
            .collect()
    }

    fn atomic(text: &str, space: &'static str) -> Self {
        let opcode = Opcode::parse(text);
        let (name, of) = (opcode.name, opcode.of());
        let update = atomic(name, of, space == "global").expect("it came from the same table");
        let compute = active_lanes(move |[old, b, c, _]: [u64; 4]| update(old, b, c));
        let form = Form {
            second: Some(every_lane(|[old, ..]: [u64; 4]| old)),
            ..Form::uniform(of, if name == "cas" { 3 } else { 2 }, compute)
        };
        let text = if text.contains("f16") { text.replace('.', ".noftz.") } else { text.into() };
        Self { opcode: format!("atom.{space}.{text}"), form, usage: Usage::Atomic(space) }
    }

    /// The types that a case gives values to.
    fn inputs(&self) -> Vec<Type> {
        let mut inputs = self.form.operands.clone();
        if let Usage::WithConstant(_) = self.usage {
            inputs.pop();
        }
        inputs.extend(self.form.reads_carry.then_some(Type::PREDICATE));
        inputs
    }

    /// Forms that carry are kept apart: in a kernel that turns a carry into a predicate, ptxas 13
    /// makes `set` of integers give the integer 1 where the ISA says 1.0.
    fn can_share_kernel(&self, other: &Self) -> bool {
        self.form.writes_carry == other.form.writes_carry && self.inputs() == other.inputs()
    }

    fn outputs(&self) -> impl Iterator<Item = (Type, &Compute)> {
        let Form { result, compute, second, .. } = &self.form;
        let other = if let Usage::Atomic(_) = self.usage { *result } else { Type::PREDICATE };
        [(*result, compute)].into_iter().chain(second.as_ref().map(|second| (other, second)))
    }
}

/// Forms with the same types of operand, and the cases that they share.
pub struct Batch {
    subjects: Vec<Subject>,
    cases: Vec<Case>,
}

/// Between them, these hold every form of arithmetic and every atomic update.
pub fn batches() -> Vec<Batch> {
    let updates = UPDATES.iter().flat_map(|(syntax, _)| expand(syntax));
    let atomics =
        updates.flat_map(|text| ["global", "shared"].map(|at| Subject::atomic(&text, at)));
    let mut batches = Vec::<Batch>::new();
    for subject in opcodes().flat_map(|opcode| Subject::arithmetic(&opcode)).chain(atomics) {
        match batches.iter_mut().rfind(|batch| batch.subjects[0].can_share_kernel(&subject)) {
            Some(batch) if batch.subjects.len() < MOST_FORMS => batch.subjects.push(subject),
            _ => {
                let cases = cases::of(&subject.inputs());
                batches.push(Batch { subjects: vec![subject], cases });
            }
        }
    }
    batches
}

impl Batch {
    /// A module with the kernel `form(const u64* inputs, u64* results, u32 count)`, to be run on a
    /// one-dimensional grid of at least `count` threads.
    pub fn ptx(&self) -> String {
        kernel::module(&self.subjects)
    }

    /// The kernel's `inputs`.
    pub fn inputs(&self) -> &[u64] {
        self.cases.as_flattened()
    }

    /// The kernel's `count`: how many cases there are.
    pub fn count(&self) -> u32 {
        self.cases.len() as u32
    }

    /// The kernel's results have one column of `count` values for each of these.
    fn columns(&self) -> impl Iterator<Item = (&Subject, usize, Type, &Compute)> {
        self.subjects.iter().flat_map(|subject| {
            let outputs = subject.outputs().enumerate();
            outputs.map(move |(output, (of, compute))| (subject, output, of, compute))
        })
    }

    /// The kernel's `results`, computed directly, with no parser, scheduler or memory involved.
    pub fn expected(&self) -> Vec<u64> {
        let row = |warp: &[Case], operand: usize| -> Row {
            std::array::from_fn(|lane| warp.get(lane).map_or(0, |case| case[operand]))
        };
        let warps = self.cases.chunks(32);
        let warps: Vec<_> = warps.map(|warp| ([0, 1, 2, 3].map(|i| row(warp, i)), warp)).collect();
        let mut results = Vec::new();
        for (subject, _, of, compute) in self.columns() {
            for ([a, b, c, d], warp) in &warps {
                let d = if let Usage::WithConstant(d) = subject.usage { &[d; 32] } else { d };
                let mut result = [0; 32];
                compute(&mut result, [a, b, c, d], u32::MAX);
                results.extend(result[..warp.len()].iter().map(|bits| bits & of.mask()));
            }
        }
        results
    }

    /// Where two runs' results differ, apart from approximations within their bounds.
    pub fn differences(&self, ours: &[u64], theirs: &[u64]) -> Vec<Difference> {
        let count = self.cases.len();
        assert_eq!([ours.len(), theirs.len()], [self.columns().count() * count; 2]);
        let mut differences = Vec::new();
        let runs = ours.chunks(count).zip(theirs.chunks(count));
        for ((subject, output, of, _), (ours, theirs)) in self.columns().zip(runs) {
            let opcode = Opcode::parse(&subject.opcode);
            let arity = subject.inputs().len();
            let (mut wrong, mut unspecified) = (Vec::new(), Vec::new());
            for i in (0..count).filter(|&i| ours[i] != theirs[i]) {
                let (case, results) = (self.cases[i], [ours[i], theirs[i]]);
                let list = match tolerance::judge(&opcode, of, case, results) {
                    Verdict::WithinBound => continue,
                    Verdict::Unspecified => &mut unspecified,
                    Verdict::Wrong => &mut wrong,
                };
                list.push((case[..arity].to_vec(), results));
            }
            for (cases, is_unspecified) in [(wrong, false), (unspecified, true)] {
                if !cases.is_empty() {
                    let form = subject.opcode.clone() + ["", ", second result"][output];
                    differences.push(Difference { form, cases, is_unspecified });
                }
            }
        }
        differences
    }
}

/// The cases in which one result of one form differs.
pub struct Difference {
    form: String,
    cases: Vec<(Vec<u64>, [u64; 2])>,
    /// Whether the ISA leaves these results open, so that neither side is wrong.
    pub is_unspecified: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = if self.is_unspecified { ", which the ISA leaves unspecified" } else { "" };
        write!(f, "{} differs in {} of its cases{note}", self.form, self.cases.len())?;
        for (inputs, [ours, theirs]) in self.cases.iter().take(8) {
            write!(f, "\n  {inputs:x?}: ours {ours:x}, theirs {theirs:x}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_names_its_form_and_inputs() {
        let subjects =
            ["add.u32", "add.cc.u32"].into_iter().flat_map(Subject::arithmetic).collect();
        let batch = Batch { subjects, cases: vec![[1, 2, 0, 0], [0xffff_ffff, 2, 0, 0]] };
        let ours = batch.expected();
        assert_eq!(ours, [3, 1, 3, 1, 0, 1]);
        let differences = batch.differences(&ours, &[3, 1, 3, 1, 0, 0]);
        assert_eq!(
            differences.iter().map(Difference::to_string).collect::<Vec<_>>(),
            ["add.cc.u32, second result differs in 1 of its cases\n  \
                 [ffffffff, 2]: ours 1, theirs 0"]
        );
    }
}
