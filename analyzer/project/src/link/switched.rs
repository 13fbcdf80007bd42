//! Checks the kernels that a switch leaves out, where the host may set it out of sight.

use std::collections::VecDeque;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::Location;
use cllint_base::options::{BuildOptions, MacroOption};
use cllint_rules::coverage::{Gap, KernelCoverage, Status};

use crate::{Build, ProjectError};

/// Each costs a check.
const MOST_VARIANTS: usize = 12;

/// Adds a variant for each switch, with nothing but the errors of the kernels that it brings in.
/// `check` gets the options to add.
pub fn add_switched_kernels(
    builds: &mut Vec<Build>,
    check: &mut dyn FnMut(&BuildOptions) -> Result<Vec<Build>, ProjectError>,
) -> Result<(), ProjectError> {
    let mut pending = VecDeque::from_iter(switches(builds, builds).map(|it| vec![it]));
    let mut tried = Vec::new();
    while let Some(names) = pending.pop_front().filter(|_| tried.len() < MOST_VARIANTS) {
        if tried.contains(&names) {
            continue;
        }
        let mut options = BuildOptions::default();
        options.macros.extend(names.iter().cloned().map(MacroOption::Define));
        let mut more = check(&options)?;
        // A kernel may lie under two switches.
        let further = switches(&more, builds).filter(|it| uncovered_by(&more, builds, it));
        let further = further.filter(|it| !names.contains(it));
        pending.extend(further.map(|it| [&names[..], &[it]].concat()));
        for Build { report, variant, program } in &mut more {
            report
                .kernels
                .retain(|it| it.status() < Status::Inactive && !is_active(builds, &it.location));
            report.interfaces.clear();
            let holds = |kernel: &KernelCoverage, at: &Location| {
                kernel.location.file.path() == at.file.path()
                    && kernel.extent.contains(&at.range.start)
            };
            let kernels = &report.kernels;
            report.findings.retain(|it| {
                it.severity == Severity::Error
                    && kernels.iter().any(|kernel| holds(kernel, &it.location))
            });
            *variant = Some(options.to_words().join(" "));
            program.provenance.is_exact = false;
        }
        builds.extend(more.into_iter().filter(|it| !it.report.kernels.is_empty()));
        tried.push(names);
    }
    Ok(())
}

fn kernels(builds: &[Build]) -> impl Iterator<Item = &KernelCoverage> {
    builds.iter().flat_map(|it| &it.report.kernels)
}

fn is_same(a: &Location, b: &Location) -> bool {
    a.range == b.range && a.file.path() == b.file.path()
}

fn is_active(builds: &[Build], kernel: &Location) -> bool {
    kernels(builds).any(|it| it.status() < Status::Inactive && is_same(&it.location, kernel))
}

fn switch(kernel: &KernelCoverage) -> Option<&String> {
    if let Some(Gap::Inactive { switch }) = kernel.gaps.first() { switch.as_ref() } else { None }
}

/// Those of the kernels in `builds` that no `earlier` build has checked.
fn switches<'a>(builds: &'a [Build], earlier: &'a [Build]) -> impl Iterator<Item = String> {
    kernels(builds).filter(|it| !is_active(earlier, &it.location)).filter_map(switch).cloned()
}

/// Whether `name` now keeps out a kernel that another switch kept out before.
fn uncovered_by(now: &[Build], before: &[Build], name: &String) -> bool {
    kernels(now).filter(|it| switch(it) == Some(name)).any(|kernel| {
        kernels(before).any(|it| {
            is_same(&it.location, &kernel.location) && switch(it).is_some_and(|it| it != name)
        })
    })
}
