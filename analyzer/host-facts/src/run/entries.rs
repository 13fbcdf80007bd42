//! Chooses the entry points, and runs them until what they tell each other stands still.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::{Key, Owner};
use super::{Call, Machine, Operand, Run, Scope, api};
use crate::index::{Definition, FunctionId, Index};
use crate::ir::Name;
use crate::limits::{ALL_STEPS, MOST_STEPS, STEPS_PER_BYTE};
use crate::seen::{Reading, Seen};
use crate::values::value::Value;

/// A name whose value changes in this many passes is made unknown.
const MOST_CHANGES: usize = 3;

/// What the last run from one function found.
#[derive(Default)]
pub(super) struct Entry {
    pub seen: Seen,
    pub answers: FxHashMap<Key, Value>,
    /// The summary's time when the answers last held.
    pub time: usize,
    written: Vec<Name>,
}

pub(super) struct Entries<'a> {
    pub machine: Machine<'a>,
    pub done: BTreeMap<FunctionId, Entry>,
    /// The globals and fields that some run has read.
    asked: FxHashSet<Name>,
    /// The passes in which each of them has changed.
    changes: FxHashMap<Name, FxHashSet<usize>>,
    pub unread: BTreeMap<usize, String>,
    steps: usize,
}

pub fn read(index: &Index<'_>) -> Reading {
    let bytes: usize = index.modules.iter().map(|it| it.file.text().len()).sum();
    read_within(index, (ALL_STEPS + STEPS_PER_BYTE * bytes).min(MOST_STEPS))
}

pub(super) fn read_within(index: &Index<'_>, most_steps: usize) -> Reading {
    let machine = Machine {
        index,
        summary: Default::default(),
        run: Run::default(),
        ids: FxHashMap::default(),
        initial: FxHashMap::default(),
        types: FxHashMap::default(),
        conversions: FxHashMap::default(),
        is_relevant: relevance(index),
        visited: FxHashSet::default(),
        skipped: FxHashSet::default(),
        costs: FxHashMap::default(),
        written_by: FxHashMap::default(),
        loose: Vec::new(),
    };
    let (done, asked, changes, unread) = Default::default();
    let mut entries = Entries { machine, done, asked, changes, unread, steps: 0 };
    if !entries.settle(most_steps) {
        entries.give_up();
    }
    entries.finish()
}

/// Whether each function uses OpenCL, holds a kernel, or calls one that does.
fn relevance(index: &Index<'_>) -> Vec<bool> {
    let mut is_relevant = Vec::from_iter(index.functions.iter().map(|it| {
        let module = &index.modules[it.module];
        it.function.has_marks || it.function.calls.iter().any(|name| api::is_known(name, module.family))
            // Any call of Python's may be that of a kernel.
            || module.is_given && module.family == crate::languages::Family::Python
    }));
    let mut pending = Vec::from_iter((0..is_relevant.len()).filter(|&it| is_relevant[it]));
    while let Some(id) = pending.pop() {
        pending
            .extend(index.callers(id).filter(|&it| !std::mem::replace(&mut is_relevant[it], true)));
    }
    is_relevant
}

/// Python's modules come first, and those that are imported before their importers.
fn callers_first(index: &Index<'_>) -> Vec<FunctionId> {
    let is_body = |id: &FunctionId| {
        let Definition { module, function, .. } = index.functions[*id];
        index.modules[module].body.as_ref().is_some_and(|it| std::rc::Rc::ptr_eq(it, function))
    };
    let mut order = Vec::from_iter((0..index.functions.len()).rev().filter(is_body));
    let mut is_placed = FxHashSet::from_iter(order.iter().copied());
    let mut pending = Vec::from_iter((0..index.functions.len()).rev().map(|it| (it, false)));
    while let Some((id, has_waited)) = pending.pop() {
        if has_waited {
            order.push(id);
        } else if is_placed.insert(id) {
            pending.push((id, true));
            pending.extend(
                index.callers(id).filter(|it| !is_placed.contains(it)).map(|it| (it, false)),
            );
        }
    }
    order
}

impl Entries<'_> {
    /// Says whether the runs came to rest within the limit.
    fn settle(&mut self, most_steps: usize) -> bool {
        let order = callers_first(self.machine.index);
        for pass in 0.. {
            let (time, mut has_run) = (self.machine.summary.time(), false);
            self.steps += order.len();
            for &id in &order {
                if self.steps > most_steps {
                    return false;
                } else if self.is_missing(id) || self.is_outdated(id, pass) {
                    self.run(id);
                    has_run = true;
                }
            }
            if !has_run && self.machine.summary.time() == time {
                break;
            }
        }
        true
    }

    /// Whether the function's run took for granted what no longer holds, or can now learn more.
    fn is_outdated(&mut self, id: FunctionId, pass: usize) -> bool {
        let (machine, Some(entry)) = (&mut self.machine, self.done.get_mut(&id)) else {
            return false;
        };
        let time = std::mem::replace(&mut entry.time, machine.summary.time());
        machine.run = Run::default();
        let mut is_outdated = false;
        for (key, old) in &entry.answers {
            if !machine.summary.has_changed_since(time, &key.name) || machine.answer(key) == *old {
                continue;
            }
            let passes = self.changes.entry(key.name.clone()).or_default();
            passes.insert(pass);
            if passes.len() >= MOST_CHANGES {
                machine.summary.give_up_on(&key.name);
            }
            // A run that allowed for any value has nothing to learn from an unknown one.
            is_outdated |= !(old.is_open() && machine.summary.is_restless(&key.name));
        }
        self.steps += machine.run.steps + entry.answers.len() / 16;
        is_outdated
    }

    /// Whether the function needs a run of its own, and has had none.
    pub fn is_missing(&self, id: FunctionId) -> bool {
        if self.done.contains_key(&id) {
            return false;
        }
        let machine = &self.machine;
        let Definition { module, function, .. } = machine.index.functions[id];
        let is_unfollowed = !machine.visited.contains(&id) || machine.skipped.contains(&id);
        let has_other_callers =
            || machine.index.callers(id).any(|it| !machine.visited.contains(&it));
        let writes_asked = function.writes.iter().any(|it| self.asked.contains(it));
        if machine.is_relevant[id] && machine.index.modules[module].is_given {
            is_unfollowed
        } else {
            writes_asked && (is_unfollowed || has_other_callers())
        }
    }

    fn run(&mut self, id: FunctionId) {
        let machine = &mut self.machine;
        let Definition { module, function, class } = machine.index.functions[id];
        machine.run = Run { path: id as u64, ..Run::default() };
        machine.visited.insert(id);
        let this = class.map(|_| machine.new_object(class, false));
        let is_top_level = machine.index.modules[module]
            .body
            .as_ref()
            .is_some_and(|it| std::rc::Rc::ptr_eq(it, function));
        let mut call = Call {
            has_more: true,
            has_more_keywords: true,
            span: function.body.span,
            ..Call::default()
        };
        for parameter in function.parameters.iter().skip(usize::from(function.traits.names_self)) {
            let key = Key { name: parameter.name.clone(), owner: Owner::Parameter(id) };
            call.operands.push(Operand::new(machine.summarized(&key), parameter.span));
        }
        machine.enter(
            function,
            Scope { module, class, this, is_top_level, ..Scope::default() },
            &call,
        );

        let writes = std::mem::take(&mut machine.run.writes);
        let writes =
            Vec::from_iter(writes.into_iter().map(|(key, it)| (key, machine.frozen(&it, 0))));
        let written = FxHashSet::from_iter(writes.iter().map(|it| it.0.name.clone()));
        let (time, is_spent) = (machine.summary.time(), machine.run.is_spent());
        machine.summary.replace(id, &self.done.remove(&id).unwrap_or_default().written, writes);
        let Run { mut seen, answers, steps, .. } = std::mem::take(&mut machine.run);
        self.steps += steps;
        if is_spent {
            seen.blind.insert(module as u32);
            self.unread.insert(module, "one of its functions is past the limit of work".to_owned());
        }
        self.asked.extend(
            answers
                .keys()
                .filter(|it| !matches!(it.owner, Owner::Parameter(_)))
                .map(|it| it.name.clone()),
        );
        self.done.insert(id, Entry { seen, answers, time, written: Vec::from_iter(written) });
    }

    fn finish(self) -> Reading {
        let Self { mut machine, done, mut unread, .. } = self;
        let index = machine.index;
        let mut entries = Vec::from_iter(done.into_values().map(|it| it.seen));
        // Strings that no code in sight uses.
        for (id, module) in index.modules.iter().enumerate().filter(|it| it.1.is_given) {
            let fields = module.classes.iter().flat_map(|it| &it.fields);
            for variable in module.globals.iter().chain(fields).filter(|it| it.value.is_some()) {
                machine.run = Run::default();
                machine.initial_value(id, None, variable);
                entries.extend(
                    Some(std::mem::take(&mut machine.run.seen))
                        .filter(|it| !it.programs.is_empty()),
                );
            }
        }
        for Definition { module, function, .. } in &index.functions {
            if function.traits.is_broken && function.calls.iter().any(|it| api::is_distinctive(it))
            {
                unread
                    .entry(*module)
                    .or_insert("a function that uses OpenCL does not parse".to_owned());
            }
        }
        let structs = (0..index.classes.len()).filter_map(|class| {
            machine.run = Run::default();
            Some(machine.layout(class, 0)?.0)
        });
        Reading { structs: structs.collect(), entries, loose: machine.loose, unread }
    }
}
