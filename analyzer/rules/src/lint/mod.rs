//! Runs the rules that read the typed tree, and keeps each declaration's findings until it, or a
//! function that it calls, changes.

mod item;
mod keys;
mod memo;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use cllint_base::diagnostic::Diagnostic;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::launch::Launches;
use cllint_base::program::Program;
use cllint_base::rules::Rule;
use cllint_flow::Summary;
use cllint_flow::budgets::{Allowance, WORK_OF_A_PROGRAM};
use cllint_front::sema::model::{Globals, ItemId};
use cllint_front::unit::{Item, Unit};
use rustc_hash::FxHashMap;

use crate::check::{Check, Checks};
use crate::work_items::verdict::Verdict;
use crate::{images, portability, speed, threads, values, work_items};
use item::{Linted, Linter, is_kernel};
use keys::{Keys, Outline, Outliner};
use memo::{Key, Memo, Past};

fn all_checks() -> impl Iterator<Item = &'static Checks> {
    [images::CHECKS, portability::CHECKS, work_items::CHECKS, values::CHECKS, speed::CHECKS]
        .into_iter()
        .flatten()
}

/// A declaration that has no findings yet.
struct Job {
    id: ItemId,
    allowance: Allowance,
    key: Option<Key>,
    past: Option<Past>,
}

/// The work after which the rest of a program gets a scant allowance.
#[derive(Clone, Copy)]
struct MostWork(usize);

impl Default for MostWork {
    fn default() -> Self {
        Self(WORK_OF_A_PROGRAM)
    }
}

#[derive(Default)]
pub(crate) struct Lints {
    most_work: MostWork,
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
        loop {
            let mut jobs = self.jobs(unit);
            if jobs.is_empty() {
                break;
            }
            if !is_body_edit {
                self.recall(unit, &mut jobs);
            }
            self.run(unit, &checks, &jobs);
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

    /// The items that lack findings, or got them with another allowance than is now due. The kernels
    /// come first, both to draw on the program's budget and as they take longest.
    fn jobs(&self, unit: Unit<'_>) -> Vec<Job> {
        let (kernels, others): (Vec<_>, Vec<_>) =
            self.of_items.indices().partition(|&id| is_kernel(&unit.context(id)));
        let (mut jobs, mut work) = (Vec::new(), 0);
        for id in kernels.into_iter().chain(others) {
            let allowance =
                if work > self.most_work.0 { Allowance::Scant } else { Allowance::Full };
            match self.of_items[id].as_ref().filter(|it| it.allowance == allowance) {
                Some(linted) => work += linted.past.work,
                None => jobs.push(Job { id, allowance, key: None, past: None }),
            }
        }
        jobs
    }

    /// Leaves the jobs that are sure to be past the program's budget, but were not known to be.
    fn run(&mut self, unit: Unit<'_>, checks: &[&Check], jobs: &[Job]) {
        let (summaries, launches, work) =
            (&self.summaries.raw, &self.launches, AtomicUsize::new(0));
        let results = threads::map(jobs, |&Job { id, allowance, ref past, .. }| {
            if allowance == Allowance::Full && work.load(Ordering::Relaxed) > self.most_work.0 {
                return None;
            }
            let (cx, past) = (unit.context(id), past.as_ref());
            let linted = Linter { cx, summaries, checks, launches, allowance, past }.run();
            work.fetch_add(linted.past.work, Ordering::Relaxed);
            Some(linted)
        });
        for (job, linted) in jobs.iter().zip(results) {
            if let (Some(key), None, Some(linted)) = (job.key, &job.past, &linted) {
                self.memo.insert(key, linted.past.clone(), unit, &self.outlines);
            }
            self.of_items[job.id] = linted;
        }
    }

    /// Forgets what rests on other settings than the program's.
    fn follow(&mut self, Program { rules_off, external, launches, .. }: &Program) {
        if self.rules_off != *rules_off || self.external != *external {
            *self = Self {
                rules_off: rules_off.clone(),
                external: external.clone(),
                most_work: self.most_work,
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
        for job in jobs.iter_mut().filter(|it| it.allowance == Allowance::Full) {
            let is_kernel = is_kernel(&unit.context(job.id));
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
