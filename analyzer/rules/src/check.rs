//! How a rule's logic is hooked into a check.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::Rule;
use cllint_flow::Flow;
use cllint_flow::facts::Definitions;
use cllint_front::unit::{BuiltinCall, Context, Unit};

use crate::cost::Cost;

pub(crate) enum Check {
    /// Runs on each top-level declaration. It may look at those whose names that uses, directly or
    /// not, but at no others: it does not run again until one of these changes.
    Item(fn(&Context<'_>, &mut Vec<Diagnostic>)),
    /// The same, for a rule that follows variables to their values. All such rules share that work.
    Values(fn(&Definitions<'_>, &mut Vec<Diagnostic>)),
    BuiltinCall(fn(&Context<'_>, &BuiltinCall<'_>) -> Option<Diagnostic>),
    /// Runs on each function without errors. All rules share its one analysis.
    Flow(fn(&Context<'_>, &Flow, &mut Vec<Diagnostic>)),
    /// Runs on each kernel without errors, for a GPU. All rules share its one estimate.
    Speed(fn(&Context<'_>, &Cost<'_>, &mut Vec<Diagnostic>)),
    /// Runs on every edit in an editor, so it should not walk every function's body.
    Program(fn(&Unit<'_>, &mut Vec<Diagnostic>)),
}

/// The logic of one rule.
pub(crate) struct Checks {
    pub rule: &'static Rule,
    pub list: &'static [Check],
}

impl Checks {
    pub const fn of(rule: &'static Rule, list: &'static [Check]) -> Self {
        Self { rule, list }
    }
}
