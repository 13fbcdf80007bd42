//! Code actions: the findings' fixes, suppression comments, and additions to `external`.

use std::collections::BTreeMap;
use std::path::Path;

use cllint_analyzer::editor::{add_external, suppress, suppress_inline};
use cllint_analyzer::project::SETTINGS_FILE;
use cllint_analyzer::{Edit, Finding, Safety, SourceFile};
use cllint_base::rules::{MISSING_DEFINE, UNDECLARED};
use tower_lsp_server::ls_types::*;

use super::Engine;
use super::checking::Analysis;
use super::subject::Subject;
use crate::capabilities::FIX_ALL;
use crate::limits::{MOST_ACTED_ON, MOST_EDITS};

impl Engine {
    pub fn code_actions(&mut self, params: CodeActionParams) -> Option<CodeActionResponse> {
        let path = self.path_of(&params.text_document.uri)?;
        self.analysis(&path);
        let analysis = self.documents.get(&path)?.analysis.as_ref()?;
        let own: Vec<_> = analysis
            .findings
            .iter()
            .filter(|finding| self.files.key(finding.location.file.path()) == path)
            .collect();
        let lines = params.range.start.line..=params.range.end.line;
        let mut near = own.clone();
        near.retain(|finding| {
            let range = self.range(&finding.location);
            range.start.line <= *lines.end() && *lines.start() <= range.end.line
        });
        // Those under the cursor come before the rest of its line.
        near.sort_by_cached_key(|finding| {
            let range = self.range(&finding.location);
            (params.range.end < range.start || range.end < params.range.start, range.start)
        });
        near.truncate(MOST_ACTED_ON);

        let mut actions: Vec<_> = near.iter().filter_map(|finding| self.fix(finding)).collect();
        actions.extend(near.iter().filter_map(|finding| self.declare_external(analysis, finding)));
        actions.extend(near.iter().filter_map(|finding| self.suppression(analysis, finding)));
        let only = params.context.only.as_deref();
        if only.is_some() || near.iter().any(|finding| safe_edits(finding).is_some()) {
            actions.extend(self.fix_all(&own));
        }
        let mut kept: Vec<CodeAction> = Vec::new();
        for action in actions.into_iter().filter(|action| is_requested(action, only)) {
            let is_new = kept.iter().all(|other| other.edit != action.edit);
            kept.extend((is_new || action.kind == Some(FIX_ALL)).then_some(action));
        }
        Some(kept.into_iter().map(Into::into).collect())
    }

    fn quick_fix(&self, title: String, finding: &Finding, edit: WorkspaceEdit) -> CodeAction {
        CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![self.diagnostic(finding)]),
            edit: Some(edit),
            ..Default::default()
        }
    }

    fn edits<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> WorkspaceEdit {
        self.workspace_edit(edits.into_iter().map(|edit| (&edit.location, edit.text.as_str())))
    }

    fn fix(&self, finding: &Finding) -> Option<CodeAction> {
        let fix = finding.fix.as_ref().filter(|fix| (1..=MOST_EDITS).contains(&fix.edits.len()))?;
        if self.is_excluded(finding) {
            return None;
        }
        let action = self.quick_fix(fix.title.clone(), finding, self.edits(&fix.edits));
        if self.first_unsure(fix.edits.iter().map(|edit| &edit.location)).is_some() {
            return None;
        }
        Some(CodeAction { is_preferred: Some(fix.safety == Safety::Safe), ..action })
    }

    /// A finding's own settings are heeded already, but those of a project around it are not.
    fn is_excluded(&self, finding: &Finding) -> bool {
        let path = finding.location.file.path();
        self.workspace.project(path).is_excluded(path).unwrap_or(false)
    }

    fn suppression(&self, analysis: &Analysis, finding: &Finding) -> Option<CodeAction> {
        let edit = match &analysis.subject {
            Subject::Host(host, _) => {
                host.kernel_at(finding.location.range.start).map(|_| suppress_inline(finding))?
            }
            _ => suppress(finding),
        };
        let title = format!("suppress `{}` on this line", finding.rule.name);
        Some(self.quick_fix(title, finding, self.edits([&edit])))
    }

    /// Of fixes that touch each other only the first is taken, as the second may no longer fit.
    fn fix_all(&self, findings: &[&Finding]) -> Option<CodeAction> {
        if self.is_excluded(findings.first()?) {
            return None;
        }
        let mut taken: Vec<&Edit> = Vec::new();
        // The end of what is edited from each start on.
        let mut ends = BTreeMap::new();
        for edits in findings.iter().filter_map(|finding| safe_edits(finding)) {
            let ranges = edits.iter().map(|edit| &edit.location.range);
            let is_apart = ranges.clone().all(|new| {
                ends.range(..=new.end).next_back().is_none_or(|(_, &end)| end < new.start)
            });
            if is_apart && taken.len() + edits.len() <= MOST_EDITS {
                for range in ranges {
                    let end = ends.entry(range.start).or_insert(range.end);
                    *end = range.end.max(*end);
                }
                taken.extend(edits);
            }
        }
        (!taken.is_empty()).then(|| CodeAction {
            title: "apply all safe fixes in this file".to_owned(),
            kind: Some(FIX_ALL),
            edit: Some(self.edits(taken)),
            ..Default::default()
        })
    }

    fn declare_external(&self, analysis: &Analysis, finding: &Finding) -> Option<CodeAction> {
        let mut undeclared = analysis.subject.builds().flat_map(|build| &build.report.undeclared);
        let is_about = |name: &&String| finding.subject.as_ref() == Some(name);
        let name = undeclared
            .find(is_about)
            .filter(|_| [&UNDECLARED, &MISSING_DEFINE].contains(&finding.rule))?;
        let settings = &analysis.subject.parts().first()?.0.settings;
        let edit = match settings.file.as_deref() {
            Some(path) if path.ends_with(SETTINGS_FILE) => {
                self.edits([&add_external(&self.files.peek(path)?, name)?])
            }
            // A new `cllint.toml` would hide the options in clangd's file.
            Some(_) => return None,
            None => self.new_settings(&self.workspace.root(finding.location.file.path()), name)?,
        };
        Some(self.quick_fix(
            format!("add `{name}` to `external` in {SETTINGS_FILE}"),
            finding,
            edit,
        ))
    }

    fn new_settings(&self, folder: &Path, external: &str) -> Option<WorkspaceEdit> {
        let path = folder.join(SETTINGS_FILE);
        let uri = self.uri_of(&path).filter(|_| self.abilities.creates_files)?;
        let text = add_external(&SourceFile::new(path, "").into(), external)?.text;
        let create =
            ResourceOp::Create(CreateFile { uri: uri.clone(), options: None, annotation_id: None });
        let write = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
            edits: vec![OneOf::Left(TextEdit::new(Range::default(), text))],
        };
        let operations =
            vec![DocumentChangeOperation::Op(create), DocumentChangeOperation::Edit(write)];
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..Default::default()
        })
    }
}

/// A safe fix's edits, if they all lie in the finding's own file.
fn safe_edits(finding: &Finding) -> Option<&[Edit]> {
    let fix = finding.fix.as_ref().filter(|fix| fix.safety == Safety::Safe)?;
    let is_here = |edit: &Edit| edit.location.file.path() == finding.location.file.path();
    fix.edits.iter().all(is_here).then_some(&fix.edits)
}

/// Kinds form a hierarchy: `source` asks for `source.fixAll.cllint` too.
fn is_requested(action: &CodeAction, only: Option<&[CodeActionKind]>) -> bool {
    let own = format!("{}.", action.kind.as_ref().map_or("", CodeActionKind::as_str));
    only.is_none_or(|kinds| {
        kinds.iter().any(|kind| own.starts_with(&format!("{}.", kind.as_str())))
    })
}
