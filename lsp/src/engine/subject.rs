//! What the server adds to the check of a file, which it shares with the command line.

use std::path::Path;
use std::sync::Arc;

use cllint_analyzer::project::{Checked, Project, SETTINGS_FILE, Settings, is_header};
use cllint_analyzer::{Program, Report, SourceFile};
use cllint_hosts::is_host_path;
pub(crate) use cllint_hosts::{Language, Subject};

pub(super) const FLAGS_FILE: &str = "compile_flags.txt";

pub(super) fn language_of(id: &str, path: &Path) -> Language {
    match id {
        _ if is_settings(id, path) => Language::HostOnly,
        "python" => Language::Host("py"),
        "rust" => Language::Host("rs"),
        "c" => Language::Host("c"),
        "cpp" => Language::Host("cpp"),
        "java" => Language::Host("java"),
        // An editor may take a header for Objective-C, PHP or plain text.
        _ if !id.contains("opencl") && (is_header(path) || is_host_path(path)) => {
            Language::Host("c")
        }
        _ => Language::OpenCl,
    }
}

/// A settings file or a profile. It is sent so that its unsaved text counts.
pub(super) fn is_settings(id: &str, path: &Path) -> bool {
    id == "toml" || path.ends_with(SETTINGS_FILE) || path.ends_with(FLAGS_FILE)
}

/// Checks a header as part of `includer`, if that reads it.
pub(super) fn in_includer(
    file: &Arc<SourceFile>,
    includer: Option<Arc<SourceFile>>,
    project: &Project,
    check: &mut dyn FnMut(&Program) -> Report,
) -> Option<Subject> {
    let checked = project.check_in(file, Some(includer?), check).ok()?;
    let mut read = checked.builds.iter().flat_map(|build| &build.report.files);
    read.any(|other| other.identity() == file.identity()).then_some(Subject::Source(checked))
}

/// Enough for hover and navigation to go on while the settings are broken.
pub(super) fn without_settings(file: &Arc<SourceFile>, language: Language) -> Subject {
    if language != Language::OpenCl {
        return Subject::Nothing;
    }
    let settings = Arc::new(Settings::default());
    let builds = settings.builds(file).unwrap_or_default();
    Subject::Source(Checked { file: file.clone(), settings, builds, context: None })
}
