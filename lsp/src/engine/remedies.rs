//! Finds the settings that would clear a finding.
//!
//! The candidates are newer targets, and what `init` would add for the file. One is offered only if
//! the finding is gone when the document is checked with it.

use std::sync::Arc;

use cllint_analyzer::project::{Settings, init};
use cllint_analyzer::{Finding, Program, Report, Severity, SourceFile};
use cllint_base::rules::{FEATURE_GATED, VERSION_GATED};
use cllint_hosts::Sessions;
use tower_lsp_server::ls_types::WorkspaceEdit;

use super::Interrupt;
use super::explorer::Explorer;
use super::settings_file::SettingsFile;
use super::subject::{self, Language, Subject};
use crate::extensions::VERSIONS;

pub(super) struct Remedy {
    pub title: String,
    pub edit: WorkspaceEdit,
    /// For each of the findings asked about, whether it goes.
    pub clears: Vec<bool>,
}

/// A document with findings, and all that is needed to check it under other settings.
pub(super) struct Case {
    pub explorer: Explorer,
    pub settings_file: SettingsFile,
    pub settings: Arc<Settings>,
    pub file: Arc<SourceFile>,
    pub language: Language,
    /// The kernel file as part of which a header is checked.
    pub includer: Option<Arc<SourceFile>>,
    pub program: Program,
    pub missing_includes: Vec<String>,
    pub findings: Vec<Finding>,
    /// The user has asked. An editor also asks at each move of the cursor, for its light bulb.
    pub is_invoked: bool,
}

/// Whether it is worth trying settings for a finding.
pub(super) fn may_have_remedy(finding: &Finding, is_invoked: bool) -> bool {
    [&VERSION_GATED, &FEATURE_GATED].contains(&finding.rule)
        || is_invoked && finding.severity == Severity::Error
}

impl Case {
    pub fn remedies(&self, is_cancelled: Interrupt<'_>) -> Vec<Remedy> {
        let mut sessions = Sessions::shared();
        let mut check = |program: &Program| match is_cancelled() {
            true => Report::default(),
            false => sessions.check(program, &self.explorer.files),
        };
        let (settings, name) = (&self.settings_file, self.settings_file.name());
        let newer = VERSIONS.into_iter().filter(|it| *it > self.program.target.version);
        let targets = newer.filter_map(|version| {
            let text = settings.with_target(&format!("CL{version}"))?;
            Some((format!("set the target to CL{version} in {name}"), text))
        });
        let additions = if self.is_invoked { self.additions(&mut check) } else { Vec::new() };
        let headers = self.missing_includes.iter().take(1).filter_map(|header| {
            let text = settings.with_external(settings.file.text(), header)?;
            Some((format!("add `{header}` to `external` in {name}"), text))
        });
        // Of each kind, the first that works is the least change.
        let kinds = [additions, targets.collect(), headers.collect()];
        let first_of = |kind: Vec<(String, String)>| {
            kind.into_iter().find_map(|(title, text)| self.attempt(title, &text, &mut check))
        };
        kinds.into_iter().filter_map(first_of).collect()
    }

    /// The options that `init` would give the file, alone and with its `external` names.
    fn additions(&self, check: &mut dyn FnMut(&Program) -> Report) -> Vec<(String, String)> {
        let (settings, main) = (&self.settings_file, self.program.main.path());
        let found = (self.language == Language::OpenCl)
            .then(|| init::additions_for(&settings.folder(), &self.program, check));
        let Some((words, names)) = found.flatten() else { return Vec::new() };
        // A version alone is a target.
        let has_more =
            words.split(' ').any(|word| !word.is_empty() && !word.starts_with("-cl-std="));
        let Some(text) = settings.with_options(&words, main, &self.settings).filter(|_| has_more)
        else {
            return Vec::new();
        };
        let title = format!("add `{words}` to the options in {}", settings.name());
        let with_names =
            names.iter().try_fold(text.clone(), |text, it| settings.with_external(&text, it));
        let second = with_names
            .filter(|_| !names.is_empty())
            .map(|text| (format!("{title}, and the host's macros to `external`"), text));
        [(title, text)].into_iter().chain(second).collect()
    }

    fn attempt(
        &self,
        title: String,
        text: &str,
        check: &mut dyn FnMut(&Program) -> Report,
    ) -> Option<Remedy> {
        let (mut workspace, files) = (self.explorer.workspace.clone(), &self.explorer.files);
        let path = self.settings_file.file.path().to_owned();
        workspace.change(|setup| drop(setup.unsaved.insert(path, text.into())));
        let project = workspace.project(self.file.path());
        let subject = match subject::in_includer(&self.file, self.includer.clone(), project, check)
        {
            Some(subject) => subject,
            None => Subject::check(&self.file, self.language, project, files, check).ok()?,
        };
        let left = subject.findings();
        // Another error in its place is no cure.
        let stays = |old: &Finding| {
            left.iter().any(|new| {
                (new.rule == old.rule || new.severity == Severity::Error)
                    && new.location.range.start == old.location.range.start
                    && new.location.file.path() == old.location.file.path()
            })
        };
        let clears = Vec::from_iter(self.findings.iter().map(|finding| !stays(finding)));
        // An include that now fails hides all that follows.
        let is_cut_short = self.missing_includes.is_empty()
            && subject.builds().any(|build| !build.report.missing_includes.is_empty());
        (clears.contains(&true) && !is_cut_short).then(|| Remedy {
            title,
            edit: self.settings_file.edit(text),
            clears,
        })
    }
}
