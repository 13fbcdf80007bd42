//! A document's programs: the file itself, or the kernels in its strings.

use std::sync::Arc;

use cllint_analyzer::project::{Checked, Project, ProjectError, Settings};
use cllint_analyzer::{Finding, Loader, Program, Report, SourceFile};
use cllint_hosts::{CheckedHost, Host, Kernel, is_host_path};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    OpenCl,
    /// With its usual extension.
    Host(&'static str),
}

impl Language {
    pub fn of(id: &str) -> Self {
        match id {
            "python" => Self::Host("py"),
            "rust" => Self::Host("rs"),
            "c" => Self::Host("c"),
            "cpp" => Self::Host("cpp"),
            _ => Self::OpenCl,
        }
    }
}

pub(crate) enum Subject {
    Source(Checked),
    Host(CheckedHost),
    /// A host file with no kernel.
    Nothing,
}

impl Subject {
    pub(super) fn check(
        file: &Arc<SourceFile>,
        language: Language,
        project: &Project,
        loader: &dyn Loader,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Result<Self, ProjectError> {
        let host = match language {
            Language::Host(extension) => {
                Host::read_as(file, extension).filter(|it| !it.kernels.is_empty())
            }
            Language::OpenCl if is_host_path(file.path()) => None,
            Language::OpenCl => Host::read(file),
        };
        Ok(match (host, language) {
            (Some(host), _) => Self::Host(host.check(project, check)?),
            (None, Language::Host(_)) => Self::Nothing,
            (None, Language::OpenCl) => Self::Source(project.check(file, loader, check)?),
        })
    }

    /// Enough for hover and navigation to go on while the settings are broken.
    pub(super) fn without_settings(file: &Arc<SourceFile>, language: Language) -> Self {
        if language != Language::OpenCl {
            return Self::Nothing;
        }
        let settings = Arc::new(Settings::default());
        let builds = settings.builds(file).unwrap_or_default();
        Self::Source(Checked { file: file.clone(), settings, builds, context: None })
    }

    pub fn findings(&self) -> Vec<Finding> {
        match self {
            Self::Source(checked) => checked.findings(),
            Self::Host(host) if !host.kernels.is_empty() => host.combined().findings(),
            _ => Vec::new(),
        }
    }

    /// Each source with its builds, and the way back to the document if it is a string.
    pub(super) fn parts(&self) -> Vec<(&Checked, Option<&Kernel>)> {
        match self {
            Self::Source(checked) => vec![(checked, None)],
            Self::Host(host) => {
                host.kernels.iter().map(|it| (&it.checked, Some(&it.kernel))).collect()
            }
            Self::Nothing => Vec::new(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Checked> {
        match self {
            Self::Source(checked) => vec![checked],
            Self::Host(host) => host.kernels.iter_mut().map(|it| &mut it.checked).collect(),
            Self::Nothing => Vec::new(),
        }
    }

    pub(super) fn builds(&self) -> impl Iterator<Item = &cllint_analyzer::project::Build> {
        self.parts().into_iter().flat_map(|(checked, _)| &checked.builds)
    }
}
