//! Puts what the simulator found in the library's own terms.

use outsize_core::{Error, Result, error};
use outsize_ptx::{Kind, Outcome};

use crate::kernel::code::Code;
use crate::kernel::{Advice, AdviceKind, Finding, FindingKind, Plan, Report};

/// How much of what a kernel printed is shown with its fault.
const LAST_LINES: usize = 20;

pub(super) fn report(outcome: Outcome, plan: Plan, code: &Code) -> Result<Report> {
    let findings = outcome.findings.into_iter().map(|own| finding(own, code));
    let advice = outcome.advice.into_iter().map(|own| advice(own, code));
    Ok(Report {
        findings: findings.collect::<Result<_>>()?,
        advice: advice.collect::<Result<_>>()?,
        gaps: outcome.gaps,
        plan,
        printed: outcome.printed,
    })
}

/// The error for a launch that stopped early.
pub(super) fn fault(outcome: Outcome, plan: &Plan, code: &Code) -> Error {
    let mut why = match outcome.findings.into_iter().next().map(|first| finding(first, code)) {
        Some(Ok(first)) => format!("faulted in the simulator\n{first}"),
        Some(Err(bug)) => return bug,
        None => format!("did not finish in the simulator: {}", outcome.gaps.join("; ")),
    };
    let printed = String::from_utf8_lossy(&outcome.printed);
    let lines: Vec<_> = printed.lines().collect();
    if !lines.is_empty() {
        why += "\nnote: the last that it printed was:\n";
        why += &lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    }
    error!(Fault, "the kernel `{}` {why}", plan.kernel)
}

fn finding(own: outsize_ptx::Finding, code: &Code) -> Result<Finding> {
    let kind = match own.kind {
        Kind::OutOfBounds => FindingKind::OutOfBounds,
        Kind::Misaligned => FindingKind::Misaligned,
        Kind::UninitializedRead => FindingKind::UninitializedRead,
        Kind::UnwrittenOutput => FindingKind::UnwrittenOutput,
        Kind::Race => FindingKind::Race,
        Kind::BarrierDivergence => FindingKind::BarrierDivergence,
        Kind::IndexOverflow => FindingKind::IndexOverflow,
        Kind::LaunchLimit => FindingKind::LaunchLimit,
        Kind::ArgumentMismatch => FindingKind::ArgumentMismatch,
        Kind::Timeout => FindingKind::Timeout,
        other => return Err(unknown(other.name())),
    };
    Ok(Finding {
        kind,
        message: own.message,
        place: own.place.map(|place| code.place(place)),
        related: own.related.into_iter().map(|(place, part)| (code.place(place), part)).collect(),
        notes: own.notes,
        help: own.help,
    })
}

fn advice(own: outsize_ptx::Advice, code: &Code) -> Result<Advice> {
    let kind = match own.kind {
        outsize_ptx::AdviceKind::Uncoalesced => AdviceKind::Uncoalesced,
        outsize_ptx::AdviceKind::BankConflict => AdviceKind::BankConflict,
        other => return Err(unknown(other.name())),
    };
    let place = own.place.map(|place| code.place(place));
    Ok(Advice { kind, message: own.message, place, factor: own.factor, help: own.help })
}

fn unknown(kind: &str) -> Error {
    error!(Internal, "the library does not know the simulator's kind '{kind}', which is a bug")
}
