//! Gives files the same plan where that adds no error, which keeps the settings short.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Plan;
use super::search::Search;
use super::trial::Solution;

/// Fewer files are as well served by a list.
const FEWEST_IN_FOLDER: usize = 8;
/// Each costs a check of every file. Of more, only those that many files need are shared.
const MOST_COMMON_FOLDERS: usize = 8;

/// Returns the part that all plans then have in common.
pub(super) fn simplify(search: &mut Search<'_>, solutions: &mut [Solution]) -> Plan {
    let usual_defines = usual(solutions, |plan| plan.defines.clone());
    let version = usual(solutions, |plan| Vec::from_iter(plan.version)).pop();
    let mut candidates = vec![Plan::defining(usual_defines), Plan { version, ..Plan::default() }];
    // Unlike a macro or a version, a folder seldom changes anything for a file that does not need it.
    let mut folders = BTreeSet::from_iter(solutions.iter().flat_map(|it| it.plan.folders.clone()));
    if folders.len() > MOST_COMMON_FOLDERS {
        folders = BTreeSet::from_iter(usual(solutions, |plan| plan.folders.clone()));
    }
    candidates.extend(folders.into_iter().map(|it| Plan { folders: vec![it], ..Plan::default() }));
    let mut common = Plan::default();
    for candidate in candidates {
        if give_to_all(search, solutions, &common, &candidate) {
            common = common.with(&candidate);
        }
    }
    let tree = search.tree;
    solutions.sort_by_key(|solution| tree.files[solution.file].folder());
    for folder in solutions.chunk_by_mut(|a, b| tree.distance(a.file, b.file) == 0) {
        unify(search, folder);
    }
    common
}

/// Changes nothing if a file would get another error, or another module's `common.h`.
fn give_to_all(
    search: &mut Search<'_>,
    solutions: &mut [Solution],
    common: &Plan,
    addition: &Plan,
) -> bool {
    // The settings put the common folders in front of a file's own.
    let in_front = Plan { folders: common.with(addition).folders, ..Plan::default() };
    let widened = solutions.iter().map(|old| {
        let plan = in_front.with(&old.plan).with(addition);
        if !addition.without(&plan).is_empty() {
            return None;
        }
        let new = adopt(search, old, plan)?;
        Some(new).filter(|new| addition.folders.is_empty() || new.files_read == old.files_read)
    });
    let widened: Option<Vec<_>> = widened.collect();
    widened.map(|widened| solutions.clone_from_slice(&widened)).is_some()
}

/// In a large folder, files that need only some of the usual files in front get them all.
fn unify(search: &mut Search<'_>, folder: &mut [Solution]) {
    let needy = || folder.iter().map(|it| &it.plan).filter(|plan| !plan.prepended.is_empty());
    let covered = |plan: &Plan| needy().filter(|other| other.without(plan).is_empty()).count();
    let widest = BTreeSet::from_iter(needy()).into_iter().max_by_key(|plan| covered(plan));
    let Some(usual) = widest.filter(|plan| covered(plan) >= FEWEST_IN_FOLDER).cloned() else {
        return;
    };
    for solution in folder {
        if solution.plan.without(&usual).is_empty()
            && !usual.prepended.contains(&solution.file)
            && let Some(widened) = adopt(search, solution, usual.clone())
        {
            *solution = widened;
        }
    }
}

fn adopt(search: &mut Search<'_>, old: &Solution, plan: Plan) -> Option<Solution> {
    let new = if plan == old.plan { old.clone() } else { search.retry(old, plan) };
    (new.cost <= old.cost && new.cost.errors <= old.cost.errors).then_some(new)
}

/// The items that at least a third of the plans have.
fn usual<T: Ord>(solutions: &[Solution], items: impl Fn(&Plan) -> Vec<T>) -> Vec<T> {
    let mut counts = BTreeMap::<_, usize>::new();
    for item in solutions.iter().flat_map(|solution| items(&solution.plan)) {
        *counts.entry(item).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count * 3 >= solutions.len()).map(|it| it.0).collect()
}
