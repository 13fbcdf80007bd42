//! Runs the rules that read the typed tree, and keeps each declaration's findings until it, or a
//! function that it calls, changes.

mod keys;
mod memo;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::launch::Launches;
use cllint_base::program::Program;
use cllint_base::rules::{BARRIER_DIVERGENCE, Rule};
use cllint_flow::{Flow, Summary};
use cllint_front::sema::model::{Globals, ItemId};
use cllint_front::unit::{Context, Item, Unit};
use rustc_hash::FxHashMap;

use crate::check::{Check, Checks};
use crate::cost::Cost;
use crate::queries::Definitions;
use crate::work_items::verdict::Verdict;
use crate::{images, launches, portability, speed, threads, values, work_items};
use keys::{Keys, Outline, Outliner};
use memo::{Key, Memo, Past};

fn all_checks() -> impl Iterator<Item = &'static Checks> {
    [images::CHECKS, portability::CHECKS, work_items::CHECKS, values::CHECKS, speed::CHECKS]
        .into_iter()
        .flatten()
}

#[derive(Clone, Default)]
struct Linted {
    found: Vec<Diagnostic>,
    /// What holds only as long as nothing calls this helper. A caller's analysis knows more.
    provisional: Vec<Diagnostic>,
    past: Past,
    is_kernel: bool,
}

/// A declaration that has no findings yet.
struct Job {
    id: ItemId,
    key: Option<Key>,
    past: Option<Past>,
}

#[derive(Default)]
pub(crate) struct Lints {
    /// `None` until the rules have run.
    of_items: IndexVec<ItemId, Option<Linted>>,
    of_program: Vec<Diagnostic>,
    rules_off: Vec<&'static Rule>,
    external: Vec<String>,
    launches: Launches,
    /// Counts the changes to `launches`.
    generation: u32,
    /// Of the first items. Those after an edited body have none until the next whole check.
    outlines: Vec<Outline>,
    memo: Memo,
    /// Each is kept as long as its item's findings are.
    summaries: IndexVec<ItemId, Summary>,
}

impl Lints {
    pub fn truncate(&mut self, count: usize) {
        self.of_items.truncate(count);
        self.summaries.truncate(count);
        self.outlines.truncate(count);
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
        self.outlines.truncate(edited.index());
        self.forget(&callers(unit.items, unit.globals, Some(edited)));
        let kept = self.of_items.iter_mut().flatten();
        kept.flat_map(|it| it.found.iter_mut().chain(&mut it.provisional)).for_each(adjust);
    }

    /// After the edit of a body, all that needs a check has changed, so the memo is not asked.
    pub fn update(&mut self, unit: Unit<'_>, program: &Program, is_body_edit: bool) {
        self.follow(program);
        let on = all_checks().filter(|checks| !program.rules_off.contains(&checks.rule));
        let checks: Vec<&Check> = on.flat_map(|checks| checks.list).collect();
        self.of_items.resize(unit.items.len(), None);
        self.summaries.resize_with(unit.items.len(), Summary::default);
        let pending = self.of_items.indices().filter(|&id| self.of_items[id].is_none());
        let mut jobs = Vec::from_iter(pending.map(|id| Job { id, key: None, past: None }));
        if !is_body_edit {
            self.recall(unit, &mut jobs);
        }
        let run = |job: &Job| {
            let (cx, summaries) = (unit.context(job.id), &self.summaries.raw);
            lint_item(&cx, summaries, &checks, &program.launches, job.past.as_ref())
        };
        let results = threads::map(&jobs, run);
        for (job, linted) in jobs.iter().zip(results) {
            if let (Some(key), None) = (job.key, &job.past) {
                self.memo.insert(key, linted.past.clone(), unit, &self.outlines);
            }
            self.of_items[job.id] = Some(linted);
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

    /// Forgets what rests on other settings than the program's.
    fn follow(&mut self, Program { rules_off, external, launches, .. }: &Program) {
        if self.rules_off != *rules_off || self.external != *external {
            *self = Self {
                rules_off: rules_off.clone(),
                external: external.clone(),
                ..Self::default()
            };
        }
        if self.launches != *launches {
            (self.launches, self.generation) = (launches.clone(), self.generation + 1);
            for linted in &mut self.of_items {
                linted.take_if(|it| it.is_kernel);
            }
        }
    }

    /// Gives the jobs their keys, and what the memo has for those.
    fn recall(&mut self, unit: Unit<'_>, jobs: &mut [Job]) {
        let outliner = Outliner::new(unit);
        let new = Vec::from_iter(unit.contexts().skip(self.outlines.len()));
        self.outlines.extend(threads::map(&new, |cx| outliner.outline(cx)));
        let starts = LazyCell::new(|| {
            let pairs = self.outlines.iter().zip(unit.items);
            FxHashMap::from_iter(pairs.map(|(outline, item)| (outline.digest, item.range.first)))
        });
        let mut keys = Keys::new(&self.outlines);
        for job in jobs {
            let is_kernel = unit.context(job.id).function().is_some_and(|it| it.1.is_kernel);
            job.key = keys.key(job.id).map(|code| (code, is_kernel.then_some(self.generation)));
            let start_of = |digest| starts.get(&Some(digest)).copied();
            job.past = job.key.and_then(|key| self.memo.get(key, start_of));
        }
    }

    /// `None` unless the item is a kernel whose flow was analysed.
    pub fn verdict(&self, item: ItemId) -> Option<&Verdict> {
        self.of_items[item].as_ref()?.past.verdict.as_ref()
    }

    pub fn launches(&self) -> &Launches {
        &self.launches
    }

    pub fn all(&self) -> impl Iterator<Item = &Diagnostic> {
        self.of_items.iter().flatten().flat_map(|it| &it.found).chain(&self.of_program)
    }
}

/// With a `past`, only the checks that found something then are run.
fn lint_item(
    cx: &Context<'_>,
    summaries: &[Summary],
    checks: &[&Check],
    launches: &Launches,
    past: Option<&Past>,
) -> Linted {
    let is_kernel = cx.function().is_some_and(|it| it.1.is_kernel);
    let mut linted = Linted { is_kernel, ..Linted::default() };
    let (found, calls) = (&mut linted.found, LazyCell::new(|| Vec::from_iter(cx.builtin_calls())));
    let cost = LazyCell::new(|| Cost::of(cx, summaries, launches));
    let launches = LazyCell::new(|| launches::of_kernel(cx, launches));
    let flows = LazyCell::new(|| Flow::of_each(cx, summaries, &launches));
    let values = Definitions::new(cx);
    let is_due = |position: &u16| past.is_none_or(|past| past.noisy.contains(position));
    for (position, check) in (0..).zip(checks).filter(|it| is_due(&it.0)) {
        let before = found.len();
        match check {
            Check::Item(check) => check(cx, found),
            Check::Values(check) => check(&values, found),
            Check::BuiltinCall(check) => found.extend(calls.iter().filter_map(|it| check(cx, it))),
            Check::Flow(check) => {
                found.extend(under_each(&flows, |flow, own| check(cx, flow, own)))
            }
            Check::Speed(check) => cost.iter().for_each(|cost| check(cx, cost, found)),
            Check::Program(_) => {}
        }
        linted.past.noisy.extend((found.len() > before).then_some(position));
    }
    found.retain(|diagnostic| !diagnostic.place.is_within(&cx.item.repaired));
    if cx.function().is_some_and(|it| !it.1.is_kernel) {
        linted.provisional = found.extract_if(.., |it| *it.rule == BARRIER_DIVERGENCE).collect();
    } else if let Some(past) = past {
        linted.past.verdict.clone_from(&past.verdict);
    } else if checks.iter().any(|it| matches!(it, Check::Flow(_))) {
        linted.past.verdict = Verdict::of(&flows, launches.len());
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
