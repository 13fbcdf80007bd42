//! Gives files the same plan where that adds no error, which keeps the settings short.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::search::Search;
use super::trial::Solution;

/// Fewer files are as well served by a list.
const FEWEST_IN_FOLDER: usize = 8;

/// Returns the part that all plans then have in common.
pub(super) fn simplify(search: &mut Search<'_>, solutions: &mut [Solution]) -> Plan {
    let parts: [fn(&Plan) -> Plan; 3] = [
        |plan| Plan::defining(plan.defines.clone()),
        |plan| Plan { version: plan.version, ..Plan::default() },
        |plan| Plan { folders: plan.folders.clone(), ..Plan::default() },
    ];
    let mut common = Plan::default();
    for part in parts {
        for (plan, users) in by_frequency(solutions.iter().map(|it| part(&it.plan))) {
            // A folder that is not needed changes nothing; a macro or a version may.
            let is_usual = users * 3 >= solutions.len() || !plan.folders.is_empty();
            if is_usual && give_to_all(search, solutions, &plan) {
                common = common.with(&plan);
            }
        }
    }
    let tree = search.tree;
    solutions.sort_by_key(|solution| (tree.files[solution.file].folder(), solution.file));
    for folder in solutions.chunk_by_mut(|a, b| tree.distance(a.file, b.file) == 0) {
        unify(search, folder);
    }
    common
}

/// Changes nothing if a file would get another error.
fn give_to_all(search: &mut Search<'_>, solutions: &mut [Solution], addition: &Plan) -> bool {
    let widened = solutions.iter().map(|old| {
        let plan = old.plan.with(addition);
        addition.without(&plan).is_empty().then(|| adopt(search, old, plan)).flatten()
    });
    let widened: Option<Vec<_>> = widened.collect();
    widened.map(|widened| solutions.clone_from_slice(&widened)).is_some()
}

/// In a large folder, files that need only some of the usual files in front get them all.
fn unify(search: &mut Search<'_>, folder: &mut [Solution]) {
    let needy = || folder.iter().map(|it| &it.plan).filter(|plan| !plan.prepended.is_empty());
    if needy().count() < FEWEST_IN_FOLDER {
        return;
    }
    let Some((usual, _)) = by_frequency(needy().cloned()).into_iter().next() else { return };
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
    (new.errors <= old.errors).then_some(new)
}

/// The plans that are not empty, the most frequent first.
fn by_frequency(plans: impl Iterator<Item = Plan>) -> Vec<(Plan, usize)> {
    let mut counts = BTreeMap::<_, usize>::new();
    plans.filter(|plan| !plan.is_empty()).for_each(|plan| *counts.entry(plan).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}
