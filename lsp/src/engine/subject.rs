//! What the server adds to the check of a file, which it shares with the command line.

use std::sync::Arc;

use cllint_analyzer::SourceFile;
use cllint_analyzer::project::{Checked, Settings};
pub(crate) use cllint_hosts::{Language, Subject};

pub(super) fn language_of(id: &str) -> Language {
    match id {
        "python" => Language::Host("py"),
        "rust" => Language::Host("rs"),
        "c" => Language::Host("c"),
        "cpp" => Language::Host("cpp"),
        "java" => Language::Host("java"),
        _ => Language::OpenCl,
    }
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
