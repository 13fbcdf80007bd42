//! Further builds of a file: one for each value of a selector, and for kernels under a switch.

use std::collections::BTreeSet;

use super::plan::{Plan, macro_name};
use super::search::Search;
use super::trial::{Solution, Trial};

/// Of one file.
const MOST_VARIANTS: usize = 8;
const MOST_TRIES: usize = 16;

/// Each variant is what follows its `-D`s. A macro that they set leaves the solution's plan.
pub(super) fn add(search: &mut Search<'_>, solution: &mut Solution) {
    let tree = search.tree;
    let conditionals = solution.files_read.iter().flat_map(|&it| &tree.files[it].skim.conditionals);
    let compared = BTreeSet::from_iter(conditionals.flat_map(|it| &it.alternatives).cloned());
    let others = |define: &String| {
        let name = macro_name(define);
        let spelled = tree.spelled.get(name).into_iter().flatten().map(|it| format!("{name}={it}"));
        let all = compared.iter().filter(|it| macro_name(it) == name).cloned().chain(spelled);
        let is_other = |it: &String| it != define && *it != format!("{define}=1");
        BTreeSet::from_iter(all.filter(is_other))
    };
    let selector = solution.plan.defines.iter().max_by_key(|it| others(it).len()).cloned();
    let selector = selector.filter(|it| !others(it).is_empty());
    let base = solution.plan.without(&Plan::defining(selector.clone()));
    let mut variants = vec![Vec::from_iter(selector.clone())];
    let mut inactive = solution.inactive.clone();
    let mut keep = |trial: Trial, defines: Vec<String>, solution: &mut Solution| {
        let is_good = trial.cost(tree) <= solution.cost && variants.len() < MOST_VARIANTS;
        if is_good {
            solution.external.extend(trial.solution(tree).external);
            variants.push(defines);
        }
        is_good
    };
    for define in selector.iter().flat_map(others).take(MOST_TRIES) {
        let trial = search.attempt(solution.file, base.with(&Plan::defining([define.clone()])));
        // A value that selects the same lines adds nothing, as when a header overrules it.
        if compared.contains(&define) && trial.skipped() == solution.skipped {
            continue;
        }
        let left = trial.inactive(tree);
        if keep(trial, vec![define], solution) {
            inactive.retain(|it| left.contains(it));
        }
    }
    for _ in 0..MOST_TRIES {
        let Some(kernel @ (file, offset)) = inactive.pop() else { break };
        let around =
            tree.files[file].skim.conditionals.iter().filter(|it| it.range.contains(&offset));
        let switches = around
            .flat_map(|it| &it.switches)
            .filter(|it| tree.definers(macro_name(it)).is_empty());
        let switches = Plan::defining(switches.cloned());
        let defines = switches.with(&Plan::defining(selector.clone())).without(&base).defines;
        if switches.without(&base).is_empty() {
            continue;
        }
        let trial = search.attempt(solution.file, base.with(&Plan::defining(defines.clone())));
        let left = trial.inactive(tree);
        if !left.contains(&kernel) && keep(trial, defines, solution) {
            inactive.retain(|it| left.contains(it));
        }
    }
    if variants.len() > 1 {
        (solution.plan, solution.variants) = (base, variants);
    }
}
