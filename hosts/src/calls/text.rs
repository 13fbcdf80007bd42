//! The kernels of one program, over all of its builds.

use std::sync::Arc;

use cllint_analyzer::coverage::Status;
use cllint_analyzer::project::Build;
use cllint_analyzer::project::link::has_word;
use cllint_analyzer::{SourceFile, Version};
use cllint_base::rules::{LIMIT, PREPROCESSOR, SYNTAX};

use super::candidate::Candidate;
use crate::CheckedKernel;

#[derive(Default)]
pub(super) struct Text {
    pub kernels: Vec<Candidate>,
    /// The names of kernels that were not parsed, and that some build of the host's may have.
    unread: Vec<String>,
    files: Vec<Arc<SourceFile>>,
    /// Whether it may have kernels whose names stand nowhere in `files`.
    pub is_open: bool,
    is_inexact: bool,
}

impl Text {
    pub fn add_builds(&mut self, builds: &[Build]) {
        for build in builds {
            let provenance = &build.program.provenance;
            self.add(build, provenance.is_exact, provenance.has_all_options);
        }
    }

    pub fn add_string(&mut self, CheckedKernel { kernel, checked }: &CheckedKernel) {
        let first = self.kernels.len();
        for build in &checked.builds {
            let is_as_host_says = build.program.options.macros == kernel.options.known.macros;
            self.add(build, kernel.is_closed() && is_as_host_says, !kernel.options.is_open);
        }
        self.is_open |=
            !kernel.holes.is_empty() || kernel.extent != cllint_host_facts::kernel::Extent::Whole;
        for candidate in &mut self.kernels[first..] {
            Arc::make_mut(&mut candidate.interface).relocate(&|at| match kernel.holds(at) {
                true => kernel.to_host(at.range.clone()),
                false => at.clone(),
            });
        }
    }

    fn add(
        &mut self,
        Build { program, report, .. }: &Build,
        is_exact: bool,
        has_all_options: bool,
    ) {
        let is_broken = report.files.is_empty() && !program.provenance.is_joined
            || !report.missing_includes.is_empty()
            || report.findings.iter().any(|it| [&SYNTAX, &PREPROCESSOR, &LIMIT].contains(&it.rule));
        let is_exact = is_exact && report.externals_used.is_empty() && !is_broken;
        let needs_whole_groups = has_all_options
            && program.target.version < Version::V2_0
            && program.options.version.is_none_or(|version| version < Version::V2_0);
        self.kernels.extend(report.interfaces.iter().map(|interface| Candidate {
            interface: interface.clone(),
            is_exact,
            needs_whole_groups,
        }));
        for kernel in &report.kernels {
            let is_parsed =
                report.interfaces.iter().any(|it| Some(&it.name) == kernel.name.as_ref());
            if !is_parsed || kernel.status() == Status::Inactive && !is_exact {
                self.unread.extend(kernel.name.clone());
                self.is_open |= kernel.name.is_none();
            }
        }
        let files = report.files.iter().chain([&program.main]);
        let may_paste = !is_exact && files.clone().any(|file| file.text().contains("##"));
        self.is_open |= is_broken || may_paste || !report.undeclared.is_empty() && !is_exact;
        self.is_inexact |= !is_exact;
        self.files.extend(files.cloned());
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Candidate> {
        self.kernels.iter().filter(move |kernel| kernel.name == name)
    }

    /// Whether a definition that was not parsed may be the one that the host gets.
    pub fn has_unread(&self, name: &str) -> bool {
        self.unread.iter().any(|unread| unread == name)
    }

    /// Whether other options, or a macro from elsewhere, may make a kernel of this word.
    pub fn may_define(&self, name: &str) -> bool {
        (self.is_inexact || self.is_open) && self.files.iter().any(|it| has_word(it.text(), name))
    }
}
