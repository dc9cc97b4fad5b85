//! The PTX of a batch. A thread loads one case, and stores a result in each column.

use super::{Subject, Usage};
use crate::arithmetic::Type;

/// Registers are named by their width. The first four of each are operands, and two are results.
const PROLOGUE: &str = "\
.version 8.1
.target sm_90
.address_size 64

.visible .entry form(.param .u64 inputs, .param .u64 results, .param .u32 count)
{
.reg .pred %b1_<6>, %is_spare;
.reg .b8 %b8_<6>;
.reg .b16 %b16_<6>;
.reg .b32 %b32_<6>, %count, %block, %size, %thread, %case, %shared, %scratch;
.reg .b64 %b64_<6>, %input, %global, %stride, %word;
.shared .align 8 .b8 cells[8192];
ld.param.u32 %count, [count];
mov.u32 %block, %ctaid.x;
mov.u32 %size, %ntid.x;
mov.u32 %thread, %tid.x;
mad.lo.u32 %case, %block, %size, %thread;
setp.ge.u32 %is_spare, %case, %count;
@%is_spare ret;
ld.param.u64 %input, [inputs];
cvta.to.global.u64 %input, %input;
mad.wide.u32 %input, %case, 32, %input;
ld.param.u64 %global, [results];
cvta.to.global.u64 %global, %global;
mad.wide.u32 %global, %case, 8, %global;
mul.wide.u32 %stride, %count, 8;
mov.u32 %shared, cells;
mad.lo.u32 %shared, %thread, 8, %shared;
";

fn register(of: Type, number: usize) -> String {
    format!("%b{}_{number}", of.bits)
}

pub fn module(subjects: &[Subject]) -> String {
    let mut lines = Vec::new();
    for (number, of) in subjects[0].inputs().into_iter().enumerate() {
        let (operand, address) = (register(of, number), format!("[%input+{}]", 8 * number));
        // Not a word that is then narrowed: given that, ptxas 13 takes the upper element for
        // `atom.shared.add.noftz.f16x2` from the half that was cut off.
        lines.push(match of.bits {
            1 => format!("ld.global.u64 %word, {address};\nsetp.ne.u64 {operand}, %word, 0"),
            bits => format!("ld.global.b{bits} {operand}, {address}"),
        });
    }
    for subject in subjects {
        lines.extend(apply(subject));
        for (output, (of, _)) in subject.outputs().enumerate() {
            let result = register(of, 4 + output);
            lines.push(match of.bits {
                1 => format!("selp.u64 %word, 1, 0, {result}"),
                bits => format!("cvt.u64.u{bits} %word, {result}"),
            });
            lines.push("st.global.u64 [%global], %word".into());
            lines.push("add.u64 %global, %global, %stride".into());
        }
    }
    format!("{PROLOGUE}{};\nret;\n}}\n", lines.join(";\n"))
}

fn apply(Subject { opcode, form, usage }: &Subject) -> Vec<String> {
    let mut operands: Vec<_> =
        form.operands.iter().zip(0..).map(|(&of, i)| register(of, i)).collect();
    let mut results = register(form.result, 4);
    match *usage {
        Usage::Atomic(space) => {
            let (bits, old) = (form.result.bits, register(form.result, 5));
            return vec![
                format!("st.volatile.{space}.b{bits} [%{space}], {}", operands[0]),
                format!("{opcode} {old}, [%{space}], {}", operands[1..].join(", ")),
                format!("ld.volatile.{space}.b{bits} {results}, [%{space}]"),
            ];
        }
        Usage::WithConstant(constant) => operands[3] = constant.to_string(),
        Usage::Plain if form.second.is_some() && !form.writes_carry => results += "|%b1_5",
        Usage::Plain => {}
    }
    let mut lines = Vec::new();
    if form.reads_carry {
        lines.push(format!("selp.u32 %scratch, 1, 0, %b1_{}", operands.len()));
        lines.push("add.cc.u32 %scratch, %scratch, 0xffffffff".into());
    }
    lines.push(format!("{opcode} {results}, {}", operands.join(", ")));
    if form.writes_carry {
        lines.push("addc.u32 %scratch, 0, 0".into());
        lines.push("setp.ne.u32 %b1_5, %scratch, 0".into());
    }
    lines
}
