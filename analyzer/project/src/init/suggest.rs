//! What might remove the errors of a trial.

use std::collections::BTreeSet;
use std::path::Path;

use cllint_base::finding::{Finding, FindingKind};
use cllint_base::rules::{ADDRESS_SPACE, EXTENSION_GATED, SYNTAX, VERSION_GATED};
use cllint_base::target::Version;
use cllint_front::builtins;
use cllint_host_facts::regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{self, family};
use super::plan::{Plan, macro_name};
use super::tree::{File, FileIndex, Tree};
use super::trial::{Trial, is_failed_directive, is_undeclared};

/// The weight of so many errors. Fewer may be real ones, which no switch should hide.
const STRONG_CLUE: usize = 3;

/// The folders of missing includes, and the macros of computed ones.
pub(super) fn for_includes(tree: &Tree, trial: &Trial) -> Plan {
    let missing = trial.report.missing_includes.iter();
    let folders = missing.filter_map(|included| tree.folder_of(Path::new(included), trial.file));
    let mut plan = Plan { folders: Vec::from_iter(folders.take(1)), ..Plan::default() };
    for error in trial.errors().filter(|error| is_failed_directive(error)) {
        let Some(file) = tree.index_of(&error.location.file) else { continue };
        let line = |offset| error.location.file.line(offset);
        let mut includes = tree.files[file].skim.includes.iter();
        let include = includes.find(|it| line(it.offset) == line(error.location.range.start));
        let Some((include, wrapper)) = include.and_then(|it| Some((it, it.wrapper.as_ref()?)))
        else {
            continue;
        };
        if tree.definers(wrapper).is_empty() && !include.path.is_empty() {
            let quoting = [format!("{wrapper}(x)={wrapper}_(x)"), format!("{wrapper}_(x)=#x")];
            plan = plan.with(&Plan::defining(quoting));
        }
        if let Some((name, rest)) =
            include.path.split_once('/').filter(|it| names::has_capital_part(it.0))
        {
            // `.` and `-I`, since a folder's name might be taken for a macro or hold a space.
            let folders = Vec::from_iter(tree.folder_of(Path::new(rest), file));
            plan = plan.with(&Plan { folders, ..Plan::defining([format!("{name}=.")]) });
        }
    }
    plan
}

/// The undeclared names that the host may well supply, and that pass `is_wanted`.
pub(super) fn externals(
    tree: &Tree,
    trial: &Trial,
    is_wanted: impl Fn(&str) -> bool,
) -> BTreeSet<String> {
    let is_hosts = |name: &&String| {
        // The checker knows similar names in scope, and habits from other languages.
        let has_remedy = trial.error_about(name).is_some_and(|error| {
            let is_used_once = tree.usages.get(*name).is_some_and(|usage| usage.count == 1);
            let mut similar = error.notes.iter().filter_map(|note| note.split('`').nth(1));
            error.fix.is_some() || is_used_once && similar.any(names::has_capital_part)
        });
        is_wanted(name)
            && !has_remedy
            && builtins::documentation(name).is_none()
            && (names::has_capital_part(name)
                || is_from_library(tree, trial, name)
                || is_array_size(trial, name))
            && !names::looks_misspelt(name, &tree.usages)
    };
    let is_computed = |name: &String| tree.spelled.get(name).is_some_and(BTreeSet::is_empty);
    trial.report.undeclared.iter().filter(|it| is_computed(it) || is_hosts(it)).cloned().collect()
}

/// Only a macro can be that.
fn is_array_size(trial: &Trial, name: &str) -> bool {
    trial.error_about(name).is_some_and(|Finding { location, .. }| {
        let before = &location.file.text().as_bytes()[..location.range.start as usize];
        regex!(r"\b(u?(char|short|int|long)|float|double|half)\d*\s+\w+\s*\[\s*$")
            .is_match(&before[before.len().saturating_sub(100)..])
    })
}

/// A value for each undeclared name that follows a `-D` somewhere in the project.
pub(super) fn spelled(tree: &Tree, trial: &Trial) -> Plan {
    let define = |name: &String| Some(format!("{name}={}", tree.spelled.get(name)?.first()?));
    Plan::defining(trial.report.undeclared.iter().filter_map(define))
}

/// A function or type that no file defines, yet several use, comes from a library outside the
/// project. So does one that begins like such a name.
fn is_from_library(tree: &Tree, trial: &Trial, name: &str) -> bool {
    let files_using = |name: &str| {
        let usage = tree.usages.get(name).filter(|usage| usage.is_called || usage.is_before_name);
        usage.filter(|_| tree.definers(name).is_empty()).map_or(0, |usage| usage.files)
    };
    let mut others = trial.report.undeclared.iter().chain(&trial.external);
    match files_using(name) {
        0 => false,
        1 => {
            family(name).is_some()
                && others.any(|it| family(it) == family(name) && files_using(it) > 1)
        }
        _ => true,
    }
}

/// Macros on which includes, missing definitions or heaps of errors depend. The likeliest come first.
pub(super) fn switches(tree: &Tree, trial: &Trial) -> Vec<Plan> {
    let mut weights = FxHashMap::<&str, usize>::default();
    let mut in_order = Vec::new();
    let is_missing =
        |switch: &str| trial.report.undeclared.iter().any(|it| it == macro_name(switch));
    for file in trial.files_read(tree) {
        let clues = clues(tree, trial, file);
        for conditional in &tree.files[file].skim.conditionals {
            let inside = clues.iter().filter(|(offset, _)| conditional.range.contains(offset));
            let weight = inside.map(|(_, weight)| weight).sum::<usize>() / STRONG_CLUE;
            let selectors = conditional.alternatives.iter().filter(|it| is_missing(it));
            let selectors = selectors.filter(|it| !conditional.switches.contains(it));
            for switch in conditional.switches.iter().chain(selectors).filter(|_| weight > 0) {
                in_order.extend((!weights.contains_key(&**switch)).then_some(switch));
                *weights.entry(switch).or_default() += weight;
            }
        }
    }
    // What the project's headers work out for themselves is not the host's to set, unless it is missing.
    in_order.retain(|it| {
        is_missing(it)
            || !tree.definers(macro_name(it)).iter().any(|&file| tree.files[file].is_included)
    });
    in_order.sort_by_key(|switch| std::cmp::Reverse(weights[switch.as_str()]));
    in_order.into_iter().map(|switch| Plan::defining([switch.clone()])).collect()
}

/// Where in `file` the wrong group of a conditional may have been taken, each with a weight.
fn clues(tree: &Tree, trial: &Trial, file: FileIndex) -> Vec<(u32, usize)> {
    let File { source, skim, .. } = &tree.files[file];
    let undeclared = FxHashSet::from_iter(&trial.report.undeclared);
    let definitions =
        skim.definitions.iter().filter(|it| undeclared.contains(&it.0)).map(|it| it.1);
    let lacks_names = !undeclared.is_empty() || trial.count(&SYNTAX) > 0;
    let includes = skim.includes.iter().filter(|_| lacks_names).map(|it| it.offset);
    let members = trial.errors().filter(|it| it.kind == FindingKind::NoMember).take(1);
    let members = members.filter_map(|it| source.text().find(&format!("{};", it.location.text())));
    let strong = definitions.chain(includes).chain(members.map(|offset| offset as u32));
    let errors = trial.errors().filter(|it| tree.index_of(&it.location.file) == Some(file));
    let errors = errors
        .map(|it| (it.location.range.start, if is_failed_directive(it) { STRONG_CLUE } else { 1 }));
    strong.map(|offset| (offset, STRONG_CLUE)).chain(errors).collect()
}

/// The files that define undeclared names. Those that define the most come first, then libraries.
pub(super) fn providers(tree: &Tree, trial: &Trial) -> Vec<FileIndex> {
    let read = trial.files_read(tree);
    let mut names_defined = FxHashMap::<_, usize>::default();
    for name in &trial.report.undeclared {
        for &file in tree.suppliers(name).iter().filter(|file| !read.contains(file)) {
            // Kernel files often hold a default of their own for a macro of the host's.
            if !(names::has_capital_part(name) && tree.files[file].skim.has_kernel) {
                *names_defined.entry(file).or_default() += 1;
            }
        }
    }
    let mut files = Vec::from_iter(names_defined.keys().copied());
    files.sort_by_key(|&file| {
        let has_kernel = tree.files[file].skim.has_kernel;
        (std::cmp::Reverse(names_defined[&file]), has_kernel, tree.distance(trial.file, file), file)
    });
    files
}

/// Newer versions, if an error may come from too old a one.
pub(super) fn versions(trial: &Trial) -> Vec<Plan> {
    let is_in_doubt =
        [&VERSION_GATED, &EXTENSION_GATED, &ADDRESS_SPACE].iter().any(|it| trial.count(it) > 0);
    let newer = [Version::V2_0, Version::V3_0, Version::V3_1].into_iter().filter(|_| is_in_doubt);
    newer.map(|version| Plan { version: Some(version), ..Plan::default() }).collect()
}

/// Definitions for the host's macros, first for those on or just above the line of an error.
pub(super) fn meanings(tree: &Tree, trial: &Trial) -> Vec<Plan> {
    let errors = Vec::from_iter(trial.errors().filter(|error| !is_undeclared(error)));
    let lines = errors.iter().flat_map(|error| {
        let file = &error.location.file;
        let first_line = file.line(error.location.range.start).saturating_sub(2) as usize;
        file.text()[file.line_starts()[first_line] as usize..].lines().take(2)
    });
    // The others may spoil a macro's body, which shows only where that is used.
    let is_in_macro = errors.iter().any(|error| !error.related.is_empty());
    let others = trial.report.files.iter().filter(|_| is_in_macro).map(|file| file.text());
    let words = lines
        .chain(others)
        .flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let mut seen = FxHashSet::default();
    let suspects = words.filter(|&name| {
        let is_new = names::has_capital_part(name) && seen.insert(name);
        is_new && tree.definers(name).is_empty() && builtins::documentation(name).is_none()
    });
    let defines = suspects.filter_map(|name| Some(names::meanings(name, *tree.usages.get(name)?)));
    defines.flatten().map(|define| Plan::defining([define])).collect()
}

/// The switches around the definitions in `provider` that are missing, if there are any.
pub(super) fn guards(tree: &Tree, trial: &Trial, provider: FileIndex) -> Option<Plan> {
    let skim = &tree.files[provider].skim;
    let is_wanted = |name: &str| {
        trial
            .report
            .undeclared
            .iter()
            .any(|it| it == name || family(it).is_some() && family(it) == family(name))
    };
    let (_, offset) = skim.definitions.iter().find(|(name, _)| is_wanted(name))?;
    let around = skim.conditionals.iter().filter(|it| it.range.contains(offset));
    Some(Plan::defining(around.filter_map(|it| it.switches.first().cloned())))
        .filter(|it| !it.is_empty())
}
