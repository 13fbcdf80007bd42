//! Finds a plan for each file, one improvement at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use cllint_base::limits::with_stack;
use cllint_base::program::Program;
use cllint_base::rules::REDEFINITION;
use cllint_base::target::{Target, Version};
use cllint_rules::session::Report;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::tree::{FileIndex, Tree};
use super::trial::{Solution, Trial};
use super::{names, suggest};

/// Of each kind of suggestion, for one improvement.
const MOST_TRIES: usize = 6;
const MOST_IMPROVEMENTS: usize = 64;
/// Once so many files of a folder have come to one plan, the others try that first.
const FEWEST_FOR_CUSTOM: usize = 8;

pub(super) struct Search<'a> {
    pub tree: &'a Tree,
    check: &'a mut dyn FnMut(&Program) -> Report,
    /// `None` while the file is being solved, which ends a cycle of files that need each other.
    solved: FxHashMap<FileIndex, Option<Solution>>,
    /// The macros that earlier files needed, the latest first. The next is likely to need them too.
    habits: Vec<Plan>,
    /// By folder: the plans that have left its files without errors.
    successes: FxHashMap<&'a Path, BTreeMap<Plan, Custom>>,
    external: BTreeSet<String>,
}

#[derive(Default)]
struct Custom {
    files: usize,
    /// The names that those files took to be the host's.
    external: BTreeSet<String>,
}

impl<'a> Search<'a> {
    pub fn new(tree: &'a Tree, check: &'a mut dyn FnMut(&Program) -> Report) -> Self {
        Self {
            tree,
            check,
            solved: FxHashMap::default(),
            habits: Vec::new(),
            successes: FxHashMap::default(),
            external: BTreeSet::new(),
        }
    }

    pub fn solve(&mut self, file: FileIndex) -> Option<Solution> {
        if let Some(known) = self.solved.get(&file) {
            return known.clone();
        }
        self.solved.insert(file, None);
        let mut best = self.by_custom(file).unwrap_or_else(|| self.attempt(file, Plan::default()));
        for _ in 0..MOST_IMPROVEMENTS {
            match with_stack(|| self.improve(&best)) {
                Some(better) => best = better,
                None => break,
            }
        }
        let best = self.with_last_externals(best);
        let mut solution = self.with_qualifiers(best).solution(self.tree);
        // A guess may get past an early error, only to meet many that it cannot clear.
        if solution.cost.errors > 1 {
            let bare = self.run(file, Plan::default(), BTreeSet::new()).solution(self.tree);
            solution = std::cmp::min_by_key(solution, bare, |it| it.cost.errors);
        }
        self.learn_from(&solution);
        self.solved.insert(file, Some(solution.clone()));
        Some(solution)
    }

    fn learn_from(&mut self, solution: &Solution) {
        let is_undefined = |name: &&String| self.tree.definers(name).is_empty();
        self.external.extend(solution.external.iter().filter(is_undefined).cloned());
        if solution.cost.errors > 0 {
            return;
        }
        let plans = self.successes.entry(self.tree.files[solution.file].folder()).or_default();
        let custom = plans.entry(solution.plan.clone()).or_default();
        custom.files += 1;
        custom.external.extend(solution.external.iter().cloned());
        if !solution.plan.defines.is_empty() {
            let habit = Plan::defining(solution.plan.defines.clone());
            self.habits.retain(|known| *known != habit);
            self.habits.insert(0, habit);
        }
    }

    /// The trial under the folder's commonest plan, if that has no error. It spares a search.
    fn by_custom(&mut self, file: FileIndex) -> Option<Trial> {
        let plans = self.successes.get(self.tree.files[file].folder())?;
        let (plan, custom) = plans.iter().max_by_key(|(_, custom)| custom.files)?;
        if custom.files < FEWEST_FOR_CUSTOM || plan.is_empty() || !plan.prepended.is_empty() {
            return None;
        }
        let trial = self.attempt_with(file, plan.clone(), &self.external | &custom.external);
        Some(trial).filter(|trial| trial.errors().next().is_none())
    }

    /// Checks a solved file under another plan.
    pub fn retry(&mut self, solution: &Solution, plan: Plan) -> Solution {
        self.run(solution.file, plan, &self.external | &solution.external).solution(self.tree)
    }

    fn improve(&mut self, trial: &Trial) -> Option<Trial> {
        trial.errors().next()?;
        let tree = self.tree;
        self.with_switches(trial, self.habits.clone())
            .or_else(|| self.with_switches(trial, suggest::switches(tree, trial)))
            .or_else(|| self.with_provider(trial))
            .or_else(|| self.with_version(trial))
            .or_else(|| self.with_meanings(trial))
    }

    fn first_better(&mut self, trial: &Trial, additions: Vec<Plan>) -> Option<Trial> {
        let (tree, cost) = (self.tree, trial.cost(self.tree));
        let mut trials = widened(trial, &additions).map(|plan| self.attempt(trial.file, plan));
        trials.find(|next| next.cost(tree) < cost)
    }

    /// A switch may bring in headers with macros of the host's, and so look worse than it is.
    fn with_switches(&mut self, trial: &Trial, switches: Vec<Plan>) -> Option<Trial> {
        let (tree, cost) = (self.tree, trial.cost(self.tree));
        widened(trial, &switches).find_map(|plan| match self.attempt(trial.file, plan) {
            next if next.cost(tree) < cost => Some(next),
            next if next.cost(tree) == cost => None,
            next => Some(self.with_last_externals(next)).filter(|it| it.cost(tree).errors == 0),
        })
    }

    /// What no file of the project could supply is the host's after all.
    fn with_last_externals(&mut self, trial: Trial) -> Trial {
        let rest = suggest::externals(self.tree, &trial, |_| true);
        if rest.is_empty() {
            trial
        } else {
            self.run(trial.file, trial.plan, &trial.external | &rest)
        }
    }

    fn with_provider(&mut self, trial: &Trial) -> Option<Trial> {
        suggest::providers(self.tree, trial).into_iter().take(MOST_TRIES).find_map(|provider| {
            let mut needs = self.solve(provider)?.plan;
            needs.prepended.push(provider);
            if needs.prepended.contains(&trial.file) {
                return None;
            }
            let guarded = suggest::guards(self.tree, trial, provider).map(|it| needs.with(&it));
            [needs].into_iter().chain(guarded).find_map(|addition| {
                let next = self.first_better(trial, vec![addition])?;
                (next.count(&REDEFINITION) <= trial.count(&REDEFINITION)).then_some(next)
            })
        })
    }

    /// One macro's meaning may help only with another's, so all are also tried at once.
    fn with_meanings(&mut self, trial: &Trial) -> Option<Trial> {
        let meanings = suggest::meanings(self.tree, trial);
        if let Some(better) = self.first_better(trial, meanings.clone()) {
            return Some(better);
        }
        let all = meanings.iter().take(MOST_TRIES).fold(Plan::default(), |all, it| all.with(it));
        let mut best = self.first_better(trial, vec![all])?;
        for meaning in meanings.iter().take(MOST_TRIES) {
            let fewer = self.attempt(trial.file, best.plan.without(meaning));
            if fewer.cost(self.tree) <= best.cost(self.tree) {
                best = fewer;
            }
        }
        Some(best)
    }

    /// A qualifier may pass as `external`, but the rules must know kernels and address spaces.
    fn with_qualifiers(&mut self, mut best: Trial) -> Trial {
        let stands_in_front =
            |name: &&String| self.tree.usages.get(*name).is_some_and(|it| it.is_before_name);
        let names = best.report.externals_used.iter().filter(stands_in_front);
        for define in Vec::from_iter(names.filter_map(|name| names::as_qualifier(name))) {
            let next = self.attempt(best.file, best.plan.with(&Plan::defining([define])));
            if next.cost(self.tree) <= best.cost(self.tree) {
                best = next;
            }
        }
        best
    }

    /// The oldest of the versions that do best.
    fn with_version(&mut self, trial: &Trial) -> Option<Trial> {
        let tree = self.tree;
        let trials = suggest::versions(trial)
            .into_iter()
            .map(|it| self.attempt(trial.file, trial.plan.with(&it)));
        trials.min_by_key(|next| next.cost(tree)).filter(|next| next.cost(tree) < trial.cost(tree))
    }

    /// Checks, and adds what needs no weighing: include folders, options that the project spells
    /// out, and names that nothing defines.
    pub fn attempt(&mut self, file: FileIndex, plan: Plan) -> Trial {
        self.attempt_with(file, plan, self.external.clone())
    }

    fn attempt_with(&mut self, file: FileIndex, plan: Plan, external: BTreeSet<String>) -> Trial {
        let tree = self.tree;
        let mut trial = self.run(file, plan, external);
        for _ in 0..MOST_IMPROVEMENTS {
            let plan = trial.plan.with(&suggest::for_includes(tree, &trial));
            let plan = plan.with(&suggest::spelled(tree, &trial));
            let mut external = trial.external.clone();
            if plan == trial.plan {
                let read = trial.files_read(tree);
                let may_supply =
                    |file: &FileIndex| read.contains(file) || !tree.files[*file].skim.has_kernel;
                external.extend(suggest::externals(tree, &trial, |name| {
                    !tree.suppliers(name).iter().any(may_supply)
                }));
                external.extend(
                    trial.report.missing_includes.iter().flat_map(|it| names::library_header(it)),
                );
            }
            if plan == trial.plan && external == trial.external {
                break;
            }
            trial = self.run(file, plan, external);
        }
        trial
    }

    fn run(&mut self, file: FileIndex, plan: Plan, external: BTreeSet<String>) -> Trial {
        let target = Arc::new(Target::for_version(plan.version.unwrap_or(Version::V1_2)));
        let mut program =
            Program::new(self.tree.files[file].source.clone(), plan.options(self.tree), target);
        program.external = external.iter().cloned().collect();
        program.working_folder.clone_from(&self.tree.root);
        Trial { file, plan, external, report: (self.check)(&program.for_errors()) }
    }
}

/// The trial's plan with each of the first few additions that change it.
fn widened(trial: &Trial, additions: &[Plan]) -> impl Iterator<Item = Plan> {
    let plans = additions.iter().map(|addition| trial.plan.with(addition));
    plans.filter(|plan| *plan != trial.plan).take(MOST_TRIES)
}
