//! Runs the checks on one declaration.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::launch::Launches;
use cllint_base::rules::BARRIER_DIVERGENCE;
use cllint_flow::budgets::Allowance;
use cllint_flow::facts::Definitions;
use cllint_flow::{Flow, Summary};
use cllint_front::unit::Context;

use super::memo::Past;
use crate::check::Check;
use crate::cost::Cost;
use crate::work_items::verdict::Verdict;
use crate::{launches, threads};

#[derive(Clone, Default)]
pub(super) struct Linted {
    pub found: Vec<Diagnostic>,
    /// What holds only as long as nothing calls this helper. A caller's analysis knows more.
    pub provisional: Vec<Diagnostic>,
    pub past: Past,
    pub is_kernel: bool,
    pub allowance: Allowance,
}

pub(super) struct Linter<'a> {
    pub cx: Context<'a>,
    pub summaries: &'a [Summary],
    pub checks: &'a [&'a Check],
    pub launches: &'a Launches,
    pub allowance: Allowance,
    /// With one, only the checks that found something then are run.
    pub past: Option<&'a Past>,
}

impl Linter<'_> {
    pub fn run(&self) -> Linted {
        let is_kernel = is_kernel(&self.cx);
        // A kernel's flow takes about as long as all else in a usual program.
        let (mut linted, rest) = match is_kernel {
            true => threads::join(|| self.check_flow(), || self.check_tree()),
            false => (self.check_flow(), self.check_tree()),
        };
        linted.found.extend(rest.found);
        linted.past.noisy.extend(rest.past.noisy);
        linted.found.retain(|diagnostic| !diagnostic.place.is_within(&self.cx.item.repaired));
        if !is_kernel {
            let is_provisional = |it: &mut Diagnostic| *it.rule == BARRIER_DIVERGENCE;
            linted.provisional = linted.found.extract_if(.., is_provisional).collect();
        }
        Linted { is_kernel, allowance: self.allowance, ..linted }
    }

    fn check_flow(&self) -> Linted {
        let Self { cx, summaries, allowance, .. } = self;
        let launches = LazyCell::new(|| launches::of_kernel(cx, self.launches));
        let mut flows = None;
        let mut linted = self.each_due(|check, found| {
            let Check::Flow(check) = check else { return };
            let flows =
                flows.get_or_insert_with(|| Flow::of_each(cx, summaries, &launches, *allowance));
            found.extend(under_each(flows, |flow, own| check(cx, flow, own)));
        });
        (linted.past.verdict, linted.past.work) = match (self.past, flows) {
            (Some(past), _) => (past.verdict.clone(), past.work),
            (None, Some(flows)) => {
                let verdict = Verdict::of(&flows, launches.len(), *allowance);
                (verdict, flows.iter().map(Flow::work).sum())
            }
            (None, None) => (None, 0),
        };
        linted
    }

    fn check_tree(&self) -> Linted {
        let (cx, values) = (&self.cx, Definitions::new(&self.cx));
        let calls = LazyCell::new(|| Vec::from_iter(cx.builtin_calls()));
        let cost = LazyCell::new(|| Cost::of(cx, self.summaries, self.launches));
        self.each_due(|check, found| match check {
            Check::Item(check) => check(cx, found),
            Check::Values(check) => check(&values, found),
            Check::BuiltinCall(check) => found.extend(calls.iter().filter_map(|it| check(cx, it))),
            Check::Speed(check) => cost.iter().for_each(|cost| check(cx, cost, found)),
            Check::Flow(_) | Check::Program(_) => {}
        })
    }

    fn each_due(&self, mut run: impl FnMut(&Check, &mut Vec<Diagnostic>)) -> Linted {
        let mut linted = Linted::default();
        let is_due = |position: &u16| self.past.is_none_or(|past| past.noisy.contains(position));
        for (position, check) in (0..).zip(self.checks).filter(|it| is_due(&it.0)) {
            let before = linted.found.len();
            run(check, &mut linted.found);
            linted.past.noisy.extend((linted.found.len() > before).then_some(position));
        }
        linted
    }
}

pub(super) fn is_kernel(cx: &Context<'_>) -> bool {
    cx.function().is_some_and(|it| it.1.is_kernel)
}

/// A fault that several launches have is reported for the first in which it is the most severe.
fn under_each(flows: &[Flow], check: impl Fn(&Flow, &mut Vec<Diagnostic>)) -> Vec<Diagnostic> {
    let mut all: Vec<Diagnostic> = Vec::new();
    for flow in flows {
        let mut own = Vec::new();
        check(flow, &mut own);
        all.retain(|old| !own.iter().any(|it| it.place == old.place && it.severity > old.severity));
        own.retain(|it| all.iter().all(|old| old.place != it.place));
        all.append(&mut own);
    }
    all
}
