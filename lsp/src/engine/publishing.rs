//! Turns findings into diagnostics, and tells the client.
//!
//! An open file shows its own check. A closed file shows what the checks of all files find in it.

use std::collections::HashMap;
use std::path::Path;

use cllint_analyzer::project::ProjectError;
use cllint_analyzer::{Finding, Location, Severity};
use tower_lsp_server::ls_types as lsp;

use super::board::Shown;
use super::checking::{Analysis, Stage};
use super::{Document, Engine, Notice};
use crate::convert;
use crate::fallback::fold_related;
use crate::limits::{MOST_RELATED, fitting, shortened};

const MOST_PER_INCLUDE: usize = 10;
pub(super) const FAILURE: &str =
    "cllint failed on this text, which is a bug; its log has the details";

impl Engine {
    pub(super) fn publish(&mut self, path: &Path) {
        self.set_stage(path, Stage::Done);
        let Some(document) = self.documents.get(path) else { return };
        let (diagnostics, elsewhere) = match &document.analysis {
            Some(analysis) if document.is_settings => {
                let own = analysis.problem.iter().filter(|it| self.files.key(&it.file) == path);
                (own.map(problem_in_place).collect(), Shown::new())
            }
            Some(analysis) => self.diagnostics(path, analysis),
            None => (vec![notice(FAILURE.to_owned())], Shown::new()),
        };
        self.send_diagnostics(document.uri.clone(), diagnostics, Some(document.version));
        let status = self.status_of(path, document);
        // Settings that are being typed are broken most of the time, and show that themselves.
        let problem = document.analysis.as_ref().and_then(|it| it.problem.as_ref());
        if let Some(problem) = problem.filter(|it| self.files.buffer(&it.file).is_none()) {
            self.complain(problem.to_string());
        }
        self.board.replace(path, elsewhere);
        self.publish_closed();
        self.offer_formatting(Some(path));

        let Some(document) = self.documents.get_mut(path) else { return };
        let is_provisional = document.analysis.as_ref().is_some_and(|it| it.is_provisional);
        if is_provisional || document.is_unclassified {
            document.stage = Stage::Unsettled;
        }
        if document.status.replace(status.clone()).as_ref() != Some(&status) {
            self.send(Notice::Status(status));
        }
    }

    /// Takes back the diagnostics of a document that was closed.
    pub(super) fn withdraw(&mut self, path: &Path, document: Document) {
        self.board.replace(path, Shown::new());
        self.show_listing();
        self.send_diagnostics(document.uri, self.board.of(path), None);
        let mut changed = self.board.take_changed();
        changed.remove(path);
        changed.iter().for_each(|file| self.publish_if_closed(file));
    }

    pub(super) fn publish_closed(&mut self) {
        self.board.take_changed().iter().for_each(|file| self.publish_if_closed(file));
    }

    fn publish_if_closed(&self, path: &Path) {
        if let Some(uri) = self.uri_of(path).filter(|_| self.files.buffer(path).is_none()) {
            self.send_diagnostics(uri, self.board.of(path), None);
        }
    }

    fn send_diagnostics(&self, uri: lsp::Uri, mut all: Vec<lsp::Diagnostic>, version: Option<i32>) {
        if !self.abilities.shows_related {
            all.iter_mut().for_each(|diagnostic| fold_related(diagnostic, &uri));
        }
        let params = lsp::PublishDiagnosticsParams::new(uri, fitting(all), version);
        self.send(Notice::Diagnostics(params));
    }

    fn diagnostics(&self, path: &Path, analysis: &Analysis) -> (Vec<lsp::Diagnostic>, Shown) {
        let mut own =
            Vec::from_iter(analysis.problem.as_ref().map(|problem| self.problem(problem)));
        let severity = Some(lsp::DiagnosticSeverity::INFORMATION);
        let outdated = analysis.subject.outdated().into_iter();
        own.extend(outdated.map(|note| lsp::Diagnostic { severity, ..notice(note) }));
        let mut elsewhere = Shown::new();
        let mut counts: HashMap<lsp::Position, usize> = HashMap::new();
        let mut findings: Vec<_> = analysis.findings.iter().collect();
        findings.sort_by_key(|finding| {
            (std::cmp::Reverse(finding.severity), finding.location.range.start)
        });
        for finding in findings {
            let file = self.files.key_of(&finding.location.file);
            if file == path {
                own.push(self.diagnostic(finding));
                continue;
            }
            elsewhere.entry(file).or_default().push(self.diagnostic(finding));
            if finding.severity > Severity::Info {
                let echo = self.echo(path, finding);
                let count = counts.entry(echo.range.start).or_default();
                *count += 1;
                own.extend((*count <= MOST_PER_INCLUDE).then_some(echo));
            }
        }
        (own, elsewhere)
    }

    /// Its message is the command line's. What that prints below is in the related information.
    pub(super) fn diagnostic(&self, finding: &Finding) -> lsp::Diagnostic {
        let here = &finding.location;
        let help = finding.help.as_ref().or(finding.fix.as_ref().map(|fix| &fix.title));
        let places = finding.related.iter().take(MOST_RELATED);
        let related = places
            .map(|related| (&related.location, related.message.clone()))
            .chain(finding.label.iter().map(|label| (here, label.clone())))
            .chain(finding.notes.iter().map(|note| (here, format!("note: {note}"))))
            .chain(help.map(|help| (here, format!("help: {help}"))));
        let related: Vec<_> =
            related.filter_map(|(at, message)| self.related(at, &message)).collect();
        lsp::Diagnostic {
            range: self.range(here),
            severity: Some(convert::severity(finding.severity)),
            code: Some(lsp::NumberOrString::String(finding.rule.name.to_owned())),
            source: Some(convert::SOURCE.to_owned()),
            message: shortened(&finding.message),
            related_information: (!related.is_empty()).then_some(related),
            tags: convert::tag(finding.rule).map(|tag| vec![tag]),
            ..Default::default()
        }
    }

    /// A header's finding on the `#include` line, or at the top for a file that options prepend.
    fn echo(&self, path: &Path, finding: &Finding) -> lsp::Diagnostic {
        let name = finding.location.file.path().file_name().unwrap_or_default().display();
        let origin = self.related(&finding.location, &finding.message);
        lsp::Diagnostic {
            range: self.include_line(path, finding).unwrap_or_default(),
            message: format!(
                "in included file {name}:{}: {}",
                finding.location.start().line,
                shortened(&finding.message)
            ),
            related_information: Some(Vec::from_iter(origin)),
            tags: None,
            ..self.diagnostic(finding)
        }
    }

    /// The line of the document that leads to a header's finding.
    pub(super) fn include_line(&self, path: &Path, finding: &Finding) -> Option<lsp::Range> {
        let line = finding.included_from.iter().rfind(|line| self.files.key_of(&line.file) == path);
        line.map(|line| self.range(line))
    }

    fn related(&self, at: &Location, message: &str) -> Option<lsp::DiagnosticRelatedInformation> {
        Some(lsp::DiagnosticRelatedInformation {
            location: self.location(at)?,
            message: shortened(message),
        })
    }

    fn problem(&self, problem: &ProjectError) -> lsp::Diagnostic {
        let at = lsp::Position::new(problem.line.unwrap_or(1).saturating_sub(1), 0);
        let related = self.uri_of(&problem.file).map(|uri| lsp::DiagnosticRelatedInformation {
            location: lsp::Location::new(uri, lsp::Range::new(at, at)),
            message: problem.message.clone(),
        });
        let message =
            format!("this file is not checked, as its settings cannot be used: {problem}");
        lsp::Diagnostic { related_information: Some(Vec::from_iter(related)), ..notice(message) }
    }
}

/// On its own line of the file that has it.
pub(super) fn problem_in_place(problem: &ProjectError) -> lsp::Diagnostic {
    let line = problem.line.unwrap_or(1).saturating_sub(1);
    let range = lsp::Range::new(lsp::Position::new(line, 0), lsp::Position::new(line + 1, 0));
    lsp::Diagnostic { range, ..notice(shortened(&problem.message)) }
}

/// An error about a whole document.
fn notice(message: String) -> lsp::Diagnostic {
    let (severity, source) =
        (Some(lsp::DiagnosticSeverity::ERROR), Some(convert::SOURCE.to_owned()));
    lsp::Diagnostic { severity, source, message, ..Default::default() }
}
