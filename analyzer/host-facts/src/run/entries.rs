//! Chooses the entry points, and runs them until what they tell each other stands still.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::{Key, Owner};
use super::{Call, Machine, Operand, Run, Scope, api};
use crate::index::{Definition, FunctionId, Index};
use crate::ir::Name;
use crate::limits::{ALL_STEPS, MOST_STEPS, STEPS, STEPS_PER_BYTE};
use crate::seen::{Reading, Seen};
use crate::values::value::Value;

/// In the last two, what still changes is made unknown.
const MOST_PASSES: usize = 7;

/// What the last run from one function found.
#[derive(Default)]
struct Entry {
    seen: Seen,
    answers: FxHashMap<Key, Value>,
    written: Vec<Name>,
}

struct Entries<'a> {
    machine: Machine<'a>,
    done: BTreeMap<FunctionId, Entry>,
    /// The globals and fields that some run has read.
    asked: FxHashSet<Name>,
    unread: BTreeMap<usize, String>,
    steps: usize,
    most_steps: usize,
}

pub fn read(index: &Index<'_>) -> Reading {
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
    let (done, asked, unread) = Default::default();
    let bytes: usize = index.modules.iter().map(|it| it.file.text().len()).sum();
    let most_steps = (ALL_STEPS + STEPS_PER_BYTE * bytes).min(MOST_STEPS);
    let mut entries = Entries { machine, done, asked, unread, steps: 0, most_steps };
    let order = callers_first(index);
    for pass in 0..MOST_PASSES {
        let mut has_run = false;
        for &id in &order {
            if entries.is_due(id, pass + 2 >= MOST_PASSES) {
                entries.run(id);
                has_run = true;
            }
        }
        if !has_run {
            break;
        }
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
    fn is_due(&mut self, id: FunctionId, is_late: bool) -> bool {
        let machine = &mut self.machine;
        let Definition { module, function, .. } = machine.index.functions[id];
        let is_given = machine.index.modules[module].is_given;
        if self.steps > self.most_steps {
            if is_given && machine.is_relevant[id] && !machine.visited.contains(&id) {
                self.unread
                    .insert(module, "the project's host code is past the limit of work".to_owned());
            }
            return false;
        }
        if let Some(entry) = self.done.get(&id) {
            machine.run = Run::default();
            let changed = Vec::from_iter(
                entry.answers.iter().filter(|(key, old)| machine.answer(key) != **old),
            );
            machine
                .summary
                .restless
                .extend(changed.iter().filter(|_| is_late).map(|it| it.0.name.clone()));
            self.steps += machine.run.steps;
            return !changed.is_empty();
        }
        let is_unfollowed = !machine.visited.contains(&id) || machine.skipped.contains(&id);
        let has_other_callers =
            || machine.index.callers(id).any(|it| !machine.visited.contains(&it));
        let writes_asked = function.writes.iter().any(|it| self.asked.contains(it));
        if machine.is_relevant[id] && is_given {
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
        machine.summary.replace(id, &self.done.remove(&id).unwrap_or_default().written, writes);
        let Run { mut seen, answers, steps, .. } = std::mem::take(&mut machine.run);
        self.steps += steps;
        if steps > 2 * STEPS {
            seen.blind.insert(module as u32);
            self.unread.insert(module, "one of its functions is past the limit of work".to_owned());
        }
        self.asked.extend(
            answers
                .keys()
                .filter(|it| !matches!(it.owner, Owner::Parameter(_)))
                .map(|it| it.name.clone()),
        );
        self.done.insert(id, Entry { seen, answers, written: Vec::from_iter(written) });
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
