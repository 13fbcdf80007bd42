//! Runs the rules that read the typed tree, and keeps each declaration's findings until it, or a
//! function that it calls, changes.

use std::cell::LazyCell;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::rules::Rule;
use cllint_base::threads::is_worth_threads;
use cllint_flow::{Flow, Summary};
use cllint_front::sema::model::{Globals, ItemId};
use cllint_front::unit::{Context, Item, Unit};
use rayon::prelude::*;

use crate::check::{Check, Checks};
use crate::{images, portability, values, work_items};

fn all_checks() -> impl Iterator<Item = &'static Checks> {
    [images::CHECKS, portability::CHECKS, work_items::CHECKS, values::CHECKS].into_iter().flatten()
}

#[derive(Default)]
pub(crate) struct Lints {
    /// `None` until the rules have run.
    of_items: IndexVec<ItemId, Option<Vec<Diagnostic>>>,
    of_program: Vec<Diagnostic>,
    rules_off: Vec<&'static Rule>,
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
        self.of_items.iter_mut().flatten().flatten().for_each(adjust);
    }

    pub fn update(&mut self, unit: Unit<'_>, rules_off: &[&'static Rule]) {
        if self.rules_off != rules_off {
            *self = Self { rules_off: rules_off.to_vec(), ..Self::default() };
        }
        let on = all_checks().filter(|checks| !rules_off.contains(&checks.rule));
        let checks: Vec<&Check> = on.flat_map(|checks| checks.list).collect();
        self.of_items.resize(unit.items.len(), None);
        self.summaries.resize_with(unit.items.len(), Summary::default);
        let summaries = &self.summaries.raw;
        let pending = self.of_items.iter().zip(unit.items).filter(|(known, _)| known.is_none());
        let is_large = is_worth_threads(pending.map(|(_, item)| item.range));
        let run = |(index, known): (usize, &mut Option<Vec<Diagnostic>>)| {
            known.get_or_insert_with(|| {
                lint_item(&unit.context(ItemId::new(index)), summaries, &checks)
            });
        };
        if is_large {
            self.of_items.raw.par_iter_mut().enumerate().for_each(run);
        } else {
            self.of_items.iter_mut().enumerate().for_each(run);
        }
        self.of_program.clear();
        for check in checks {
            if let Check::Program(check) = check {
                check(&unit, &mut self.of_program);
            }
        }
    }

    pub fn of(&self, item: ItemId) -> &[Diagnostic] {
        self.of_items[item].as_deref().unwrap_or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = &Diagnostic> {
        self.of_items.iter().flatten().flatten().chain(&self.of_program)
    }
}

fn lint_item(cx: &Context<'_>, summaries: &[Summary], checks: &[&Check]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let calls = Vec::from_iter(cx.builtin_calls());
    let flow = LazyCell::new(|| Flow::of(cx, summaries));
    for check in checks {
        match check {
            Check::Item(check) => check(cx, &mut found),
            Check::BuiltinCall(check) => found.extend(calls.iter().filter_map(|it| check(cx, it))),
            Check::Flow(check) => flow.iter().for_each(|flow| check(cx, flow, &mut found)),
            Check::Program(_) => {}
        }
    }
    found.retain(|diagnostic| !diagnostic.place.is_within(&cx.item.repaired));
    found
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
