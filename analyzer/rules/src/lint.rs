//! Runs the rules that read the typed tree, and keeps each declaration's findings until it, or a
//! function that it calls, changes.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::launch::Launch;
use cllint_base::program::Program;
use cllint_base::rules::{BARRIER_DIVERGENCE, Rule};
use cllint_base::threads::is_worth_threads;
use cllint_flow::{Flow, Summary, Verdict};
use cllint_front::sema::model::{Globals, ItemId};
use cllint_front::unit::{Context, Item, Unit};
use rayon::prelude::*;

use crate::check::{Check, Checks};
use crate::{images, launches, portability, values, work_items};

fn all_checks() -> impl Iterator<Item = &'static Checks> {
    [images::CHECKS, portability::CHECKS, work_items::CHECKS, values::CHECKS].into_iter().flatten()
}

#[derive(Clone, Default)]
struct Linted {
    found: Vec<Diagnostic>,
    /// What holds only as long as nothing calls this helper. A caller's analysis knows more.
    provisional: Vec<Diagnostic>,
    verdict: Option<Verdict>,
}

#[derive(Default)]
pub(crate) struct Lints {
    /// `None` until the rules have run.
    of_items: IndexVec<ItemId, Option<Linted>>,
    of_program: Vec<Diagnostic>,
    rules_off: Vec<&'static Rule>,
    launches: Vec<Launch>,
    /// Each is kept as long as its item's findings are.
    summaries: IndexVec<ItemId, Summary>,
}

impl Lints {
    pub fn truncate(&mut self, count: usize) {
        self.of_items.truncate(count);
        self.summaries.truncate(count);
    }

    pub fn forget(&mut self, items: &[ItemId]) {
        for &id in items {
            self.of_items[id] = None;
            self.summaries[id] = Summary::default();
        }
    }

    /// After an edit of one function's body, forgets what depends on it and adjusts the rest.
    pub fn keep(&mut self, unit: Unit<'_>, edited: ItemId, adjust: impl Fn(&mut Diagnostic)) {
        self.forget(&[edited]);
        self.forget(&callers(unit.items, unit.globals, Some(edited)));
        let kept = self.of_items.iter_mut().flatten();
        kept.flat_map(|it| it.found.iter_mut().chain(&mut it.provisional)).for_each(adjust);
    }

    pub fn update(&mut self, unit: Unit<'_>, Program { rules_off, launches, .. }: &Program) {
        if self.rules_off != *rules_off {
            *self = Self { rules_off: rules_off.clone(), ..Self::default() };
        }
        if self.launches != *launches {
            self.launches.clone_from(launches);
            for kernel in self
                .of_items
                .iter_mut()
                .filter(|it| it.as_ref().is_some_and(|it| it.verdict.is_some()))
            {
                *kernel = None;
            }
        }
        let on = all_checks().filter(|checks| !rules_off.contains(&checks.rule));
        let checks: Vec<&Check> = on.flat_map(|checks| checks.list).collect();
        self.of_items.resize(unit.items.len(), None);
        self.summaries.resize_with(unit.items.len(), Summary::default);
        let summaries = &self.summaries.raw;
        let pending = self.of_items.iter().zip(unit.items).filter(|(known, _)| known.is_none());
        let is_large = is_worth_threads(pending.map(|(_, item)| item.range));
        let run = |(index, known): (usize, &mut Option<Linted>)| {
            known.get_or_insert_with(|| {
                lint_item(&unit.context(ItemId::new(index)), summaries, &checks, launches)
            });
        };
        if is_large {
            self.of_items.raw.par_iter_mut().enumerate().for_each(run);
        } else {
            self.of_items.iter_mut().enumerate().for_each(run);
        }
        self.of_program.clear();
        for (id, linted) in self.of_items.iter_enumerated() {
            let provisional = linted.as_ref().map_or(&[][..], |it| &it.provisional);
            let mut calls = unit.items.iter().flat_map(|it| &it.model.calls);
            if !provisional.is_empty()
                && !calls.any(|it| unit.globals.decls[it.1].defined_in == Some(id))
            {
                self.of_program.extend_from_slice(provisional);
            }
        }
        for check in checks {
            if let Check::Program(check) = check {
                check(&unit, &mut self.of_program);
            }
        }
    }

    /// `None` unless the item is a kernel whose flow was analysed.
    pub fn verdict(&self, item: ItemId) -> Option<&Verdict> {
        self.of_items[item].as_ref()?.verdict.as_ref()
    }

    pub fn all(&self) -> impl Iterator<Item = &Diagnostic> {
        self.of_items.iter().flatten().flat_map(|it| &it.found).chain(&self.of_program)
    }
}

fn lint_item(
    cx: &Context<'_>,
    summaries: &[Summary],
    checks: &[&Check],
    launches: &[Launch],
) -> Linted {
    let mut linted = Linted::default();
    let (found, calls) = (&mut linted.found, Vec::from_iter(cx.builtin_calls()));
    let launches = LazyCell::new(|| launches::of_kernel(cx, launches));
    let flows = LazyCell::new(|| Flow::of_each(cx, summaries, &launches));
    for check in checks {
        match check {
            Check::Item(check) => check(cx, found),
            Check::BuiltinCall(check) => found.extend(calls.iter().filter_map(|it| check(cx, it))),
            Check::Flow(check) => {
                found.extend(under_each(&flows, |flow, own| check(cx, flow, own)))
            }
            Check::Program(_) => {}
        }
    }
    found.retain(|diagnostic| !diagnostic.place.is_within(&cx.item.repaired));
    if cx.function().is_some_and(|it| !it.1.is_kernel) {
        linted.provisional = found.extract_if(.., |it| *it.rule == BARRIER_DIVERGENCE).collect();
    } else if checks.iter().any(|it| matches!(it, Check::Flow(_))) {
        linted.verdict = flows.iter().filter_map(|it| it.verdict.clone()).reduce(Verdict::and);
    }
    linted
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

/// The items that call, directly or not, a function that none of `items` defines. What follows
/// them in a program can change their findings.
pub(crate) fn open_items(items: &[Item], globals: &Globals) -> Vec<ItemId> {
    callers(items, globals, None)
}

/// The items that call, directly or not, a function with this definition.
fn callers(items: &[Item], globals: &Globals, definition: Option<ItemId>) -> Vec<ItemId> {
    let mut callers: IndexVec<ItemId, _> = index_vec![Vec::new(); items.len()];
    let mut pending = Vec::new();
    for (caller, item) in items.iter().enumerate().map(|(index, item)| (ItemId::new(index), item)) {
        for &(_, callee) in &item.model.calls {
            match globals.decls[callee].defined_in {
                defined_in if defined_in == definition => pending.push(caller),
                Some(other) => callers[other].push(caller),
                None => {}
            }
        }
    }
    let mut is_open: IndexVec<ItemId, _> = index_vec![false; items.len()];
    let mut open = Vec::new();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_open[id], true) {
            open.push(id);
            pending.append(&mut callers[id]);
        }
    }
    open
}
