//! Checks one file, source or host, for the command line and the language server alike.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::coverage::KernelCoverage;
use cllint_analyzer::project::link::{self, Holder, Join};
use cllint_analyzer::project::{Build, Checked, Project, ProjectError, has_kernel_as_code};
use cllint_analyzer::{Finding, Loader, Program, Report, SourceFile};
use cllint_host_facts::recognize::is_host_code;

use crate::calls::{self, CheckedCalls};
use crate::{CheckedHost, Host, Kernel, is_host_path, recorded};

/// What the caller knows of a file's language. A file that `[[programs]]` lists is OpenCL C
/// whatever is said here, unless it is plainly host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Its name and text decide.
    Unknown,
    /// It is passed over unless it is host code.
    HostOnly,
    OpenCl,
    /// With its usual extension, which the file need not have.
    Host(&'static str),
}

/// A checked file.
#[derive(Debug)]
pub enum Subject {
    Source(Checked),
    Host(CheckedHost, CheckedCalls),
    /// It was passed over.
    Nothing,
}

impl Subject {
    /// `check` is usually [`crate::Sessions::check`]. It also gets the programs of other files: those
    /// that include this one, or whose kernels it calls.
    pub fn check(
        file: &Arc<SourceFile>,
        language: Language,
        project: &Project,
        loader: &dyn Loader,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Self, ProjectError> {
        let settings = project.settings(file.path())?;
        let recording = project.recording(file.path())?;
        let is_recorded = recording.as_ref().is_some_and(|it| it.is_source(file.path()));
        let is_listed = settings.is_kernel(file.path()) || is_recorded;
        let may_be_host = !is_recorded
            && (language != Language::OpenCl || is_listed || !is_host_path(file.path()));
        let join = (may_be_host && calls_the_api(file)).then(|| project.join_of_host(file, loader));
        let host = match (join.as_deref().and_then(|it| joined_host(file, it, project)), language) {
            (Some(host), _) => Some(host),
            _ if !may_be_host => None,
            (_, Language::Host(extension)) if !is_listed => Host::read_as(file, extension),
            // A file of quoted lines is a string of unknown use, unless a host shows how it is built.
            _ if is_listed && file.wrapper().is_some() && project.has_known_build(file, loader) => {
                None
            }
            _ => Host::read_under(file, &settings),
        };
        if let Some(host) = host {
            let spelled = recording.map(|_| host.kernels.clone());
            let mut strings = host.check(project, check)?;
            let mut calls = match &join {
                Some(join) => calls::of_host(join, &strings, project, loader, check),
                None => CheckedCalls::default(),
            };
            if let Some(spelled) = spelled {
                calls.outdated =
                    recorded::replace_strings(&mut strings, &spelled, project, loader, check)?;
            }
            return Ok(Self::Host(strings, calls));
        }
        if language == Language::HostOnly || matches!(language, Language::Host(_)) && !is_listed {
            return Ok(Self::Nothing);
        }
        let mut checked = project.check(file, loader, check)?;
        recorded::check_calls(&mut checked, project)?;
        Ok(Self::Source(checked))
    }

    /// What the user should see: each finding once, in no particular order.
    pub fn findings(&self) -> Vec<Finding> {
        match self {
            Self::Source(checked) => checked.findings(),
            Self::Host(strings, calls) if !self.is_empty() => {
                strings.combined().findings_with(calls.findings.clone())
            }
            _ => Vec::new(),
        }
    }

    /// For [`cllint_analyzer::coverage::merge`].
    pub fn coverage(&self) -> Vec<KernelCoverage> {
        match self {
            Self::Source(checked) => checked.kernels().cloned().collect(),
            // Strings that were skipped already tell that the file was not read in full.
            Self::Host(strings, _) if !strings.skipped.is_empty() => strings.coverage(),
            Self::Host(strings, calls) => [strings.coverage(), calls.unread.clone()].concat(),
            Self::Nothing => Vec::new(),
        }
    }

    /// Each says what part of a record no longer holds.
    pub fn outdated(&self) -> BTreeSet<String> {
        let mut all = BTreeSet::from_iter(
            self.builds().flat_map(|it| it.program.provenance.outdated.clone()),
        );
        if let Self::Host(_, calls) = self {
            all.extend(calls.outdated.iter().cloned());
        }
        all
    }

    /// Whether it holds neither OpenCL C nor a call of a kernel.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Source(_) => false,
            Self::Host(strings, calls) => strings.kernels.is_empty() && calls.remarks.is_empty(),
            Self::Nothing => true,
        }
    }

    /// Each source with its builds, and the way back to the file if it is a string.
    pub fn parts(&self) -> Vec<(&Checked, Option<&Kernel>)> {
        match self {
            Self::Source(checked) => vec![(checked, None)],
            Self::Host(host, _) => {
                host.kernels.iter().map(|it| (&it.checked, Some(&it.kernel))).collect()
            }
            Self::Nothing => Vec::new(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Checked> {
        match self {
            Self::Source(checked) => vec![checked],
            Self::Host(host, _) => host.kernels.iter_mut().map(|it| &mut it.checked).collect(),
            Self::Nothing => Vec::new(),
        }
    }

    pub fn builds(&self) -> impl Iterator<Item = &Build> {
        self.parts().into_iter().flat_map(|(checked, _)| &checked.builds)
    }
}

/// Whether the reader of host code should see the file.
fn calls_the_api(file: &SourceFile) -> bool {
    is_host_path(file.path())
        && link::may_matter(file)
        && (!has_kernel_as_code(file.text()) || is_host_code(file.text()) && !is_c(file.path()))
}

fn is_c(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("c") || it.eq_ignore_ascii_case("h"))
}

/// The file's strings, with what the other host files tell of their builds and launches.
fn joined_host(file: &Arc<SourceFile>, join: &Join, project: &Project) -> Option<Host> {
    let Some((index, strings)) = join.strings_of(file.path()) else {
        let (kernels, skipped) = Default::default();
        return is_host_code(file.text()).then(|| Host { file: file.clone(), kernels, skipped });
    };
    let mut programs = vec![Vec::new(); strings.kernels.len()];
    for (id, program) in join.facts.programs.iter().enumerate() {
        for &(_, string) in program.strings.iter().filter(|it| it.0 == index) {
            programs[string].push(id);
        }
    }
    let mut kernels = strings.kernels.clone();
    for (string, kernel) in kernels.iter_mut().enumerate() {
        let holder = Holder::String(index, string);
        kernel.options.launches =
            join.launches_of(project, &holder, kernel.source.text(), &programs[string]);
    }
    Some(Host { file: strings.file.clone(), kernels, skipped: strings.skipped.clone() })
}
