//! One check of a file under a plan, and how well it went.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::Finding;
use cllint_base::rules::{MISSING_DEFINE, PREPROCESSOR, Rule, UNDECLARED, UNSUPPORTED_C};
use cllint_rules::coverage::Status;
use cllint_rules::session::Report;
use rustc_hash::FxBuildHasher;

use super::plan::Plan;
use super::tree::{FileIndex, Tree};

pub(super) struct Trial {
    pub file: FileIndex,
    pub plan: Plan,
    pub external: BTreeSet<String>,
    pub report: Report,
}

/// What is kept of a file's best trial.
#[derive(Clone)]
pub(super) struct Solution {
    pub file: FileIndex,
    pub plan: Plan,
    /// Those that the program needs.
    pub external: BTreeSet<String>,
    pub files_read: Vec<FileIndex>,
    pub cost: Cost,
    pub inactive: Vec<(FileIndex, u32)>,
    /// A hash of the lines that conditionals leave out.
    pub skipped: u64,
    /// The defines of each, beyond the plan's.
    pub variants: Vec<Vec<String>>,
}

/// Less is better. The fields are in order of weight, since an early fault hides later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    /// A switch may bring in the host's C++, whose one error hides all the others.
    is_cpp: bool,
    failed_directives: usize,
    /// Those used in the file itself. Headers that a plan brings in may lack more.
    own_undeclared: usize,
    pub errors: usize,
}

impl Trial {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    pub fn count(&self, rule: &Rule) -> usize {
        self.errors().filter(|error| error.rule == rule).count()
    }

    pub fn cost(&self, tree: &Tree) -> Cost {
        let own = tree.files[self.file].source.path();
        let undeclared =
            self.errors().filter(|it| is_undeclared(it) && it.location.file.path() == own);
        Cost {
            is_cpp: self.report.is_cpp,
            failed_directives: self.errors().filter(|it| is_failed_directive(it)).count(),
            own_undeclared: BTreeSet::from_iter(undeclared.map(|it| &it.subject)).len(),
            errors: self.errors().count(),
        }
    }

    /// The files that the program read, as far as they are in the tree.
    pub fn files_read(&self, tree: &Tree) -> Vec<FileIndex> {
        self.report.files.iter().filter_map(|source| tree.index_of(source)).collect()
    }

    /// The file and the offset of each kernel that conditionals leave out.
    pub fn inactive(&self, tree: &Tree) -> Vec<(FileIndex, u32)> {
        let kernels = self.report.kernels.iter().filter(|it| it.status() == Status::Inactive);
        let places = kernels.map(|it| &it.location);
        places.filter_map(|it| Some((tree.index_of(&it.file)?, it.range.start))).collect()
    }

    pub fn skipped(&self) -> u64 {
        let places = self.report.skipped.iter().map(|it| (it.file.path(), &it.range));
        FxBuildHasher.hash_one(Vec::from_iter(places))
    }

    /// The error about an undeclared name.
    pub fn error_about(&self, name: &str) -> Option<&Finding> {
        self.errors().find(|error| is_undeclared(error) && error.subject.as_deref() == Some(name))
    }

    pub fn solution(&self, tree: &Tree) -> Solution {
        // Patterns and headers are never among the names that a report lists as used.
        let is_needed = |entry: &&String| {
            entry.contains(['*', '.']) || self.report.externals_used.contains(entry)
        };
        Solution {
            file: self.file,
            plan: self.plan.clone(),
            external: self.external.iter().filter(is_needed).cloned().collect(),
            files_read: self.files_read(tree),
            cost: self.cost(tree),
            inactive: self.inactive(tree),
            skipped: self.skipped(),
            variants: Vec::new(),
        }
    }
}

pub(super) fn is_undeclared(finding: &Finding) -> bool {
    [&UNDECLARED, &MISSING_DEFINE].contains(&finding.rule)
}

/// A failed `#include`, or an `#error`.
pub(super) fn is_failed_directive(finding: &Finding) -> bool {
    let file = &finding.location.file;
    let line_start = file.line_starts()[file.line(finding.location.range.start) as usize - 1];
    [&PREPROCESSOR, &UNSUPPORTED_C].contains(&finding.rule)
        && file.text()[line_start as usize..].trim_start().trim_start_matches('"').starts_with('#')
}
