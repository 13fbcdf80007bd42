//! Checks a host file's kernels, and gathers their findings in the host file.

use std::sync::Arc;

use cllint_analyzer::project::link::add_switched_kernels;
use cllint_analyzer::project::{Build, Checked, Project, ProjectError, Settings};
use cllint_analyzer::{Program, Report, SourceFile};
use cllint_host_facts::kernel::{Extent, Kernel};

use crate::hole_search::HoleSearch;
use crate::names::HostWords;
use crate::{Host, Skipped};

#[derive(Debug)]
pub struct CheckedHost {
    pub file: Arc<SourceFile>,
    pub kernels: Vec<CheckedKernel>,
    pub skipped: Vec<Skipped>,
    settings: Arc<Settings>,
}

#[derive(Debug)]
pub struct CheckedKernel {
    pub kernel: Kernel,
    /// In terms of `kernel.source`. A caller may add to its reports, as for any file.
    pub checked: Checked,
}

impl Host {
    /// Checks every build of each kernel with `check`, as [`Project::check`] does for a file.
    pub fn check(
        self,
        project: &Project,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<CheckedHost, ProjectError> {
        let Self { file, kernels, skipped } = self;
        let settings = project.settings(file.path())?;
        let words = HostWords::new(file.text());
        let mut host = CheckedHost { file: file.clone(), kernels: Vec::new(), skipped, settings };
        for unfilled in kernels {
            let mut search = HoleSearch::new(unfilled.clone());
            match search.run(&host.settings, &words, check)? {
                Some(mut builds) => {
                    let kernel = &search.kernel;
                    if kernel.options.is_open || !kernel.holes.is_empty() {
                        add_switched_kernels(&mut builds, &mut |switches| {
                            let mut kernel = unfilled.clone();
                            kernel.options.known.extend(switches);
                            // The host would define more than the switch.
                            kernel.extent = Extent::Part;
                            let check = &mut |program: &Program| check(&program.for_errors());
                            let builds =
                                HoleSearch::new(kernel).run(&host.settings, &words, check)?;
                            Ok(builds.unwrap_or_default())
                        })?;
                    }
                    let (file, settings) = (search.kernel.source.clone(), host.settings.clone());
                    let checked = Checked { file, settings, builds, context: None };
                    host.kernels.push(CheckedKernel { kernel: search.kernel, checked });
                }
                None => {
                    let reason = "holes or macros from elsewhere hide its structure".to_owned();
                    host.skipped.push(Skipped { location: search.kernel.whole(), reason });
                }
            }
        }
        host.skipped.sort_by_key(|skipped| skipped.location.range.start);
        Ok(host)
    }
}

impl CheckedHost {
    /// The builds of all kernels, with their findings in the host file.
    pub fn combined(&self) -> Checked {
        let mut builds = Vec::new();
        for CheckedKernel { kernel, checked } in &self.kernels {
            for Build { program, variant, report: own } in &checked.builds {
                let mut report = Report::default();
                report
                    .findings
                    .extend(own.findings.iter().map(|it| kernel.finding_in_host(it.clone())));
                report.files.push(self.file.clone());
                report.files.extend(own.files.iter().skip(1).cloned());
                report.missing_includes.clone_from(&own.missing_includes);
                builds.push(Build { program: program.clone(), variant: variant.clone(), report });
            }
        }
        Checked { file: self.file.clone(), settings: self.settings.clone(), builds, context: None }
    }

    /// The kernel under a cursor in the host file, and the offset in its source.
    pub fn kernel_at(&self, host_offset: u32) -> Option<(&CheckedKernel, u32)> {
        self.kernels.iter().find_map(|it| Some((it, it.kernel.to_kernel(host_offset)?)))
    }
}
