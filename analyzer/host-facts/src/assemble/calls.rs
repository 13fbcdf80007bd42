//! The kernel objects, their arguments and their launches.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::place;
use crate::facts::{
    Argument, ArgumentKind, ArgumentList, Fact, HostFacts, Kernel, Launch, ProgramId,
};
use crate::ir::Module;
use crate::seen::Seen;
use crate::values::value::Id;

/// One setting of an argument.
struct Setting {
    entry: usize,
    id: Id,
    /// Among the facts' arguments.
    index: usize,
}

pub fn add(
    modules: &[Module],
    mut entries: Vec<Seen>,
    programs: &FxHashMap<Id, Vec<ProgramId>>,
    unread: &BTreeMap<usize, String>,
    facts: &mut HostFacts,
) {
    let probed = FxHashSet::from_iter(entries.iter().flat_map(|it| it.probed.iter().cloned()));
    let (mut kernels, mut homes) = (FxHashMap::default(), Vec::new());
    for (id, kernel) in entries.iter().flat_map(|it| &it.kernels) {
        let each = kernel.programs.iter().map(|it| programs.get(it)).collect::<Option<Vec<_>>>();
        kernels.insert(*id, facts.kernels.len());
        homes.push(kernel.span.file);
        facts.kernels.push(Kernel {
            program: each.into_iter().flatten().flatten().copied().collect(),
            name: kernel.names.iter().cloned().collect(),
            place: place(modules, kernel.span),
            is_optional: kernel.is_optional || kernel.names.iter().any(|it| probed.contains(it)),
        });
    }
    let handle = |ids: &[Id]| {
        ids.iter()
            .map(|it| kernels.get(it).copied())
            .collect::<Option<Fact<_>>>()
            .unwrap_or_default()
    };

    let typed = BTreeSet::from_iter(entries.iter().flat_map(|it| it.typed.iter().cloned()));
    let mut settings = FxHashMap::<Id, Vec<Setting>>::default();
    for (entry, seen) in entries.iter_mut().enumerate() {
        for (id, argument) in std::mem::take(&mut seen.arguments) {
            let ((ids, is_all), index) = (argument.kernels, facts.arguments.len());
            ids.iter()
                .for_each(|&it| settings.entry(it).or_default().push(Setting { entry, id, index }));
            let mut fact = Argument {
                kernel: if is_all { handle(&ids) } else { Fact::Unknown },
                ..argument.fact
            };
            let mut names =
                fact.kernel.candidates().iter().flat_map(|&it| facts.kernels[it].name.candidates());
            let may_be_converted =
                typed.contains(&None) || names.any(|it| typed.contains(&Some(it.clone())));
            if may_be_converted && fact.kind == Fact::Known(ArgumentKind::Unsized) {
                fact.kind = Fact::Unknown;
            }
            facts.arguments.push(fact);
        }
        for (ids, list) in std::mem::take(&mut seen.lists).into_values() {
            facts.argument_lists.push(ArgumentList { kernel: handle(&ids), ..list });
        }
    }

    let escaped = FxHashSet::from_iter(entries.iter().flat_map(|it| &it.escaped));
    let blind = FxHashSet::from_iter(entries.iter().flat_map(|it| &it.blind));
    for (entry, seen) in entries.iter().enumerate() {
        for launch in seen.launches.values() {
            let kernel = handle(&launch.kernels);
            let is_fresh = launch.settings.as_ref().is_some_and(|it| it.is_fresh);
            let is_sure = |index: &u32| {
                launch
                    .settings
                    .as_ref()
                    .and_then(|it| it.by_index.get(index))
                    .is_some_and(|it| it.1)
            };
            let is_in_effect = |setting: &&Setting| {
                let indices = facts.arguments[setting.index].index.candidates();
                let mut own = launch.settings.iter().flat_map(|it| it.by_index.values());
                own.any(|it| it.0.contains(&setting.id))
                    || (!is_fresh || setting.entry != entry) && !indices.iter().all(is_sure)
            };
            let all = launch.kernels.iter().flat_map(|it| settings.get(it)).flatten();
            let arguments = BTreeSet::from_iter(all.filter(is_in_effect).map(|it| it.index));
            // An argument that is set on a kernel which is not known may be set on this one.
            let files = kernel.candidates().iter().map(|&it| homes[it]).chain([launch.span.file]);
            let is_hidden = !seen.blind.is_empty()
                || !is_fresh
                    && (!unread.is_empty() || files.into_iter().any(|it| blind.contains(&it)));
            let is_closed = !is_hidden && !launch.kernels.iter().any(|it| escaped.contains(it));
            // With all of them set in a file that was not read, none would be seen.
            let is_closed = is_closed && (is_fresh || !arguments.is_empty());
            facts.launches.push(Launch {
                kernel,
                global: launch.global.clone(),
                local: launch.local.clone(),
                offset: launch.offset.clone(),
                arguments: Vec::from_iter(arguments),
                is_closed,
                place: place(modules, launch.span),
            });
        }
    }
}
