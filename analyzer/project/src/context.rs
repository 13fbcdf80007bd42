//! Checks a header or fragment as part of a file that includes it.

use std::path::Path;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::Finding;
use cllint_base::paths::{absolute, is_same_file};
use cllint_base::program::Program;
use cllint_base::rules::{PREPROCESSOR, SYNTAX};
use cllint_base::source::{Loader, SourceFile};
use cllint_rules::session::Report;

use crate::includers::{Area, is_header};
use crate::link::Reach;
use crate::{Checked, Project, has_kernel_as_code};

/// Each try checks a whole program, and a header may have a thousand includers.
const MOST_TRIES: usize = 8;

/// Returns the check in a context if `alone` lacks one and it explains more; else `alone`.
pub(crate) fn improve(
    project: &Project,
    alone: Checked,
    loader: &dyn Loader,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Checked {
    let file = alone.file.clone();
    let is_learnt = alone.builds.iter().any(|build| build.program.provenance.is_learnt);
    if is_learnt || !lacks_context(&alone) || !alone.settings.groups_of(file.path()).is_empty() {
        return alone;
    }
    let area = area(&alone);
    let reach = if area.depth.is_none() { Reach::Project } else { Reach::Near };
    if reach == Reach::Project && project.has_known_build(&file, loader) {
        return project.check_within(&file, None, reach, loader, check).unwrap_or(alone);
    }
    let includers = project.includers(area);
    let path = absolute(file.path());
    let mut best = (errors(&alone), alone);
    for candidate in includers.of(&path).into_iter().take(MOST_TRIES) {
        let Ok(context) = loader.load(candidate) else { continue };
        let Ok(checked) = project.check_within(&file, Some(context), reach, loader, check) else {
            continue;
        };
        let count = errors(&checked);
        // Alone, one error may hide all others: a missing include, or statements with no function.
        let explains = || is_cut_short(&best.1) || removes_first_error(&best.1, &checked);
        let is_better = count < best.0 || best.1.context.is_none() && explains();
        if is_better && reads(&checked, file.path()) && !is_cut_short(&checked) {
            best = (count, checked);
        }
        if best.0 == 0 {
            break;
        }
    }
    best.1
}

/// Tells whether a finding lies in `file`, or in a file that it includes.
pub(crate) fn concerns(file: &SourceFile) -> impl Fn(&Finding) -> bool {
    |finding| {
        let mut chain = finding.included_from.iter().chain([&finding.location]);
        chain.any(|location| is_same_file(location.file.path(), file.path()))
    }
}

/// Searching a large project takes far longer than a check. A kernel with mere slips in it is
/// hardly ever a fragment, so only the folders around it are searched.
fn area(alone: &Checked) -> Area {
    let path = absolute(alone.file.path());
    let root = alone.settings.root(&path);
    let has_only_slips = all_errors(alone).all(|it| it.fix.is_some());
    if has_only_slips && !is_header(&path) && has_kernel_as_code(alone.file.text()) {
        Area::around(&path, &root)
    } else {
        Area { folder: root, depth: None }
    }
}

/// A fragment may also be a run of statements, or demand a macro with `#error`.
fn lacks_context(checked: &Checked) -> bool {
    checked.builds.iter().any(|build| !build.report.undeclared.is_empty())
        || all_errors(checked).any(|it| [&SYNTAX, &PREPROCESSOR].contains(&it.rule))
}

fn removes_first_error(alone: &Checked, in_context: &Checked) -> bool {
    all_errors(alone).next().is_some_and(|first| {
        !all_errors(in_context)
            .any(|it| it.rule == first.rule && it.location.range == first.location.range)
    })
}

fn is_cut_short(checked: &Checked) -> bool {
    checked.builds.iter().any(|build| !build.report.missing_includes.is_empty())
}

fn reads(checked: &Checked, file: &Path) -> bool {
    let mut read = checked.builds.iter().flat_map(|build| &build.report.files);
    read.any(|other| is_same_file(other.path(), file))
}

/// The errors that concern the file, per build.
fn errors(checked: &Checked) -> usize {
    let concerns = concerns(&checked.file);
    let count = all_errors(checked).filter(|it| checked.context.is_none() || concerns(it)).count();
    count.div_ceil(checked.builds.len())
}

fn all_errors(checked: &Checked) -> impl Iterator<Item = &Finding> {
    let findings = checked.builds.iter().flat_map(|build| &build.report.findings);
    findings.filter(|finding| finding.severity == Severity::Error)
}
