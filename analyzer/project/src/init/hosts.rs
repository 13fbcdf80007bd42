//! The kernel files whose build the host code shows.

use std::path::PathBuf;

use cllint_base::diagnostic::Severity;
use cllint_base::program::Program;
use cllint_base::source::DiskLoader;
use cllint_rules::session::Report;
use rustc_hash::FxHashSet;

use super::tree::{FileIndex, Tree};
use crate::Project;

#[derive(Default)]
pub(super) struct Builds {
    /// The kernel files that have no error as their hosts build them, and so need no settings.
    pub settled: FxHashSet<FileIndex>,
    /// Whether settings for every file would overrule what a host says.
    pub are_read: bool,
}

pub(super) fn builds(tree: &Tree, check: &mut dyn FnMut(&Program) -> Report) -> Builds {
    let (project, loader) = (Project::default(), DiskLoader::default());
    project.survey(&tree.root, &Vec::from_iter(tree.hosts.iter().map(PathBuf::as_path)));
    let mut builds = Builds { are_read: project.builds_strings(&tree.root), ..Builds::default() };
    for file in tree.programs() {
        let source = &tree.files[file].source;
        if project.has_known_build(source, &loader)
            && let Ok(checked) = project.check(source, &loader, &mut |it| check(&it.for_errors()))
            && checked.findings().iter().all(|it| it.severity < Severity::Error)
            && checked.builds.iter().all(|it| it.program.provenance.has_all_options)
        {
            builds.settled.insert(file);
            builds.are_read = true;
        }
    }
    builds
}
