//! Judges fixes by what a program's check gives before and after them.

use std::collections::{HashMap, HashSet};

use cllint_analyzer::{Finding, Safety, Severity};
use cllint_base::rules::{Rule, SUSPICIOUS_OPERATOR, SYNTAX, UNUSED_VALUE};

use crate::check::Outcome;

/// The warnings that a `;` in the wrong place brings: `a * b; sin(a);` and `if (a); b();`.
const SIGNS_OF_A_WRONG_GUESS: [&Rule; 2] = [&UNUSED_VALUE, &SUSPICIOUS_OPERATOR];

pub fn is_syntax_error(finding: &Finding) -> bool {
    *finding.rule == SYNTAX && finding.severity == Severity::Error
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
}

fn is_guess(finding: &Finding) -> bool {
    is_syntax_error(finding) && !has_safe_fix(finding)
}

/// Whether fixing the findings in `fixed` made no new error and, if they were errors of syntax,
/// removed them and did not turn them into other faults.
pub fn is_harmless(fixed: &[Finding], old: &Outcome, new: &Outcome) -> bool {
    let mends_syntax = fixed.iter().all(is_syntax_error);
    let counts = |fault: &&Finding| {
        fault.severity == Severity::Error
            || mends_syntax && SIGNS_OF_A_WRONG_GUESS.contains(&fault.rule)
    };
    // Code that does not parse is checked only in part, so mending it may show an older error.
    // One with a safe fix is such; `whlie (i < 3);` calling an unknown function is not.
    let is_uncovered = |fault: &Finding| mends_syntax && has_safe_fix(fault);
    let place = |it: &Finding| (it.location.file.path().to_owned(), it.location.range.clone());
    let mended = HashSet::<_>::from_iter(fixed.iter().map(place));
    // `REQD_SIZE(64)` above a kernel is no more right with a `;` after it.
    let line = |it: &Finding| (it.location.file.path().to_owned(), it.location.start().line);
    let lines = HashSet::<_>::from_iter(fixed.iter().filter(|it| is_guess(it)).map(line));
    if new.faults.iter().any(|it| is_syntax_error(it) && lines.contains(&line(it))) {
        return false;
    }
    let mut allowed = HashMap::<_, usize>::new();
    for fault in old.faults.iter().filter(counts) {
        if !(is_syntax_error(fault) && mended.contains(&place(fault))) {
            *allowed.entry(&fault.message).or_default() += 1;
        }
    }
    let is_allowed = |fault: &Finding| match allowed.get_mut(&fault.message) {
        Some(left) if *left > 0 => {
            *left -= 1;
            true
        }
        _ => is_uncovered(fault),
    };
    new.failure.is_none() && new.faults.iter().filter(counts).all(is_allowed)
}
